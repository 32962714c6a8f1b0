"""A user's rows, written out again with all their columns."""

import csv
import gzip
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from whyfor.core.errors import InputError
from whyfor.core.files import replacing
from whyfor.core.progress import log
from whyfor.core.spreadsheets import inert, unguarded
from whyfor.data import parquet, workbooks
from whyfor.data.cells import flat, json_text
from whyfor.data.chats import is_reply, turns_in, with_reply
from whyfor.data.exports import label_studio
from whyfor.data.grids import Dialect
from whyfor.data.sources import Source
from whyfor.data.split_names import UNSPLIT, split_column
from whyfor.data.tables import Table
from whyfor.data.text import format_of

Record = dict[str, Any]
Write = Callable[[Record], object]

_TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
_SUFFIXES = (*_TEXT_SUFFIXES, ".parquet", ".xlsx")


class JsonLine(dict[str, Any]):
    """A row as its line of JSON, with these columns added. Only a JSON file can take it.

    It spares parsing a long row only to write it again.
    """

    def __init__(self, line: bytes, added: Record) -> None:
        super().__init__(added)
        self.line = line.strip()


def originals(source: Source) -> Iterator[Record]:
    """Each row as its file holds it, table by table. Rows of a split gain a column that says so."""
    column = split_column(columns_of(table for _, table in source.tables))
    for split, table in source.tables:
        for _, record in table.originals():
            yield record if split == UNSPLIT else {**record, column: split}


def columns_of(tables: Iterable[Table]) -> list[str]:
    """The columns of the tables' originals, which lack any that an export's reader made."""
    own = (name for table in tables for name in table.columns if name not in table.made)
    return list(dict.fromkeys(own))


def dialect_of(tables: Iterable[Table]) -> Dialect:
    """The dialect of the first delimited file, with the headings and types of all."""
    dialects = [table.dialect or Dialect() for table in tables]
    first = next((each for each in dialects if each.delimiter), Dialect())
    class_names: dict[str, list[str]] = {}
    for column, names in (item for each in dialects for item in each.class_names.items()):
        if class_names.setdefault(column, names) != names:
            raise InputError(f"The files number the classes of {column!r} in different ways.")
    are_parquet = all(each.schemas for each in dialects)
    sheets = {each.sheet for each in dialects}
    return replace(
        first,
        headings={name: own for each in dialects for name, own in each.headings.items()},
        schemas=list(dict.fromkeys(each.schemas[0] for each in dialects)) if are_parquet else [],
        class_names=class_names,
        orders={name: order for each in dialects for name, order in each.orders.items()},
        sheet=sheets.pop() if len(sheets) == 1 else "",
    )


def guarded_cells(record: Record, dialect: Dialect) -> int:
    """How many of its cells a copy in CSV or TSV would put a `'` before."""
    return sum(_guarded(cell, dialect) != cell for cell in map(flat, record.values()))


def _guarded(cell: str, dialect: Dialect) -> str:
    has_its_guard = dialect.delimiter and cell.startswith("'")
    return cell if has_its_guard else inert(cell, is_copy=True)


def with_cell(record: Record, column: str, text: str) -> Record:
    """The record with new text in a column, or in one field of it. A list stays a list."""
    if label_studio.is_task(record) and (task := label_studio.with_text(record, column, text)):
        return task
    outer, _, field = column.partition(".")
    inner = record.get(outer) if column not in record and field else None
    if isinstance(inner, dict):
        return {**record, outer: with_cell(inner, field, text)}
    if isinstance(inner, list) and inner:
        items = {str(place): item for place, item in enumerate(inner)}
        field = field if field.partition(".")[0] in items else f"0.{field}"
        return {**record, outer: list(with_cell(items, field, text).values())}
    if is_reply(record.get(column)):
        return {**record, column: with_reply([record[column]], text)[0]}
    if turns := turns_in(record.get(column)):
        turns = with_reply(turns, text)
        return {**record, column: json_text(turns) if isinstance(record[column], str) else turns}
    return {**record, column: _nested_like(record.get(column), text)}


def _nested_like(cell: Any, text: str) -> Any:
    return [_nested_like(cell[0] if cell else "", text)] if isinstance(cell, list) else text


def suffix_of(path: Path) -> str:
    """The format that a path names, without any `.gz`."""
    suffix = format_of(path)
    if (
        suffix not in (_TEXT_SUFFIXES if path.suffix.lower() == ".gz" else _SUFFIXES)
        or path.is_dir()
    ):
        raise InputError(
            f"Cannot write rows to {path}: name a file that ends in {', '.join(_SUFFIXES)}."
        )
    return suffix


