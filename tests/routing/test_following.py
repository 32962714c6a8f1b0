"""Routes, topics and the search for both: all that needs no model."""

import numpy as np
import pytest

from whyfor.routing import following
from whyfor.routing import schema as schemas
from whyfor.routing.following import follow
from whyfor.routing.marks import is_hit, separated, set_f1
from whyfor.routing.names import Inflections, name_words, phrasing
from whyfor.routing.schema import MISFIT, Schema
from whyfor.routing.scope import beyond_routes
from whyfor.routing.search import explained
from whyfor.routing.supervision import nodes_named, supervise
from whyfor.routing.topics import LinkedQuestion


def labels(graph, nodes):
    return sorted(map(graph.label, nodes))


def test_a_route_returns_to_its_topic_only_if_it_may(built, facts, route):
    schema = Schema(graph := built(facts))
    topic = [graph.find("hub motor")]
    ends = [
        follow(
            schema, topic, route(schema, "manufactured_by", "-manufactured_by", returns=may)
        ).ends
        for may in (True, False)
    ]
    assert [labels(graph, each) for each in ends] == [["dynamo lamp", "hub motor"], ["dynamo lamp"]]


def test_a_hop_reads_a_bounded_number_of_edges_and_says_so(built, facts, route, monkeypatch):
    schema = Schema(graph := built(facts))
    asked = schema, [graph.find("rear rack")], route(schema, "-fits")
    assert (len(follow(*asked).ends), follow(*asked).cut) == (30, False)
    monkeypatch.setattr(following, "MOST_EDGES", 10)
    assert len(follow(*asked).ends) <= 10 and follow(*asked).cut


def test_of_too_many_relations_the_commonest_are_kept(built, facts, route, monkeypatch):
    monkeypatch.setattr(schemas, "MOST_RELATIONS", 2)
    schema = Schema(graph := built(facts))
    assert schema.relations == ["contains", "fits"]
    assert schema.fits(graph.find("Oslo")).max() == pytest.approx(MISFIT)
    assert len(follow(schema, [graph.find("disc brake")], route(schema, "-contains")).ends) == 4


def test_a_node_fits_the_steps_of_its_kind_though_it_lacks_the_edge(built, facts, route):
    schema = Schema(graph := built(facts))
    fits = schema.fits(graph.find("cargo box"))
    assert fits[route(schema, "manufactured_by").steps[0]] == 1
    assert fits[route(schema, "located_in").steps[0]] == pytest.approx(MISFIT)


def test_a_relation_that_every_node_has_does_not_make_them_one_kind(built, facts, route):
    nodes = sorted({node for head, _, tail in facts for node in (head, tail)})
    schema = Schema(graph := built([*facts, *((node, "type", "thing") for node in nodes)]))
    fits = schema.fits(graph.find("cargo box"))
    steps = [route(schema, name).steps[0] for name in ("manufactured_by", "type", "located_in")]
    assert fits[steps].tolist() == pytest.approx([1, 1, MISFIT])


NAMES = [
    "pain",
    "back pain",
    "It",
    "The Drug",
    "drug",
    "New York",
    "York",
    "Ann's Way",
    "C++",
    "cat",
    "statins",
]


@pytest.mark.parametrize(
    ("question", "topics"),
    [
        ("which drug treats back pain", ["back pain"]),
        ("which drug treats pain?", ["pain"]),
        ("who wrote It", ["It"]),
        ("who makes the drug in New York", ["New York"]),
        ("where is new york", ["new york"]),
        ("what is new york's drug", ["new york"]),
        ("where is Ann's Way", ["Ann's Way"]),
        ("who made C++?", ["C++"]),
        ("what do cats eat", ["cats"]),
        ("is back pain like a [drug]", ["drug"]),
        ("which drug treats pain in York", ["pain", "York"]),
        ("where is Little Old York", ["Little Old York"]),
        ("which drug is a statin", ["statin"]),
        ("Describe new york's drug", ["new york"]),
        ("who treats Zorb Quux", ["Zorb Quux"]),
    ],
)
def test_the_likeliest_reading(built, question, topics):
    graph = built([(name, "in", "hub") for name in NAMES])
    linked = LinkedQuestion(question, graph, wording={"drug", "treats", "wrote"})
    assert [linked.keyword(mention) for mention in linked.readings()[0]] == topics


@pytest.mark.parametrize(
    ("question", "labelled"),
    [("what does DB01 treat", ["gout"]), ("what is [7]", ["flu"]), ("the top 7", [])],
)
def test_a_topic_may_be_given_by_its_id(built, question, labelled):
    graph = built([("DB01", "r", "7")], labels={"DB01": "gout", "7": "flu"})
    mentions = LinkedQuestion(question, graph, ()).mentions
    assert labels(graph, [node for mention in mentions for node in mention.nodes]) == labelled


