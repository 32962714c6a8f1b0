"""Walks that ignore the question. They skip its words, and never return to a node."""

import random
from collections.abc import Callable

import numpy as np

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
