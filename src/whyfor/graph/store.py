"""A built graph: a JSON manifest and memory-mapped arrays in one folder."""

import hashlib
import os
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.results import read_stored
from whyfor.text.words import normalise

KIND = "graph"
FORMAT = 1
MANIFEST = "graph.json"
ARRAYS = (
    *("offsets", "neighbours", "edge_relations", "forward", "weights"),
    *("name_bytes", "name_offsets", "label_bytes", "label_offsets", "keys", "key_nodes"),
)


def label_key(normalised: str) -> int:
    """The 64-bit hash under which the index holds a label or synonym."""
    digest = hashlib.blake2b(normalised.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def name_key(name: str) -> int:
    # Apart from the labels, or "top 10" would link to the node whose id is 10.
    return label_key("\0" + name)


class Graph:
    """A read-only graph whose nodes are numbered from 0. Threads may share it.

    Every edge is listed at both its ends. For `span = slice(offsets[n], offsets[n + 1])`,
    `neighbours[span]`, `edge_relations[span]`, `forward[span]` (the edge is stored as
    n -> neighbour) and `weights[span]` describe the edges of node n, best first.
    """

    def __init__(self, path: Path, manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        self.path = path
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
        self._arrays = arrays

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the same files."""
        return Graph.open, (self.path,)

    @classmethod
    def open(cls, path: "str | os.PathLike[str] | Graph") -> "Graph":
        """Open a folder that `build` wrote. An open graph is returned as it is."""
        if isinstance(path, Graph):
            return path
        folder = expanded(path)
        if not (folder / MANIFEST).is_file():
            source = path if folder.is_file() or str(path) == "conceptnet" else "SOURCE"
            raise InputError(
                f"There is no built graph at {path}. "
                f"Make one with: whyfor graph build {source} --out GRAPH"
            )
        _, manifest = read_stored(folder / MANIFEST, FORMAT)
        try:
            # A plain view of the map: indexing the np.memmap subclass is several times slower.
            arrays = {
                name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ARRAYS
            }
            if {name: len(array) for name, array in arrays.items()} != manifest["lengths"]:
                raise ValueError("the arrays belong to another graph")
            return cls(folder.resolve(), manifest, arrays)
        except (OSError, ValueError, EOFError, KeyError, TypeError) as error:
            raise InputError(
                f"The graph at {path} is damaged. Build it again with `whyfor graph build`."
            ) from error

    def __repr__(self) -> str:
        return f"<Graph {self.path}: {self.nodes:,} nodes, {self.edges:,} edges>"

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
        text = self._arrays["label_bytes"].tobytes()
        return [text[a:b].decode() for a, b in pairwise(self._arrays["label_offsets"].tolist())]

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
        span = slice(self.offsets[start], self.offsets[start + 1])
        related = self.edge_relations[span] == self.relations.index(relation)
        return bool((related & self.forward[span] & (self.neighbours[span] == end)).any())

    def _text(self, kind: str, node: int) -> str:
        offsets = self._arrays[f"{kind}_offsets"]
        return self._arrays[f"{kind}_bytes"][offsets[node] : offsets[node + 1]].tobytes().decode()

    def _under(self, key: int) -> list[int]:
        keys = self._arrays["keys"]
        first = keys.searchsorted(key)
        if first == len(keys) or keys[first] != key:
            return []
        return self._arrays["key_nodes"][first : keys.searchsorted(key, "right")].tolist()


def is_graph(given: object) -> bool:
    """Whether it is an open graph, or a built one's folder."""
    if isinstance(given, str | os.PathLike):
        return (expanded(given) / MANIFEST).is_file()
    return isinstance(given, Graph)
