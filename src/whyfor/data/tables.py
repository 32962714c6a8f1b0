"""Any table file as named columns and a stream of numbered rows."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded, short_name
from whyfor.core.progress import log
from whyfor.core.spreadsheets import unguarded
from whyfor.data import grids, parquet, records, workbooks
from whyfor.data.cells import CellError, Fault, Row, as_cell, quoted
from whyfor.data.chats import turns_in
from whyfor.data.grids import Dialect, Knows, OnBroken
from whyfor.data.text import encoding_of, first_bytes, format_of, utf8_lines

#: Starts a pass over numbered records or lists of cells, reporting those that it cannot parse.
Reader = Callable[[OnBroken], Iterable[tuple[int, Any]]]

#: A row under its number, or why it cannot be read.
Entry = tuple[int, Row | Fault]

_ROWS_AHEAD, _BYTES_AHEAD = 2000, 2**20


class LooseRow(Row):
    """A row whose line was short of cells, or spaced after a separator."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    read: Reader
    unit: str = "row"  # what a row's number counts
    on_broken: OnBroken | None = None
    #: Reads the same rows with their values' own types, where the file has types.
    read_typed: Reader | None = None
    dialect: Dialect | None = None
    #: The file that it was read from.
    path: Path | None = None
    #: Where each row is a line of JSON: its lines, in UTF-8.
    lines: Callable[[], Iterator[bytes]] | None = None
    #: Whether its rows are its records. Those of an export are made from them.
    is_as_saved: bool = True
    #: Of a known export, the columns that its format gives a role. A flag overrules them.
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: Columns that its reader made, which a copy lacks, and those whose names mislead.
    made: frozenset[str] = frozenset()
    flag_only: frozenset[str] = frozenset()
    #: What to tell a user when a column is not found.
    advice: str = ""
    #: Rows drawn from the whole table by `sampled`, in no telling order.
    sample: list[Entry] | None = None
    is_all_sampled: bool = False

    @property
    def delimiter(self) -> str:
        return self.dialect.delimiter if self.dialect else ""

    def rows(self, on_broken: OnBroken | None = None) -> Iterator[tuple[int, Row]]:
        """Each row, with every column in it, and the number under which a user finds it."""
        return iter(self.read(on_broken or self.on_broken or self.refuse))

    def originals(self) -> Iterator[tuple[int, Row]]:
        """The same rows, for a copy: numbers are numbers, and a missing key stays missing."""
        return iter((self.read_typed or self.read)(self.on_broken or self.refuse))

    def entries(self, typed: bool = False) -> Iterator[Entry]:
        """`rows`, or `originals` if `typed`, with a `Fault` in the place of each broken row."""
        broken: list[tuple[int, Fault]] = []

        def note(number: int, reason: str) -> None:
            broken.append((number, reason if isinstance(reason, Fault) else Fault(reason)))

        for entry in ((typed and self.read_typed) or self.read)(note):
            yield from broken
            broken.clear()
            yield entry
        yield from broken

    def some_rows(self, most: int | None = None) -> list[Row]:
        """Sound rows to judge its columns by: those of its sample, or else its first ones."""
        entries = self.entries() if self.sample is None else self.sample
        return list(islice((row for _, row in entries if not isinstance(row, Fault)), most))

    def held(self) -> "Table":
        """The same table in memory, for several passes. A broken row stops the run."""
        rows = list(self.rows())
        return replace(self, read=lambda _: rows, read_typed=self.read_typed or self.read)

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def refuse(self, number: int, reason: str) -> None:
        raise InputError(f"{self.place(number)}: {reason}.")


def read_table(
    path: str | os.PathLike[str],
    *,
    header: bool | Knows = True,
    on_broken: OnBroken | None = None,
    streaming: bool = False,
) -> Table:
    """Open CSV, TSV, JSON, JSON Lines, Parquet or xlsx, gzipped or not.

    A broken row raises `InputError`, unless `on_broken(number, reason)` takes it.
    Without a header, the columns of delimited text and workbooks are "1", "2", ...
    `header` may be a test for its usual names, which finds it under any title.
    `streaming` is for a caller that reads JSON Lines once, and reports each broken row. Nothing
    is then read through beforehand, so the columns are those of the first rows until the table
    is `sampled`, and a line that is endless or not text is one more broken row.
    """
    path = expanded(path)
    return replace(_open(path, header, streaming), on_broken=on_broken, path=path)


