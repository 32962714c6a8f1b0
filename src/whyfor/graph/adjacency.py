"""A graph's arrays and manifest, and how a node and its edges are read from them."""

import hashlib
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypedDict

import numpy as np

from whyfor.graph.result import SourceSummary, TableSummary
from whyfor.graph.values import ValueType
from whyfor.text.words import normalise

Role = Literal["", "key", "label", "kind"]


class Declaration(TypedDict, total=False):
    """What a source or a flag says of a relation, which its edges cannot show."""

    type: Literal["node"] | ValueType
    role: Role
    refers_to: str
    kind: str
    symmetric: bool


class Manifest(TypedDict):
    """The content of `graph.json`, after its kind and its version."""

    fingerprint: str
    nodes: int
    edges: int
    #: The number of edges of each.
    relations: dict[str, int]
    declared: dict[str, Declaration]
    #: The number of nodes of each kind that a source declares, as a table does.
    kinds: dict[str, int]
    duplicates: int
    self_loops: int
    longest_label: int
    sources: list[SourceSummary]
    tables: list[TableSummary]
    #: Of each array.
    lengths: dict[str, int]


def label_key(normalised: str) -> int:
    """The 64-bit hash under which the index holds a label or synonym."""
    digest = hashlib.blake2b(normalised.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def name_key(name: str) -> int:
    # Apart from the labels, or "top 10" would link to the node whose id is 10.
    return label_key("\0" + name)


class Adjacency:
    """A read-only graph whose nodes are numbered from 0. Threads may share it.

    Every edge is listed at both its ends. For `span = slice(offsets[n], offsets[n + 1])`,
    `neighbours[span]`, `edge_relations[span]`, `forward[span]` (the edge is stored as
    n -> neighbour) and `weights[span]` describe the edges of node n, best first.
    An edge from a node to itself is kept apart, since no path gains by it.
    """

    def __init__(self, manifest: Manifest, arrays: dict[str, np.ndarray]) -> None:
        self.manifest = manifest
        self.fingerprint: str = manifest["fingerprint"]
        self.nodes: int = manifest["nodes"]
        self.edges: int = manifest["edges"]
        self.relations: list[str] = list(manifest["relations"])
        self.longest_label: int = manifest["longest_label"]  # in words
        self.offsets = arrays["offsets"]
        self.neighbours = arrays["neighbours"]
        self.edge_relations = arrays["edge_relations"]
        self.forward = arrays["forward"]
        self.weights = arrays["weights"]
        self.arrays = arrays

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.offsets)

    def degree(self, node: int) -> int:
        return int(self.offsets[node + 1] - self.offsets[node])

    def name(self, node: int) -> str:
        """The node as its source spells it."""
        return self._text("name", node)

    def label(self, node: int) -> str:
        """The node in words."""
        return self._text("label", node)

    def labels(self) -> list[str]:
        text = self.arrays["label_bytes"].tobytes()
        return [text[a:b].decode() for a, b in pairwise(self.arrays["label_offsets"].tolist())]

    def find(self, text: str) -> int | None:
        """The node with this name, or else with this label or synonym."""
        named = self._under(name_key(text))
        return named[0] if named else self.find_label(text)

    def find_label(self, text: str) -> int | None:
        """The node with this label or synonym, in any case, accents and punctuation aside.

        Of several, one spelled just so wins; then a label before a synonym; then the most edges.
        """
        nodes = self._under(label_key(normalise(text)))
        if len(nodes) > 1:
            nodes = [n for n in nodes if self.label(n) == text and self.degree(n)] or nodes
        return nodes[0] if nodes else None

    def find_all(self, text: str) -> list[int]:
        """Every node with this label or synonym, as `find_label` compares them."""
        return list(dict.fromkeys(self._under(label_key(normalise(text)))))

    def edge(self, node: int, position: int) -> tuple[str, str, str]:
        """Head, relation and tail, in stored direction, of `node`'s edge at `position`."""
        near, far = self.name(node), self.name(self.neighbours[position])
        relation = self.relations[self.edge_relations[position]]
        return (near, relation, far) if self.forward[position] else (far, relation, near)

    def has_edge(self, head: str, relation: str, tail: str) -> bool:
        """Whether the graph holds this edge, in this direction."""
        start, end = self.find(head), self.find(tail)
        if start is None or end is None or relation not in self.relations:
            return False
        number = self.relations.index(relation)
        if start == end:
            looped = self.arrays["loop_nodes"][self.arrays["loop_relations"] == number]
            return start in looped
        span = slice(self.offsets[start], self.offsets[start + 1])
        related = self.edge_relations[span] == number
        return bool((related & self.forward[span] & (self.neighbours[span] == end)).any())

    def _text(self, kind: str, node: int) -> str:
        offsets = self.arrays[f"{kind}_offsets"]
        return self.arrays[f"{kind}_bytes"][offsets[node] : offsets[node + 1]].tobytes().decode()

    def _under(self, key: int) -> list[int]:
        keys = self.arrays["keys"]
        first = keys.searchsorted(key)
        if first == len(keys) or keys[first] != key:
            return []
        return self.arrays["key_nodes"][first : keys.searchsorted(key, "right")].tolist()
