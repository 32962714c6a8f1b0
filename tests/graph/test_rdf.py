"""Wikidata's RDF, ontologies, and literals. All inputs are synthetic."""

import logging

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from whyfor.core.errors import InputError
from whyfor.graph import info

PREFIXES = """
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <http://schema.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wikibase: <http://wikiba.se/ontology#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> . @prefix p: <http://www.wikidata.org/prop/> .
@prefix s: <http://www.wikidata.org/entity/statement/> . @prefix : <urn:x:> .
@prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""
CLAIMS = """
wd:Q1 a wikibase:Item ; wdt:P31 wd:Q2 ; wdt:P706 wd:Q3 ; p:P31 s:Q1-a ; wikibase:sitelinks 1 ;
    schema:version 7 ; schema:description "a made-up place"@en .
s:Q1-a a wikibase:Statement ; ps:P31 wd:Q2 ; wikibase:rank wikibase:NormalRank ;
    <http://www.w3.org/ns/prov#wasDerivedFrom> :reference .
<urn:page> a schema:Article ; schema:about wd:Q1 ; schema:inLanguage "en" .
wd:P31 a wikibase:Property ; wikibase:directClaim wdt:P31 ; wdt:P31 wd:Q9 .
wdt:P31 a owl:ObjectProperty .
"""
LABELS = """
wd:Q1 rdfs:label "Grey Harbour"@en-GB, "Harbor"@en, "Port"@fr, "Porto"@pt-BR, "Gris"@mul .
wd:Q2 rdfs:label "town"@en, "ville"@fr . wd:Q3 rdfs:label "Velm"@mul .
wd:P31 rdfs:label "instance of"@en, "nature"@fr . wd:P706 rdfs:label "located in/on"@en .
"""


@pytest.mark.parametrize(
    ("language", "place", "relation", "kind"),
    [
        ("en", "Harbor", "instance of", "town"),
        ("fr", "Port", "nature", "ville"),
        ("pt-BR", "Porto", "instance of", "town"),
    ],
)
def test_wikidata(graph_of, file, facts_of, caplog, language, place, relation, kind):
    claims, labels = file("claims.ttl", PREFIXES + CLAIMS), file("labels.ttl", PREFIXES + LABELS)
    for graph in (
        graph_of(file("all.ttl", PREFIXES + CLAIMS + LABELS), language=language),
        graph_of(labels, claims, language=language),
        graph_of(claims, labels=labels, language=language),
    ):
        assert facts_of(graph) == {(place, relation, kind), (place, "located in or on", "Velm")}
    assert "WARNING" not in caplog.text


def test_wikidatas_labels_bring_no_facts_and_may_be_the_claims_own(graph_of, file, facts_of):
    claims = 'wd:Q1 wdt:P31 wd:Q2 . wdt:P31 rdfs:label "instance of"@en .'
    items = """wd:Q1 a <http://wikiba.se/ontology#Item> ; rdfs:label "Velm"@en .
    wd:Q2 rdfs:label "town"@en . <urn:x:page> <http://schema.org/about> wd:Q2 ."""
    graph = graph_of(file("a.ttl", PREFIXES + claims), file("b.ttl", PREFIXES + items))
    assert facts_of(graph) == {("Velm", "instance of", "town")}


def test_labels_in_another_language_are_pointed_out(graph_of, file, caplog):
    graph_of(file("g.ttl", PREFIXES + 'wd:Q1 wdt:P31 wd:Q2 ; rdfs:label "Stadt"@de .'))
    assert "has labels only in 'de'. Choose one with --language" in caplog.text


def test_a_relation_of_random_letters_takes_its_label(graph_of, file):
    code = "<http://webprotege.stanford.edu/RxYzAbcQmmTkwPLdqeUvhG>"
    content = f'{PREFIXES} :leaf {code} :shoot . {code} rdfs:label "part of" .'
    assert graph_of(file("g.ttl", content)).relations == ["part of"]


