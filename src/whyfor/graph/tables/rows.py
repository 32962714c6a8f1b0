"""Adds tables to a graph: a node for each row, and an edge for each cell."""

import re

from whyfor.graph.adjacency import Role
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.reading import LabelColumns
from whyfor.graph.result import TableSummary
from whyfor.graph.tables.keys import label_columns, settle_keys
from whyfor.graph.tables.model import (
    ForeignKey,
    RowTable,
    TableFlags,
    columns_named,
    flagged_columns,
)
from whyfor.graph.values import Column, read_column


class Rows:
    """The tables of one build, which may refer to each other."""

    def __init__(
        self, tables: list[RowTable], flags: TableFlags, labels: LabelColumns, builder: GraphBuilder
    ) -> None:
        settle_keys(tables, flags)
        self._tables, self._builder = {table.name: table for table in tables}, builder
        self._texts = {p for name in flags.texts for p in flagged_columns(tables, "--text", name)}
        self._labels = [pair for name in labels.wanted for pair in columns_named(tables, name)]
        labels.flagged([n for t in tables for c in t.columns for n in (f"{t.name}.{c}", c)])
        self._nodes = {table.name: _node_names(table) for table in tables}

    def add(self, table: RowTable) -> None:
        targets = {key: self._targets(table, key) for key in table.foreign_keys}
        summary = TableSummary(
            name=table.name,
            rows=table.size,
            key=list(table.key),
            label=[],
            links={", ".join(k.columns): f"{k.table}.{', '.join(k.targets)}" for k in targets},
            inferred=[key.columns[0] for key in targets if key.inferred],
            types={},
            folded=self._only_joins(table, targets),
            notes=table.notes,
        )
        if summary.folded:
            self._add_as_edges(table, targets)
        else:
            summary.label = [c for its, c in self._labels if its is table] or label_columns(table)
            self._add_nodes(table, summary.label)
            for key, found in targets.items():
                self._add_links(table, key, found)
            for column in table.columns:
                if column not in table.linking and table.distinct[column]:
                    summary.types[column] = self._add_cells(table, column, summary.label)
            _note_gaps(table)
        self._builder.tables.append(summary)

    def _targets(self, table: RowTable, key: ForeignKey) -> list[str | None]:
        """For each row, the node that it refers to, if that is there."""
        rows = zip(self._tables[key.table].cells(key.targets), self._nodes[key.table], strict=True)
        nodes = {cells: node for cells, node in rows if all(cells)}
        return list(map(nodes.get, table.cells(key.columns)))

    def _only_joins(self, table: RowTable, targets: dict[ForeignKey, list[str | None]]) -> bool:
        """Whether an edge for each row would lose nothing."""
        referred = (key.table for each in self._tables.values() for key in each.foreign_keys)
        return (
            len(table.columns) == len(table.linking) == len(targets) == 2
            and table.is_key(*table.columns)
            and all(all(found) for found in targets.values())
            and table.name not in referred
        )

    def _add_as_edges(self, table: RowTable, targets: dict[ForeignKey, list[str | None]]) -> None:
        first, second = sorted(targets, key=lambda key: list(table.columns).index(key.columns[0]))
        # Between rows of one table, only the second column says which end is which.
        is_one_table = first.table == second.table
        relation = _relation(table, second.columns[0]) if is_one_table else table.name
        self._builder.declared[relation].update({"type": "node", "role": "", "kind": first.table})
        for head, tail in zip(targets[first], targets[second], strict=True):
            self._builder.add_edge(str(head), relation, str(tail))

    def _add_nodes(self, table: RowTable, label: list[str]) -> None:
        nodes, noun = self._nodes[table.name], " ".join(table.noun)
        texts = table.cells(label) if label else [()] * table.size
        for node, parts in zip(nodes, texts, strict=True):
            numbered = f"{noun} {node.removeprefix(table.name + '/')}"
            self._builder.label_row(node, " ".join(filter(None, parts)) or numbered)
        self._builder.add_kind(table.name, nodes)

    def _add_links(self, table: RowTable, key: ForeignKey, found: list[str | None]) -> None:
        builder, is_single = self._builder, len(key.columns) == 1
        relation = _relation(table, key.columns[0] if is_single else key.table)
        builder.declared[relation].update({"type": "node", "role": "", "kind": table.name})
        if is_single:
            builder.declared[relation]["refers_to"] = _relation(
                self._tables[key.table], *key.targets
            )
        dangling = 0
        rows = zip(self._nodes[table.name], table.cells(key.columns), found, strict=True)
        for node, cells, target in rows:
            if target:
                builder.add_edge(node, relation, target)
            elif all(cells):
                dangling += 1
                if is_single:
                    builder.add_edge(node, relation, builder.add_value(cells[0], None))
        if dangling:
            columns = ", ".join(key.columns)
            table.notes.append(f"{columns} names no row of {key.table} in {dangling:,} rows.")

    def _add_cells(self, table: RowTable, column: str, label: list[str]) -> str:
        """Add an edge for each filled cell, and give the column's type."""
        builder, cells, relation = self._builder, table.distinct[column], _relation(table, column)
        read = Column("text", {}) if (table, column) in self._texts else read_column(cells)
        if read.note:
            table.notes.append(f"{column} {read.note}.")
        role: Role = "label" if column in label else "key" if (column,) == table.key else ""
        builder.declared[relation].update({"type": read.type, "role": role, "kind": table.name})
        builder.declared[relation]["symmetric"] = False
        values = {cell: builder.add_value(cell, read.values.get(cell)) for cell in cells}
        for node, cell in zip(self._nodes[table.name], table.columns[column], strict=True):
            if cell:
                builder.add_edge(node, relation, values[cell])
        return read.type


def _node_names(table: RowTable) -> list[str]:
    """`Album/7` has the key 7, or is the seventh row of a table with no key."""
    keys = [", ".join(cells) for cells in table.cells(table.key)]
    is_keyed = len(set(keys)) == table.size
    return [f"{table.name}/{key}" for key in (keys if is_keyed else range(1, table.size + 1))]


def _relation(table: RowTable, column: str) -> str:
    """A name is worded from its last dot or slash, so a column's own get a space after them."""
    return f"{table.name}." + re.sub(r"([/#:.])(?=\S)", r"\1 ", column)


def _note_gaps(table: RowTable) -> None:
    if table.size and not table.key:
        table.notes.append("No column tells its rows apart, so they are numbered from 1.")
    empty = {column: cells.count("") for column, cells in table.columns.items()}
    if listed := ", ".join(f"{column} ({count:,})" for column, count in empty.items() if count):
        table.notes.append(f"Empty cells make no facts: {listed}.")
