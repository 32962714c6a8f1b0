"""A built graph: a JSON manifest and memory-mapped arrays in one folder."""

import json
import os
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.files import check_writable, expanded, replacing
from whyfor.core.results import read_stored
from whyfor.graph.adjacency import Adjacency, Manifest
from whyfor.graph.matcher import Matcher
from whyfor.graph.schema import Schema

KIND = "graph"
FORMAT = 2
MANIFEST = "graph.json"
#: The arrays of format 1.
EDGE_ARRAYS = (
    *("offsets", "neighbours", "edge_relations", "forward", "weights"),
    *("name_bytes", "name_offsets", "label_bytes", "label_offsets", "keys", "key_nodes"),
)
#: What format 2 adds. Each is empty unless a source declares what it holds.
DECLARED_ARRAYS = (
    *("loop_nodes", "loop_relations", "kind_nodes"),
    *("value_nodes", "value_numbers", "value_dates"),
)


class Graph(Adjacency):
    """A graph's folder, opened for reading. Threads may share it."""

    def __init__(self, path: Path, manifest: Manifest, arrays: dict[str, np.ndarray]) -> None:
        super().__init__(manifest, arrays)
        self.path = path
        #: What higher layers have worked out about it, to be kept for as long as it is open.
        self.derived: dict[Hashable, object] = {}

    def __reduce__(self) -> tuple[Callable[[Path], "Graph"], tuple[Path]]:
        """Another process maps the same files."""
        return Graph.open, (self.path,)

    def __repr__(self) -> str:
        return f"<Graph {self.path}: {self.nodes:,} nodes, {self.edges:,} edges>"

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
        _, stored = read_stored(folder / MANIFEST, FORMAT)
        try:
            is_first = "declared" not in stored  # as in format 1
            names = EDGE_ARRAYS if is_first else EDGE_ARRAYS + DECLARED_ARRAYS
            # A plain view of the map: indexing the np.memmap subclass is several times slower.
            arrays = {n: np.asarray(np.load(folder / f"{n}.npy", mmap_mode="r")) for n in names}
            if {name: len(array) for name, array in arrays.items()} != stored["lengths"]:
                raise ValueError("the arrays belong to another graph")
            if is_first:
                stored |= {"declared": {}, "kinds": {}, "tables": []}
                arrays |= dict.fromkeys(DECLARED_ARRAYS, np.empty(0, np.int32))
            return cls(folder.resolve(), cast(Manifest, stored), arrays)
        except (OSError, ValueError, EOFError, KeyError, TypeError) as error:
            raise InputError(
                f"The graph at {path} is damaged. Build it again with `whyfor graph build`."
            ) from error

    @cached_property
    def schema(self) -> Schema:
        """The graph's kinds, typed values and relations."""
        return Schema(self)

    @cached_property
    def matcher(self) -> Matcher:
        """What finds the nodes that a text names."""
        return Matcher(self)


def is_graph(given: object) -> bool:
    """Whether it is an open graph, or a built one's folder."""
    if isinstance(given, str | os.PathLike):
        return (expanded(given) / MANIFEST).is_file()
    return isinstance(given, Graph)


def check_target(out: Path) -> None:
    """Refuse a path where writing a graph would destroy anything but a graph."""
    check_writable(out)
    if not out.exists():
        return
    if out.is_dir():
        found = {entry.name for entry in out.iterdir()} - {".DS_Store"}
        ours = {MANIFEST, *(f"{name}.npy" for name in EDGE_ARRAYS + DECLARED_ARRAYS)}
        if not found or (found <= ours and len(found) > len(EDGE_ARRAYS) / 2):  # damaged ones too
            return
    raise InputError(
        f"{out} holds something other than a whyfor graph, and would be replaced. "
        "Give --out a new or empty folder."
    )


def write(out: Path, manifest: Manifest, arrays: dict[str, np.ndarray]) -> None:
    """Put a graph in the folder `out`, whole or not at all."""
    check_target(out)
    with replacing(out) as draft:
        draft.mkdir()
        for name, content in arrays.items():
            _save(draft / f"{name}.npy", content)
        stored = {"whyfor": KIND, "format": FORMAT, **manifest}
        (draft / MANIFEST).write_text(json.dumps(stored, indent=2), encoding="utf-8")


def _save(path: Path, content: np.ndarray) -> None:
    """Do what `np.save` does, which on a full disk says only how many items it wrote."""
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, np.lib.format.header_data_from_array_1_0(content)
        )
        file.write(content.data)
