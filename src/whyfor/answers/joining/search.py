"""The likeliest paths between two things, found with bounded work.

A step costs more the more rivals it has at both its ends, so a path avoids hubs. It costs far more
against its edge's direction.
"""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from whyfor.graph.store import Graph

MOST_HOPS = 8
#: In a larger graph, the search reads this many edges around each end, and so skips hubs.
MOST_EDGES = 50_000
_HOP_COST, _BACKWARD_COST = 1.0, 5.0
_MOST_EXPANSIONS = 20_000
#: The consensus is one of this many likeliest paths.
_CONTENDERS = 30
#: A rival shares at most this much of its links with a path that is shown already.
_MOST_OVERLAP = 0.7


@dataclass(frozen=True)
class Path:
    nodes: tuple[int, ...]
    cost: float
    #: How many of its steps go against their edges' direction.
    backward: int

    @cached_property
    def links(self) -> frozenset[tuple[int, int]]:
        return links_of(pairwise(self.nodes))


def links_of(pairs: Iterator[tuple[int, int]] | Sequence[tuple[int, int]]) -> frozenset:
    """A link is two joined nodes, whatever the relation and the direction."""
    return frozenset((min(pair), max(pair)) for pair in pairs)


def overlap(first: Collection, second: Collection) -> float:
    """The F1 of two sets."""
    return 2 * len(set(first) & set(second)) / (len(first) + len(second) or 1)


def chances(paths: Sequence[Path]) -> np.ndarray:
    weights = np.exp(paths[0].cost - np.array([path.cost for path in paths]))
    return weights / weights.sum()


def consensus(paths: Sequence[Path]) -> Path:
    """The path that shares most with the likely ones. It is right more often than the likeliest."""
    weights = chances(paths)
    return max(
        paths[:_CONTENDERS],
        key=lambda path: weights @ [overlap(path.links, other.links) for other in paths],
    )


def rivals_of(chosen: Path, paths: Sequence[Path], count: int) -> list[Path]:
    """The likeliest paths that tell another story, and are no mere variant of one."""
    shown = [chosen]
    for path in paths:
        if all(overlap(path.links, other.links) <= _MOST_OVERLAP for other in shown):
            shown.append(path)
    return shown[1 : count + 1]


