"""What a step promises: the expected worth of its node, and of the best node one hop further."""

import numpy as np

from whyfor.answering.answer_index import Expectation
from whyfor.graph.store import Graph

#: A hop looks ahead to this many of the most expected nodes, and counts them for this much.
_LOOKED_FOR, AHEAD = 64, 0.75


class Outlook:
    """One question's expectation, spread over the graph."""

    def __init__(self, graph: Graph, expected: Expectation, look_ahead: bool) -> None:
        self.expected = expected
        self._worth = np.zeros(graph.nodes + 1, dtype=np.float32)  # the last stands for no node
        self._worth[expected.nodes] = expected.worth
        self._beyond = np.full(graph.nodes, -1, dtype=np.int32)
        for node in expected.nodes[-_LOOKED_FOR:] if look_ahead else ():  # the best comes last
            self._beyond[graph.neighbours[graph.offsets[node] : graph.offsets[node + 1]]] = node

    def of(self, nodes: np.ndarray, visited: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        beyond = self._beyond[nodes]
        beyond[(beyond[:, None] == visited).any(1)] = -1
        return self._worth[nodes] + AHEAD * self._worth[beyond], beyond


def follow_promise(graph: Graph, root: int, outlooks: list[Outlook]) -> list[int]:
    """The nodes reached by the most promising step of each hop. Of equals, the graph's best."""
    path = [root]
    for outlook in outlooks:
        nodes = graph.neighbours[graph.offsets[path[-1]] : graph.offsets[path[-1] + 1]]
        if not len(nodes := nodes[~np.isin(nodes, path)]):
            break
        path.append(int(nodes[outlook.of(nodes, np.array(path))[0].argmax()]))
    return path[1:]


def outlooks_of(graph: Graph, expected: Expectation, hops: int) -> list[Outlook]:
    """One for each hop. The last has nothing to look ahead to."""
    return [Outlook(graph, expected, True)] * (hops - 1) + [Outlook(graph, expected, False)]
