"""GraphML, as NetworkX, yEd, Gephi and APOC write it.

NetworkX's reader turns the edges of an undirected file round, which would reverse facts, and
loses what yEd puts in folders.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from whyfor.core.errors import InputError
from whyfor.core.files import short_name
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.data.columns import plain
from whyfor.data.tables import record_table
from whyfor.graph.exports import properties
from whyfor.graph.labels import are_types
from whyfor.graph.rdf.parsing import parse_xml
from whyfor.graph.reading import GraphReading
from whyfor.graph.triples import USUAL_NAMES, cell_name, holds_directions, named

_MARK = re.compile(r"\s*<(.*<)?(\w+:)?graphml[\s>]", re.S)
_CODE = re.compile(r"\S{0,3}\d+")
_UNNAMED = "RelatedTo"
_ENDS = {"head": "edge source", "tail": "edge target"}  # a key may be called `source` too
#: Where yEd, and yEd Live, put the text that they draw.
_DRAWN = ("NodeLabel", "EdgeLabel", "Label", "Label.Text")


def is_graphml(path: Path, opening: str) -> bool:
    return ".graphml" in path.name.lower()[-11:] or bool(_MARK.match(opening))


def read(path: Path, reading: GraphReading) -> None:
    name, root = short_name(path), parse_xml(path, "GraphML")
    is_lightrag = _tidy_lightrag(root)
    if hyperedges := len(root.findall(".//{*}hyperedge")):
        log.warning("%s: left out %d hyperedges, which have no head and tail.", name, hyperedges)
    nodes = [(cell_name(node.get("id", ""), "id"), data) for node, data in _elements(root, "node")]
    keys = list(dict.fromkeys(key for _, data in nodes for key in data))
    unfit = [] if reading.label_from.flagged([*keys, "id"]) else _no_labels(name, nodes, keys)
    # A `label` that is unfit as one is the node's type.
    typed_by = named(keys, USUAL_NAMES["node kind"]) or ("label" if "label" in unfit else "")
    columns = {key: key for key in keys if key != typed_by}
    described = (
        properties.node_of(node, defaultdict(str, data), columns, [typed_by])
        for node, data in nodes
    )
    renamed = properties.add_nodes(name, described, keys, reading, unfit)

    edges = [_own_id(edge) | data | _ends(edge) for edge, data in _elements(root, "edge")]
    if is_lightrag:
        edges = [
            edge | {"relation": keyword.strip()}
            for edge in edges
            for keyword in edge.get("keywords", "").split(",")
        ]
    if not edges:
        return
    table = record_table(name, lambda _: enumerate(edges, 1), "edge")
    reading.broken.unit = "edge"
    keys = [column for column in table.columns if column not in _ENDS.values()]
    # A column's number is meant for a table among the sources.
    flags = {role: flag for role, flag in reading.columns.flags.items() if not flag.isdecimal()}
    flagged = replace(reading, columns=replace(reading.columns, flags=flags))
    keys = [key for key in keys if not holds_directions(table, key)]
    is_apocs = root.find("{*}graph/{*}edge[@label]") is not None
    key = "label" if is_apocs else named(keys, USUAL_NAMES["edge relation"])
    if not key and all(properties.is_wording(edge.get("id", "")) for edge in edges):
        key = "id"
    marked = _ENDS | ({"relation": key} if key else {})
    chosen = properties.edge_columns(table, marked, flagged)
    if "relation" in chosen:
        log.info("Edges of %s are named by %r", name, chosen["relation"])
        _mark_undirected(name, root, edges, chosen["relation"], reading)
    elif worded := [key for key in keys if _holds_words(edges, key)]:
        raise InputError(
            f"Cannot tell the relation among the edge attributes of {name}: {quoted(worded)}. "
            "Choose it with --relation."
        )
    if unnamed := properties.add_edges(table, chosen, reading, renamed, _UNNAMED):
        log.warning(
            f"{name}: {unnamed:,} of {len(edges):,} edges have no relation, and are called "
            f"{_UNNAMED}. If an attribute holds it, name that with --relation."
        )


def _tidy_lightrag(root: Element) -> bool:
    """If LightRAG wrote it, take the quotes off its texts, and give each keyword its own edge."""
    keys = {key.get("attr.name"): key.get("id") for key in root.findall("{*}key[@for='edge']")}
    if not {"keywords", "source_id"}.issubset(keys):
        return False
    for element in root.iter():
        for name in {"id", "source", "target"}.intersection(element.attrib):
            element.set(name, element.attrib[name].strip('"'))
        if element.text:
            parts = dict.fromkeys(part.strip().strip('"') for part in element.text.split("<SEP>"))
            element.text = ("," if element.get("key") == keys["keywords"] else " ").join(parts)
    return True


def _elements(root: Element, kind: str) -> Iterator[tuple[Element, dict[str, str]]]:
    """The nodes or the edges, of nested graphs too, each with its attributes by name."""
    keys = [key for key in root.findall("{*}key") if key.get("for", "all") in (kind, "all")]
    names = {key.get("id", ""): key.get("attr.name") or key.get("id", "") for key in keys}
    defaults = {names[key.get("id", "")]: key.findtext("{*}default", "").strip() for key in keys}
    defaults = {name: text for name, text in defaults.items() if text}
    for element in root.iterfind(f".//{{*}}graph/{{*}}{kind}"):
        values = defaults | ({"label": label} if (label := element.get("label")) else {})
        for data in element.iterfind("{*}data"):
            key = data.get("key", "")
            text = _drawn_text(data) if len(data) else (data.text or "").strip()
            if text and not (key.startswith("e_") and text in ("None", "NA")):  # igraph's blanks
                values["label" if len(data) else names.get(key, key)] = text
        yield element, values


def _no_labels(source: str, nodes: list[tuple[str, dict[str, str]]], keys: list[str]) -> list[str]:
    """NetworkX keeps a node's own name as its id, where the other tools number their nodes.

    Beside such an id, a `title` is a tooltip, and a `label` that repeats is a type.
    """
    labels = {node: data["label"] for node, data in nodes if "label" in data}
    are_names = bool(labels) and not are_types(labels.values())
    if 2 * sum(properties.is_wording(node) for node, _ in nodes) <= len(nodes):
        # igraph's `name` is the id of the user's own table.
        are_codes = all(_CODE.fullmatch(data.get("name", "")) for _, data in nodes)
        return ["name"] if are_names and are_codes else []
    if are_names and "name" not in keys and all(plain(n) != plain(labels[n]) for n in labels):
        node, label = next(iter(labels.items()))
        log.warning(
            f"{source}: the node {node!r} is labelled {label!r}. If that is its type, give "
            "--label-from id."
        )
    better = "name preflabel displayname fullname" + (" label" if are_names else "")
    return [key for key in keys if not named([key], better)]


def _mark_undirected(
    source: str, root: Element, edges: list[dict[str, str]], key: str, reading: GraphReading
) -> None:
    """NetworkX and igraph write such an edge either way round, so it is read both ways."""
    undirected = {
        tuple(_ends(edge).values())
        for graph in root.iterfind(".//{*}graph")
        for edge in graph.iterfind("{*}edge")
        if edge.get("directed", "false" if graph.get("edgedefault") == "undirected" else "")
        == "false"
    }
    is_symmetric: dict[str, bool] = {}
    for edge in edges:
        relation, ends = edge.get(key) or _UNNAMED, tuple(edge[end] for end in _ENDS.values())
        is_symmetric[relation] = is_symmetric.get(relation, True) and ends in undirected
    for relation in filter(is_symmetric.get, is_symmetric):
        reading.builder.declared[relation]["symmetric"] = True
    if undirected:
        log.info(f"{source} has undirected edges. A relation with no others is read both ways.")


def _drawn_text(data: Element) -> str:
    labels = (part for part in data.iter() if part.tag.rpartition("}")[2] in _DRAWN)
    texts = (" ".join(label.get("Text", label.text or "").split()) for label in labels)
    return next(filter(None, texts), "")


def _own_id(edge: Element) -> dict[str, str]:
    """NetworkX writes a multigraph's keys there, and they are often the relations."""
    return {"id": edge.attrib["id"]} if "id" in edge.attrib else {}


def _ends(edge: Element) -> dict[str, str]:
    """In yEd, an arrow may be drawn at the source alone."""
    ends = [edge.get("source", ""), edge.get("target", "")]
    arrows = edge.find("{*}data/*/{*}Arrows")
    if arrows is not None and arrows.get("target") == "none":
        is_arrow = arrows.get("source") in ("standard", "delta", "white_delta", "plain", "short")
        ends = ends[::-1] if is_arrow else ends
    return dict(zip(_ENDS.values(), ends, strict=True))


def _holds_words(edges: list[dict[str, str]], key: str) -> bool:
    """Whether the attribute holds words, and not numbers, colours or the edges' own ids."""
    is_id = named([key], "id edgeid key")
    return not is_id and any(re.match(r"[^\W\d]\D", edge.get(key, "")) for edge in edges)
