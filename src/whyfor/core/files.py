"""Where whyfor keeps things, and writes that leave the old content whole if they fail.

No output replaces a file that the running command reads, or is easier to read than one.
"""

# Any setting may hold a long text, on which `Path.exists` would raise.
# ruff: noqa: PTH110, PTH111, PTH113, PTH207

import glob
import os
import platform
import re
import shutil
import stat
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

from whyfor.core.errors import InputError, WhyforError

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


_DRAFT_FOLDER = re.compile(r"\.draft-(?P<machine>\w{8})-(?P<pid>\d+)-\w{8}-(?P<target>.+)")
#: Beside a draft: the folder that a draft has pushed aside, and likewise one file of several.
_OLD_FOLDER, _OLD_FILE = ".old", ".old-file"


def expanded(path: str | os.PathLike[str]) -> Path:
    """Expand a leading `~`. `Path.expanduser` would fail on a file called `~notes.csv`."""
    return Path(os.path.expanduser(path))


def real(path: str | os.PathLike[str]) -> Path:
    """Expand the path and follow its links. `Path.resolve` would fail on a loop of them."""
    return Path(os.path.realpath(expanded(path)))


def home() -> Path:
    """The folder for runs, downloads, reviews and votes: no cache folder, which may be swept.

    It holds users' texts, so only its owner may enter it, whatever the modes of its files.
    """
    folder = _home_path()
    with suppress(OSError):  # whatever writes there says what is wrong
        if not folder.exists():
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if os.name != "nt" and folder.is_dir() and folder.stat().st_mode & 0o077:
            _close_home(folder)
    return folder


def _home_path() -> Path:
    return real(os.environ.get("WHYFOR_HOME") or user_data_path("whyfor"))


def _close_home(folder: Path) -> None:
    if not folder.stat().st_mode & stat.S_ISVTX:  # the mark of a folder for all, such as /tmp
        with suppress(PermissionError):
            return folder.chmod(0o700)
    raise InputError(
        f"Other users can read {folder}, and whyfor cannot make it private. Set WHYFOR_HOME to "
        f"a folder of your own, such as {folder / 'whyfor'}."
    )


def uploads_folder() -> Path:
    return home() / "uploads"


def short_name(path: str | os.PathLike[str]) -> str:
    """A path as the user gave it; of an upload, only the name."""
    is_upload = Path(path).is_relative_to(_home_path() / "uploads")
    return Path(path).name if is_upload else os.fspath(path)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def check_writable(target: Path) -> None:
    """Refuse, before any long work, a place where `replacing` could make nothing."""
    end = real(target)
    check_not_an_input(end)
    if any(map(os.path.islink, (end, *end.parents))):
        raise InputError(f"Cannot write {target}: its links go in a loop. Give another path.")
    nearest = next(filter(os.path.exists, end.parents), target)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        fault = "is not open to writing" if nearest.is_dir() else "is a file"
        raise InputError(f"Cannot write {target}: {nearest} {fault}. Give another path.")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a free path; the file or folder made there takes `target`'s place on success.

    It is then no more readable than what it replaces, or than the running command's inputs.
    """
    target = real(target)
    draft = _new_draft(target)
    try:
        yield draft
        _restrict(draft, target)
        (_swap if draft.is_dir() else move)(draft, target)
    finally:
        _clear(draft.parent, target)


@contextmanager
def replacing_together(*targets: Path) -> Iterator[list[Path]]:
    """`replacing`, for files that are one result. A failure leaves all the old ones.

    The first leaves first and arrives last: wherever it stands, the others are of its run.
    """
    ends = [real(target) for target in targets]
    drafts: list[Path] = []
    moved: list[tuple[Path, Path]] = []
    try:
        drafts.extend(map(_new_draft, ends))
        yield drafts
        for draft, end in zip(drafts, ends, strict=True):
            _restrict(draft, end)
        retired = [draft.with_name(_OLD_FILE) for draft in drafts]
        leaving = [(end, old) for end, old in zip(ends, retired, strict=True) if end.exists()]
        for source, target in [*leaving, *zip(drafts[::-1], ends[::-1], strict=True)]:
            # Another run of the same command may have taken an old file away.
            with suppress(FileNotFoundError) if source in ends else nullcontext():
                move(source, target)
                moved.append((source, target))
    except BaseException:
        for source, target in reversed(moved):
            move(target, source)
        raise
    finally:
        for draft in drafts:
            remove(draft.parent)


def _new_draft(target: Path) -> Path:
    """It lies in a private folder beside `target`, so nobody reads it before its mode is set."""
    check_not_an_input(target, by_any_link=not target.is_relative_to(_home_path()))
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # another process may be at it too
        _clear_after_kills(target)
    writer = f"{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    folder = target.with_name(f".draft-{writer}-{target.name}")
    folder.mkdir(0o700 if os.name != "nt" else 0o777)  # on Windows the draft would stay private
    return folder / target.name


def _restrict(draft: Path, target: Path) -> None:
    if not target.is_relative_to(_home_path()):
        restrict(draft, target)


def target_of(path: Path) -> Path:
    """What a draft of `replacing`, or its folder, is to become. Any other path stays as it is."""
    for folder in (path, path.parent):
        if found := _DRAFT_FOLDER.fullmatch(folder.name):
            return folder.with_name(found["target"])
    return path


@contextmanager
def naming_failures(path: Path, kind: type[Exception]) -> Iterator[None]:
    """Name the path when a library reports a full disk with its own `kind` of exception."""
    try:
        yield
    except kind as error:
        raise WhyforError(f"Cannot write {path}: {error}") from error


def note_use(path: Path) -> None:
    """Mark the path as used just now, which `whyfor cache --older-than` goes by."""
    with suppress(OSError):  # a cache may be read-only
        os.utime(path)


def open_up(file: Path) -> None:
    """safetensors writes for its owner alone, and a model may be shared."""
    with suppress(OSError):  # some file systems have no modes
        file.chmod(file.parent.stat().st_mode & 0o666)


def move(source: Path, target: Path) -> None:
    """Windows refuses for as long as a reader or a virus scanner has either open."""
    for tries_left in reversed(range(40 if os.name == "nt" else 1)):
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if not tries_left:
                advice = "If `whyfor serve` or another program has it open, stop that"
                raise PermissionError(
                    error.errno, f"{error.strerror}. {advice}", str(target)
                ) from error
            time.sleep(0.05)


def _swap(draft: Path, target: Path) -> None:
    """A rename cannot overwrite a folder, and another process may put one there meanwhile."""
    for tries_left in (2, 1, 0):
        try:
            if target.is_dir():
                remove(draft.with_name(_OLD_FOLDER))
                move(target, draft.with_name(_OLD_FOLDER))
            move(draft, target)
            return
        except OSError:
            if not tries_left:
                raise


def _machine() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _clear(draft_folder: Path, target: Path) -> None:
    if (draft_folder / _OLD_FOLDER).exists() and not target.exists():
        (draft_folder / _OLD_FOLDER).rename(target)
    remove(draft_folder)


def _clear_after_kills(target: Path) -> None:
    """Only this machine's drafts: of the others, it cannot tell whether their writer lives."""
    for path in target.parent.iterdir():
        found = _DRAFT_FOLDER.fullmatch(path.name)
        if found and (found["machine"], found["target"]) == (_machine(), target.name):
            import psutil

            if not psutil.pid_exists(int(found["pid"])):
                _clear(path, target)
