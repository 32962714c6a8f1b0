"""An RDF file's triples, as it spells them, through Oxigraph's parsers, which fetch nothing."""

import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from whyfor.core.errors import InputError
from whyfor.core.extras import require
from whyfor.data.text import format_of, unpacked
from whyfor.graph.reading import BrokenLines

_FORMATS = {
    **{".ttl": "TURTLE", ".nt": "N_TRIPLES", ".n3": "N3", ".nq": "N_QUADS", ".trig": "TRIG"},
    **{".rdf": "RDF_XML", ".owl": "RDF_XML", ".xml": "RDF_XML", ".jsonld": "JSON_LD"},
}
_TURTLE = re.compile(rb"(\s|#.*\n)*+(@prefix|@base|PREFIX|BASE|<(https?://|urn:)\S+>)\s")
_BASE = "file:///"  # and not the file's own folder, which would enter the nodes' names
_BLANK = "\0"  # begins a blank node's name, as it can no IRI
_DOUBLE = "http://www.w3.org/2001/XMLSchema#double"


class Triple(NamedTuple):
    subject: str
    predicate: str
    value: str
    is_literal: bool = False
    language: str = ""


def is_blank(term: str) -> bool:
    return term.startswith(_BLANK)


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#"))[-1] or iri


def rdf_format(path: Path) -> str | None:
    return _FORMATS.get(format_of(path))


def read_triples(path: Path, broken: BrokenLines) -> list[Triple]:
    """Each triple once. Where a line is a triple, a bad one is counted and the rest are kept."""
    oxigraph = require("pyoxigraph", "rdf")
    with unpacked(path) as content:
        data = content.read().removeprefix(b"\xef\xbb\xbf")
    syntax = rdf_format(path) or ""
    if syntax == "RDF_XML" and _TURTLE.match(data):  # Protégé calls a file .owl in any syntax
        syntax = "TURTLE"
    elif syntax == "RDF_XML":
        data = ElementTree.tostring(parse_xml(path, "RDF"), "utf-8")  # any encoding and entities
    # Lenient, since real files have IRIs with a space or a stray percent sign.
    quads = oxigraph.parse(data, getattr(oxigraph.RdfFormat, syntax), base_iri=_BASE, lenient=True)
    triples: dict[Triple, None] = {}
    bad_lines = set()
    while True:
        try:
            for subject, predicate, value, graph in quads:
                is_formula = syntax == "N3" and isinstance(graph, oxigraph.BlankNode)
                if is_formula or isinstance(value, oxigraph.Triple):
                    continue  # these quote a statement, and do not make it
                head, tail = (
                    _BLANK + term.value if isinstance(term, oxigraph.BlankNode) else term.value
                    for term in (subject, value)
                )
                is_literal = isinstance(value, oxigraph.Literal)
                if is_literal and syntax == "JSON_LD" and value.datatype.value == _DOUBLE:
                    tail = str(float(tail)) if re.fullmatch(r"-?\d\.\d+E-?\d+", tail) else tail
                language = (is_literal and value.language) or ""
                triples[Triple(head, predicate.value, tail.strip(), is_literal, language)] = None
            break
        except SyntaxError as error:
            if syntax in ("N_TRIPLES", "N_QUADS"):
                bad_lines.add(error.lineno or 0)
            elif "variables are not allowed" not in error.msg:  # as they are in N3's rules
                is_remote = "remote context" in error.msg
                cause = (
                    "whyfor does not fetch a context. Put it in the file"
                    if is_remote
                    else error.msg
                )
                raise InputError(f"Cannot read {path} as RDF: {cause}.") from error
    for number in sorted(bad_lines):
        broken.add(number, "not a triple")
    return list(triples)


def parse_xml(path: Path, kind: str) -> ElementTree.Element:
    """ElementTree reads no external entity."""
    try:
        with unpacked(path) as content:
            return ElementTree.parse(content).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        outside = " No entity is read from outside the file." if "entity" in str(error) else ""
        raise InputError(f"Cannot read {path} as {kind}: {error}.{outside}") from error
