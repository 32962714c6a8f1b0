"""The best short path from a question to each of its choices."""

from collections.abc import Iterator, Sequence

import numpy as np

from whyfor.graph.linking import Linker
from whyfor.graph.store import Graph

Edge = tuple[str, str, str]
_ROOTS = 8


class Bridges:
    """Finds paths of one or two edges. One edge beats two, and a path through a hub loses."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._questions, self._choices = (Linker(graph, max_keywords=n) for n in (_ROOTS, 2))

    def __call__(self, question: str, choices: Sequence[str]) -> Iterator[Edge]:
        """With no choices, the paths join the question's own keywords."""
        roots = [link.node for link in self._questions.link(question).links]
        if choices:
            for choice in choices:
                ends = [link.node for link in self._choices.link(choice).links]
                yield from self._best([root for root in roots if root not in ends], ends)
        else:
            for number, end in enumerate(roots):
                yield from self._best(roots[:number], [end])

    def _best(self, roots: Sequence[int], ends: Sequence[int]) -> list[Edge]:
        paths = [path for root in roots for end in ends if (path := self._join(root, end))]
        return [self._graph.edge(*step) for step in min(paths)[1]] if paths else []

    def _join(self, root: int, end: int) -> tuple[tuple[int, float], list[tuple[int, int]]] | None:
        """The path's cost, and each of its edges as a node and a place among that node's edges."""
        graph = self._graph
        (near, outward), (far, inward) = (
            (graph.offsets[n], graph.neighbours[graph.offsets[n] : graph.offsets[n + 1]])
            for n in (root, end)
        )
        rarity = float(np.log(len(outward)))
        if len(direct := np.flatnonzero(outward == end)):
            return (1, rarity), [(root, near + direct[0])]
        middles, first, second = np.intersect1d(outward, inward, return_indices=True)
        if not len(middles):
            return None
        best = graph.degrees[middles].argmin()
        cost = rarity + float(np.log(graph.degrees[middles[best]]))
        return (2, cost), [(root, near + first[best]), (end, far + second[best])]
