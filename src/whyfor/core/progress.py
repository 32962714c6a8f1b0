"""Notes, warnings and progress, always on standard error.

A warning is logged at once, and also belongs to the result of the work.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any, TypeVar

#: For handlers and levels. Messages go through `log`.
logger = logging.getLogger("whyfor")

#: A list for each `collected` block that is open. Each thread has its own.
_lists: ContextVar[tuple[list[str], ...]] = ContextVar("warnings", default=())
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_is_quiet = ContextVar("is_quiet", default=False)


class _Log(logging.LoggerAdapter[logging.Logger]):
    """It collects messages itself, since a handler misses what the logging level leaves out."""

    def isEnabledFor(self, level: int) -> bool:
        return not _is_quiet.get() and super().isEnabledFor(level)

    def info(self, msg: object, *args: object, **options: Any) -> None:
        """A note on how the input is read, or on how the work goes. No result keeps it."""
        text = str(msg) % args if args else str(msg)
        if (notes := _notes.get()) is not None and not _is_quiet.get() and text not in notes:
            notes.append(text)
        super().info("%s", text, stacklevel=2, **options)

    def warning(self, msg: object, *args: object, **options: Any) -> None:
        """Warn about the input or the result. One piece of work says the same thing once."""
        text = str(msg) % args if args else str(msg)
        lacking = [found for found in _lists.get() if text not in found]
        for found in lacking:
            found.append(text)
        if len(lacking) == len(_lists.get()):
            super().warning("%s", text, stacklevel=2, **options)

    def mishap(self, message: str, *args: object) -> None:
        """A warning of how this run went, such as of a damaged cache, which no result keeps."""
        super().warning(message, *args, stacklevel=2)

    def warn_again(self, warnings: Iterable[str]) -> None:
        """Repeat the warnings that an earlier run, or another process, has collected."""
        for text in warnings:
            self.warning(text)


log = _Log(logger)


@contextmanager
def collected() -> Iterator[list[str]]:
    """The list fills with this block's warnings. An outer block gets them too."""
    found: list[str] = []
    token = _lists.set((*_lists.get(), found))
    try:
        yield found
    finally:
        _lists.reset(token)


@contextmanager
def noted() -> Iterator[list[str]]:
    """The list fills with this block's notes, for a caller that has no terminal."""
    found: list[str] = []
    token = _notes.set(found)
    try:
        yield found
    finally:
        _notes.reset(token)


@contextmanager
def quietly(is_quiet: bool = True) -> Iterator[None]:
    """No note or warning leaves this block, for work that would only repeat them."""
    if not is_quiet:
        yield
        return
    lists, quiet = _lists.set(()), _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(quiet)
        _lists.reset(lists)


Row = TypeVar("Row")

_SECONDS_BETWEEN_LINES = 20
_later_work = ContextVar("later_work", default=0.0)

#: Is told the step, the share of it that is done, and the seconds left in all.
Watcher = Callable[[str, float, float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def followed_by(times_as_much: float) -> Iterator[None]:
    """Progress inside this block counts later work too in its time left."""
    token = _later_work.set(times_as_much)
    try:
        yield
    finally:
        _later_work.reset(token)


@contextmanager
def progress(label: str, total: float, done: int = 0) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. A terminal gets a bar, a log file a line now and then."""
    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    ahead = total - done + total * _later_work.get()
    started = last_line = time.monotonic()
    advanced = 0.0
    if watcher := _watcher.get():
        watcher(label, 0, None)

    def advance(amount: float) -> None:
        nonlocal advanced, last_line
        advanced += amount
        if not advanced or not total:
            return
        now = time.monotonic()
        left = timedelta(seconds=round(max(ahead - advanced, 0) * (now - started) / advanced))
        if live:
            bar.update(task, advance=amount, left=f"{left} left in all")
        elif now - last_line > _SECONDS_BETWEEN_LINES:
            last_line = now
            log.info("%s: %.0f%%, %s left in all", label, 100 * (done + advanced) / total, left)
        if watcher:
            watcher(label, (done + advanced) / total, left.total_seconds())

    if live:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), "{task.fields[left]}"
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total, completed=done, left="")
            yield advance
    else:
        yield advance
    log.info("%s: %.1f s", label, time.monotonic() - started)


def tracked(rows: Sequence[Row], label: str) -> Iterator[Row]:
    """The rows, with progress as they are taken."""
    step = max(len(rows) // 500, 1)
    with progress(label, len(rows)) as advance:
        for start in range(0, len(rows), step):
            yield from rows[start : start + step]
            advance(min(step, len(rows) - start))
