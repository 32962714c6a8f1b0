"""The files that `neo4j-admin database import` takes, known by `:ID` or `:START_ID` in a header."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.core.files import short_name
from whyfor.core.progress import log
from whyfor.data import grids
from whyfor.data.cells import Row
from whyfor.data.tables import Table
from whyfor.data.text import encoding_of
from whyfor.graph.exports import properties
from whyfor.graph.reading import GraphReading, stem_of
from whyfor.graph.triples import cell_name

#: `personId:ID(Person){id-type:long}` has a property's name, a mark, an id space and options.
_FIELD = re.compile(
    r"[^:]*:(ID|START_ID|END_ID|TYPE|LABEL|IGNORE)(?:\((.*?)\))?(?:\{.*\})?(?: \(\d+\))?", re.I
)
#: Amazon Neptune's files for Gremlin have the same fields under other names.
_NEPTUNE = {"~id": ":ID", "~from": ":START_ID", "~to": ":END_ID", "~label": ":TYPE"}
_ENDS = {"head": "START_ID", "tail": "END_ID"}
_QUOTED = re.compile(r"'([^']|'')*+'")
_HEADER = re.compile(r"[-_. ]?headers?", re.I)


def has_nodes(table: Table) -> bool:
    """Neo4j takes a mark in any case, but `dc:id` alone is a prefixed name."""
    is_sure = any(column.startswith((":", "~")) or ":ID" in column for column in table.columns)
    return is_sure and bool(_marked(table, "ID"))


def has_edges(table: Table) -> bool:
    return all(_marked(table, mark) for mark in _ENDS.values())


def is_import_file(table: Table) -> bool:
    return has_nodes(table) or has_edges(table)


def is_header(table: Table) -> bool:
    return is_import_file(table) and not next(table.entries(), None)


def under_headers(tables: dict[Path, Table]) -> dict[Path, Table]:
    """Those tables whose header is a file of its own, as `movies-header.csv` is to `movies.csv`."""
    headers = {path: table for path, table in tables.items() if is_header(table)}
    stems = sorted(((_HEADER.sub("", stem_of(path)), path) for path in headers), reverse=True)
    bare = [path for path, table in tables.items() if not is_import_file(table)]
    found = {
        path: header
        for path in bare
        if (header := next((p for stem, p in stems if stem and _is_part(path, stem)), None))
    }
    for before, path in pairwise(tables):
        if path not in bare or path in found:
            continue
        if before in headers and _HEADER.search(before.name) and before not in found.values():
            found[path] = before
        elif before in found and _unnumbered(before) == _unnumbered(path):
            found[path] = found[before]
    for path, header in found.items():
        log.info("%s is read under the header in %s.", tables[path].name, headers[header].name)
    return {path: _under(headers[header], path) for path, header in found.items()}


class IdSpaces:
    """A node's name is its id, but `Drug:1` if the edges use that id in several spaces."""

    def __init__(self, tables: list[Table]) -> None:
        self._spaces: dict[str, set[str]] = defaultdict(set)
        ends = [(table, mark) for table in filter(has_edges, tables) for mark in _ENDS.values()]
        if any(_space(table, mark) for table, mark in ends):
            for table, mark in ends:
                columns, space = _marked(table, mark), _space(table, mark)
                for _, row in _unquoted(table).rows(lambda *_: None):
                    self._spaces[_id(row, columns)].add(space)

    def name(self, node: str, space: str) -> str:
        is_clear = not self._spaces or self._spaces.get(node) == {space}
        return node if is_clear or not (space and node) else f"{space}:{node}"


def read(table: Table, reading: GraphReading, spaces: IdSpaces) -> None:
    (_read_edges if has_edges(table) else _read_nodes)(_unquoted(table), reading, spaces)


