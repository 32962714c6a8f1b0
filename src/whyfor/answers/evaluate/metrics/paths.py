"""Whether the paths lead anywhere, beside walks that ignore the question, and are heeded."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from whyfor.answers.answer import Answer
from whyfor.answers.answer_index import (
    AnswerIndex,
    AnswerRetriever,
    follow_prior,
    question_hash,
    step_priors,
)
from whyfor.answers.evaluate.figures import ForcedNodes, PathMetrics, WalkQuality
from whyfor.answers.views.citations import own_words
from whyfor.answers.walk.finder import Steered
from whyfor.core.intervals import Estimate, estimate_from
from whyfor.graph.linking import ProseLinker
from whyfor.graph.store import Graph

#: Picks one of some nodes, which come in ascending order.
Choice = Callable[[np.ndarray], int]


def walk_blindly(graph: Graph, root: int, hops: int, asked: set[int], choose: Choice) -> list[int]:
    """The nodes reached, without the root."""
    path = [root]
    for _ in range(hops):
        neighbours = graph.neighbours[graph.offsets[path[-1]] : graph.offsets[path[-1] + 1]]
        if not len(nodes := np.setdiff1d(neighbours, [*path, *asked])):
            break
        path.append(int(choose(nodes)))
    return path[1:]


def at_random(question: str) -> Choice:
    stream = random.Random(question)
    return lambda nodes: nodes[int(stream.random() * len(nodes))]


Walks = list[list[int]]
_COMMONEST = 10


@dataclass(frozen=True)
class QuestionWalks:
    """One question's walks, each as the nodes that it reached."""

    own: Walks
    random: Walks
    frequent: Walks
    retrieval: Walks
    #: The nodes that the gold answer names and the question does not.
    gold: set[int]


