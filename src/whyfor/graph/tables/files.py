"""Reads tables of rows: from a SQLite file, which it never writes, or from any plain table."""

import re
import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Literal

from whyfor.core.errors import InputError
from whyfor.data.cells import CellError, quoted
from whyfor.data.tables import Table
from whyfor.graph import sparql
from whyfor.graph.tables.model import ForeignKey, RowTable
from whyfor.graph.triples import (
    SAMPLE_ROWS,
    USUAL_NAMES,
    cell_name,
    first_cells,
    named,
    names_triple,
)
from whyfor.graph.values import NO_VALUE, parse
from whyfor.graph.wording import name_words

_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx")
_WHOLE = re.compile(r"(-?\d+\.0)?")
_TOTAL = re.compile(r"((grand )?totals?|sum):?|```", re.IGNORECASE)
_DATED = re.compile(r"^\d+([-/.]\d+[-/.]|:)\d")
_MADE_UP = re.compile(r"(V|X|column[ _]?|_c)\d+", re.IGNORECASE)

SQLITE_MAGIC = "SQLite format 3"


def tables_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.is_file()
        and path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
        and not path.name.startswith((".", "~$"))
    )


def is_unnamed(sheet: str) -> bool:
    """Whether a sheet has the name that a spreadsheet gave it, as `Sheet1` or `Tabelle1`."""
    return bool(re.fullmatch(r"[^\W\d]+ ?1|Sheet", sheet))


def shape_of(table: Table) -> Literal["edges", "rows", "either"]:
    """Whether each row is an edge or a thing, as far as the header and the first rows show."""
    roles = sum(names_triple(table.columns))
    if roles > 1 and len(table.columns) == 3:
        return "edges" if roles == 3 else "either"
    rows = table.some_rows(SAMPLE_ROWS)
    cells = {c: [text for row in rows if (text := str(row[c]).strip())] for c in table.columns}
    header = [column for column in table.columns if not _MADE_UP.fullmatch(column)]
    # A table of events has a start, an end and a type too.
    heads = cells.get(named(table.columns, USUAL_NAMES["head"]) or "", [])
    is_dated = bool(heads) and all(_DATED.search(cell) for cell in heads)
    is_worded = len(table.columns) <= 4 and named(table.columns, USUAL_NAMES["sure relation"])
    if sparql.is_header(table.columns):
        return "edges"
    if (roles == 3 and not is_dated) or is_worded:
        return "edges" if roles == 3 and len(table.columns) <= 4 else "either"
    is_data = any(parse(column) or column in cells[column] for column in header[:3])
    if len(header) < 2 or is_data or (len(header) == 4 and header[3][0].isdigit()):
        return "edges"
    header = [column for column in header if cells[column]]
    if len(header) < 2 or (roles == 2 and len(header) <= 4 and not is_dated):
        return "either"
    numeric = [all(map(parse, cells[column])) for column in header]
    if len(header) > 4 or (len(header) == 4 and not numeric[3]):
        return "rows"
    # In triples, the heads recur, and the second column holds a few relations over and over.
    is_varied = numeric[1] or 2 * len(set(cells[header[1]])) > len(rows)
    is_unique = len(set(cells[header[0]])) == len(rows)
    is_named = any(name_words(column)[-1] in ("id", "name", "title") for column in header[:2])
    has_numbers = len(rows) > 1 and any(numeric[:3])
    return "rows" if (is_varied or is_unique) and (is_named or has_numbers) else "either"


def lists_nodes(table: Table, edges: list[Table]) -> bool:
    """Whether it has ids and labels, and the first of these edges use those ids."""
    if not (
        named(table.columns[:1], "id nodeid entityid") and named(table.columns, "label name title")
    ):
        return False
    ends: set[str] = set()
    for each in edges:
        for role in ("head", "tail"):
            ends.update(
                first_cells(each, named(each.columns, USUAL_NAMES[role]) or each.columns[0])
            )
    return any(str(row[table.columns[0]]).strip() in ends for _, row in table.rows(lambda *_: None))


