"""Refuse an output before the work, if it would be lost or would spoil an input."""

import os
from fnmatch import fnmatch
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.core.files import Input, check_writable, current_inputs, real
from whyfor.data.named import addresses
from whyfor.data.split_names import is_data_file, split_of_file
from whyfor.data.tables import read_table
from whyfor.data.text import first_bytes

#: A folder with one of these holds a model or a graph.
_MANIFESTS = ("config.json", "whyfor.json", "graph.json")


def check_output(out: Path) -> None:
    """The inputs are those that the running command's settings name, and the named sets."""
    check_writable(out)
    out = real(out)
    data_dir = os.environ.get("WHYFOR_DATA_DIR")
    for each in (*current_inputs(), *([Input(real(data_dir), False)] if data_dir else [])):
        if _spoils(out, each):
            raise InputError(
                f"{out.name} would replace the input in {each.path}, or be read as part of it. "
                "Save it elsewhere."
            )


def check_side_file(path: Path, column: str) -> None:
    """The user did not name this output, so it may replace only its like: rows with `column`."""
    check_output(path)
    if not path.exists() or _has_no_rows(path):
        return
    try:
        table = read_table(path, streaming=True, on_broken=lambda *_: None)
        is_ours = column in table.columns
    except InputError:
        is_ours = False
    if not is_ours:
        raise InputError(
            f"{path} was not written by whyfor, and the dropped rows would replace it. Move it, "
            "or give --out another name."
        )


def _has_no_rows(path: Path) -> bool:
    """A JSON file with no rows has no columns either."""
    try:
        return b"".join(first_bytes(path, 100).split()) in (b"", b"[]")
    except InputError:
        return False


def _spoils(out: Path, source: Input) -> bool:
    path = source.path
    if source.is_pattern:  # as `glob` would find it, had it been written
        if "**" in path.parts:
            return fnmatch(str(out), str(path).replace(f"**{os.sep}", "*"))
        return out.match(str(path))
    if path not in out.parents or not is_data_file(out.name):
        return False
    names_a_split = split_of_file(out.relative_to(path).as_posix()) is not None
    if source.holds_rows:
        has_splits = any(split_of_file(inside.name) for inside in path.iterdir())
        return path in out.parents[:2] and (names_a_split or not has_splits)
    is_published = f"{out.parent.name}/{out.name}" in addresses()
    has_manifest = any((path / name).is_file() for name in _MANIFESTS)
    return out.exists() and (names_a_split or is_published or has_manifest)