class PathSearch:
    """It keeps no state between calls, so threads may share it."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._symmetric = np.array([relation.symmetric for relation in graph.schema.relations])
        # Several edges to one node are one rival.
        heads = np.repeat(np.arange(graph.nodes), graph.degrees)[graph.forward]
        pairs = np.unique(heads * graph.nodes + graph.neighbours[graph.forward])
        self.out_degrees, self.in_degrees = (
            np.bincount(ends, minlength=graph.nodes) for ends in np.divmod(pairs, graph.nodes)
        )

    def is_backward(self, edges: np.ndarray) -> np.ndarray:
        return ~self.graph.forward[edges] & ~self._symmetric[self.graph.edge_relations[edges]]

    def edges_between(self, start: int, end: int) -> np.ndarray:
        """Their places among the edges of `start`, best first. Backward ones are a last resort."""
        first, last = self.graph.offsets[start : start + 2]
        edges = first + np.flatnonzero(self.graph.neighbours[first:last] == end)
        backward = self.is_backward(edges)
        return edges if backward.all() else edges[~backward]

    def either_way(self, first: Sequence[int], second: Sequence[int], count: int) -> list[Path]:
        """From whichever of the two things the edges lead away from."""
        region = self._region([*first], [*second])
        there, back = region.paths(first, second, count), region.paths(second, first, 1)
        if there and back and back[0].backward < there[0].backward:
            return region.paths(second, first, count)
        return there

    def paths(
        self, starts: Sequence[int], ends: Sequence[int], count: int, avoid: Collection[int] = ()
    ) -> list[Path]:
        """Up to `count`, the likeliest first. None returns to a node, or passes one to `avoid`."""
        return self._region([*starts], [*ends]).paths(starts, ends, count, avoid)

    def through(self, start: Sequence[int], ends: Sequence[int], count: int) -> list[Path]:
        """The paths that begin with these nodes."""
        first = [self.edges_between(*pair)[0] for pair in pairwise(start)]
        backward = int(self.is_backward(np.array(first, int)).sum())
        if start[-1] in ends:
            return [Path(tuple(start), 0.0, backward)]
        rest = self.paths(start[-1:], ends, count, avoid=start)
        return [Path((*start[:-1], *p.nodes), p.cost, p.backward + backward) for p in rest]

    def _region(self, *sides: list[int]) -> "_Region":
        if self.graph.edges <= MOST_EDGES:
            return self._whole
        balls = [self._ball(roots, along) for roots in sides for along in (True, False, None)]
        return self._region_of(np.unique(np.concatenate(balls)))

    @cached_property
    def _whole(self) -> "_Region":
        return self._region_of(np.flatnonzero(self.graph.forward))

    def _ball(self, roots: list[int], along: bool | None) -> np.ndarray:
        """The edges near the roots: `along` their direction, against it, or either way."""
        graph, found, left = self.graph, [], MOST_EDGES // 3
        seen = frontier = np.unique(roots)
        for hops_left in range(MOST_HOPS // 2, 0, -1):
            frontier = frontier[np.argsort(graph.degrees[frontier], kind="stable")]
            share = left // hops_left
            sizes = np.diff(np.minimum(graph.degrees[frontier].cumsum(), share), prepend=0)
            firsts = graph.offsets[frontier] - (sizes.cumsum() - sizes)
            edges = np.repeat(firsts, sizes) + np.arange(sizes.sum())
            left -= len(edges)
            found.append(edges if along is None else edges[graph.forward[edges] == along])
            frontier = np.setdiff1d(graph.neighbours[found[-1]], seen)
            seen = np.r_[seen, frontier]
        return np.concatenate(found)

    def _region_of(self, edges: np.ndarray) -> "_Region":
        graph = self.graph
        near, far = graph.offsets.searchsorted(edges, "right") - 1, graph.neighbours[edges]
        heads, tails = np.where(graph.forward[edges], [near, far], [far, near])
        mutual = self._symmetric[graph.edge_relations[edges]]
        directed = np.log(self.out_degrees[heads] * self.in_degrees[tails].astype(float)) / 2
        undirected = np.log(graph.degrees[heads] * graph.degrees[tails].astype(float)) / 2
        forth = np.where(mutual, undirected, directed)
        back = undirected + _BACKWARD_COST * ~mutual
        return _Region(
            np.r_[heads, tails],
            np.r_[tails, heads],
            np.r_[forth, back] + _HOP_COST,
            np.r_[np.zeros_like(mutual), ~mutual],
            graph.schema.is_value,
            graph.schema.numbers,
        )


class _Region:
    """Some of a graph's steps, with the cheapest one for each two nodes."""

    def __init__(
        self,
        starts: np.ndarray,
        ends: np.ndarray,
        costs: np.ndarray,
        backward: np.ndarray,
        is_value: np.ndarray,
        values: np.ndarray,
    ) -> None:
        self._nodes, numbers = np.unique(np.r_[starts, ends], return_inverse=True)
        starts, ends = np.split(numbers, 2)
        keys = starts * len(self._nodes) + ends
        order = np.lexsort((costs, backward, keys))
        kept = order[np.unique(keys[order], return_index=True)[1]]
        self._starts, self._ends = starts[kept], ends[kept]
        self._costs, self._backward = costs[kept], backward[kept]
        self._offsets = self._starts.searchsorted(np.arange(len(self._nodes) + 1))
        self._is_value = is_value[self._nodes]
        self._is_number = self._is_value & ~np.isnan(values[self._nodes])

    def paths(
        self, starts: Sequence[int], ends: Sequence[int], count: int, avoid: Collection[int] = ()
    ) -> list[Path]:
        first, last, shut = (
            np.flatnonzero(np.isin(self._nodes, [*each])) for each in (starts, ends, avoid)
        )
        if not (len(first) and len(last)):
            return []
        # A text that two rows share joins them only if nothing else does, and a number never.
        for is_shut in (self._is_value.copy(), self._is_number.copy()):
            is_shut[np.r_[shut, first]], is_shut[last] = True, False
            allowed = ~is_shut[self._ends]
            if best := next(self._cheapest(first, last, allowed), None):
                break
        else:
            return []
        if not best.backward:
            allowed &= ~self._backward
        found = (p for p in self._cheapest(first, last, allowed) if p.backward <= best.backward)
        return [path for _, path in zip(range(count), found, strict=False)]

    def _cheapest(self, first: np.ndarray, last: np.ndarray, allowed: np.ndarray) -> Iterator[Path]:
        """A* over whole paths, which comes upon them in the order of their cost."""
        size = len(self._nodes)
        # SciPy takes longer to import than a plan takes to find.
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        inward = csr_array(
            (self._costs[allowed], (self._ends[allowed], self._starts[allowed])), (size, size)
        )
        cost_left = dijkstra(inward, indices=last, min_only=True)
        hops_left = dijkstra(inward, indices=last, min_only=True, unweighted=True)
        options: dict[int, list[tuple[float, float, float, int, bool]]] = {}

        def options_of(node: int) -> list[tuple[float, float, float, int, bool]]:
            """Each step's cost to the end, its own cost, the hops after it, its node and way."""
            if node not in options:
                steps = np.arange(*self._offsets[node : node + 2])
                steps = steps[allowed[steps] & (hops_left[self._ends[steps]] < MOST_HOPS)]
                costs, ends = self._costs[steps], self._ends[steps]
                columns = costs + cost_left[ends], costs, hops_left[ends], ends
                lists = (column.tolist() for column in (*columns, self._backward[steps]))
                options[node] = sorted(zip(*lists, strict=True))
            return options[node]

        queue: list[tuple[float, tuple[int, ...], int, float, int]] = []

        def push(nodes: tuple[int, ...], place: int, cost: float, backward: int) -> None:
            # A hub's steps wait their turn, so the queue grows by two at most.
            if place < len(steps := options_of(nodes[-1])):
                heapq.heappush(queue, (cost + steps[place][0], nodes, place, cost, backward))

        for node in first.tolist():
            push((node,), 0, 0.0, 0)
        for _ in range(_MOST_EXPANSIONS):
            if not queue:
                return
            _, nodes, place, cost, backward = heapq.heappop(queue)
            push(nodes, place + 1, cost, backward)
            _, step_cost, hops, node, is_backward = options[nodes[-1]][place]
            if node in nodes or len(nodes) + hops > MOST_HOPS:
                continue
            nodes, cost, backward = (*nodes, node), cost + step_cost, backward + is_backward
            if hops:
                push(nodes, 0, cost, backward)
            else:
                yield Path(tuple(self._nodes[list(nodes)].tolist()), cost, backward)
