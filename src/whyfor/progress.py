"""Notes and progress, always on standard error."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger("whyfor")

_SECONDS_BETWEEN_LINES = 20


@contextmanager
def progress(label: str, total: float, done: float = 0) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. A terminal gets a bar, a log file a line now and then."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    started = time.monotonic()
    if console.is_terminal or console.is_jupyter:
        name = TextColumn("{task.description}", markup=False)
        columns = (name, BarColumn(), TimeRemainingColumn(), "left")
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total, completed=done)
            yield lambda amount: bar.advance(task, amount)
    else:
        advanced, last_line = 0.0, started

        def advance(amount: float) -> None:
            nonlocal advanced, last_line
            advanced += amount
            now = time.monotonic()
            if advanced and total and now - last_line > _SECONDS_BETWEEN_LINES:
                last_line = now
                left = max(total - done - advanced, 0) * (now - started) / advanced
                share = (done + advanced) / total
                log.info("%s: %.0f%%, %s left", label, 100 * share, timedelta(seconds=round(left)))

        yield advance
    log.info("%s: %.1f s", label, time.monotonic() - started)
