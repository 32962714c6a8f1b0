"""What `apoc.export.csv.all` and `apoc.export.json.all` write: nodes and edges in one file."""

from collections.abc import Iterator
from dataclasses import replace

from whyfor.data.cells import Row
from whyfor.data.grids import OnBroken
from whyfor.data.tables import Table, record_table
from whyfor.graph.exports import properties
from whyfor.graph.reading import GraphReading
from whyfor.graph.triples import cell_name

_MARKS = ("_id", "_labels", "_start", "_end", "_type")
#: Of a node, and of a relationship. A file may hold either alone.
_JSON_MARKS = ({"type", "id", "labels"}, {"type", "id", "label", "start", "end"})


def is_export(table: Table) -> bool:
    return len(_marked(table)) == len(_MARKS) or _is_json(table)


def read(table: Table, reading: GraphReading) -> None:
    table = _flattened(table) if _is_json(table) else table
    marked = _marked(table)
    node, head, tail, relation = (marked[mark] for mark in ("_id", "_start", "_end", "_type"))
    columns = {c: properties.property_of(c) for c in table.columns if c not in marked.values()}
    nodes = (
        properties.node_of(name, row, columns, [marked["_labels"]])
        for _, row in table.rows(lambda *_: None)  # the second pass reports them
        if (name := cell_name(row[node], node))
    )
    renamed = properties.add_nodes(table.name, nodes, [*dict.fromkeys(columns.values())], reading)

    def edge_rows(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        return (each for each in table.rows(on_broken) if not cell_name(each[1][node], node))

    edges = replace(table, read=edge_rows)
    chosen = {"head": head, "tail": tail, "relation": relation}
    properties.add_edges(edges, properties.edge_columns(edges, chosen, reading), reading, renamed)


def _marked(table: Table) -> dict[str, str]:
    """With `useTypes`, `_id` is `_id:id`."""
    names = {properties.property_of(column).lower(): column for column in reversed(table.columns)}
    return {mark: names[mark] for mark in _MARKS if mark in names}


def _is_json(table: Table) -> bool:
    if table.delimiter or not any(marks.issubset(table.columns) for marks in _JSON_MARKS):
        return False
    return any(row["type"] in ("node", "relationship") for row in table.some_rows(20))


def _flattened(table: Table) -> Table:
    """The same graph, in the columns of the CSV export."""

    def node_row(node: Row) -> Row:
        types = ":".join(map(str, node.get("labels") or ()))
        return {**(node.get("properties") or {}), "_id": node.get("id"), "_labels": types}

    def rows(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        for number, row in table.rows(on_broken):
            start, end = row.get("start"), row.get("end")
            if row["type"] == "node":
                yield number, dict.fromkeys(_MARKS) | node_row(row)
            elif isinstance(start, dict) and isinstance(end, dict):
                yield from ((number, node_row(n)) for n in (start, end) if n.get("properties"))
                edge = {"_start": start.get("id"), "_end": end.get("id"), "_type": row["label"]}
                yield number, dict.fromkeys(_MARKS) | (row.get("properties") or {}) | edge
            else:
                on_broken(number, "neither a node nor a relationship")

    return record_table(table.name, rows, table.unit)
