"""A walk that aims at the question's other topic, and a decoder that reads the path.

A hop weighs each step by all the paths to that topic which the step leaves open. So the walk cannot
lose its way, and it stops when it arrives. The last layer takes every hop that is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path as Folder

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from whyfor.answers.answer_index import AnswerIndex
from whyfor.answers.config import Decoding, Lengths, Walk
from whyfor.answers.joining.joiner import Declined, Joiner
from whyfor.answers.joining.precedents import (
    FIRST_WEIGHTS,
    Precedents,
    StatedLinks,
    fitted_weights,
    write_links,
)
from whyfor.answers.joining.search import Path, links_of, overlap
from whyfor.answers.joining.topics import Statement
from whyfor.answers.paths import Step
from whyfor.answers.walk.hops import WalkLayer, node_vectors, step_among
from whyfor.answers.walk.model import Answerer, TrainingExample
from whyfor.answers.walk.questions import EncodedQuestion, tokenize
from whyfor.graph.linking import Linking
from whyfor.graph.store import Graph
from whyfor.graph.wording import fact_text
from whyfor.models.backbones import Backbone
from whyfor.models.packing import Memory, PackedRows

_PATHS_WEIGHED = 200
#: The decoder reads this many tokens of a path's facts.
_FACT_TOKENS = 400


@dataclass(frozen=True)
class AimedQuestion(EncodedQuestion):
    #: The nodes of the other topic, and the paths that reach them.
    ends: list[int] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    #: In training: the edges that the gold answer states, in its order.
    stated: list[Statement] | None = None


class AimedAnswerer(Answerer):
    def __init__(
        self,
        backbone: Backbone,
        walk: Walk,
        graph: Graph,
        answer_index: AnswerIndex | None,
        lengths: Lengths,
        decoding: Decoding,
    ) -> None:
        super().__init__(backbone, walk, graph, answer_index, lengths, decoding)
        # They lie among the hops, to be saved with them.
        self.hops.register_buffer("path_weights", torch.tensor(FIRST_WEIGHTS))
        for layer in self.hops:  # At first the paths' weights alone choose a step.
            assert isinstance(layer, WalkLayer)
            for weight in (*layer.relation.parameters(), layer.query.weight):
                nn.init.zeros_(weight)

    def _enter(self, graph: Graph, walk: Walk, answer_index: AnswerIndex) -> None:
        super()._enter(graph, walk, answer_index)
        self.joiner = Joiner(graph)
        self.remember(vars(self).get("links", []))

    def remember(self, links: StatedLinks) -> None:
        self.links, self.precedents = links, Precedents(self.joiner, links)

    def _write(self, folder: Folder) -> None:
        super()._write(folder)
        write_links(self.links, folder)

    def question(self, text: str) -> EncodedQuestion:
        room = self._room(markers=2)
        plain, kept = tokenize(text, self.words, room, None, self._markers, self.with_context)
        if not self.walking:
            return plain
        try:
            topics = self.joiner.two_topics(kept)
            link, ends, paths = self.joiner.paths(kept, topics, _PATHS_WEIGHED)
        except Declined as declined:
            return AimedQuestion(plain.ids, plain.cut, declined=declined.answer(text))
        linking = Linking([link], self.joiner.modifiers(kept, topics))
        marked, _ = tokenize(
            text, self.words, room, lambda _: linking, self._markers, self.with_context
        )
        marked = replace(marked, notes=self.joiner.notes(topics, paths[0]))
        return AimedQuestion(**vars(marked), ends=ends, paths=paths)

    def _example(
        self, question: EncodedQuestion, target: list[int], cut: bool, shown: str
    ) -> TrainingExample:
        if isinstance(question, AimedQuestion):
            stated = chain.from_iterable(self.joiner.reader.statements(shown))
            question = replace(question, stated=list(dict.fromkeys(stated)))
        return TrainingExample(question, target, cut, set())

    def before_training(self, examples: Sequence[TrainingExample]) -> None:
        """Seven weights are fitted in seconds, where gradient steps would need many epochs."""
        rows = [
            (self.precedents.features(q.paths, is_training=True), _nearest_to_gold(q.paths, q))
            for example in examples
            if isinstance(q := example.question, AimedQuestion) and q.paths
        ]
        self.hops.get_buffer("path_weights").copy_(torch.from_numpy(fitted_weights(rows)))

    def size(self, row: TrainingExample) -> int:
        return super().size(row) + len(row.target)

    def encode(
        self, questions: Sequence[EncodedQuestion], answers: Sequence[set[int]] | None = None
    ) -> tuple[Memory, "AimedWalks | None"]:
        rows = [question.ids for question in questions]
        if not self.walking:
            return self.backbone.encode(rows), None
        walks = AimedWalks(self, questions, teacher_forcing=answers is not None)

        def after_block(number: int, states: Tensor) -> Tensor:
            for place, (depth, layer) in enumerate(zip(self.depths, self.hops, strict=True)):
                assert isinstance(layer, WalkLayer)
                while depth == number and walks.moving:
                    states = walks.hop(layer, states)
                    if place < len(self.depths) - 1:
                        break
            return states

        asked = self.backbone.encode(rows, after_block)
        # The decoder learns to tell just the facts that it reads, so in training it reads the gold.
        facts = self.words.encode(list(map(self._in_words, walks.facts())))
        room = min(_FACT_TOKENS, self.backbone.longest_input - 2)
        told = self.backbone.encode([self.words.enclose(ids[:room]) for ids in facts])
        return _side_by_side(asked, told), walks

    def _in_words(self, facts: Sequence[Statement]) -> str:
        label = self.candidates.graph.label
        return " ".join(fact_text(label(f.head), f.relation, label(f.tail)) for f in facts)


def _nearest_to_gold(paths: Sequence[Path], question: AimedQuestion) -> np.ndarray:
    gold = links_of([(each.head, each.tail) for each in question.stated or ()])
    shares = np.array([overlap(path.links, gold) for path in paths])
    return shares == shares.max()


def _side_by_side(first: Memory, second: Memory) -> Memory:
    parts = [each.states.split(each.layout.lengths) for each in (first, second)]
    lengths = np.add(first.layout.lengths, second.layout.lengths).tolist()
    states = torch.cat([*chain.from_iterable(zip(*parts, strict=True))])
    return Memory(states, PackedRows(lengths, states.device))


@dataclass
class _OneWalk:
    row: int
    #: Where its `<rel_tok>` lies among the packed tokens.
    mark: int
    #: `[paths, nodes]`, filled up with -1: the paths that are still open, and their scores.
    paths: np.ndarray
    scores: Tensor
    #: In training: which of them are nearest to the gold answer.
    is_gold: np.ndarray
    steps: list[Step] = field(default_factory=list)

    @property
    def here(self) -> int:
        return int(self.paths[0, len(self.steps)])

    @property
    def following(self) -> np.ndarray:
        return self.paths[:, len(self.steps) + 1]

    def take(self, step: Step) -> None:
        still = self.following == step.node
        self.paths, self.is_gold = self.paths[still], self.is_gold[still]
        self.scores = self.scores[torch.from_numpy(still)]
        self.steps.append(step)


class AimedWalks:
    """The walks of one batch. Each encode makes its own."""

    def __init__(
        self, model: AimedAnswerer, questions: Sequence[EncodedQuestion], teacher_forcing: bool
    ) -> None:
        self._model, self._questions, self._teacher_forcing = model, questions, teacher_forcing
        self._graph, self._search = model.candidates.graph, model.joiner.search
        self._embeddings = model.backbone.embeddings.detach()
        self.guide_loss = self._embeddings.new_zeros(())
        starts = np.cumsum([0, *(len(question.ids) for question in questions)])
        self._walks = [
            self._begin(row, int(starts[row]) + question.marks[0], question)
            for row, question in enumerate(questions)
            if isinstance(question, AimedQuestion) and question.links
        ]

    def _begin(self, row: int, mark: int, question: AimedQuestion) -> _OneWalk:
        paths = question.paths
        if forced := question.forced.get(0):
            start = [question.links[0].node, *forced]
            paths = self._search.through(start, question.ends, _PATHS_WEIGHED)
            paths = paths or [Path(tuple(start), 0.0, 0)]
        paths = [path for path in paths if path.nodes[0] == question.links[0].node]
        nodes = np.full((len(paths), max(len(path.nodes) for path in paths) + 1), -1)
        for line, path in zip(nodes, paths, strict=True):
            line[: len(path.nodes)] = path.nodes
        features = self._model.precedents.features(paths, self._teacher_forcing)
        scores = (self._tensor(features) * self._model.hops.get_buffer("path_weights")).sum(1)
        return _OneWalk(row, mark, nodes, scores, _nearest_to_gold(paths, question))

    @property
    def moving(self) -> list[_OneWalk]:
        return [walk for walk in self._walks if (walk.following >= 0).all()]

    def hop(self, layer: WalkLayer, states: Tensor) -> Tensor:
        """Move every walk that has not arrived, and give the packed states with what it found."""
        walks = self.moving
        options = [self._options(walk) for walk in walks]
        padded = pad_sequence([torch.from_numpy(own) for own, _ in options], True, -1).numpy()
        is_open, nodes = padded >= 0, self._graph.neighbours[padded].astype(np.int64)
        vectors = node_vectors(self._model.candidates, self._embeddings, nodes, is_open)
        marks = self._tensor(np.array([walk.mark for walk in walks]))
        relations = self._tensor(self._model.candidates.relation_numbers(padded))
        own = layer(states[marks], states[marks + 1], vectors, relations, self._tensor(is_open))
        log_probs = (own + pad_sequence([ahead for _, ahead in options], True)).log_softmax(1)

        chosen = log_probs.argmax(1)
        if self._teacher_forcing:
            gold = np.stack([self._gold(*each) for each in zip(walks, padded, strict=True)])
            of_gold = log_probs.masked_fill(~self._tensor(gold), -torch.inf)
            self.guide_loss = self.guide_loss - of_gold.logsumexp(1).sum()
            chosen = of_gold.argmax(1)
        chances = log_probs.detach().exp().cpu().numpy()
        for n, (walk, pick) in enumerate(zip(walks, chosen.tolist(), strict=True)):
            walk.take(step_among(padded[n], nodes[n], is_open[n], chances[n], pick))
        found = vectors[torch.arange(len(chosen)), chosen]
        return states.index_add(0, marks + 1, layer.injection(states[marks + 1], found))

    def _options(self, walk: _OneWalk) -> tuple[np.ndarray, Tensor]:
        """The edges that some path takes next, and the log of those paths' summed weight."""
        nexts = np.unique(walk.following)
        edges = [self._search.edges_between(walk.here, node) for node in nexts]
        counts = np.array([len(own) for own in edges])
        is_off = self._tensor(np.repeat(nexts, counts)[:, None] != walk.following)
        ahead = walk.scores.expand_as(is_off).masked_fill(is_off, -torch.inf).logsumexp(1)
        return np.concatenate(edges), ahead - self._tensor(np.repeat(counts, counts)).log()

    def _gold(self, walk: _OneWalk, edges: np.ndarray) -> np.ndarray:
        """Which edges go on along a gold path. Of those, the stated ones if there are any."""
        gold = (edges >= 0) & np.isin(self._graph.neighbours[edges], walk.following[walk.is_gold])
        question = self._questions[walk.row]
        assert isinstance(question, AimedQuestion)
        stated = {(each.head, each.relation, each.tail) for each in question.stated or ()}
        facts = (self._fact(walk.here, edge) for edge in edges)
        exact = gold & np.array([(f.head, f.relation, f.tail) in stated for f in facts])
        return exact if exact.any() else gold

    def _fact(self, start: int, edge: int) -> Statement:
        graph, end = self._graph, int(self._graph.neighbours[edge])
        head, tail = (start, end) if graph.forward[edge] else (end, start)
        return Statement(head, graph.relations[graph.edge_relations[edge]], tail, is_exact=True)

    def facts(self) -> list[list[Statement]]:
        """For each question, what the decoder reads."""
        if self._teacher_forcing:
            return [q.stated or [] if isinstance(q, AimedQuestion) else [] for q in self._questions]
        found: list[list[Statement]] = [[] for _ in self._questions]
        for walk in self._walks:
            starts = walk.paths[0].tolist()
            found[walk.row] = [self._fact(starts[n], s.edge) for n, s in enumerate(walk.steps)]
        return found

    def steps(self) -> list[list[list[Step]]]:
        """For each question, the steps of its one walk, if it has one."""
        taken = {walk.row: [walk.steps] for walk in self._walks}
        return [taken.get(row, []) for row in range(len(self._questions))]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._embeddings.device)