def _read_nodes(table: Table, reading: GraphReading, spaces: IdSpaces) -> None:
    ids, space = _marked(table, "ID"), _space(table, "ID")
    types = _marked(table, "LABEL") + _marked(table, "TYPE")  # a Neo4j label is a type
    unread = types + _marked(table, "IGNORE")
    columns = {c: name for c in table.columns if (name := properties.property_of(c))}
    columns = {column: name for column, name in columns.items() if column not in unread}

    def nodes() -> Iterator[properties.Node]:
        for number, row in table.rows(reading.broken.add):
            if node := spaces.name(_id(row, ids), space):
                yield properties.node_of(node, row, columns, types)
            else:
                reading.broken.add(number, "no id")

    if clashes := properties.add_nodes(table.name, nodes(), [*columns.values()], reading):
        raise InputError(
            f"{table.name}: the id {next(iter(clashes))!r} already stands for another node. Where "
            "each file numbers its own nodes, name their id spaces, as in :ID(Drug) and "
            ":START_ID(Drug)."
        )


def _read_edges(table: Table, reading: GraphReading, spaces: IdSpaces) -> None:
    ends = [(_marked(table, mark), _space(table, mark)) for mark in _ENDS.values()]

    def rows(on_broken: grids.OnBroken) -> Iterator[tuple[int, Row]]:
        for number, row in table.rows(on_broken):
            for columns, space in ends:
                row[columns[0]] = spaces.name(_id(row, columns), space)
            yield number, row

    marks = _ENDS | {"relation": "TYPE"}
    marked = {role: found[0] for role, mark in marks.items() if (found := _marked(table, mark))}
    kept = [column for column in table.columns if column not in _marked(table, "IGNORE")]
    edges = replace(table, read=rows, columns=table.columns if reading.columns.flags else kept)
    chosen = properties.edge_columns(edges, marked, reading)
    unnamed = "" if "relation" in chosen else stem_of(Path(table.name))
    if properties.add_edges(edges, chosen, reading, unnamed=unnamed):
        log.warning(
            f"{table.name} has no :TYPE column, so its edges are called {unnamed!r}. Name the file "
            "after the relation, or give --relation a column."
        )


def _unquoted(table: Table) -> Table:
    """The table without the single quotes that BioCypher puts round its cells."""

    def rows(on_broken: grids.OnBroken) -> Iterator[tuple[int, Row]]:
        for number, row in table.rows(on_broken):
            for column, cell in row.items():
                if cell[:1] == "'" and _QUOTED.fullmatch(cell):
                    row[column] = cell[1:-1].replace("''", "'")
            yield number, row

    return replace(table, read=rows) if table.delimiter else table


def _marked(table: Table, mark: str) -> list[str]:
    fields = {column: _FIELD.fullmatch(_NEPTUNE.get(column, column)) for column in table.columns}
    return [column for column, field in fields.items() if field and field[1].upper() == mark]


def _space(table: Table, mark: str) -> str:
    field = _FIELD.fullmatch(_marked(table, mark)[0])
    return (field and field[2]) or ""


def _id(row: Row, columns: list[str]) -> str:
    """Neo4j joins the parts of an id that has several columns."""
    return "".join(cell_name(row[column], column) for column in columns)


def _unnumbered(path: Path) -> str:
    return re.sub(r"\d", "", stem_of(path))


def _is_part(path: Path, stem: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(stem)}[-_. ]?(part|data)?[-_]?\d*", stem_of(path), re.I))


def _under(header: Table, path: Path) -> Table:
    encoding, width = encoding_of(path), len(header.columns)
    delimiter = header.delimiter if width > 1 else ","

    def rows(on_broken: grids.OnBroken) -> Iterator[tuple[int, Row]]:
        for number, cells in grids.delimited_lines(path, encoding, delimiter, on_broken):
            if grids.extent(cells) > width:
                on_broken(number, f"{len(cells)} cells for the {width} columns of {header.name}")
            elif grids.extent(cells):
                yield number, dict(zip(header.columns, cells + [""] * width, strict=False))

    return replace(header, name=short_name(path), path=path, read=rows)