def read_rows(table: Table, name: str) -> RowTable:
    """Read a whole table. A broken row stops the build, since every count would be wrong."""
    found = RowTable(name.replace(".", " "), {column: [] for column in table.columns})
    nested = set()
    for _, row in table.rows():
        for column, cells in found.columns.items():
            cell = row[column]
            try:
                parts = cell if isinstance(cell, list) else [cell]
                text = "; ".join(cell_name(part, column) for part in parts)
            except CellError:
                text = ""
                nested.add(column)
            cells.append("" if text in NO_VALUE else text)
    found.notes += [f"{column} holds records, which are left out." for column in sorted(nested)]
    for column, cells in found.columns.items():
        if all(_WHOLE.fullmatch(cell) for cell in cells):  # pandas writes keys so, if one is empty
            found.columns[column] = [cell.removesuffix(".0") for cell in cells]
    _drop_margins(found)
    return found


def _drop_margins(table: RowTable) -> None:
    """A row of units under the header and a last row of totals are no things."""
    columns = list(table.columns.values())
    if table.size < 3:
        return
    first, last = ([cell for cells in columns if (cell := cells[at])] for at in (0, -1))
    is_total = bool(last) and _TOTAL.fullmatch(last[0]) and all(map(parse, last[1:]))
    above_numbers = [cells[0] for cells in columns if cells[0] and all(map(parse, cells[1:20]))]
    is_units = bool(first) and above_numbers == first and not any(map(parse, first))
    for is_margin, at, cells in ((is_total, -1, last), (is_units, 0, first)):
        if is_margin:
            table.notes.append(f"The row {quoted(cells, 3)} is left out, as totals or units.")
            for column in columns:
                del column[at]


def read_database(path: Path) -> list[RowTable]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda content: content.decode(errors="replace")
            database.execute("BEGIN")  # so that all tables are read as of one moment
            tables = {name.casefold(): _table(database, name) for name in _table_names(database)}
            for table in tables.values():
                table.foreign_keys = _foreign_keys(database, table, tables)
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path} as a SQLite database: {error}.") from error
    return list(tables.values())


def _table_names(database: sqlite3.Connection) -> list[str]:
    """Views and search indexes only repeat what the tables hold."""
    listed = database.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'")
    pages = dict(listed.fetchall())
    internal = ("sqlite_", *(f"{name}_" for name, page in pages.items() if not page))
    return [name for name, page in pages.items() if page and not name.startswith(internal)]


def _table(database: sqlite3.Connection, name: str) -> RowTable:
    quoted_name = name.replace('"', '""')
    cursor = database.execute(f'SELECT * FROM "{quoted_name}"')
    rows, table = cursor.fetchall(), RowTable(name, {})
    for place, (column, *_) in enumerate(cursor.description):
        cells = [row[place] for row in rows]
        texts = {cell: _text(cell) for cell in set(cells)}
        table.columns[column] = [texts[cell] for cell in cells]
        if any(cell and isinstance(cell, bytes) and not texts[cell] for cell in texts):
            table.notes.append(f"{column} holds binary data, which is left out.")
    keyed = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    table.key = tuple(column for (column,) in database.execute(keyed, (name,)))
    return table


def _text(cell: str | float | bytes | None) -> str:
    if isinstance(cell, bytes):
        return cell.hex() if len(cell) <= 32 else ""  # a short one is an id, such as a UUID
    if isinstance(cell, str):
        return cell_name(cell, "")
    return "" if cell is None else str(cell).removesuffix(".0")


def _foreign_keys(
    database: sqlite3.Connection, table: RowTable, tables: dict[str, RowTable]
) -> list[ForeignKey]:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    found = []
    for (_, name), group in groupby(database.execute(query, (table.name,)), lambda row: row[:2]):
        _, _, own, theirs = zip(*group, strict=True)
        columns = tuple(filter(None, map(table.column, own)))
        if target := tables.get(name.casefold()):
            named = tuple(filter(None, map(target.column, filter(None, theirs))))
            targets = named if any(theirs) else target.key
            if len(targets) == len(columns) == len(own):
                found.append(ForeignKey(columns, target.name, targets))
                continue
        table.notes.append(f"{', '.join(own)} refers to a column that is not there, in {name}.")
    return list(dict.fromkeys(found))
