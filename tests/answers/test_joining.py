"""The path that joins the two things of a how or why question."""

import random
import zlib
from itertools import pairwise

import numpy as np
import pytest

import whyfor
from whyfor.answers.joining import search
from whyfor.answers.joining.search import PathSearch
from whyfor.answers.joining.topics import TopicReader
from whyfor.answers.meaning import Meaning
from whyfor.graph.store import Graph
from whyfor.graph.wording import fact_text
from whyfor.text.words import words

SYNTHASE = "Prostaglandin G/H synthase 1, mitochondrial"
EDGES = [
    ("zorin", "decreases activity of", SYNTHASE),
    (SYNTHASE, "produces", "kelmide"),
    ("kelmide", "causes", "swelling"),
    ("swelling", "manifestation of", "Gout"),
    ("zorin", "treats", "Gout"),
    ("zorin", "inhibits", "hub"),
    ("hub", "causes", "Gout"),
    *((f"drug {name}", "inhibits", "hub") for name in "abcdefgh"),
    *(("hub", "causes", f"illness {name}") for name in "abcdefgh"),
    ("island", "near", "reef"),
]


def bags_of_words(texts):
    vectors = np.zeros((len(texts), 4096), dtype=np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for word in words(text.lower()):
            vector[zlib.crc32(word.text.encode()) % 4096] += 1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)


@pytest.fixture
def graph(tmp_path):
    return Graph.open(whyfor.graph.build(EDGES, out=tmp_path / "graph"))


@pytest.fixture
def ask(graph, tiny, monkeypatch):
    monkeypatch.setattr(Meaning, "_encoder", staticmethod(bags_of_words))
    encoder = tiny("roberta")
    return lambda question, **more: whyfor.ask(graph, question, relevance_model=encoder, **more)


def test_the_path_is_told_in_order_and_every_sentence_cites_its_steps(ask):
    answer = ask("How does zorin treat gout?")
    assert answer.answer == (
        f"Zorin decreases the activity of {SYNTHASE}, which produces kelmide. "
        "Kelmide causes swelling, which is a manifestation of Gout."
    )
    (path,) = answer.paths
    assert [step for sentence in answer.sentences for step in sentence.steps] == path.steps
    assert [answer.answer[slice(*mark.span)] for mark in path.marks] == path.labels[1:]
    assert [rival.labels for rival in answer.rivals] == [["zorin", "hub", "Gout"]]
    assert (answer.unmatched, answer.notes) == ([], [])
    assert "kelmide. [1, 2]" in " ".join(str(answer).split())
    assert "Or: zorin" in answer._repr_html_()


def test_the_path_runs_with_the_edges_whichever_thing_is_named_first(ask):
    answer = ask("Why would someone with gout take zorin?")
    assert (answer.paths[0].keyword, answer.paths[0].labels[-1]) == ("zorin", "Gout")
    assert answer.notes == ["The graph's edges point from zorin to gout."]


def test_a_long_name_is_linked_whole(ask):
    assert ask(f"How does {SYNTHASE} cause gout?").paths[0].keyword == SYNTHASE


def test_a_path_against_the_edges_says_so(ask):
    answer = ask("How is drug a related to drug b?")
    assert answer.answer == "Drug a inhibits hub. Drug b inhibits hub."
    assert "direction" in answer.notes[0]


def test_via_forces_the_first_hop(ask):
    answer = ask("How does zorin treat gout?", via={"zorin": "hub"})
    assert (answer.paths[0].labels, answer.paths[0].forced) == (["zorin", "hub", "Gout"], True)
    assert [other.label for other in answer.paths[0].runners_up[0]] == [SYNTHASE]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How does zorin affect reef?", "I found no path of up to 8 hops between zorin and reef"),
        ("How does zorin treat baldness?", "the graph has no node called 'baldness'"),
        ("How does Zorin 3 treat gout?", "the graph has no node called 'Zorin 3'"),
        ("How does zorin affect Zorin?", "'zorin' and 'Zorin' are two names for one node, zorin"),
    ],
)
def test_each_decline_has_its_own_reason(ask, question, reason):
    answer = ask(question)
    assert (answer.answer, answer.paths) == (f"I don't know: {reason}.", [])


def test_a_word_that_narrows_a_name_is_reported(ask):
    assert ask("How does zorin treat chronic gout?").unmatched == ["chronic"]


def test_one_thing_gets_a_connected_account(ask):
    answer = ask("What does kelmide do?")
    assert answer.answer == "Kelmide causes swelling, which is a manifestation of Gout."


def test_why_one_thing_happens_is_told_by_what_leads_to_it(ask):
    assert ask("Why does swelling happen?").paths[0].labels[:3] == ["swelling", "kelmide", SYNTHASE]


def test_a_passive_relation_points_to_the_cause(ask, tiny, tmp_path):
    edges = [("delay", "due_to", "fatigue"), ("fatigue", "causedBy", "noise")]
    graph = whyfor.graph.build([*edges, ("alarms", "cause", "noise")], out=tmp_path / "passive")
    answer = whyfor.ask(graph, "Why does fatigue happen?", relevance_model=tiny("roberta"))
    assert [path.labels for path in answer.paths] == [["fatigue", "noise", "alarms"]]


