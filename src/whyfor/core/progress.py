"""Notes and progress, always on standard error."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from whyfor.core.warning_log import log as log
from whyfor.core.warning_log import quietly as quietly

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