def test_missing_labels_are_warned_of(graph_of, file, caplog):
    assert graph_of(file("claims.ttl", PREFIXES + CLAIMS)).relations == ["P31", "P706"]
    assert "3 of 3 nodes have only an id" in caplog.text
    assert "relations have only an id: 'P31', 'P706'" in caplog.text


ONTOLOGY = """
<urn:x:plants> a owl:Ontology ; owl:imports <urn:x:other> ; :licence "free" .
obo:BFO_0000050 a owl:TransitiveProperty ; rdfs:label "part of" ; rdfs:domain :organ .
:gloss a owl:AnnotationProperty . :author a owl:AnnotationProperty .
:leaf :author <urn:x:ann> . :frond obo:IAO_0100001 :leaf .
obo:BFO_0000050 owl:propertyChainAxiom ( obo:BFO_0000050 obo:BFO_0000050 ) .
<urn:swrl:x> a <http://www.w3.org/2003/11/swrl#Variable> .
:fern owl:intersectionOf ( [ owl:onProperty :has ; owl:someValuesFrom :leaf ] ) .
:leaf a owl:Class ; obo:IAO_0000115 "A flat organ." ; :gloss "Green." ; oio:hasDbXref "X:1" ;
    oio:inSubset :slim ; oio:hasExactSynonym "foliage" ; rdfs:subClassOf owl:Thing, :organ,
    [ a owl:Restriction ; owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom :shoot ] .
[ a owl:Axiom ; owl:annotatedSource :leaf ; owl:annotatedTarget "A flat organ." ; :by "Ann" ] .
:needle owl:equivalentClass [ owl:intersectionOf ( :leaf
    [ owl:onProperty :shape ; owl:hasValue "thin" ]
    [ owl:onProperty :has ; owl:minQualifiedCardinality 1 ; owl:onClass :vein ]
    [ owl:onProperty :has ; owl:qualifiedCardinality 0 ; owl:onClass :lobe ] ) ] .
:fern a owl:NamedIndividual, :plant .
:shoot rdfs:subClassOf [ owl:onProperty :has ; owl:allValuesFrom :leaf ],
    [ owl:unionOf ( :stem :bud ) ], [ owl:complementOf :root ] .
"""


@pytest.mark.parametrize(("name", "syntax"), [("a.owl", "rdf"), ("a.owl", "ttl"), ("a.nt", "nt")])
def test_an_ontology(graph_of, file, facts_of, caplog, name, syntax):
    content = serialize(
        parse(PREFIXES + ONTOLOGY, RdfFormat.TURTLE), format=RdfFormat.from_extension(syntax)
    ).decode()
    graph = graph_of(file(name, content + "a broken line\n" * (syntax == "nt")))
    assert facts_of(graph) == {
        ("leaf", "part of", "shoot"),
        ("leaf", "subClassOf", "organ"),
        ("needle", "subClassOf", "leaf"),
        ("needle", "shape", "thin"),
        ("needle", "has", "vein"),
        ("fern", "type", "plant"),
        ("fern", "has", "leaf"),
    }
    assert graph.nodes == 8
    assert graph.find("foliage") == graph.find("leaf")
    assert "left out 3 of OWL's expressions" in caplog.text


def test_an_owl_file_may_hold_n_triples(graph_of, file, facts_of):
    graph = graph_of(file("a.owl", "<http://x/tea> <http://x/calms> <http://x/nerves> .\n"))
    assert facts_of(graph) == {("tea", "calms", "nerves")}