def write_rows(
    path: Path,
    rows: Sequence[Record],
    columns: Iterable[str] = (),
    dialect: Dialect = Dialect(),  # noqa: B008 (frozen)
    exact: bool = False,
) -> None:
    """Write a file of rows. `columns` come first, and are the header if there are no rows."""
    header = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    with replacing(path) as draft, row_writer(path, draft, header, dialect, exact) as write:
        for row in rows:
            write(row)


@contextmanager
def row_writer(
    path: Path, draft: Path, header: list[str], dialect: Dialect, exact: bool = False
) -> Iterator[Write]:
    """Takes rows one at a time, into the `draft` of `path`. `header` has all their columns.

    `dialect` is that of their source. An `exact` CSV or TSV guards no cell.
    """
    suffix = suffix_of(path)
    loses_guards = dialect.delimiter and suffix not in (".csv", ".tsv")
    # Only Parquet has a place for the names of numbered classes.
    spellings = {} if suffix == ".parquet" and dialect.schemas else dialect.spellings()

    def write(row: Record) -> None:
        if loses_guards and not isinstance(row, JsonLine):
            row = {k: unguarded(v) if type(v) is str else v for k, v in row.items()}
        for column in spellings.keys() & row.keys():
            row = row | {column: spellings[column].get(flat(row[column]), row[column])}
        try:
            add(row)
        except OSError as error:
            raise _naming(error, path) from error

    try:
        with _writer(path, draft, header, dialect, exact) as add:
            yield write
    except OSError as error:
        raise _naming(error, path) from error


def _writer(
    path: Path, draft: Path, header: list[str], dialect: Dialect, exact: bool
) -> AbstractContextManager[Write]:
    suffix = suffix_of(path)
    if suffix in (".csv", ".tsv"):
        return _delimited_writer(path, draft, header, dialect, exact)
    if suffix == ".xlsx":
        return _workbook_writer(draft, header, dialect)
    if suffix == ".parquet":
        return parquet.parquet_writer(draft, header, dialect)
    return _json_writer(path, draft)


def _naming(error: OSError, path: Path) -> OSError:
    """A failed write names no file."""
    return error if error.filename else OSError(error.errno, error.strerror, str(path))


def _opened(path: Path, draft: Path) -> IO[bytes]:
    if path.name.lower().endswith(".gz"):
        return io.BufferedWriter(gzip.GzipFile(draft, "wb", 6), 2**20)
    return draft.open("wb", 2**20)


@contextmanager
def _json_writer(path: Path, draft: Path) -> Iterator[Write]:
    with _opened(path, draft) as file:
        if suffix_of(path) == ".json":
            commas = chain([b""], repeat(b",\n"))
            file.write(b"[\n")
            yield lambda row: file.writelines((next(commas), json_line(row)))
            file.write(b"\n]\n")
        else:
            yield lambda row: file.writelines((json_line(row), b"\n"))


def json_line(row: Record) -> bytes:
    if isinstance(row, JsonLine) and not row:
        return row.line
    cells = json_text(row).encode(errors="replace")
    return b"".join((row.line[:-1], b", ", cells[1:])) if isinstance(row, JsonLine) else cells


@contextmanager
def _delimited_writer(
    path: Path, draft: Path, header: list[str], dialect: Dialect, exact: bool
) -> Iterator[Write]:
    is_csv, guarded = suffix_of(path) == ".csv", 0
    delimiter = (dialect.delimiter.strip("\t") or ",") if is_csv else "\t"
    # The mark tells Excel that a CSV is UTF-8.
    is_marked = dialect.is_marked if delimiter == dialect.delimiter else is_csv

    def write(cells: list[str]) -> None:
        nonlocal guarded
        safe = cells if exact else [_guarded(cell, dialect) for cell in cells]
        guarded += sum(map(str.__ne__, safe, cells))
        writer.writerow(safe)

    encoding = "utf-8-sig" if is_marked else "utf-8"
    with io.TextIOWrapper(_opened(path, draft), encoding, "replace", newline="") as file:
        # Unless it ends lines with both, `csv` leaves a cell with a lone \r or \n unquoted.
        lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + dialect.line_end))
        writer = csv.writer(lines, delimiter=delimiter, lineterminator="\r\n")
        write([dialect.headings.get(name, name) for name in header])
        yield lambda row: write([flat(row.get(key)) for key in header])
    if guarded:
        log.warning(
            f"{path.name}: cells that a spreadsheet would run as formulas got a leading ': "
            f"{guarded:,}. whyfor reads them without it. For other programs, a .jsonl, .parquet "
            "or .xlsx file keeps them exactly."
        )


@contextmanager
def _workbook_writer(path: Path, header: list[str], dialect: Dialect) -> Iterator[Write]:
    headings = [unguarded(dialect.headings.get(name, name)) for name in header]
    with workbooks.workbook_writer(path, headings, dialect.sheet) as write:
        yield lambda row: write([row.get(name) for name in header])
