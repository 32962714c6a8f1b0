"""RDF files, through rdflib. Parsing never reaches the network."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from whyfor.core.errors import InputError
from whyfor.core.extras import require
from whyfor.core.progress import log
from whyfor.data.text import unpacked
from whyfor.graph.broken import BrokenLines
from whyfor.graph.builder import GraphBuilder

_FORMATS = {
    **{".ttl": "turtle", ".nt": "nt", ".n3": "n3", ".nq": "nquads", ".trig": "trig"},
    **{".rdf": "xml", ".owl": "xml", ".xml": "xml", ".jsonld": "json-ld"},
}
# Predicates by their local name, so that RDFS, SKOS, FOAF, schema.org and OBO all fit.
_LABELS = ("prefLabel", "label", "name")  # best first
_SYNONYMS = ("altLabel", "hiddenLabel", "alternateName", "hasExactSynonym")
_PROSE = ("comment", "definition", "description", "abstract", "note", "scopeNote")
_BASE = "file:///"  # rdflib's default is the working folder, which would enter the node names


def rdf_format(path: Path) -> str | None:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def read_rdf(path: Path, builder: GraphBuilder, broken: BrokenLines, language: str) -> None:
    rdflib = require("rdflib", "rdf")
    facts, labels, blank = [], [], 0
    for triple in _triples(path, broken):
        subject, predicate, value = (str(term).strip() for term in triple)
        local, literal = _local(predicate), isinstance(triple[2], rdflib.Literal)
        if any(isinstance(term, rdflib.BNode) for term in triple):
            blank += 1
        elif not literal:
            facts.append((subject, predicate, value))
            labels.append((len(_LABELS), value, _in_words(value)))
        elif value and (triple[2].language or language).lower().split("-")[0] == language:
            if local in _LABELS:
                labels.append((_LABELS.index(local), subject, value))
            elif local in _SYNONYMS:
                builder.add_synonym(subject, value)
            elif local not in _PROSE:
                facts.append((subject, predicate, value))
    labels += [(len(_LABELS), subject, _in_words(subject)) for subject, _, _ in facts]

    labelled = set()
    for rank, name, label in sorted(set(labels)):
        if rank < len(_LABELS):
            builder.add_label(name, label)
            labelled.add(name)
        elif name not in labelled:
            builder.suggest_label(name, label)
    uses = Counter(map(_local, {predicate for _, predicate, _ in facts}))
    for subject, predicate, value in facts:
        local = _local(predicate)
        builder.add_edge(subject, local if uses[local] == 1 else predicate, value)
    if blank:
        log.warning("%s: left out %d triples with a blank node, which has no name.", path, blank)


def _triples(path: Path, broken: BrokenLines) -> set[tuple[Any, Any, Any]]:
    dataset = require("rdflib", "rdf").Dataset()
    syntax = rdf_format(path)
    with unpacked(path) as content:
        data = content.read().removeprefix(b"\xef\xbb\xbf")
    # rdflib's parsers share no error class.
    if syntax in ("nt", "nquads"):
        try:
            dataset.parse(data=data, format=syntax)
        except Exception:  # one triple a line, so a slower second pass can keep the good ones
            for number, line in enumerate(data.splitlines(), 1):
                try:
                    dataset.parse(data=line + b"\n", format=syntax)
                except Exception:
                    broken.add(number, "not a triple")
    else:
        try:
            if syntax == "json-ld":
                json.loads(data, object_hook=_refuse_outside_context)
            dataset.parse(data=data, format=syntax, publicID=_BASE)
        except Exception as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"Cannot read {path} as RDF ({syntax}): {cause}") from error
    return {quad[:3] for quad in dataset.quads()}


def _refuse_outside_context(record: dict[str, Any]) -> dict[str, Any]:
    pending = [record.get("@context"), record.get("@import")]
    while pending:
        context = pending.pop()
        if isinstance(context, str):
            raise ValueError(f"whyfor does not fetch the context {context}. Put it in the file.")
        if isinstance(context, list):
            pending += context
    return record


def _local(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#"))[-1] or iri


def _in_words(iri: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unquote(_local(iri)))
