"""A SQLite file's tables and declared keys. The file is opened for reading only."""

import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.graph.tables.model import ForeignKey, RowTable
from whyfor.graph.triples import cell_name

MAGIC = "SQLite format 3"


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
