"""Gives names to the blank nodes that hold data, as an address or an order's line does."""

import hashlib
from collections import Counter, defaultdict

from whyfor.graph.rdf.owl import RDF, is_vocabulary
from whyfor.graph.rdf.parsing import Triple, is_blank

_FIRST, _REST = RDF + "first", RDF + "rest"
#: These say something of a blank node itself. OWL's and RDF's other terms make it an expression.
_PLAIN = ("#type", "#value", "#label", "#comment", "#prefLabel", "#altLabel")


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
