"""From each keyword of a question, two hops to what bears on it most."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from whyfor.answers.answer import Answer
from whyfor.answers.answer_index import AnswerIndex, StepPrior, step_priors
from whyfor.answers.finder import Via, Walker
from whyfor.answers.lookup.expectation import PairRetriever
from whyfor.answers.meaning import QUESTION_CHARACTERS, Meaning
from whyfor.answers.paths import Step, forced_hops, path_record
from whyfor.core.cache import Entry
from whyfor.core.records import ABSENT
from whyfor.graph.linking import Linker, ProseLinker
from whyfor.graph.store import Graph
from whyfor.graph.wording import wording
from whyfor.text.sentences import end_of

HOPS = 2
_VERSION, _QUESTIONS_AN_ENTRY = 4, 100
#: Of a node's edges, the labels of the first many are read, and then the second many as sentences.
_MOST_EDGES, _SHORTLIST = 96, 10
#: Turns differences in relevance into a step's share of the choice.
_TEMPERATURE = 0.05
_RUNNERS_UP = 4
#: A first hop with this much of the best one's share gets a path too, while there are few paths.
_CLOSE, _MOST_PATHS = 0.2, 3

#: From the nodes visited and the edges that are open: some of those edges, and a weight for each.
Weigher = Callable[[list[int], np.ndarray], tuple[np.ndarray, np.ndarray]]


class Lookup(Walker):
    """The finder for any question. With `pairs`, it aims at what similar pairs' answers name."""

    hops = HOPS
    graph: Graph

    def __init__(
        self, graph: Graph, meaning: Meaning, pairs: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.graph, self._meaning = graph, meaning
        self._linker, self._mentions = Linker(graph), ProseLinker(graph)
        self.retriever = PairRetriever(graph, meaning, pairs) if pairs else None
        self.name = graph.path.name
        self.answer_index = self.retriever.index if self.retriever else AnswerIndex(graph.relations)
        self.trained_on = set(self.answer_index.questions)

    def signature(self) -> str:
        pairs = self.retriever.fingerprint[:7] if self.retriever else "none"
        return f"lookup|graph:{self.graph.fingerprint[:7]}|pairs:{pairs}"

    def entry(self, step: str, **inputs: object) -> Entry:
        """Where a step is cached that rests on these answers, and on its own `inputs`."""
        return Entry.of(
            step,
            _VERSION,
            graph=self.graph.fingerprint,
            model=self._meaning.revision,
            pairs=self.retriever and self.retriever.fingerprint,
            **inputs,
        )

    def find(self, questions: Sequence[str], via: Via | None = None) -> list[Answer]:
        entry = partial(self.entry, "lookup", via=dict(via or {}))
        found = Entry.in_parts(
            entry, questions, _QUESTIONS_AN_ENTRY, lambda part: [self._answer(q, via) for q in part]
        )
        return list(map(Answer.of, found))

    def _answer(self, text: str, via: Via | None) -> Answer:
        question = end_of(text, QUESTION_CHARACTERS)
        linking, shift = self._linker.link_as_typed(question), len(text) - len(question)
        links = [link.moved(shift) for link in linking.links]
        forced = forced_hops(self.graph, links, via or {})
        weighers: list[Weigher] = [partial(self._by_relevance, question)] * HOPS
        if self.retriever and links:
            named = self._mentions(question) | {link.node for link in links}
            priors = step_priors(self.graph, self.retriever.expect(question, named), HOPS)
            weighers = [partial(self._by_prior, question, each) for each in priors]
        walks = [self._walk(link.node, weighers, forced.get(n)) for n, link in enumerate(links)]
        paths = [path_record(self.graph, *both) for both in zip(links, walks, strict=True)]
        for number in forced:
            paths[number].forced = True
        close = [
            (link, other.node)
            for link, walk in zip(links, walks, strict=True)
            if walk and not (self.retriever or forced)
            for other in walk[0].runners_up
            if other.probability >= _CLOSE * walk[0].probability
        ]
        for link, node in close[: max(_MOST_PATHS - len(paths), 0)]:
            paths.append(path_record(self.graph, link, self._walk(link.node, weighers, [node])))
        return Answer(
            question=text,
            paths=paths,
            notes=linking.notes or ABSENT,
            unmatched=linking.unmatched,
            truncated=bool(shift),
        )

    def _walk(self, root: int, weighers: list[Weigher], forced: list[int] | None) -> list[Step]:
        graph, visited, steps = self.graph, [root], list[Step]()
        for weigh in weighers:
            reach = np.arange(*graph.offsets[visited[-1] : visited[-1] + 2])
            reach = reach[~graph.schema.only_names(reach)]
            if not len(reach := reach[~np.isin(graph.neighbours[reach], visited)]):
                break
            ranked = self._ranked(*weigh(visited, reach))
            chosen = ranked[0]
            if forced and not steps:
                wanted = reach[graph.neighbours[reach] == forced[0]]
                unweighed = (Step(int(edge), forced[0], 0.0) for edge in wanted)
                chosen = next((s for s in (*ranked, *unweighed) if s.node == forced[0]), chosen)
            others = [step for step in ranked if step.node != chosen.node]
            steps.append(replace(chosen, runners_up=others[:_RUNNERS_UP]))
            visited.append(chosen.node)
        return steps

    def _ranked(self, edges: np.ndarray, weights: np.ndarray) -> list[Step]:
        """The best edge to each node, the best first."""
        best: dict[int, Step] = {}
        for place in np.argsort(-weights, kind="stable")[:_MOST_EDGES]:
            node = int(self.graph.neighbours[edges[place]])
            best.setdefault(
                node, Step(int(edges[place]), node, float(weights[place] / weights.sum()))
            )
        return list(best.values())

    def _by_relevance(
        self, question: str, visited: list[int], edges: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        graph, nearness = self.graph, partial(self._meaning.nearness, question)
        edges = self._of_each_relation(edges)
        nodes = graph.neighbours[edges]
        of_node = nearness([graph.label(node) for node in nodes])
        relations = [wording(graph.relations[number]) for number in graph.edge_relations[edges]]
        kept = np.argsort(-(of_node + nearness(relations)), kind="stable")[:_SHORTLIST]
        scores = self._relevance(question, visited[-1], edges[kept])
        return edges[kept], np.exp((scores - scores.max()) / _TEMPERATURE)

    def _by_prior(
        self,
        question: str,
        step_prior: StepPrior,
        visited: list[int],
        edges: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        nodes = self.graph.neighbours[edges]
        prior, _ = step_prior.of(nodes, np.array(visited))
        if not prior.any():
            return self._by_relevance(question, visited, edges)
        # Several edges may lead to the best node: the most relevant of them goes first.
        if len(tied := np.flatnonzero(nodes == nodes[prior.argmax()])) > 1:
            relevance = self._relevance(question, visited[-1], edges[tied])
            prior[tied] *= relevance == relevance.max()
        return edges, prior

    def _of_each_relation(self, edges: np.ndarray) -> np.ndarray:
        """At a hub, the best few of every relation, so that a rare one is not crowded out."""
        kinds = 2 * self.graph.edge_relations[edges].astype(int) + self.graph.forward[edges]
        order = np.argsort(kinds, kind="stable")
        ranks = np.arange(len(edges)) - np.searchsorted(kinds[order], kinds[order])
        return edges[np.sort(order[np.argsort(ranks, kind="stable")[:_MOST_EDGES]])]

    def _relevance(self, question: str, node: int, edges: np.ndarray) -> np.ndarray:
        graph = self.graph

        def labelled(edge: int) -> tuple[str, str, str]:
            near, far = graph.label(node), graph.label(graph.neighbours[edge])
            relation = graph.relations[graph.edge_relations[edge]]
            return (near, relation, far) if graph.forward[edge] else (far, relation, near)

        return self._meaning.relevance(question, list(map(labelled, edges)))
