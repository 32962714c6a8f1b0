"""Blank nodes and ontologies: data gets names, restrictions become edges, and vocabulary goes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from whyfor.graph.rdf.parsing import Triple, is_blank

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_OWL = "http://www.w3.org/2002/07/owl#"
_TYPE, _SUBCLASS = RDF + "type", _RDFS + "subClassOf"
_VOCABULARY = (
    *(RDF, _RDFS, _OWL),
    *("http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2001/XMLSchema#"),
    *("http://www.geneontology.org/formats/oboInOwl#", "http://www.w3.org/2003/11/swrl#"),
)
#: Ids, cross-references, editors' notes and the like, even where the file does not declare them.
_ANNOTATIONS = (
    "http://www.geneontology.org/formats/oboInOwl#",
    *(_RDFS + "isDefinedBy", _OWL + "deprecated", _OWL + "versionInfo"),
    *(f"http://purl.obolibrary.org/obo/IAO_0000{n}" for n in (*range(111, 120), 231, 232, 233)),
    "http://purl.obolibrary.org/obo/IAO_0100001",  # what replaces an obsolete term
)
#: OWL 1 puts a class's `intersectionOf` on the class itself.
_OF_A_CLASS = (_SUBCLASS, _OWL + "equivalentClass", _OWL + "intersectionOf", _TYPE)
#: No edge is lost with these. Wikidata declares a complement for each of its properties.
_NO_FACTS = (_RDFS + "domain", _RDFS + "range", _OWL + "propertyChainAxiom", _OWL + "complementOf")
_AT_LEAST = [_OWL + "minQualifiedCardinality", _OWL + "qualifiedCardinality"]

_FIRST, _REST = RDF + "first", RDF + "rest"
#: These say something of a blank node itself. OWL's and RDF's other terms make it an expression.
_PLAIN = ("#type", "#value", "#label", "#comment", "#prefLabel", "#altLabel")


def is_vocabulary(iri: str) -> bool:
    """Whether it is one of the terms of RDF, OWL and their like."""
    return iri.startswith(_VOCABULARY)


def declared_as(triples: list[Triple], kind: str) -> set[str]:
    """The terms whose type is this one of OWL's, such as `Class`."""
    return {each.subject for each in triples if each[1:3] == (_TYPE, _OWL + kind)}


def without_vocabulary(facts: list[Triple]) -> list[Triple]:
    """Without declarations, annotations, and what is said of properties or of the file itself."""
    declared = [(fact.subject, fact.value) for fact in facts if fact.predicate == _TYPE]
    annotations, classes = declared_as(facts, "AnnotationProperty"), declared_as(facts, "Class")

    def is_note(fact: Triple) -> bool:
        """A text, or a class's link to its author, its picture or another vocabulary."""
        leaves_classes = fact.subject in classes and fact.value not in classes
        return fact.predicate in annotations and (fact.is_literal or leaves_classes)

    unsaid = {
        term
        for term, kind in declared
        if kind.startswith(_VOCABULARY) and kind.endswith(("Property", "#Ontology", "#Datatype"))
    }
    return [
        fact
        for fact in facts
        if fact.subject not in unsaid
        and not (fact.subject.startswith(_VOCABULARY) or fact.value.startswith(_VOCABULARY))
        and not fact.predicate.startswith(_ANNOTATIONS)
        and not is_note(fact)
    ]


