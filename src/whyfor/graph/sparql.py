"""The tables of SPARQL queries and of KGTK, whose cells are terms. `itemLabel` labels `item`."""

import re
from collections.abc import Iterator
from pathlib import Path

from whyfor.core.files import short_name
from whyfor.data.cells import Row
from whyfor.data.grids import OnBroken
from whyfor.data.tables import Table
from whyfor.data.text import encoding_of, lines_of
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.rdf import wikibase
from whyfor.graph.rdf.facts import iri_words

_LABEL = re.compile(r"(\??[a-z]\w*)Label")
_PROPERTY = re.compile(r"\??(p|wdt?|(prop|pred|rel)\w*)")
_VALUE = re.compile(r"\??(o|(val|obj|target)\w*)")
_CODE = re.compile(r"(.*/)?P\d+")
_IRI = re.compile(r"(https?://|urn:)\S+")
#: `<iri>`, `"text"@en` and `"7"^^<type>`. KGTK also has `'text'@en` and `^2020-01-31T00:00:00Z/11`.
_TERM = re.compile(
    r"""<([^<>]*)>|"(.*)"(?:@[\w-]+|\^\^\S+)?|'(.*)'@[\w-]+|\^(\d{4}-[\d-]{5})(?:T00:00:00Z?)?/\d+"""
)
_ESCAPE = re.compile(r"\\(u[\dA-Fa-f]{4}|U00(?:0[\dA-Fa-f]|10)[\dA-Fa-f]{4}|.)")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}


def term_table(path: Path, opening: str) -> Table | None:
    """A TSV file of terms, if it is one, with each term decoded. CSV's quoting is not theirs."""
    columns = opening.partition("\n")[0].rstrip("\r").split("\t")
    if len(columns) < 2 or not (all(name.startswith("?") for name in columns) or is_kgtk(columns)):
        return None

    def rows(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        for number, line in enumerate(lines_of(path, encoding_of(path)), 1):
            cells = line.rstrip("\r\n").split("\t")
            if len(cells) > len(columns):
                on_broken(number, f"{len(cells)} cells for {len(columns)} columns")
            elif number > 1 and line.strip() and not line.startswith("#"):
                terms = [*map(_decoded, cells), *[""] * len(columns)]
                yield number, dict(zip(columns, terms, strict=False))

    return Table(short_name(path), columns, rows, "line", path=path)


def is_kgtk(columns: list[str]) -> bool:
    return {"node1", "label", "node2"}.issubset(columns)


def is_header(columns: list[str]) -> bool:
    labelled = [found[1] for column in columns if (found := _LABEL.fullmatch(column))]
    are_variables = len(columns) > 2 and all(name.startswith("?") for name in columns)
    return are_variables or len(labelled) > 1 or any(name in columns for name in labelled)


def triple_in(columns: list[str]) -> list[str]:
    """The query's three variables, if the second is a property."""
    headed = (column for column in columns if " " not in column)  # not `column 7`
    variables = list(dict.fromkeys(column.removesuffix("Label") for column in headed))
    if not (is_header(columns) and len(variables) == 3 and _PROPERTY.fullmatch(variables[1])):
        return []
    if _VALUE.fullmatch(variables[0]):
        variables.reverse()
    return [name if name in columns else f"{name}Label" for name in variables]


def add_labels(table: Table, chosen: dict[str, str], builder: GraphBuilder) -> None:
    """Label the triples that were read from it, if it is a query's table."""
    has_iris = any(_IRI.fullmatch(str(row[chosen["head"]])) for row in table.some_rows(1))
    if not (is_header(table.columns) or has_iris):
        return
    for _, row in table.rows(lambda *_: None):
        for role in ("head", "relation", "tail"):
            name = term = str(row[chosen[role]]).strip()
            label = str(row.get(f"{chosen[role]}Label", "")).strip()
            if role != "relation":
                if _IRI.fullmatch(term):
                    builder.expect_label(name, iri_words(term))
            elif _CODE.fullmatch(term):
                builder.name_relation_after(term, name := wikibase.described_at(term))
            else:
                continue
            # With no label to give, the service repeats the id.
            if label not in ("", term, wikibase.entity_id(term)):
                builder.add_label(name, label)


def _decoded(cell: str) -> str:
    if not (found := _TERM.fullmatch(cell.strip())):
        return cell

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(character, found[found.lastindex or 0])