def test_literals_stay_as_written(graph_of, file, caplog):
    literals = {"007": "integer", "-0500-01-01T00:00:00Z": "dateTime", "1E3": "double"}
    literals |= {"2001-02-03T00:00:00Z": "dateTime", "yes": "boolean"}
    values = ", ".join(f'"{text}"^^xsd:{kind}' for text, kind in literals.items())
    graph = graph_of(file("g.ttl", f"{PREFIXES} :a :has {values}, 02134, 'a_b' ."))
    assert set(graph.labels()) == {"a", "02134", "a_b", *literals}
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_rdf_xml_reads_no_other_file(graph_of, file):
    text, types = file("far.txt", "secret"), file("far.dtd", '<!ENTITY more "secret">')
    xml = f"""<!DOCTYPE x SYSTEM "{types.as_uri()}" [<!ENTITY x "urn:x:">
    <!ENTITY far SYSTEM "{text.as_uri()}">]>
    <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">
    <r:Description r:about="&x;a"><x:says>hi&far;&more;</x:says></r:Description></r:RDF>"""
    with pytest.raises(InputError, match="No entity is read from outside"):
        graph_of(file("g.owl", xml))
    old = '<?xml version="1.0" encoding="ISO-8859-1"?>' + xml.replace("&far;&more;", " é")
    assert info(graph_of(file("g.owl", old.encode("latin-1")))).examples == ["a says hi é."]


def test_tight_lines_and_relative_iris(graph_of, file, facts_of):
    tight = '<urn:x:otter><urn:x:eats><urn:x:fish>.\n<urn:x:otter><urn:x:colour>"brown".'
    assert info(graph_of(file("g.nt", tight))).edges == 2
    relative = "@base <http://x/zoo/list> . <./a/../otter> <eats> <fish> . <otter> <in> <river> ."
    assert graph_of(file("g.ttl", relative)).nodes == 3


FIRM = """
:Manager rdfs:subClassOf :Employee . :shares a owl:SymmetricProperty .
:e1 a :Manager ; :givenName "Ada" ; :familyName "Voss" ; :salary 52000.5 ; :shares :e2 ;
    :hired "2019-07-02"^^xsd:date ; :zip "02134" ; :skills ( "sums" "maps" ) ;
    :hasAddress [ a :Address ; :city "Orlen" ] ; :sold [ :units 2 ], [ :units 2 ] .
:e2 a :Employee ; :fullName "Bo Rusk" ; :salary "900" ; :zip "10001" ; :hired "N/A" ;
    schema:description "Keeps the books." .
"""


def test_a_firms_rdf(graph_of, file, cells_of, kinds_of):
    graph = graph_of(file("g.ttl", PREFIXES + FIRM))
    assert kinds_of(graph) == {
        "Employee": ["Ada Voss", "Bo Rusk"],
        "Manager": ["Ada Voss"],
        "Address": ["address of Ada Voss"],
    }
    assert [*graph.schema.kinds][graph.schema.kind_of[graph.find("urn:x:e1")]] == "Manager"
    types = [graph.schema.relation(name).type for name in ("salary", "hired", "zip", "shares")]
    assert types == ["number", "date", "text", "node"]
    assert cells_of(graph, "city") == [("address of Ada Voss", "Orlen")]
    assert cells_of(graph, "skills") == [("Ada Voss", "maps"), ("Ada Voss", "sums")]
    assert cells_of(graph, "description") == [("Bo Rusk", "Keeps the books.")]
    assert len(cells_of(graph, "units")) == 2
    assert info(graph).symmetric == ["shares"]
    assert graph_of(file("again.ttl", PREFIXES + FIRM)).fingerprint == graph.fingerprint


def test_n3s_rules_are_no_facts(graph_of, file, facts_of):
    rules = ":a :likes :b . { ?x :likes :b . :c :likes :d } => { :b :likes ?x } ."
    assert facts_of(graph_of(file("g.n3", PREFIXES + rules))) == {("a", "likes", "b")}


def test_an_mbox_is_an_email(graph_of, file, facts_of):
    mail = ":a <http://xmlns.com/foaf/0.1/mbox> <mailto:a@example.org> ."
    assert facts_of(graph_of(file("g.ttl", PREFIXES + mail))) == {("a", "email", "a@example.org")}
