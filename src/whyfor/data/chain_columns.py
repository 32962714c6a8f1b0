"""Columns of chains, known by a few of their cells and not by their names."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import CellError, quoted
from whyfor.data.chats import chain_in, speaker, turns_in
from whyfor.data.columns import ColumnFinder, cell_at
from whyfor.text.checking.closings import calculates, closing, draws_conclusion
from whyfor.text.checking.conclusions import TOO_SLOW, compiled, conclusion, conclusion_by, is_bare


def conversation(finder: ColumnFinder, speaking: str) -> str | None:
    """The column of conversations in which that side speaks."""

    def speaks(cell: Any) -> bool:
        return any(speaker(turn) == speaking for turn in turns_in(cell))

    found = [name for name in finder.table.columns if any(_of_top_cells(finder, name, speaks))]
    if len(found) > 1 and speaking == "assistant":
        raise InputError(
            f"{finder.table.name} has several columns of conversations: {quoted(found)}.",
            option="rationale",
            advice="Choose with --rationale.",
        )
    flagged = [name for name in finder.taken.get("rationale", ()) if name in found]
    return next(iter(flagged or found), None)


def thinks(finder: ColumnFinder, column: str) -> bool:
    return any(_of_top_cells(finder, column, lambda cell: chain_in(cell, column).reply is not None))


def keeps_thoughts_alone(finder: ColumnFinder, chains: str | None, replies: str | None) -> bool:
    """Whether there are thoughts, and none of them has a reply."""
    if replies:
        return not any(_of_top_cells(finder, replies, lambda c: bool(chain_in(c, replies).text)))
    if not (chains and thinks(finder, chains)):
        return False
    return not any(_of_top_cells(finder, chains, lambda c: bool(chain_in(c, chains).reply)))


def is_wordy(finder: ColumnFinder, column: str) -> bool:
    return any(_of_top_cells(finder, column, lambda cell: not is_bare(chain_in(cell, column).text)))


def concludes(finder: ColumnFinder, column: str, in_prose: bool = False) -> bool:
    """Whether the column holds chains that end on an answer, marked as one unless `in_prose`."""

    def ends(cell: Any) -> bool:
        chain = chain_in(cell, column)
        if chain.reply or conclusion(text := chain.lines or chain.text):
            return True
        last = closing(text) if in_prose else ""
        return any(map(str.isdigit, last)) and (draws_conclusion(last) or calculates(text))

    return 2 * sum(_of_top_cells(finder, column, ends)) >= len(finder.top) > 0


def try_pattern(finder: ColumnFinder, column: str | None, pattern: str) -> None:
    """Refuse a bad `--answer-pattern` now, and not row by row."""
    compiled(pattern)

    def matches(cell: Any) -> bool:
        return bool(conclusion_by(pattern, chain_in(cell, column or "").text))

    try:
        if column and not sum(_of_top_cells(finder, column, matches)):
            log.warning("--answer-pattern matches nothing in a sample of %r.", column)
    except TimeoutError:
        raise InputError(f"{TOO_SLOW}.") from None


def _of_top_cells(finder: ColumnFinder, column: str, test: Callable[[Any], bool]) -> Iterator[bool]:
    for row in finder.top:
        with suppress(CellError):  # the real pass reports it, if the column is used
            yield test(cell_at(row, column))
