"""Questions and choices, read without their answers."""

from typing import NamedTuple

from whyfor.core.progress import log
from whyfor.data.cells import CellError, Row
from whyfor.data.choices import ChoiceReader
from whyfor.data.columns import Columns, Finder, question_at
from whyfor.data.grids import is_blank
from whyfor.data.layout import find_asked
from whyfor.data.sources import Source
from whyfor.data.tables import LooseRow


class UnansweredRow(NamedTuple):
    question: str
    choices: tuple[str, ...]


def unanswered(source: Source, columns: Columns) -> list[UnansweredRow]:
    """Every row of every table, in order. Choices are sorted, so that their places tell nothing."""
    rows, summary = [], ""
    for _, table in source.tables:
        finder = Finder(table)
        question, choices = find_asked(finder, columns)
        if finder.summary() != summary:
            log.info("Columns of %s: %s", table.name, summary := finder.summary())
        reader = ChoiceReader(table, choices)
        for number, row in table.rows():
            if choices and _is_footer(row, choices):
                rows.append(UnansweredRow("", ()))
                continue
            try:
                texts = reader.read(row)[0] if choices else ()
                asked = question_at(row, question)
            except CellError as error:
                table.refuse(number, str(error))
            rows.append(UnansweredRow(asked, tuple(sorted(filter(None, texts)))))
    return rows


def _is_footer(row: Row, choices: list[str]) -> bool:
    """One cell, or a short line that holds no choice."""
    if isinstance(row, LooseRow) and all(is_blank(row.get(column)) for column in choices):
        return True
    return sum(not is_blank(cell) for cell in row.values()) == 1
