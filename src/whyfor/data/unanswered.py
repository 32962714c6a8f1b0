"""Questions and choices, read without their answers."""

from typing import NamedTuple

from whyfor.data.cells import CellError
from whyfor.data.choices import ChoiceReader
from whyfor.data.columns import Columns, Finder, cell_at, question_at
from whyfor.data.layout import find_asked
from whyfor.data.sources import Source
from whyfor.progress import log


class Asked(NamedTuple):
    question: str
    choices: tuple[str, ...]


def unanswered(source: Source, columns: Columns) -> list[Asked]:
    """Every row of every table, in order. Choices are sorted, so that their places tell nothing."""
    rows, summary = [], ""
    for _, table in source.tables:
        finder = Finder(table)
        question, choices = find_asked(finder, columns)
        if finder.summary() != summary:
            log.info("Columns of %s: %s", table.name, summary := finder.summary())
        reader = ChoiceReader(table, choices)
        for number, row in table.rows():
            try:
                # A footer or a note has no choices, and so asks nothing.
                has_choices = any(cell_at(row, column) for column in choices)
                texts = reader.read(row)[0] if has_choices else ()
                asked = question_at(row, question) if has_choices or not choices else ""
            except CellError as error:
                table.refuse(number, str(error))
            rows.append(Asked(asked, tuple(sorted(filter(None, texts)))))
    return rows
