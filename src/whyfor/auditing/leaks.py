"""Rows that ask a question of a benchmark, or of another split."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from whyfor.auditing.facts import RowFacts
from whyfor.core.errors import InputError
from whyfor.core.options import PathName
from whyfor.data.cells import CellError
from whyfor.data.choices import ChoiceReader
from whyfor.data.columns import ID_NAMES, Columns, Finder, question_at, text_at
from whyfor.data.layout import find_asked
from whyfor.data.overlaps import asked_again
from whyfor.data.sources import open_source
from whyfor.data.split_names import SPLITS
from whyfor.data.tables import Table


class Match(NamedTuple):
    """The row that another one repeats."""

    id: str
    place: str


class BenchmarkRow(NamedTuple):
    question: str
    choices: tuple[str, ...]
    match: Match


def read_benchmark(data: Any, columns: Columns, data_dir: PathName | None) -> list[BenchmarkRow]:
    """It needs only questions. If it has splits, its training rows are no part of it."""
    tables = open_source(data, data_dir, "rationales").tables
    tables = [each for each in tables if each[0] != "train"] or tables
    if not (rows := [row for _, table in tables for row in _questions(table, columns)]):
        raise InputError(f"--against: {tables[0][1].name} holds no questions.")
    return rows


def _questions(table: Table, columns: Columns) -> list[BenchmarkRow]:
    finder = Finder(table)
    flagged = columns.question if columns.question in finder.names else None
    try:
        question, choices = find_asked(finder, Columns(question=flagged))
    except InputError as error:
        raise InputError(
            f"--against: cannot tell which column of {table.name} holds the questions. Name it "
            f"'question' there. {finder.listing()}"
        ) from error
    id_column, reader, rows = finder.find("id", *ID_NAMES), ChoiceReader(table, choices), []
    for count, (number, row) in enumerate(table.rows(), 1):
        try:
            asked, id = question_at(row, question), text_at(row, id_column) or str(count)
            options = reader.read(row)[0] if choices and asked else ()
        except CellError as error:
            table.refuse(number, str(error))
        if asked:
            rows.append(BenchmarkRow(asked, options, Match(id, table.place(number))))
    return rows


def in_benchmark(rows: Sequence[RowFacts], known: Sequence[BenchmarkRow]) -> dict[RowFacts, Match]:
    found = asked_again(known, rows) if known else []
    return {rows[place]: known[matches[0]].match for place, matches in found}


def in_an_earlier_split(splits: Mapping[str, list[RowFacts]]) -> dict[RowFacts, RowFacts]:
    """Each such row, and the first earlier one with its question."""
    earlier: list[RowFacts] = []
    shared: dict[RowFacts, RowFacts] = {}
    for later in (splits[split] for split in SPLITS if split in splits):
        for place, matches in asked_again(later, earlier) if earlier else ():
            for match in matches:
                shared.setdefault(later[match], earlier[place])
        earlier += later
    return shared
