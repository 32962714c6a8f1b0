"""Wikidata's RDF, and any other Wikibase's: its direct claims are the facts."""

import re
from collections.abc import Iterable

from whyfor.graph.rdf.parsing import Triple

_ONTOLOGY = "http://wikiba.se/ontology"
_CLAIM = re.compile(r"(.*)/prop/direct/(P\d+)")
_ENTITY = re.compile(r".*/entity/([QP]\d+)")
_PROPERTY = re.compile(r".*/entity/P\d+")
#: Statements with their qualifiers and references repeat the direct claims. A genid is "unknown".
_MACHINERY = re.compile(
    rf"{_ONTOLOGY}|.*/(prop/([\w/-]+/)?P\d+$|entity/statement/|(reference|value)/[\da-f]{{32,}}$"
    r"|\.well-known/genid/)"
)
_REVISION = re.compile(r"https?://schema\.org/(version|dateModified)")
_ABOUT = re.compile(r"https?://schema\.org/about")


def described_at(predicate: str) -> str:
    """`wdt:P279` has its label under `wd:P279`."""
    claim = _CLAIM.fullmatch(predicate)
    return f"{claim[1]}/entity/{claim[2]}" if claim else predicate


def entity_id(iri: str) -> str:
    """`Q42`, or nothing if the IRI is no item's or property's."""
    return found[1] if (found := _ENTITY.fullmatch(iri)) else ""


def is_wikibase(terms: Iterable[str]) -> bool:
    return any(iri.startswith(_ONTOLOGY) or _CLAIM.fullmatch(iri) for iri in terms)


def claims(facts: list[Triple]) -> list[Triple]:
    """Without statements, sitelinks, revisions, and what is said of properties."""
    pages = {
        fact.subject
        for fact in facts
        if _ABOUT.fullmatch(fact.predicate) and _ENTITY.fullmatch(fact.value)
    }
    pages |= {fact.subject for fact in facts if fact.value == f"{_ONTOLOGY}#Dump"}
    return [
        fact
        for fact in facts
        if fact.subject not in pages
        and not (_PROPERTY.fullmatch(fact.subject) or _REVISION.fullmatch(fact.predicate))
        and (_CLAIM.fullmatch(fact.predicate) or not _MACHINERY.match(fact.predicate))
        and not (_MACHINERY.match(fact.subject) or _MACHINERY.match(fact.value))
    ]