@pytest.mark.parametrize(
    ("question", "lacking"),
    [
        ("what is not made of steel", "a negation"),
        ("what doesn’t Northgear make", "a negation"),
        ("what was launched after 2019", "a comparison"),
        ("what is made of steel or copper", "a choice between two topics"),
        ("what has a gel saddle, a rim brake and a brass bell", "more than two topics"),
        ("is the disc brake made of steel", "a yes or no"),
        ("what was launched in 2019", None),
        ("who wrote Never Again", None),
        ("what is named after Oslo", None),
        ("what comes without steel", None),
        ("do you know what Northgear makes of steel", None),
        ("does the disc brake have a maker", None),
    ],
)
def test_what_no_route_can_express(built, facts, question, lacking):
    linked = LinkedQuestion(question, built([*facts, ("Never Again", "by", "Oslo")]), {"without"})
    assert beyond_routes(linked, linked.readings()[0]) == lacking


def test_an_answer_whose_label_is_shared_may_be_any_namesake(built):
    facts = [("Ann", "born_in", "p1"), ("Bo", "died_in", "p2"), ("Cy", "died_in", "p2")]
    schema = Schema(built(facts, labels={"p1": "Paris", "p2": "Paris"}))
    found = supervise(schema, [("where was Ann born", ["Paris"]), ("where was Ann born", ["p2"])])
    assert (len(found.examples), found.unusable["no_route"]) == (1, [1])


def test_answers_alone_give_the_topics_and_their_routes(built, facts, route):
    schema = Schema(graph := built(facts))

    def best(question, *answers):
        linked = LinkedQuestion(question, graph, ())
        found = explained(schema, linked, nodes_named(graph, answers))
        return linked.masked(found.reading)[0], [next(iter(own)) for own in found.routes]

    assert best("where is the hub motor from", "Delft") == (
        ("where", "is", "the", "<topic>", "from"),
        [route(schema, "manufactured_by", "located_in")],
    )
    _, routes = best("sisters of the hub motor", "dynamo lamp")
    assert not routes[0].returns
    assert best("what does Northgear make of steel", "disc brake") == (
        ("what", "does", "<topic>", "make", "of", "<other>"),
        [route(schema, "-manufactured_by"), route(schema, "-made_of")],
    )


def test_pairs_of_no_use_are_told_apart(built, facts):
    schema = Schema(built([*facts, ("island", "near", "reef")]))
    pairs = [
        ("who makes the hub motor", ["Voltwheel"]),
        ("who makes nothing", ["Voltwheel"]),
        ("who makes the hub motor", ["a firm"]),
        ("who makes the hub motor", ["reef"]),
    ]
    found = supervise(schema, pairs)
    assert (len(found.examples), found.unusable) == (
        1,
        {"no_topic": [1], "no_node": [2], "no_route": [3]},
    )


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ("a|b", ["a", "b"]),
        ("a; b", ["a", "b"]),
        ("a, b", ["a", "b"]),
        ("b, a", ["b, a"]),
        ("a, z", ["a, z"]),
    ],
)
def test_one_cell_may_hold_several_answers(built, cell, answers):
    assert separated(built([("a", "r", "b"), ("b, a", "r", "a b")]), [cell]) == answers


def test_gold_answers_may_be_names_or_labels(built):
    graph = built([("Q1", "r", "Q2"), ("5", "r", "-5")], labels={"Q2": "Oslo"})
    assert is_hit(graph, ["Oslo"], ["Q2"]) and is_hit(graph, ["Oslo"], ["oslo"])
    assert not is_hit(graph, ["Q1", "Oslo"], ["Q2"]) and not is_hit(graph, ["5"], ["-5"])
    assert set_f1(graph, ["Q1", "Oslo"], ["Q2"]) == pytest.approx(2 / 3)
    assert np.isclose(set_f1(graph, [], ["Q2"]), 0)


@pytest.mark.parametrize(
    "name",
    ["hasSideEffect", "HAS_SIDE_EFFECT", "http://x.org/o#hasSideEffect", "a.b.has-side-effect"],
)
def test_a_name_is_read_in_any_spelling(name):
    assert name_words(name) == ["has", "side", "effect"]


def test_a_name_gives_verbs_and_nouns_that_keep_its_direction():
    forms = Inflections(["supply", "supplied", "supplies", "supplier", "supplying"])
    for name in (["supplied", "by"], ["supplier"]):
        found = phrasing(name, forms)
        subjects = {p.finite.strip(): p.head_is_subject for p in found.predicates}
        assert "supplier" in found.tail_nouns
        assert (subjects["supplies"], subjects["is supplied by"]) == (False, True)
    assert phrasing(["capital", "of"], forms).head_nouns == ["capital"]