def _open(path: Path, header: bool | Knows, streaming: bool) -> Table:
    name, start = short_name(path), first_bytes(path, 256)
    if start.startswith(parquet.MAGIC):
        columns, dialect = parquet.parquet_columns(path)
        return record_table(name, lambda _: parquet.parquet_records(path), "row", columns, dialect)
    if start.startswith(workbooks.MAGIC):
        first, *others = sheets = sheet_tables(path, header)
        if others:
            raise InputError(
                f"{name} has several sheets of rows: {quoted(sheets)}. Save the one that you mean "
                "as a file of its own."
            )
        return sheets[first]
    encoding = encoding_of(path)
    opening = start.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")
    kind = format_of(path)
    if kind in (".json", ".jsonl", ".ndjson") or (
        kind not in (".csv", ".tsv") and opening.startswith(("{", "["))
    ):
        if records.is_json_lines(path, encoding, streaming):
            records_of = partial(records.json_lines, path, encoding, streaming)
            lines = partial(utf8_lines, path, encoding, _ignore)
            within_reach = first_bytes(path, _BYTES_AHEAD).count(b"\n") + 20 if streaming else 0
            ahead = min(_ROWS_AHEAD, within_reach) if streaming else None
            return _json_table(name, records_of, "line", header, ahead, lines)
        document = records.json_document(path, encoding)
        return _json_table(name, lambda _: enumerate(document, 1), "record", header)
    delimiter = grids.delimiter_of(path, encoding)
    read = partial(grids.delimited_lines, path, encoding, delimiter, on_doubt=_quote_warner(name))
    is_marked = encoding != "utf-8" or start.startswith(codecs.BOM_UTF8)
    line_end = "\r\n" if b"\r" in first_bytes(path, 2**16).partition(b"\n")[0] else "\n"
    return _grid_table(name, read, "line", header, Dialect(delimiter, {}, is_marked, line_end))


def sheet_tables(path: Path, header: bool | Knows, wanted: str | None = None) -> dict[str, Table]:
    """A workbook's tables, by their sheets' names."""
    sheets = workbooks.sheets_of(path, wanted)

    def table(sheet: str) -> Table:
        name = f"{short_name(path)}:{sheet}" if wanted or len(sheets) > 1 else short_name(path)
        return _grid_table(name, lambda _: sheets[sheet], "row", header, Dialect(sheet=sheet))

    return {sheet: table(sheet) for sheet in sheets}


