"""A graph as one model sees it: where a walk can go next, and what is known of each step."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whyfor.answers.answer_index import AHEAD, AnswerIndex, AnswerRetriever, Expectation, StepPrior
from whyfor.core.cache import Entry
from whyfor.core.progress import log, progress
from whyfor.graph.store import Graph
from whyfor.models.vocabulary import Vocabulary

#: A node's vector comes from this many of its label's tokens.
_LABEL_TOKENS = 12
_LABELS_AT_ONCE = 20_000
FEATURES = 7


@dataclass(frozen=True)
class Options:
    """The steps open to each walk. All are `[walks, options]`; only the `open` ones count."""

    open: np.ndarray
    #: Positions in the graph's adjacency arrays.
    edges: np.ndarray
    nodes: np.ndarray
    #: Twice the relation's number, plus 1 against the stored direction; -1 if never seen.
    relations: np.ndarray
    #: The step's expected worth, with that of `beyond`.
    prior: np.ndarray
    #: The most expected node that the next hop could then reach, or -1.
    beyond: np.ndarray


class NeighbourCandidates:
    def __init__(self, graph: Graph, words: Vocabulary, answer_index: AnswerIndex) -> None:
        self.graph, self.answer_index = graph, answer_index
        self.retriever = AnswerRetriever(answer_index, graph)
        entry = Entry.of("node-tokens", 1, graph=graph.fingerprint, words=words.fingerprint())
        folder = entry.make(lambda folder, _: _tokenize_labels(graph, words, folder))
        #: `[nodes, _LABEL_TOKENS]`, filled up with -1.
        self.tokens = np.asarray(np.load(folder / "tokens.npy", mmap_mode="r"))

        known = {name: number for number, name in enumerate(answer_index.relations)}
        self._relations = np.array([known.get(name, -1) for name in graph.relations])
        self.unseen_relations = [name for name in graph.relations if name not in known]
        if self.unseen_relations:
            log.warning(
                f"The model never saw the relations {', '.join(self.unseen_relations[:20])}. Their "
                "edges can be walked, each with the average weight of the relations that it knows."
            )

    def options(
        self,
        visited: np.ndarray,
        forced: np.ndarray,
        expected: Sequence[Expectation],
        cap: int,
        look_ahead: bool,
    ) -> Options:
        """`visited` is `[walks, steps]`, and ends in -1 where a walk has stopped.

        A hub keeps the `cap` edges with the highest prior, and of equal ones the graph's best.
        A `forced` node (-1 for none) is always among them.
        """
        graph, here = self.graph, visited[:, -1]
        width = max(min(graph.degrees[here[here >= 0]].max(initial=0), cap), 1)
        edges, beyond = np.full((2, len(here), width), -1)
        prior = np.zeros(edges.shape, dtype=np.float32)
        step_prior = None
        for walk in np.flatnonzero(here >= 0).tolist():
            if step_prior is None or step_prior.expected is not expected[walk]:
                step_prior = StepPrior(graph, expected[walk], look_ahead)
            reach = np.arange(*graph.offsets[here[walk] : here[walk] + 2])
            reach = reach[(graph.neighbours[reach, None] != visited[walk]).all(1)]
            nodes = graph.neighbours[reach]
            worth, onward = step_prior.of(nodes, visited[walk])
            best = np.argsort(-np.where(nodes == forced[walk], np.inf, worth), kind="stable")[:cap]
            for table, column in ((edges, reach), (prior, worth), (beyond, onward)):
                table[walk, : len(best)] = column[best]
        nodes = graph.neighbours[edges].astype(np.int64)
        return Options(edges >= 0, edges, nodes, self.relation_numbers(edges), prior, beyond)

    def relation_numbers(self, edges: np.ndarray) -> np.ndarray:
        """As `Options.relations` holds them."""
        relations = self._relations[self.graph.edge_relations[edges]]
        return np.where(relations < 0, -1, 2 * relations + ~self.graph.forward[edges])

    def features(self, options: Options, asked: np.ndarray, gold: np.ndarray) -> np.ndarray:
        """`[walks, options, FEATURES]`, each of about unit size.

        A training row's own answer (`gold`) is taken out of the counts, or they would give it away.
        """
        held = np.maximum(self.retriever.held[options.nodes] - gold, 0)
        common = np.log1p(held) / np.log(self.retriever.answers + 2)
        columns = [
            np.log(options.prior + 0.05),
            2 * common,
            4 * common**2,
            np.log1p(self.graph.degrees[options.nodes]) / 4,
            np.log1p(np.maximum(self.graph.weights[options.edges], 0)),
            asked,
            self.retriever.filler[options.nodes],
        ]
        return np.stack(columns, axis=-1, dtype=np.float32)

    def gains(self, options: Options, named: np.ndarray, named_beyond: np.ndarray) -> np.ndarray:
        """What each step turns out to be worth, given which nodes the answer names."""
        value = self.retriever.value
        return named * value(options.nodes) + AHEAD * named_beyond * value(options.beyond)

    def among(self, nodes: np.ndarray, owners: np.ndarray, sets: Sequence[set[int]]) -> np.ndarray:
        """Whether each of `[walks, options]` nodes is in the set of the row that owns its walk."""
        size = self.graph.nodes + 1
        wanted = [row * size + np.fromiter(members, np.int64) for row, members in enumerate(sets)]
        return np.isin(owners[:, None] * size + nodes, np.concatenate(wanted))


def _tokenize_labels(graph: Graph, words: Vocabulary, folder: Path) -> None:
    labels = graph.labels()
    table = np.full((len(labels), _LABEL_TOKENS), -1, dtype=np.int32)
    with progress("Reading the graph's labels, once for this tokenizer", len(labels)) as advance:
        for start in range(0, len(labels), _LABELS_AT_ONCE):
            texts = [f" {label}" for label in labels[start : start + _LABELS_AT_ONCE]]
            for row, ids in zip(table[start:], words.encode(texts), strict=False):
                kept = ids[:_LABEL_TOKENS] or [words.unknown]
                row[: len(kept)] = kept
            advance(len(texts))
    np.save(folder / "tokens.npy", table)
