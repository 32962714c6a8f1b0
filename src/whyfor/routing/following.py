"""Follow a route over sets of nodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyfor.routing.schema import Route, Schema

#: A hop reads at most this many edges. Past it, it goes on from the best supported nodes.
MOST_EDGES = 500_000


@dataclass(frozen=True)
class Frontier:
    """The nodes that a hop reached, in order of their numbers."""

    nodes: np.ndarray
    #: How many paths lead to each. One that passes through the topic again counts for little.
    support: np.ndarray
    #: For each, the node before it on its best path, and that edge's position in the graph.
    parents: np.ndarray
    edges: np.ndarray


@dataclass(frozen=True)
class Followed:
    #: The topic's nodes, then each hop's. It ends early at a hop that reaches nothing.
    frontiers: list[Frontier]
    #: Whether a hop met `MOST_EDGES`.
    cut: bool

    @property
    def ends(self) -> np.ndarray:
        return self.frontiers[-1].nodes

    def support(self, nodes: np.ndarray) -> np.ndarray:
        return self.frontiers[-1].support[self.ends.searchsorted(nodes)]

    def path(self, node: int, hops: int | None = None) -> tuple[list[int], list[int]]:
        """The nodes and edge positions from the topic to a node that was reached in `hops`."""
        nodes = [node]
        edges: list[int] = []
        for frontier in reversed(self.frontiers[1 : None if hops is None else hops + 1]):
            place = frontier.nodes.searchsorted(nodes[0])
            nodes.insert(0, int(frontier.parents[place]))
            edges.insert(0, int(frontier.edges[place]))
        return nodes, edges


def edges_of(schema: Schema, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of these nodes' edges, up to `MOST_EDGES`, and each one's place in `nodes`."""
    degrees = schema.graph.degrees[nodes]
    ends = degrees.cumsum()
    before = ends - degrees
    owners = np.repeat(np.arange(len(nodes)), (ends.clip(max=MOST_EDGES) - before).clip(0))
    return (schema.graph.offsets[nodes] - before)[owners] + np.arange(len(owners)), owners


def follow(schema: Schema, topic: Sequence[int], route: Route) -> Followed:
    start = np.array(sorted(topic), np.int64)
    frontiers, cut = [Frontier(start, np.ones(len(start)), start, start)], False
    for step in route.steps:
        last = frontiers[-1]
        best_first = np.argsort(-last.support, kind="stable")
        edges, owners = edges_of(schema, last.nodes[best_first])
        cut |= len(edges) == MOST_EDGES
        taken = schema.edge_steps[edges] == step
        edges, owners = edges[taken], best_first[owners[taken]]
        reached = schema.graph.neighbours[edges]
        nodes, first, which = np.unique(reached, return_index=True, return_inverse=True)
        support = np.bincount(which, last.support[owners], len(nodes))
        back = np.isin(nodes, start) & (len(frontiers) > 1)
        support = np.where(back, 1e-6, support)
        kept = ~back | route.returns
        first = first[kept]
        frontiers.append(
            Frontier(nodes[kept], support[kept], last.nodes[owners[first]], edges[first])
        )
        if not kept.any():
            break
    return Followed(frontiers, cut)
