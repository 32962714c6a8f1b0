"""Labels and synonyms that a user gives beside the triples."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import CellError, as_cell, quoted
from whyfor.data.columns import plain
from whyfor.data.grids import Header
from whyfor.data.records import listed
from whyfor.data.tables import Table, read_table
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.reading import GraphReading
from whyfor.graph.triples import USUAL_NAMES, cell_name, named

_CODE = re.compile(r"[^\W\d]\S*\d")  # P279, RO:0002202
_SHARING_A_TYPE = 0.2


def add_labels(given: Path | Mapping[str, Any], role: str, reading: GraphReading) -> None:
    """`role` is "label" or "synonyms": what a mapping, or a table's second column, holds."""
    name = f"the {role} mapping" if isinstance(given, Mapping) else str(given)
    try:
        entries = [
            (cell_name(as_cell(node), "id"), kind, texts_of(value, kind))
            for node, kind, value in _entries(given, role, reading)
        ]
    except CellError as error:
        raise InputError(f"{name}: each id, label and synonym must be one text.") from error
    if unknown := _apply(name, entries, role, reading.builder):
        log.warning("%s: %d are in no triple: %s.", name, len(unknown), quoted(unknown, 3))


def copy_labels(name: str, export: GraphBuilder, builder: GraphBuilder, role: str) -> None:
    """An export labels all its nodes, so it is no fault that some are in no triple."""
    entries = [(n, kind if role == "label" else role, t) for n, kind, t in export.all_texts()]
    _apply(name, entries, role, builder)


def _apply(
    name: str, entries: list[tuple[str, str, list[str]]], role: str, builder: GraphBuilder
) -> list[str]:
    """Add the texts to the builder, and give the ids that the graph lacks."""
    nodes = dict.fromkeys(node for node, _, _ in entries)
    # In a file of nodes, `5` or `part` is a node that no triple has, and not that relation.
    has_nodes = any(node in builder for node in nodes)
    for node in nodes if role == "label" else ():
        is_relation = builder.has_relation(node) and node not in builder
        if is_relation and (not has_nodes or _CODE.fullmatch(node)):
            builder.name_relation_after(node, node)
    relations = builder.relation_nodes()
    unknown = [node for node in nodes if node not in builder and node not in relations]
    if len(unknown) == len(nodes):
        raise InputError(
            f"Nothing in {name} is a node of the graph. Give each node as the triples spell it, "
            f"then its {role}. It has: {quoted(unknown, 3) or 'no rows'}."
        )
    for node, kind, texts in reversed(entries):  # so that a node's first label wins
        for text in texts:
            if kind == "label":
                builder.add_label(node, text, replace=True)
            elif kind == "suggestion":
                builder.suggest_label(node, text)
            else:
                builder.add_synonym(node, text)
    return unknown


def texts_of(value: Any, kind: str) -> list[str]:
    cell = as_cell(list(value) if isinstance(value, set) else value)
    items = listed(cell)
    if kind == "synonyms" and items == [cell] and isinstance(cell, str):
        items = re.split(r"[|;]", cell)
    return [text for item in items if (text := cell_name(item, kind))]


def are_types(labels: Iterable[str]) -> bool:
    counts = Counter(filter(None, labels))
    return sum(n for n in counts.values() if n > 1) > _SHARING_A_TYPE * counts.total()


def _label_column(table: Table, node: str, others: list[str]) -> str | None:
    """In a property graph's nodes, `label` is the type. SPARQL's `itemLabel` labels `item`."""
    label, name = (
        named(others, f"{USUAL_NAMES['label']} {plain(node)}label"),
        named(others, "name title"),
    )
    if not (label and name and plain(label) == "label"):
        return label
    rows = [(str(row[label]), str(row[name])) for _, row in table.rows()]
    are_codes = all(_CODE.fullmatch(text) for _, text in rows)
    if are_codes or are_types(text for _, text in rows) > are_types(text for text, _ in rows):
        return label
    log.info(f"{table.name}: {name!r} gives the labels. For {label!r}, give --label-from {label}.")
    return name


def _entries(
    given: Path | Mapping[str, Any], role: str, reading: GraphReading
) -> Iterator[tuple[Any, str, Any]]:
    if isinstance(given, Mapping):
        yield from ((node, role, value) for node, value in given.items())
        return
    table = read_table(given)
    node = named(table.columns, USUAL_NAMES["id"]) or table.columns[0]
    others = [column for column in table.columns if column != node]
    flagged = reading.label_from.flagged(table.columns)
    label = flagged[0] if flagged else _label_column(table, node, others)
    kinds = {label: "label", named(others, USUAL_NAMES["synonyms"]): "synonyms"}
    kinds.pop(None, None)
    header: list[str] = []
    if not kinds:
        first, table = table.columns, read_table(given, header=False)
        node, *others = table.columns
        kinds = {column: "synonyms" if place else role for place, column in enumerate(others)}
        # A large graph has nodes called `name` and `term`. JSON and Parquet always have names.
        is_known = cell_name(first[0], "id") in reading.builder
        is_known = is_known or reading.builder.has_relation(first[0])
        if node != "1" or named(first[:1], USUAL_NAMES["id"]) or not is_known:
            header = first
            log.warning(
                "%s: %s is no header that whyfor knows, so the columns are read in order as %s. "
                "To choose, name them id, label and synonyms.",
                table.name,
                quoted(header),
                ", ".join(["id", *kinds.values()]),
            )
    heading = Header(header[:2])  # further columns may have no name
    for _, row in table.rows():
        if not heading.stands_in(list(row.values())[:2]):
            yield from ((row[node], kind, row[str(column)]) for column, kind in kinds.items())