def without_guards(table: Table) -> Table:
    """The table whose rows lack the `'` that guards a formula. Its originals keep it."""

    def rows(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        for number, row in table.read(on_broken):
            for column, cell in row.items():
                if cell.startswith("'"):
                    row[column] = unguarded(cell)
            yield number, row

    return replace(table, read=rows) if table.delimiter else table


def _quote_warner(name: str) -> Callable[[int], None]:
    """A callback that warns of a doubtful quote once, however often the table is read."""
    warned = False

    def warn(number: int) -> None:
        nonlocal warned
        if not warned:
            log.warning(
                f"{name}, line {number}: a quote opens here and closes on a later line. Each line "
                "is read as a row. If they are one cell, save the file as CSV or JSON Lines."
            )
        warned = True

    return warn


def _ignore(number: int, reason: str) -> None:
    """Pass over a broken row in a look ahead. The real pass reports it."""


def _json_table(
    name: str,
    read: Reader,
    unit: str,
    header: bool | Knows,
    ahead: int | None = None,
    lines: Callable[[], Iterator[bytes]] | None = None,
) -> Table:
    _, first = next(iter(read(_ignore)), (0, None))
    if not isinstance(first, list):
        table = record_table(name, read, unit, _keys(islice(read(_ignore), ahead)))
        return replace(table, lines=lines)
    if turns_in(first):  # conversations saved with no key around them
        return record_table(
            name, lambda on_broken: ((n, {"messages": turns}) for n, turns in read(on_broken)), unit
        )

    def lists(on_broken: OnBroken) -> Iterator[grids.Line]:
        for number, item in read(on_broken):
            try:
                values = item if isinstance(item, list) else [item]
                yield number, grids.Typed(as_cell(values), values)
            except CellError as error:
                on_broken(number, Fault(error).holding(item))

    return _grid_table(name, lists, unit, header)


def _keys(numbered: Iterable[tuple[int, Any]]) -> list[str]:
    """Every key that a record has, since one may first appear in the last row."""
    keys: dict[Any, Any] = {}
    for _, record in numbered:
        if isinstance(record, dict | Mapping):
            keys.update(record)
    return [str(key) for key in keys]


def frame_as_rows(data: Any, name: str) -> Any:
    """A data frame as a list of dicts, and anything else as it is. No library is imported."""
    if hasattr(data, "to_dicts"):  # polars
        return data.to_dicts()
    if hasattr(data, "itertuples"):  # pandas
        frame = data.reset_index() if any(data.index.names) else data
        if len(set(frame.columns)) < len(frame.columns):
            raise InputError(f"Two columns of {name} have the same name. Rename one.")
        return frame.to_dict("records")
    return data


def record_table(
    name: str,
    read: Reader,
    unit: str = "row",
    columns: Sequence[str] | None = None,
    dialect: Dialect | None = None,
) -> Table:
    """A table of dicts."""
    if columns is None:
        columns = _keys(read(_ignore))
    blank = dict.fromkeys(columns, "")
    spelled = dialect.spellings() if dialect else {}

    def rows(on_broken: OnBroken, typed: bool = False) -> Iterator[tuple[int, Row]]:
        for number, record in read(on_broken):
            try:
                row = as_cell(record)
                if row and not isinstance(row, dict):
                    raise CellError('not a record. Write each row as {"column": value, ...}')
            except CellError as error:
                on_broken(number, Fault(error).holding(record))
                continue
            if row and not all(map(grids.is_blank, row.values())):
                if typed:
                    yield number, dict(zip(row, record.values(), strict=True))
                    continue
                for column, labels in spelled.items():
                    row[column] = labels.get(row[column], row[column])
                yield number, blank | row

    typed = partial(rows, typed=True)
    return _not_empty(Table(name, list(columns), rows, unit, read_typed=typed, dialect=dialect))


def _grid_table(
    name: str, read: Reader, unit: str, header: bool | Knows, dialect: Dialect | None = None
) -> Table:
    top = grids.top_of(read(_ignore))
    if not top:
        return _not_empty(Table(name, [], read, unit))
    if header:
        header_number, header_cells = grids.find_header(top, header if callable(header) else None)
        columns = grids.column_names(header_cells)
        if callable(header) and header_number > top[0][0]:
            log.info(f"{name}: the header is {unit} {header_number}. What is above it is skipped.")
    else:
        header_number, header_cells = 0, []
        columns = [str(n + 1) for n in range(max(grids.extent(cells) for _, cells in top))]
    width, heading = len(columns), grids.Header(header_cells)
    told: set[int] = set()

    def rows(on_broken: OnBroken, typed: bool = False) -> Iterator[tuple[int, Row]]:
        moved: list[int] = []
        for number, cells in read(on_broken):
            extent = grids.extent(cells)
            if not extent or number <= header_number:
                continue
            if places := heading.repeated_in(cells):
                moved = places if places != sorted(places) else []
                if moved and number not in told:
                    told.add(number)
                    log.warning(
                        f"{name}, {unit} {number} is the header in another order, and the rows "
                        "below are read in that order. If it is a row, reword it."
                    )
                continue
            if header and number == header_number + 1 and grids.is_rule(cells):
                continue
            if extent > width:
                fix = "Put quotes around any cell that holds the separator, and name every column"
                fault = Fault(f"{extent} cells for {width} columns. {fix}")
                on_broken(number, fault.holding(cells))
            else:
                kind = LooseRow if len(cells) < width or isinstance(cells, grids.Spaced) else dict
                own = cells.typed if typed and isinstance(cells, grids.Typed) else cells
                padded = own + [""] * (width - len(cells))
                if moved:
                    padded[: len(moved)] = [padded[place] for place in moved]
                yield number, kind(zip(columns, padded, strict=False))

    as_typed = header_cells.typed if isinstance(header_cells, grids.Spaced) else header_cells
    headings = {c: str(cell) for c, cell in zip(columns, as_typed, strict=False) if c != cell}
    dialect = replace(dialect or Dialect(), headings=headings)
    return Table(name, columns, rows, unit, read_typed=partial(rows, typed=True), dialect=dialect)


def _not_empty(table: Table) -> Table:
    if not table.columns:
        next(table.rows(), None)  # a broken first row says more than "empty" does
        raise InputError(f"{table.name} is empty. Give a table with a header and rows.")
    return table