class PathJudge:
    def __init__(self, graph: Graph, answer_index: AnswerIndex, hops: int) -> None:
        self.graph, self.hops, self.mentions = graph, hops, ProseLinker(graph)
        self._retriever = AnswerRetriever(answer_index, graph)
        self.idf = self._idf(self._retriever.held)
        self._labels = answer_index.labels
        self._named: dict[str, list[int]] = defaultdict(list)
        for question, labels in zip(answer_index.questions, answer_index.named, strict=True):
            self._named[question] += labels

    def row(self, answer: Answer, gold: str, question: str = "") -> QuestionWalks:
        """`question` is without its context, as the answer index may hold it."""
        nodes = [[self._node(name) for name in path.nodes] for path in answer.paths]
        roots = [path[0] for path in nodes]
        # A path that joins two things may be longer, and its rivals then go as far.
        hops = max([self.hops, *(len(path) - 1 for path in nodes)])
        asked = self.mentions(answer.question) | set(roots)
        by_chance, frequent = (
            [walk_blindly(self.graph, root, hops, asked, choose) for root in roots]
            for choose in (at_random(answer.question), self._frequent(question))
        )
        expected = self._retriever.expect(question or answer.question, asked)
        priors = step_priors(self.graph, expected, hops)
        retrieved = [follow_prior(self.graph, root, priors) for root in roots]
        own = [path[1:] for path in nodes]
        return QuestionWalks(own, by_chance, frequent, retrieved, self.mentions(gold) - asked)

    def information(self, walks: Walks, gold: set[int]) -> float:
        """Sum the idf of the gold nodes that the walks reach, and scale it to two hops."""
        return float(sum(self.idf[n] for walk in walks for n in walk if n in gold)) * 2 / self.hops

    def figures(
        self,
        rows: Sequence[QuestionWalks],
        answers: Sequence[Answer],
        steered: Sequence[Steered],
        groups: Sequence[str],
    ) -> PathMetrics:
        """A figure that no row can give, as when nothing is linked, is `None`."""
        paths = [path for answer in answers for path in answer.paths]
        steps = [step for path in paths for step in path.steps]
        real = sum(self.graph.has_edge(s.head, s.relation, s.tail) for s in steps)
        reached = [node for row in rows for walk in row.own for node in walk]
        own = self._tally(rows, "own")
        rivals = {name: self._tally(rows, name) for name in ("random", "frequent", "retrieval")}
        steering = [
            self._steering(row, own_words(answer), other.answer)
            for row, answer, other in zip(rows, answers, steered, strict=bool(steered))
        ]
        forced = np.array(steering, dtype=float).reshape(-1, 3)
        named, unforced, total = map(int, forced.sum(0))
        # A writer gives no likelihoods, and so no gain.
        gains = [
            (other.gain, bool(row.own))
            for row, other in zip(rows, steered, strict=False)
            if other.gain is not None
        ]

        def quality(tally: np.ndarray) -> WalkQuality:
            return WalkQuality(
                hit=ratio(tally[:, [1, 0]], groups, counted=True, within=(0, 1)),
                information=ratio(tally[:, [2, 0]], groups, within=(0, np.inf)),
                distinct_information=ratio(tally[:, [3, 0]], groups, within=(0, np.inf)),
            )

        def times(rival: str) -> Estimate | None:
            return ratio(np.c_[own[:, 2], rivals[rival][:, 2]], groups, within=(0, np.inf))

        return PathMetrics(
            valid=real / len(steps) if steps else None,
            **quality(own),
            baselines={name: quality(tally) for name, tally in rivals.items()},
            times_frequent=times("frequent"),
            times_retrieval=times("retrieval"),
            steering=ratio(np.c_[forced[:, 0] - forced[:, 1], forced[:, 2]], groups, True),
            forced_nodes=ForcedNodes(named=named, named_unforced=unforced, all=total),
            path_gain=ratio(np.array(gains, dtype=float).reshape(-1, 2), groups),
            link_rate=float(np.mean([bool(row.own) for row in rows])),
            walks=len(paths),
            unmatched_keywords=sum(len(answer.unmatched) for answer in answers),
            filler=float(self._retriever.filler[reached].mean()) if reached else None,
            commonest_nodes=_shares(list(map(self.graph.label, reached))),
            commonest_relations=_shares([step.relation for step in steps]),
        )

    def _idf(self, held: np.ndarray) -> np.ndarray:
        return np.log(max(self._retriever.answers, 1) / (1 + held)).clip(0)

    def _frequent(self, question: str) -> Choice:
        """Where the answer index holds this very question, its answers have no say."""
        labels = self._named.get(question_hash(question), ())
        own = Counter(self.graph.find_label(self._labels[label]) for label in labels)

        def choose(nodes: np.ndarray) -> int:
            held = self._retriever.held[nodes]
            for node, count in own.items():
                held[nodes == node] -= count
            return nodes[(held * self._idf(held)).argmax()]

        return choose

    def _node(self, name: str) -> int:
        node = self.graph.find(name)
        assert node is not None
        return node

    def _tally(self, rows: Sequence[QuestionWalks], kind: str) -> np.ndarray:
        """Count each row's walks, hits, information, and information with each node once."""

        def tally(walks: Walks, gold: set[int]) -> tuple[float, ...]:
            hits = sum(not gold.isdisjoint(walk) for walk in walks)
            once = [sorted({node for walk in walks for node in walk})]
            return len(walks), hits, self.information(walks, gold), self.information(once, gold)

        return np.array([tally(getattr(row, kind), row.gold) for row in rows])

    def _steering(self, row: QuestionWalks, free: str, steered: str) -> tuple[int, int, int]:
        forced = {node for walk in row.random for node in walk}
        named = ({node for *_, node in self.mentions.places(t, forced)} for t in (steered, free))
        when_forced, unforced = map(len, named)
        return when_forced, unforced, len(forced)


def ratio(
    columns: np.ndarray,
    groups: Sequence[str],
    counted: bool = False,
    within: tuple[float, float] | None = None,
) -> Estimate | None:
    """The first column's sum over the second's."""
    if not columns[:, 1].any():
        return None
    return estimate_from(lambda sums: sums[:, 0] / sums[:, 1], columns, groups, counted, within)


def _shares(names: list[str]) -> dict[str, float]:
    return {name: count / len(names) for name, count in Counter(names).most_common(_COMMONEST)}
