"""What a graph's relations join, read from its edges: no types need be declared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from whyfor.graph.store import Graph

MOST_HOPS = 3
#: Of a graph with more, routes use those with the most edges.
MOST_RELATIONS = 1000
#: The prior of a step from a kind of node that never takes it. It is not zero, so that a question
#: which plainly asks for that step is declined, and not read as another.
MISFIT = 1e-3
#: Two steps leave the same kind of node when this share of the rarer one's nodes take both.
_SAME_KIND = 1 / 3
#: Two steps part a third one's nodes if none takes both, where chance would give this many,
#: and this share.
_FEWEST_EXPECTED, _LEAST_EXPECTED_SHARE = 3, 0.01

#: A step is a relation and a direction: twice the relation's number, plus one if backward.
Steps = tuple[int, ...]


def reverse(step: int) -> int:
    return step ^ 1


def is_forward(step: int) -> bool:
    return not step & 1


@dataclass(frozen=True)
class Route:
    steps: Steps
    #: Whether it may pass through its own topic, or end there.
    returns: bool = True


class Schema:
    """A `trained` relation that an edit has emptied stays, so that no other answers for it."""

    def __init__(self, graph: Graph, trained: Sequence[str] = ()) -> None:
        self.graph = graph
        sizes = np.array(list(graph.manifest["relations"].values()))
        kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_RELATIONS])
        self.relations = [graph.relations[number] for number in kept]
        self._steps_with_edges = 2 * len(kept)
        if set(self.relations) < set(trained):  # beside new names, it may only have been renamed
            self.relations += sorted(set(trained).difference(self.relations))
        self.steps = 2 * len(self.relations)
        numbers = np.full(len(sizes), -1, np.int16)
        numbers[kept] = np.arange(len(kept))
        #: The step that each of the graph's edges makes; negative if its relation is left out.
        self.edge_steps = 2 * numbers[graph.edge_relations] + ~graph.forward

    def described(self, steps: Steps) -> list[dict[str, str]]:
        return [
            {
                "relation": self.relations[step // 2],
                "direction": "forward" if is_forward(step) else "backward",
            }
            for step in steps
        ]

    def sources(self, step: int) -> np.ndarray:
        """The nodes that can take this step."""
        return self._takers.indices[self._takers.indptr[step] : self._takers.indptr[step + 1]]

    @cached_property
    def _takers(self) -> Any:
        """A sparse `[steps, nodes]` table."""
        from scipy.sparse import csr_array

        used = self.edge_steps >= 0
        nodes = np.repeat(np.arange(self.graph.nodes), self.graph.degrees)[used]
        shape = (self.steps, self.graph.nodes)
        takers = csr_array((np.ones(len(nodes), np.float32), (self.edge_steps[used], nodes)), shape)
        takers.data[:] = 1
        return takers

    @cached_property
    def _both(self) -> np.ndarray:
        """`[steps, steps]`: how many nodes take both."""
        return (self._takers @ self._takers.T).toarray()

    @cached_property
    def alike(self) -> np.ndarray:
        """`[steps, steps]`, from `MISFIT` to 1: how surely two steps leave one kind of node."""
        rarer = np.minimum.outer(self._both.diagonal(), self._both.diagonal()).clip(1)
        alike = (self._both / rarer / _SAME_KIND).clip(MISFIT, 1).astype(np.float32)
        alike[self._steps_with_edges :] = alike[:, self._steps_with_edges :] = 1
        return alike

    @cached_property
    def spans_kinds(self) -> np.ndarray:
        """`[steps]`: whether nodes of several kinds take it, as all may take `type`."""
        found = np.zeros(self.steps, bool)
        for step, shared in enumerate(self._both):
            least = max(_FEWEST_EXPECTED, _LEAST_EXPECTED_SHARE * shared[step])
            common = np.flatnonzero(shared >= least)
            expected = np.outer(shared[common], shared[common]) / max(shared[step], 1)
            found[step] = (self._both[np.ix_(common, common)][expected >= least] == 0).any()
        return found

    @cached_property
    def follows(self) -> np.ndarray:
        """`[steps, steps]`: the prior that the second step can come after the first."""
        return self.alike[np.arange(self.steps) ^ 1]

    def fits(self, node: int) -> np.ndarray:
        """`[steps]`: the prior that a node of this one's kind takes each step."""
        own = np.unique(self.edge_steps[self.graph.offsets[node] : self.graph.offsets[node + 1]])
        own = own[own >= 0]
        telling = own[~self.spans_kinds[own]]
        fit = self.alike[telling if len(telling) else own].max(0, initial=MISFIT)
        fit[own] = 1
        return fit