def test_why_one_thing_follows_another_gets_the_path(ask):
    assert ask("Why is there gout when there is kelmide?").paths[0].labels[1] == "swelling"


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("How does the moon harm the reef?", "moon"),
        ("How does aspirin treat chronic gout?", "aspirin"),
        ("Why would an earthquake produce a swelling?", "earthquake"),
        ("Why does Velmox increase swelling so?", "Velmox"),
    ],
)
def test_a_missing_name_is_told_from_the_words_around_it(ask, question, name):
    assert ask(question).answer == f"I don't know: the graph has no node called '{name}'."


@pytest.fixture
def ask_outage(ask, tiny, tmp_path):
    causes = (
        *("long schema migration", "north data centre", "south data centre", "unstable routes"),
        "expired wildcard TLS certificate on the edge load balancer",
    )
    outage = whyfor.graph.build([(each, "causes", "errors") for each in causes], out=tmp_path / "o")
    return lambda name: whyfor.ask(
        outage, f"How does {name} cause errors?", relevance_model=tiny("roberta")
    )


def test_a_part_of_a_name_is_taken_for_it_if_it_is_near_in_meaning(ask_outage):
    answer = ask_outage("schema migration")
    assert answer.answer == "Long schema migration causes errors."
    assert answer.notes == ["Took 'schema migration' for long schema migration."]
    assert ask_outage("stable routes").abstained == "no_topic"


def test_a_part_that_is_not_clearly_one_name_gets_a_choice(ask_outage):
    assert "could be north data centre or south data centre" in ask_outage("data centre").answer
    answer = ask_outage("expired TLS certificate")
    assert answer.unmatched == ["expired TLS certificate"]
    assert "Did you mean expired wildcard TLS certificate on" in str(answer)


@pytest.mark.parametrize(
    "question", ["Who does zorin work for?", "What does zorin treat in the body?"]
)
def test_a_question_for_nodes_is_left_to_the_plans(ask, question):
    assert ask(question).rivals is None


def test_a_path_may_be_asked_for_without_how_or_why(ask):
    assert ask("What is the reason that zorin does treat gout?").paths[0].labels[-1] == "Gout"


@pytest.fixture
def ask_rows(ask, tiny, tmp_path):
    table = tmp_path / "flats.csv"
    table.write_text(
        "name,agent,floor,rent (£),area\nMill Loft,Tom Reed,2,900,Quayside\n"
        "Abbey Mews,Tom Reed,3,700,Hilltop\nElm Yard,Lena Fox,2,800,Moor\n",
        encoding="utf-8",
    )
    flats = whyfor.graph.build(table, out=tmp_path / "flats", rows=True)
    return lambda question: whyfor.ask(flats, question, relevance_model=tiny("roberta"))


def test_rows_are_joined_by_a_text_that_they_share_and_not_by_a_number(ask_rows):
    answer = ask_rows("How is Mill Loft related to Abbey Mews?")
    assert answer.answer == "Mill Loft has the agent Tom Reed. Abbey Mews has the agent Tom Reed."
    assert ask_rows("How is Mill Loft related to Elm Yard?").abstained == "no_route"


def test_the_account_of_a_row_gives_its_fields_and_not_its_own_name(ask_rows):
    assert {fact.text for fact in ask_rows("Tell me about Elm Yard.").facts} == {
        f"Elm Yard has the {field}."
        for field in ("agent Lena Fox", "floor 2", "rent 800", "area Moor")
    }


@pytest.mark.parametrize(
    ("edge", "text"),
    [
        (("interest rates", "increases", "debt"), "Interest rates increase debt."),
        (("loss of habitats", "causes", "decline"), "Loss of habitats causes decline."),
        (("diabetes", "is_a", "disease"), "Diabetes is a kind of disease."),
        (("zorin", "binds", "kelmide"), "Zorin binds kelmide."),
        (("Ana", "type", "Engineer"), "Ana has the type Engineer."),
        (("line 6", "InvoiceLine.InvoiceId", "invoice 5"), "Line 6 has the invoice 5."),
    ],
)
def test_a_step_reads_as_english(edge, text):
    assert fact_text(*edge) == text


def test_explain_tells_the_same_path(graph, ask):
    rows = [{"question": "How does zorin treat gout?"}]
    (told,) = whyfor.explain(rows, graph=graph).rationales
    assert told.lower() == " ".join(fact.text for fact in ask(rows[0]["question"]).facts).lower()


def test_a_sentence_states_an_edge_exactly_only_with_its_relation_and_order(graph):
    text = "Kelmide causes swelling. Swelling causes kelmide. Zorin likes gout. Zorin is a reef."
    stated = TopicReader(graph).statements(text)
    assert [[each.is_exact for each in own] for own in stated] == [[True], [False], [False], []]


@pytest.mark.parametrize("most_edges", [search.MOST_EDGES, 240])
def test_paths_are_edges_of_the_graph_without_a_cycle(most_edges, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MOST_EDGES", most_edges)
    draw = random.Random(0)
    edges = [(f"n{draw.randrange(60)}", "feeds", f"n{draw.randrange(60)}") for _ in range(400)]
    graph = Graph.open(whyfor.graph.build(edges, out=tmp_path / "graph"))
    finder = PathSearch(graph)
    for start, end in (draw.sample(range(graph.nodes), 2) for _ in range(20)):
        paths = finder.paths([start], [end], 30)
        assert paths and np.all(np.diff([path.cost for path in paths]) > -1e-9)
        for path in paths:
            assert (path.nodes[0], path.nodes[-1]) == (start, end)
            assert len(set(path.nodes)) == len(path.nodes) <= search.MOST_HOPS + 1
            assert all(len(finder.edges_between(*pair)) for pair in pairwise(path.nodes))