def unfolded(triples: list[Triple]) -> tuple[list[Triple], int]:
    """The triples with no blank node, with `petal subClassOf (partOf some flower)` as an edge.

    Also the number of other statements that made no edge, such as `only` and `or`.
    """
    blanks: dict[str, dict[str, Triple]] = defaultdict(dict)
    for triple in triples:
        if is_blank(triple.subject):
            blanks[triple.subject][triple.predicate] = triple
    facts, lost = [], 0
    for triple in triples:
        subject, predicate, value = triple[:3]
        if is_blank(subject):
            is_machinery = predicate.startswith(_VOCABULARY) or _is_axiom(blanks[subject])
            lost += not (is_machinery or is_blank(value))
        elif not is_blank(value):
            facts.append(triple)
        elif predicate not in _NO_FACTS:
            is_class = predicate in _OF_A_CLASS
            kind = _TYPE if predicate == _TYPE else _SUBCLASS
            implied = list(_implied(subject, kind, value, blanks)) if is_class else []
            facts += implied
            lost += not implied
    return facts, lost


def _is_axiom(blank: dict[str, Triple]) -> bool:
    """An `owl:Axiom` only annotates a triple that the file also states."""
    return _OWL + "annotatedSource" in blank


def _implied(
    subject: str, kind: str, expression: str, blanks: dict[str, dict[str, Triple]]
) -> Iterator[Triple]:
    pending, seen = [expression], set()
    while pending:
        if (term := pending.pop()) in seen:  # a damaged list may be a ring
            continue
        seen.add(term)
        if not is_blank(term):
            yield Triple(subject, kind, term)
            continue
        parts = blanks.get(term, {})
        members = (_OWL + "intersectionOf", RDF + "first", RDF + "rest")
        pending += [parts[name].value for name in members if name in parts]
        filler = parts.get(_OWL + "someValuesFrom") or parts.get(_OWL + "hasValue")
        if any(parts[name].value.strip("0") for name in _AT_LEAST if name in parts):
            filler = parts.get(_OWL + "onClass")
        relation = parts.get(_OWL + "onProperty")
        if relation and filler and not (is_blank(relation.value) or is_blank(filler.value)):
            yield filler._replace(subject=subject, predicate=relation.value)


def with_named_blanks(triples: list[Triple]) -> list[Triple]:
    """The blank nodes that remain are OWL's expressions. A list's members take its place."""
    said: dict[str, list[Triple]] = defaultdict(list)
    for triple in triples:
        if is_blank(triple.subject):
            said[triple.subject].append(triple)
    unlisted = [
        member
        for triple in triples
        for member in ([triple] if is_vocabulary(triple.predicate) else _members(triple, said))
    ]
    marks: dict[str, list[str]] = defaultdict(list)
    expressions = set()
    for subject, predicate, value, *_ in unlisted:
        if is_blank(subject):
            marks[subject].append(f"{predicate} {'' if is_blank(value) else value}")
            is_typed = predicate == RDF + "type" and is_vocabulary(value)
            if is_typed or (is_vocabulary(predicate) and not predicate.endswith(_PLAIN)):
                expressions.add(subject)
        if is_blank(value):
            marks[value].append(f"{'' if is_blank(subject) else subject} {predicate}")
    # A parser's own names are random, so the same file would give another graph each time.
    names, used = {}, Counter[str]()
    for blank in marks:
        if blank in said and blank not in expressions:
            digest = hashlib.sha256("\n".join(sorted(marks[blank])).encode()).hexdigest()[:10]
            used[digest] += 1
            names[blank] = f"_:{digest}" if used[digest] == 1 else f"_:{digest}-{used[digest]}"
    return [
        t._replace(subject=names.get(t.subject, t.subject), value=names.get(t.value, t.value))
        if t.subject in names or t.value in names
        else t
        for t in unlisted
    ]


def _members(triple: Triple, said: dict[str, list[Triple]]) -> list[Triple]:
    """The triple with each member of its list in turn, or as it is if it leads to no list."""
    members, cell, seen = [], triple.value, set()
    while cell in said and cell not in seen:  # a damaged list may be a ring
        seen.add(cell)
        parts = {part.predicate: part for part in said[cell]}
        if _FIRST in parts:
            members.append(parts[_FIRST]._replace(subject=triple[0], predicate=triple[1]))
        cell = parts[_REST].value if _REST in parts else ""
    return members or [triple]
