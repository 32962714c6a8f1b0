"""Labels and synonyms that a user gives beside the triples."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from whyfor.data.cells import quoted
from whyfor.data.tables import read_table
from whyfor.errors import InputError
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.columns import named
from whyfor.graph.triples import cell_name
from whyfor.progress import log

_IDS = "id nodeid entityid node entity concept term iri uri name label"
_LABELS = "label preflabel name title text"
_SYNONYMS = "synonyms synonym aliases alias altlabels altlabel"


def add_labels(
    given: str | os.PathLike[str] | Mapping[str, Any], role: str, builder: GraphBuilder
) -> None:
    """`role` is "label" or "synonyms": what a mapping, or a table's second column, holds."""
    if isinstance(given, Mapping):
        name = f"the {role} mapping"
        entries = [(str(node).strip(), role, value) for node, value in given.items()]
    else:
        name, entries = str(given), list(_entries(given, role))
    nodes = dict.fromkeys(node for node, _, _ in entries)
    unknown = [node for node in nodes if node not in builder]
    if len(unknown) == len(nodes):
        raise InputError(
            f"Nothing in {name} is a node of the graph. Give each node as the triples spell it, "
            f"then its {role}. It has: {quoted(unknown, 3) or 'no rows'}."
        )
    if unknown:
        log.warning("%s: %d are in no triple: %s.", name, len(unknown), quoted(unknown, 3))
    for node, kind, value in reversed(entries):  # so that a node's first label wins
        for text in _texts(value, split=kind == "synonyms"):
            if kind == "label":
                builder.add_label(node, text, replace=True)
            else:
                builder.add_synonym(node, text)


def _texts(value: Any, split: bool) -> list[str]:
    if isinstance(value, list | tuple | set):
        items = list(value)
    else:
        items = re.split(r"[|;]", str(value)) if split else [value]
    return [text for item in items if (text := str(item).strip())]


def _entries(path: str | os.PathLike[str], role: str) -> Iterator[tuple[str, str, Any]]:
    table = read_table(path)
    node = named(table.columns, _IDS) or table.columns[0]
    others = [column for column in table.columns if column != node]
    kinds = {named(others, _LABELS): "label", named(others, _SYNONYMS): "synonyms"}
    kinds.pop(None, None)
    if not kinds:
        table = read_table(path, header=False)
        node, *others = table.columns
        kinds = {column: "synonyms" if place else role for place, column in enumerate(others)}
    for _, row in table.rows():
        for column, kind in kinds.items():
            yield cell_name(row[node], node), kind, row[str(column)]
