"""Rows of pairs that may be the rest of a cell, cut off by an unquoted line break."""

from collections.abc import Mapping

from whyfor.core.progress import log
from whyfor.data.tables import Table


def warn_of_line_breaks(table: Table, questions: Mapping[int, str], loose: set[int]) -> None:
    """`questions` has each row's question by its line, and "" for a row that was dropped."""
    kept = [number for number, question in questions.items() if question]
    # Where most rows are loose, that is how the file is written.
    is_usual = 2 * len(loose.intersection(kept)) > len(kept)
    doubted = [n for n in loose if not questions[n] or not (is_usual or "?" in questions[n])]
    if doubted:
        log.warning(
            "%s, line %d%s: this may be part of a cell with a line break, but is read as a row. "
            "If so, put quotes around the cell.",
            table.name,
            min(doubted),
            f" and {len(doubted) - 1:,} more" if len(doubted) > 1 else "",
        )
