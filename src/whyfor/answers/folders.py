"""A saved model's folder: its manifest, the graph that it names, and where it may be written."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from whyfor.core.errors import InputError
from whyfor.core.files import check_writable, expanded
from whyfor.core.progress import log
from whyfor.core.results import read_stored
from whyfor.graph.store import Graph

FORMAT_VERSION = 3
NODES = {"answer_kind": "nodes"}
MANIFEST, TRAINED_ON = "whyfor.json", "trained_on.json"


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
    """Only an empty folder or an earlier model is replaced, and never with more inside it."""
    check_writable(folder)
    if not folder.exists():
        return
    if not folder.is_dir() or (any(folder.iterdir()) and not (folder / MANIFEST).is_file()):
        raise InputError(f"{folder} exists and is no whyfor model. Give --out another path.")
    if any(folder.iterdir()):
        ours = {MANIFEST, *read_manifest(folder)["files"]}
        others = [p.name for p in folder.iterdir() if p.name not in ours | {".DS_Store"}]
        if others:
            raise InputError(
                f"{folder} holds {others[0]} beside the model, which would be lost. "
                "Move it, or give --out another path."
            )


def write_manifest(draft: Path, content: dict[str, Any], graph: Graph | None, final: Path) -> None:
    """`final` is where the folder will lie: the graph is also named from there."""
    named: dict[str, Any] | None = None
    if graph:
        named = {"paths": [str(graph.path)], "fingerprint": graph.fingerprint}
        with suppress(ValueError):  # on Windows, another drive has no relative path
            named["paths"].insert(0, Path(os.path.relpath(graph.path, final.resolve())).as_posix())
    files = sorted(path.name for path in draft.iterdir())
    manifest = {
        "whyfor": "model",
        "format": FORMAT_VERSION,
        **content,
        "graph": named,
        "files": files,
    }
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def folder_of(model: object) -> Path:
    if not isinstance(model, str | os.PathLike):
        raise InputError("Give the model's folder. Save one that you hold with model.save(folder).")
    return expanded(model)


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"There is no trained model at {folder}. "
            "Make one with: whyfor train QA --graph GRAPH --out MODEL"
        )
    return read_stored(folder / MANIFEST, FORMAT_VERSION)[1]


def answers_with_nodes(folder: Path) -> bool:
    return read_manifest(folder).get("answer_kind") == "nodes"


def named_graph(folder: Path, named: dict[str, Any]) -> Graph:
    """The model's own graph: beside it as it was, or where it was."""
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
