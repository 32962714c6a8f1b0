"""A saved model's folder: its manifest, the graph that it names, and where it may be written."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypedDict

from safetensors import SafetensorError

from whyfor.answers.config import Decoding, Lengths, Walk
from whyfor.core.errors import InputError
from whyfor.core.files import check_writable, expanded
from whyfor.core.progress import log
from whyfor.core.results import read_stored
from whyfor.graph.store import Graph

FORMAT_VERSION = 3
MANIFEST, TRAINED_ON = "whyfor.json", "trained_on.json"


class NamedGraph(TypedDict):
    #: Where it lay, seen from the model's folder and then in full.
    paths: list[str]
    fingerprint: str


@dataclass(frozen=True)
class TextManifest:
    """The manifest of a model that writes its answers."""

    #: `None` for the plain backbone.
    walk: Walk | None
    lengths: Lengths
    decoding: Decoding
    with_context: bool = False
    graph: NamedGraph | None = None


@dataclass(frozen=True)
class NodeManifest:
    """The manifest of a model that answers with the nodes and values of a plan."""

    #: `None` in format 2, whose folder holds a router and its encoder.
    encoder: str | None
    #: The commonest routes of its pairs. A hop is a relation, and whether it is taken forward.
    routes: Sequence[Sequence[tuple[str, bool]]]
    graph: NamedGraph | None = None
    answer_kind: str = field(default="nodes", init=False)


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Turn whatever a damaged file raises into one message."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The model at {folder} is damaged ({error}). Train it again.") from error


def read_trained_on(folder: Path) -> set[str]:
    with reading_model(folder):
        return set(json.loads((folder / TRAINED_ON).read_bytes()))


def check_target(folder: Path) -> None:
    """Refuse a folder that is neither empty nor an earlier model with nothing else in it."""
    check_writable(folder)
    if not folder.exists():
        return
    if not folder.is_dir() or (any(folder.iterdir()) and not (folder / MANIFEST).is_file()):
        raise InputError(f"{folder} exists and is no whyfor model. Give --out another path.")
    if any(folder.iterdir()):
        ours = {MANIFEST, *read_stored(folder / MANIFEST, FORMAT_VERSION)[1]["files"]}
        others = [p.name for p in folder.iterdir() if p.name not in ours | {".DS_Store"}]
        if others:
            raise InputError(
                f"{folder} holds {others[0]} beside the model, which would be lost. "
                "Move it, or give --out another path."
            )


def write_manifest(
    draft: Path, content: TextManifest | NodeManifest, graph: Graph | None, final: Path
) -> None:
    """Write the manifest in `draft`. The graph is named from `final`, where that will lie."""
    named: NamedGraph | None = None
    if graph:
        named = {"paths": [str(graph.path)], "fingerprint": graph.fingerprint}
        with suppress(ValueError):  # on Windows, another drive has no relative path
            named["paths"].insert(0, Path(os.path.relpath(graph.path, final.resolve())).as_posix())
    files = sorted(path.name for path in draft.iterdir())
    manifest = {
        "whyfor": "model",
        "format": FORMAT_VERSION,
        **asdict(content),
        "graph": named,
        "files": files,
    }
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def folder_of(model: object) -> Path:
    if not isinstance(model, str | os.PathLike):
        raise InputError("Give the model's folder. Save one that you hold with model.save(folder).")
    return expanded(model)


def read_manifest(folder: Path) -> TextManifest | NodeManifest:
    """A manifest of any format, in today's shape."""
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"There is no trained model at {folder}. "
            "Make one with: whyfor train QA --graph GRAPH --out MODEL"
        )
    _, stored = read_stored(folder / MANIFEST, FORMAT_VERSION)
    with reading_model(folder):
        if stored.get("answer_kind") == "nodes":
            return NodeManifest(stored.get("encoder"), stored.get("routes", ()), stored["graph"])
        return TextManifest(
            walk=stored["walk"] and Walk(**stored["walk"]),
            lengths=Lengths(**stored["lengths"]),
            decoding=Decoding(**stored["decoding"]),
            with_context=bool(stored.get("with_context")),
            graph=stored["graph"],
        )


def read_text_manifest(folder: Path) -> TextManifest:
    if not isinstance(manifest := read_manifest(folder), TextManifest):
        raise InputError(f"The model at {folder} answers with nodes, and writes no text.")
    return manifest


def answers_with_nodes(folder: Path) -> bool:
    return isinstance(read_manifest(folder), NodeManifest)


def named_graph(folder: Path, named: NamedGraph | None) -> Graph:
    """Open the model's own graph, at its old place beside the model or at its old full path."""
    if not named:
        raise InputError(f"The model at {folder} names no graph. Give one with --graph.")
    found = []
    for path in named["paths"]:
        with suppress(InputError):
            found.append(Graph.open(os.path.normpath(folder.resolve() / path)))
    if not found:
        raise InputError(
            f"The model's graph is no longer at {named['paths'][-1]}. Say where it is with --graph."
        )
    same = [graph for graph in found if graph.fingerprint == named["fingerprint"]]
    if not same:
        log.info(
            "The graph at %s has changed since training; it is used as it is now.", found[0].path
        )
    return (same or found)[0]
