"""The files that the running command reads. No output replaces one, or is easier to read."""

# Any setting may hold a long text, on which `Path.exists` would raise.
# ruff: noqa: PTH110, PTH111, PTH113, PTH207

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from whyfor.core.errors import InputError

#: A path in any other setting is an input, so a new setting is safe unasked.
_OUTPUT_SETTINGS = ("out", "report")
_GROUP, _OTHERS = 0o070, 0o007


class Input(NamedTuple):
    #: A file, a folder or a pattern, with its links followed.
    path: Path
    #: Whether its setting takes rows. Every data file in such a folder or pattern is read.
    holds_rows: bool

    @property
    def is_pattern(self) -> bool:
        return is_pattern(self.path)

    def files(self) -> Iterator[Path]:
        patterns = [str(self.path)]
        if not self.is_pattern:
            ends = ("", "/*", "/*/*") if self.holds_rows else ("", "/*")
            patterns = [glob.escape(str(self.path)) + end for end in ends]
        for pattern in patterns:
            found = glob.iglob(pattern, recursive=True)
            yield from map(Path, filter(os.path.isfile, found))


_inputs: ContextVar[tuple[Input, ...]] = ContextVar("inputs", default=())


def is_pattern(path: Path) -> bool:
    return any(mark in str(path) for mark in "*?[") and not os.path.lexists(path)


def inputs_in(values: Mapping[str, Any], kinds: Mapping[str, Any]) -> list[Input]:
    """The paths that settings name. `kinds` has the settings' declared types."""
    found = []
    for name, value in values.items():
        kind = kinds.get(name, Path)
        for each in () if name in _OUTPUT_SETTINGS else _texts_in(value):
            text = os.path.expanduser(each)
            if not os.path.exists(text) and os.path.isfile(book := text.rpartition(":")[0]):
                text = book  # as in book.xlsx:Sheet
            # A column's name may be a folder's too, by chance.
            exists = os.path.exists if kind is Any or "Path" in str(kind) else os.path.isfile
            if exists(text) or (kind is Any and is_pattern(Path(text))):
                found.append(Input(Path(os.path.realpath(text)), kind is Any))
    return found


def _texts_in(value: Any) -> list[str | os.PathLike[str]]:
    """A list may be a million rows, which are not looked through."""
    several = value if isinstance(value, list | tuple) else [value]
    if not several or not isinstance(several[0], str | os.PathLike):
        return []
    return [each for each in several if isinstance(each, str | os.PathLike)]


@contextmanager
def reading(inputs: Iterable[Input]) -> Iterator[None]:
    """What is written inside the block respects these inputs, and those of any outer block."""
    token = _inputs.set(tuple(dict.fromkeys([*_inputs.get(), *inputs])))
    try:
        yield
    finally:
        _inputs.reset(token)


def current_inputs() -> tuple[Input, ...]:
    return _inputs.get()


def check_not_an_input(target: Path, by_any_link: bool = True) -> None:
    """A link in a folder or a pattern may lead anywhere, but it takes a listing to find it."""
    for each in _inputs.get() if os.path.exists(target) else ():
        links = [file for file in each.files() if file.resolve() != file] if by_any_link else []
        for path in (each.path, *links):
            with suppress(OSError):  # a pattern is no file
                if path.samefile(target):
                    raise InputError(f"{target.name} would replace the input. Name another output.")


def restrict(draft: Path, target: Path) -> None:
    """Close the draft of `target` to all who cannot read an input, or the `target` of today."""
    group, closed = draft.stat().st_gid, 0
    files = {file for each in _inputs.get() for file in each.files()}
    for path in files | {target}:
        closed |= _closed_to(path, 0o044, group)
    for folder in {folder for file in files for folder in file.parents} - set(target.parents):
        closed |= _closed_to(folder, 0o011, group)
    for path in (draft, *(draft.rglob("*") if draft.is_dir() else ())) if closed else ():
        with suppress(OSError):  # some file systems have no modes
            path.chmod(path.stat().st_mode & ~closed)


def _closed_to(path: Path, needed: int, group: int) -> int:
    """The mode bits of those who lack the `needed` right to `path`, for a file of `group`."""
    try:
        found = path.stat()
    except OSError:
        return 0
    closed = sum(who for who in (_GROUP, _OTHERS) if not found.st_mode & needed & who)
    return closed if found.st_gid == group or not closed else _GROUP | _OTHERS
