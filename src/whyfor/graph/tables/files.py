"""Tells a table of rows from a table of triples, and reads it."""

import re
from itertools import islice
from pathlib import Path

from whyfor.data.cells import CellError
from whyfor.data.tables import Table
from whyfor.graph.columns import SURE_NAMES, named, names_triple
from whyfor.graph.exports import sparql
from whyfor.graph.tables.model import RowTable
from whyfor.graph.triples import cell_name
from whyfor.graph.values import NO_VALUE, parse
from whyfor.graph.wording import name_words

_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx")
_SAMPLE_ROWS = 1000
_MADE_UP = re.compile(r"(V|X|column[ _]?|_c)\d+", re.IGNORECASE)


def tables_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.is_file()
        and path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
        and not path.name.startswith((".", "~$"))
    )


def names_edges(table: Table) -> bool:
    """Whether its header says that each row is an edge."""
    found = sum(names_triple(table.columns))
    is_likely = len(table.columns) <= 4 and (found == 2 or named(table.columns, SURE_NAMES))
    return found == 3 or bool(is_likely) or sparql.is_header(table.columns)


def holds_rows(table: Table) -> bool:
    """Whether it has a header, and rows that cannot be triples with a weight."""
    rows = [row for _, row in islice(table.rows(lambda *_: None), _SAMPLE_ROWS)]
    cells = {c: [text for row in rows if (text := str(row[c]).strip())] for c in table.columns}
    header = [c for c in table.columns if cells[c] and not _MADE_UP.fullmatch(c)]
    is_data = any(parse(column) or column in cells[column] for column in header[:3])
    is_data = is_data or (len(header) == 4 and header[3][0].isdigit())  # a weight
    if not rows or len(header) < 2 or is_data or names_edges(table):
        return False
    numeric = [all(map(parse, cells[column])) for column in header]
    if len(header) > 4 or (len(header) == 4 and not numeric[3]):
        return True
    # In triples, the second column holds a few relations over and over.
    is_varied = numeric[1] or 2 * len(set(cells[header[1]])) > len(rows)
    is_unique = len(set(cells[header[0]])) == len(rows)
    is_named = any(name_words(column)[-1] in ("id", "name", "title") for column in header[:2])
    has_numbers = len(rows) > 1 and any(numeric[:3])
    return (is_varied or is_unique) and (is_named or has_numbers)


def read_rows(table: Table, name: str) -> RowTable:
    """A broken row stops the build, since every count over the table would be wrong."""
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
    return found
