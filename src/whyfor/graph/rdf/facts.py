"""RDF: which triples are facts, and which give labels."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote

from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.rdf import owl, wikibase
from whyfor.graph.rdf.parsing import Triple, local_name, read_triples
from whyfor.graph.reading import GraphReading
from whyfor.graph.values import NO_VALUE
from whyfor.graph.wording import name_words, word_lists

# Predicates by their local name, so that RDFS, SKOS, FOAF, schema.org and OBO all fit.
_LABELS = ("prefLabel", "label", "name")  # best first
_WORDS, _COLUMNS = word_lists("properties"), word_lists("columns")
_PLAINER = {"http://xmlns.com/foaf/0.1/mbox": "email"}  # nobody asks for an mbox
_RANDOM = re.compile(r"https?://webprotege\.stanford\.edu/R\w{15,}")


def read_rdf(path: Path, reading: GraphReading) -> None:
    builder, language = reading.builder, reading.language
    triples, lost = owl.unfolded(owl.with_named_blanks(read_triples(path, reading.broken)))
    local = {iri: local_name(iri) for iri in {triple.predicate for triple in triples}}
    texts = sorted({local[triple.predicate] for triple in triples if triple.is_literal})
    naming = [*reading.label_from.flagged(texts), *_LABELS]
    classes = owl.declared_as(triples, "Class")
    facts, labels = [], defaultdict(list)
    for triple in triples:
        name = local[triple.predicate]
        if not triple.is_literal:
            facts.append(triple)
        elif triple.value and name in naming:
            labels[triple.subject].append((naming.index(name), triple.language, triple.value))
        elif triple.value not in NO_VALUE and _distance(triple.language, language) is not None:
            # A product's description is a fact, and a term's is its definition.
            is_term = triple.subject in classes or wikibase.entity_id(triple.subject)
            if name in _WORDS["synonym"]:
                builder.add_synonym(triple.subject, triple.value)
            elif name not in _WORDS["prose"] and not (is_term and name == "description"):
                facts.append(triple)
    for node, given in labels.items():
        _add_labels(builder, node, given, language)
    tags = sorted({tag for given in labels.values() for _, tag, _ in given})
    if tags and all(_distance(tag, language) is None for tag in tags):
        log.warning(f"{path} has labels only in {quoted(tags)}. Choose one with --language.")
    symmetric = owl.declared_as(triples, "SymmetricProperty")
    if wikibase.is_wikibase({*local, *(fact.value for fact in facts)}):
        facts = wikibase.claims(facts)
    facts = owl.without_vocabulary(facts)
    _add_facts(builder, facts, symmetric)
    _suggest_labels(builder, facts)
    if lost:
        log.warning(
            f"{path}: left out {lost:,} of OWL's expressions. Only those that promise a named "
            "value are edges."
        )


def iri_words(iri: str) -> str:
    """What an IRI says on its own: `.../PainKiller` gives `Pain Killer`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unquote(local_name(iri)))


def _add_facts(builder: GraphBuilder, facts: list[Triple], symmetric: set[str]) -> None:
    local = {iri: _PLAINER.get(iri, local_name(iri)) for iri in {fact.predicate for fact in facts}}
    uses = Counter(local.values())
    names = {iri: name if uses[name] == 1 else iri for iri, name in local.items()}
    for iri, name in sorted(names.items()):
        if iri in symmetric:
            builder.declared[name]["symmetric"] = True
        if _is_code(iri):
            described = iri if builder.label_of(iri) else wikibase.described_at(iri)
            builder.name_relation_after(name, described)
    literals = defaultdict(list)
    for fact in facts:
        if fact.is_literal:
            literals[names[fact.predicate]].append((fact.subject, fact.value))
        else:
            builder.add_edge(fact.subject, names[fact.predicate], fact.value)
    for relation, cells in literals.items():
        builder.add_values(relation, cells, in_quotes=False)
    for iri in {fact.subject for fact in facts} | {f.value for f in facts if not f.is_literal}:
        builder.expect_label(iri, iri_words(iri))


def _suggest_labels(builder: GraphBuilder, facts: list[Triple]) -> None:
    """For nodes with no label: `givenName` and `familyName`, a `productName`, or a `title`."""
    plain = {iri: "".join(name_words(iri)) for iri in {fact.predicate for fact in facts}}
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for fact in sorted(facts, reverse=True):
        if fact.is_literal and plain[fact.predicate].endswith(("name", "title")):
            texts[fact.subject][plain[fact.predicate].removeprefix("has")] = fact.value
    uses = Counter(pair for given in texts.values() for pair in given.items())
    for node, given in texts.items():
        halves = [
            text
            for half in ("first_name", "last_name")
            for name, text in given.items()
            if name in _COLUMNS[half]
        ]
        # A name that others share is a department's, and a title may be a job's.
        own = [
            text
            for name, text in sorted(given.items(), key=lambda pair: ("full" not in pair[0], pair))
            if uses[name, text] == 1
            and (_is_code(node) or name in ("name", "fullname") or node.startswith("_:"))
        ]
        if not builder.label_of(node) and (label := " ".join(halves[:2]) or "".join(own[:1])):
            builder.suggest_label(node, label)
    for subject, predicate, value, is_literal, _ in sorted(facts):
        if value.startswith("_:") and not is_literal and not builder.label_of(value):
            owner = builder.label_of(subject) or iri_words(subject)
            words = " ".join(name_words(predicate)).removeprefix("has ")
            builder.suggest_label(value, f"{words} of {owner}")


def _add_labels(
    builder: GraphBuilder, node: str, given: list[tuple[int, str, str]], language: str
) -> None:
    """`given` holds each label's rank, language and text. Any language is better than a code."""
    fitting = [
        (rank, distance, text)
        for rank, tag, text in given
        if (distance := _distance(tag, language)) is not None
    ]
    for _, _, text in sorted(fitting):
        builder.add_label(node, text)
    if _is_code(node):
        builder.suggest_label(
            node, min((tag[:2] != "en", rank, text) for rank, tag, text in given)[2]
        )


def _distance(tag: str, language: str) -> int | None:
    """How far a text's language is from the one asked for. Wikidata's `mul` is every language."""
    if tag == language:
        return 0
    if tag.split("-")[0] == language.split("-")[0]:
        return 1 + ("-" in tag)
    return 3 if tag in ("", "mul") else None


def _is_code(iri: str) -> bool:
    """`P279`, `BFO_0000050`, or the random letters that WebProtégé gives a term."""
    return bool(re.search(r"\d", local_name(iri)) or _RANDOM.fullmatch(iri))
