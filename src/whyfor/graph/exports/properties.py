"""Property graphs: nodes and edges that carry named values, as in Neo4j and GraphML."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from whyfor.core.progress import log
from whyfor.data.cells import CellError, Row, quoted
from whyfor.data.columns import plain
from whyfor.data.grids import OnBroken
from whyfor.data.tables import Table
from whyfor.graph.labels import are_types, texts_of
from whyfor.graph.reading import GraphReading
from whyfor.graph.triples import USUAL_NAMES, add_rows, cell_name, holds_directions, named
from whyfor.graph.values import NO_VALUE
from whyfor.graph.wording import word_lists

_WORDS = word_lists("properties")
#: A longer list is a vector, and no facts.
_MOST_LISTED = 50
_TYPED = re.compile(r":[^:{]*(\{.*)?$| \(\d+\)$")  # `born:int`, and a repeated name's `(2)`
_RELATION = "\0relation"  # no file has a column of this name


class Node(NamedTuple):
    id: str
    #: A value is a text, or a list of them.
    properties: Mapping[str, object]
    kinds: Sequence[str] = ()


def property_of(column: str) -> str:
    return _TYPED.sub("", column)


def is_wording(name: str) -> bool:
    """Whether it is words, and no id such as `n7` or `D001241`."""
    return bool(re.fullmatch(r"\D+", name))


def node_of(name: str, row: Row, columns: Mapping[str, str], typed_by: list[str]) -> Node:
    """`columns` gives each column's property. A `label` that repeats the node's kind is none."""
    kinds = re.findall("[^:;|]+", ":".join(str(row[column]) for column in typed_by))
    found = {
        key: row[column].split(";") if column.endswith("[]") else row[column]
        for column, key in columns.items()
        if row[column] != ""
    }
    if found.get("label") in kinds:
        del found["label"]
    return Node(name, found, kinds)


def read_node_table(table: Table, reading: GraphReading) -> None:
    """Read a plain table of nodes, whose first column holds the ids that the edges use."""
    first, *others = table.columns
    rows = [row for _, row in table.rows(reading.broken.add)]
    label = named(others, "label")
    is_kind = label and named(others, "name title") and are_types(str(row[label]) for row in rows)
    typed_by = [column for column in [label if is_kind else named(others, "type kind")] if column]
    columns = {column: column for column in others if column not in typed_by}
    nodes = (node_of(cell_name(row[first], first), row, columns, typed_by) for row in rows)
    add_nodes(table.name, (node for node in nodes if node.id), [*columns], reading)


def add_nodes(
    source: str,
    nodes: Iterable[Node],
    properties: list[str],
    reading: GraphReading,
    flag_only: Container[str] = (),
) -> dict[str, str]:
    """Add their labels, kinds and values. Give the new names of those whose ids were taken."""
    builder, renamed = reading.builder, {}
    fit = [name for name in properties if name not in flag_only]
    labels = reading.label_from.flagged([*properties, "id"])
    labels += [name for usual in USUAL_NAMES["node label"].split() if (name := named(fit, usual))]
    halves = [named(fit, "firstname givenname"), named(fit, "lastname familyname")]
    others = [name for name in fit if plain(name).endswith("name")]  # `drugName`
    synonyms = [name for name in properties if plain(name) in USUAL_NAMES["synonyms"].split()]
    used: Counter[str] = Counter()
    coded: dict[str, str] = {}
    listed: list[tuple[Node, list[str]]] = []

    def name_node(node: str, label: str) -> None:
        if builder.label_of(node) not in (None, label):
            renamed[node] = f"{source}:{node}"
        builder.add_label(renamed.get(node, node), label)

    for each in nodes:
        node, given = each.id, each.properties
        values = {"id": node, **given}
        found = [name for name in labels if _texts(values, name)][:1]
        found = found or [name for name in halves if name and _texts(values, name)]
        found = found or [name for name in others if _texts(values, name)][:1]
        if not found and (own := _texts(given, "id")):  # as LangChain names nodes
            if is_wording(own[0]):
                found = ["id"]
            else:
                coded[node] = own[0]
        listed.append((each, found if len(found) == 1 else []))
        if not found:
            continue
        used.update(found)
        name_node(node, " ".join(_texts(values, name)[0] for name in found))
        for text in (text for name in synonyms for text in _texts(values, name, "synonyms")):
            builder.add_synonym(renamed.get(node, node), text)
    if used["id"] >= len(coded):  # among words, `B12` is one too
        for node, label in coded.items():
            name_node(node, label)
    cells: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for each, labelled_by in listed:
        node = renamed.get(each.id, each.id)
        builder.expect_label(node, each.id)
        for kind in each.kinds:
            builder.add_kind(kind, [node])
        for name in each.properties.keys() - {*labelled_by, *synonyms, "id"}:
            if len(texts := _texts(each.properties, name)) <= _MOST_LISTED:
                cells[name] += [(node, text) for text in texts if text not in NO_VALUE]
    for name, pairs in cells.items():
        if plain(name) not in _WORDS["bookkeeping"]:
            builder.add_values(name, pairs, in_quotes=True)
    if properties and listed:
        log.info(f"Nodes of {source} are labelled by {quoted(used) or 'their ids'}")
    return renamed


def _texts(values: Mapping[str, object], name: str, kind: str = "label") -> list[str]:
    try:
        return texts_of(values.get(name), kind)
    except CellError:  # a point, or another record
        return []


def edge_columns(table: Table, marked: dict[str, str], reading: GraphReading) -> dict[str, str]:
    """The column for each role: by the user's flags, the format's marks, or its usual name."""
    columns = {property_of(column): column for column in table.columns}
    spelled = {name.casefold(): column for name, column in columns.items()}
    flags = {
        role: spelled.get(name.casefold(), name) for role, name in reading.columns.flags.items()
    }
    chosen = marked | replace(reading.columns, flags=flags).chosen_in(table)
    for role in ("relation", "weight", "head label", "tail label"):
        free = [name for name, column in columns.items() if column not in chosen.values()]
        if (name := named(free, USUAL_NAMES[role])) and not holds_directions(table, columns[name]):
            chosen.setdefault(role, columns[name])
    return chosen


def add_edges(
    table: Table,
    chosen: dict[str, str],
    reading: GraphReading,
    renamed: Mapping[str, str] | None = None,
    unnamed: str = "",
) -> int:
    """`unnamed` is the relation of an edge that has none. Gives the number of those."""
    relation, unnamed_rows = chosen.get("relation", _RELATION), set()

    def read(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        for number, row in table.rows(on_broken):
            for end in (chosen["head"], chosen["tail"]):
                if isinstance(row[end], str):
                    node = cell_name(row[end], end)
                    row[end] = node = (renamed or {}).get(node, node)
                    reading.builder.expect_label(node, node)
            if unnamed and not row.get(relation):
                row[relation] = unnamed
                unnamed_rows.add(number)
            yield number, row

    edges = replace(table, read=read, dialect=None)  # an id beside a weight is never one number
    add_rows(edges, chosen | {"relation": relation}, reading.builder, reading.broken)
    return len(unnamed_rows)
