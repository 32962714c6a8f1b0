"""whyfor's log. A warning goes to it at once, and also belongs to the result of the work."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

#: For handlers and levels. Messages go through `log`.
logger = logging.getLogger("whyfor")

#: A list for each `collected` block that is open. Each thread has its own.
_lists: ContextVar[tuple[list[str], ...]] = ContextVar("warnings", default=())
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_is_quiet = ContextVar("is_quiet", default=False)


class _Log(logging.LoggerAdapter[logging.Logger]):
    """Not a handler, which would miss all that the caller's logging level leaves out."""

    def isEnabledFor(self, level: int) -> bool:
        return not _is_quiet.get() and super().isEnabledFor(level)

    def info(self, msg: object, *args: object, **options: Any) -> None:
        """A note on how the input is read, or on how the work goes. No result keeps it."""
        text = str(msg) % args if args else str(msg)
        if (notes := _notes.get()) is not None and not _is_quiet.get() and text not in notes:
            notes.append(text)
        super().info("%s", text, stacklevel=2, **options)

    def warning(self, msg: object, *args: object, **options: Any) -> None:
        """Of the input or the result. One piece of work says the same thing once."""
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
        """Of what an earlier run, or another process, has collected."""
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
