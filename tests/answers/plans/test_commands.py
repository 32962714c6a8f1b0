"""`train`, `ask` and `evaluate` with answers that are nodes, on a tiny random encoder."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from chat_server import completion
from fastapi.testclient import TestClient
from tiny import hub_cache

import whyfor
from whyfor.answers.plans.lexicon import ENCODER
from whyfor.data.corpus import load_pairs, load_questions
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings

STORED = Path(__file__).parents[2] / "promises" / "stored" / "2-router"


def test_an_answer_is_what_its_plan_reaches(bikes):
    found = whyfor.ask(bikes.folder, "Where is the disc brake from?")
    assert (found.answer, found.answers, found.abstained) == ("Oslo", ["Oslo"], None)
    assert found.route == [
        {"relation": "manufactured_by", "direction": "forward"},
        {"relation": "located_in", "direction": "forward"},
    ]
    assert found.confidence > 0.5
    assert [path.labels for path in found.paths] == [["disc brake", "Northgear", "Oslo"]]


def test_every_step_is_an_edge(bikes):
    answers = whyfor.ask(bikes.model, [pair["question"] for pair in bikes.pairs])
    steps = [step for found in answers for path in found.paths for step in path.steps]
    assert len(steps) > 90
    assert all(bikes.model.graph.has_edge(s.head, s.relation, s.tail) for s in steps)


def test_a_route_learns_to_leave_its_topic_out(bikes):
    assert whyfor.ask(bikes.model, "hub motor has which sisters").answers == ["dynamo lamp"]


def test_two_topics_intersect_though_no_pair_had_two(bikes):
    found = whyfor.ask(bikes.model, "what does Northgear build and is made of steel")
    assert found.answers == ["disc brake"]
    assert [topic.keyword for topic in found.topics] == ["Northgear", "steel"]
    assert [path.labels[0] for path in found.paths] == ["Northgear", "steel"]


@pytest.mark.parametrize(
    ("question", "why", "said"),
    [
        ("who builds the cargo box", "missing_fact", "no manufactured_by edge from cargo box"),
        ("what does Softroad build and is made of steel", "missing_fact", "nothing in the graph"),
        ("what does Acme Cycles build", "no_topic", "no node called Acme Cycles"),
        ("???", "no_route", "what the question asks"),
    ],
)
def test_it_abstains_and_says_why(bikes, question, why, said):
    found = whyfor.ask(bikes.model, question)
    assert (found.answers, found.abstained, found.confidence) == ([], why, 0)
    assert said in found.answer and ElementTree.fromstring(found._repr_html_()) is not None


def test_an_edited_graph_changes_the_answer_at_once(bikes, built, facts):
    rest = [fact for fact in facts if fact[:2] != ("disc brake", "manufactured_by")]
    moved = built([*rest, ("disc brake", "manufactured_by", "Newco"), ("Newco", "abuts", "Oslo")])
    assert whyfor.ask(bikes.model, "who builds the disc brake", graph=moved).answers == ["Newco"]
    assert whyfor.ask(bikes.folder, "what does Newco build", graph=moved).answers == ["disc brake"]
    gone = whyfor.ask(bikes.model, "who builds the disc brake", graph=built(rest))
    assert gone.abstained == "missing_fact"
    assert whyfor.ask(bikes.model, "who builds the disc brake").answers == ["Northgear"]


def test_no_other_relation_answers_for_one_that_an_edit_has_emptied(bikes, built, facts):
    rest = built([fact for fact in facts if fact[1] != "manufactured_by"])
    found = whyfor.ask(bikes.model, "who builds the disc brake", graph=rest)
    assert (found.answers, found.unexplained) == ([], ["builds"])


def test_of_namesakes_those_of_a_fitting_kind_set_out(bikes, built, facts):
    more = [("p1", "manufactured_by", "Softroad"), ("p2", "manufactured_by", "Voltwheel")]
    names = dict.fromkeys(("p1", "p2", "b1"), "Comet")
    graph = built([*facts, *more, ("b1", "contains", "hub motor")], labels=names)
    made, held = whyfor.ask(
        bikes.model, ["who builds the Comet", "what does the Comet contain"], graph=graph
    )
    assert (sorted(made.answers), held.answers) == (["Softroad", "Voltwheel"], ["hub motor"])
    assert "Comet (p1)" in str(made)


def test_many_answers_are_summed_up(bikes, tmp_path):
    found = whyfor.ask(bikes.model, "what fits the rear rack")
    assert (len(found.answers), len(found.paths)) == (30, 10)
    assert found.answer.endswith(" and 20 more") and "10 of 30 answers" in str(found)
    found.save(tmp_path / "answer.json")
    assert whyfor.load(tmp_path / "answer.json") == found


@pytest.mark.parametrize("flags", [["--via", "a=b"], ["--ablate"], ["--beams", "2"]])
def test_the_options_of_written_answers_are_refused(bikes, cli, flags):
    run = cli("ask", bikes.folder, "who builds the hub motor", *flags)
    assert run.code == 2 and f"{flags[0]} is for a model that writes" in run.err


def test_evaluate_sets_the_rivals_beside_the_model(bikes, tmp_path):
    found = whyfor.evaluate(bikes.folder, bikes.pairs, by="hops", against=bikes.folder)
    assert found.rows.trained_on == bikes.training.rows.train
    assert found.hits_at_1.value == bikes.training.hits_at_1 > 0.9
    assert found.hits_at_1.low < found.hits_at_1.value and found.differences.f1.value == 0
    assert max(rival.hits_at_1.value for rival in found.baselines.values()) < 0.7
    assert sum(group.rows for group in found.by.values()) == found.rows.eval
    assert "commonest route" in str(found)
    for name in ("report.html", "rows.csv", "result.json"):
        found.save(tmp_path / name)
    assert str(whyfor.load(tmp_path / "result.json")) == str(found)
    with pytest.raises(whyfor.InputError, match="--metrics is for"):
        whyfor.evaluate(bikes.folder, bikes.pairs, metrics="bertscore")


def test_an_abstention_is_a_miss_but_no_wrong_answer(bikes):
    rows = [
        ("Who builds the cargo box, then?", "Softroad"),
        ("Who builds the air fork, then?", "Northgear"),
    ]
    found = whyfor.evaluate(bikes.folder, [{"question": q, "answer": a} for q, a in rows])
    figures = found.hits_at_1, found.abstained, found.accuracy_when_answering
    assert [figure.value for figure in figures] == [0.5, 0.5, 1]


def test_explain_tells_the_routes_paths(bikes):
    rows = [{"question": "Who builds the hub motor, then?", "choices": ["a", "b"], "answer": "a"}]
    told = whyfor.explain(rows, model=bikes.folder).rationales
    assert told == ["hub motor is manufactured by Voltwheel."]


def test_the_page_shows_the_route_and_keeps_text_as_text(bikes):
    app = create_app(ServeSettings(model=[bikes.folder]), Access())
    with TestClient(app, base_url="http://127.0.0.1") as client:
        model = client.get("/api/models").json()[0]["id"]
        for question, shown in [("what does the Ox Cargo contain", "hub motor"), ("<i>hm", "know")]:
            asked = client.post("/api/answers", json={"model": model, "question": question})
            page = client.get(f"/ask/{asked.json()['id']}").text
            assert shown in page and "<i>" not in page
        question = "how many things does the Ox Cargo contain"
        counted = client.post("/api/answers", json={"model": model, "question": question}).json()
        assert counted["result"]["paths"][0]["marks"] == []
        assert "hub motor" in client.get(f"/ask/{counted['id']}").text


def test_training_again_comes_from_the_cache(bikes, tmp_path, monkeypatch):
    monkeypatch.setenv("WHYFOR_HOME", str(bikes.home))
    monkeypatch.setattr("whyfor.answers.plans.training.teach", None)
    again = whyfor.train(bikes.pairs, graph=bikes.graph, out=tmp_path / "again", **bikes.options)
    assert again.hits_at_1 == bikes.training.hits_at_1


@pytest.fixture
def quickly(tiny, offline):
    hub_cache(offline, {ENCODER: tiny("roberta"), "google-t5/t5-small": tiny("t5")})


def test_a_bare_graph_answers_with_a_plan(bikes, quickly, cli):
    run = cli("ask", bikes.graph, "How many parts are manufactured by Northgear?", "--json")
    assert json.loads(run.out)["answers"] == ["3"]


def test_pairs_whose_answers_are_counts_make_no_text_model(bikes, quickly, tmp_path):
    pairs = [
        {"question": f"how many things are made of {stuff}", "answer": count}
        for stuff, count in {"steel": 5, "rubber": 3, "brass": 1, "copper": 1}.items()
    ]
    trained = whyfor.train(pairs, graph=bikes.graph, out=tmp_path / "model", epochs=2)
    assert trained.answer_kind == "nodes" and "--epochs" in trained.warnings[0]


def test_the_answers_choose_the_kind_of_model(bikes, quickly, cli, write, tmp_path):
    lines = [f"{pair['question']}?,{'|'.join(pair['answers'])}" for pair in bikes.pairs[:10]]
    pairs = write("pairs.csv", "\n".join(["question,answer", *lines, *["???,Oslo"] * 9]))
    train = ("train", pairs, "--graph", bikes.graph, "--json", "--out")
    nodes = cli(*train, tmp_path / "nodes")
    assert "so the model answers with nodes" in nodes.err
    assert "name nothing of the graph in their question, such as '???'" in nodes.err
    assert json.loads(nodes.out)["unusable"]["no_topic"]["count"] == 9
    assert json.loads(cli(*train, tmp_path / "text", "--layers", 1).out)["answer_kind"] == "text"
    mixed = cli("evaluate", tmp_path / "nodes", pairs, "--against", tmp_path / "text")
    assert mixed.code == 2 and "same kind" in mixed.err


def test_odd_names_and_too_many_relations_need_no_pairs(built, quickly, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("whyfor.answers.plans.index.MOST_RELATIONS", 8)
    names = ["in", "is a", "→", "{x}", "P57", "has", "of that", "所在地"]
    triples = [(f"n{n}", name, end) for n, name in enumerate(names) for end in ("hub", "!!!")]
    graph, model = built([*triples, ("n1", "rare", "n2")]), tmp_path / "model"
    run = cli("train", "--graph", graph.path, "--out", model)
    assert run.code == 0 and "not measured" in run.out
    assert "only the 8 with the most edges" in whyfor.ask(model, "what is rare to n2").warnings[0]
    assert whyfor.ask(model, "what is n0 in " + "really " * 5000).truncated


def test_training_stops_if_few_pairs_are_of_use(bikes, quickly, tmp_path, trainings):
    pairs = [{"question": f"who is number {n}", "answer": "Atlantis"} for n in range(10)]
    with pytest.raises(whyfor.InputError, match=r"Only 0 of the pairs(?s:.*)who is number"):
        whyfor.train(pairs, graph=bikes.graph, out=tmp_path / "model", answer_kind="nodes")
    assert not trainings and not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--answer-kind", "text"], "needs QA"),
        (["--layers", "2"], "--layers is for a model that writes"),
        (["--no-walk"], "--no-walk is for"),
        ([], "Give --graph"),
    ],
)
def test_options_that_do_not_fit_are_refused(cli, tmp_path, flags, said):
    run = cli("train", "--out", tmp_path / "model", *flags)
    assert run.code == 2 and said in run.err


def test_metaqas_own_layout_reads(write):
    text = '[Heat] stars "who"\tAl|Bo, Jr.\r\n\r\nwho wrote [Up]\tCy\r\n'
    path = write("1-hop/qa_train.txt", "\ufeff" + text)
    write("1-hop/qa_dev.txt", text)
    rows = [(pair.question, pair.answer, pair.answers) for pair in load_pairs(path).rows]
    assert rows == [
        ('[Heat] stars "who"', "Al", ("Al", "Bo, Jr.")),
        ("who wrote [Up]", "Cy", ("Cy",)),
    ]
    assert list(load_pairs(path.parent).splits) == ["train", "validation"]
    assert load_questions(path) == [question for question, _, _ in rows]


def test_a_damaged_model_is_named(bikes, tmp_path):
    folder = shutil.copytree(bikes.folder, tmp_path / "model")
    (folder / "weights.json").write_bytes(b"cut")
    with pytest.raises(whyfor.InputError, match="damaged"):
        whyfor.ask(folder, "who builds the hub motor")


def test_a_stored_model_of_format_2_answers_as_it_did():
    then = whyfor.load(STORED / "answers.json")
    now = whyfor.ask(STORED / "model", [found.question for found in then])
    assert [found.answers for found in then] == [["dark"], [], []]
    assert [found.answers for found in now] == [["dark"], [], []]
    assert now[0].route == then[0].route
    for name in ("train", "evaluate"):
        assert "Hits@1" in str(whyfor.load(STORED / f"{name}.json"))


COLOUR, COLOURED, GROWS_ON, BEARS = np.eye(4)
FRUITS = ["apple", "grape", "lime", "pear", "plum"]


@pytest.mark.parametrize(
    ("question", "hops", "answers"),
    [
        # Less sure than a plan must be.
        ("what is plum like", [0.55 * COLOUR + 0.45 * GROWS_ON], ["dark"]),
        # With a word that no pair had.
        ("what colour does plum boast", [COLOUR], ["dark"]),
        # In doubt between a route that reaches nothing and one that does.
        ("what is fig like", [0.7 * COLOUR + 0.3 * GROWS_ON, (COLOURED + BEARS) / 2], FRUITS),
        # It learnt to leave its topic out at any hop.
        ("what is like plum", [COLOUR, COLOURED], ["grape"]),
        # Its pairs had both names as plain words.
        ("what is the dark colour of plum", [COLOUR], ["dark"]),
        # A route would answer an easier question.
        ("what colour is sour plum", [COLOUR], []),
        ("which shrubs have the colour dark", [COLOURED], []),
        ("how many have the colour dark", [COLOURED], ["2"]),
    ],
)
def test_a_stored_router_keeps_its_own_judgement(monkeypatch, question, hops, answers):
    steps, first = np.full((6, 4), 0.25), len(hops) - 1
    steps[first : first + len(hops)] = hops
    belief = np.eye(5)[first], steps, False
    monkeypatch.setattr("whyfor.answers.plans.routers.Router._scores", lambda *_: belief)
    assert sorted(whyfor.ask(STORED / "model", question).answers) == answers


def test_a_stored_model_of_format_3_keeps_what_it_was_taught(quickly, unrelated):
    folder = STORED.with_name("3-planner")
    then = whyfor.load(folder / "answers.json")
    now = whyfor.ask(folder / "model", [found.question for found in then])
    # The first question needs the real encoder, which knows what a province is.
    assert [found.answers for found in now[1:]] == [found.answers for found in then[1:]]
    assert [found.answers for found in then] == [["Landd"], ["2"], []]
    assert "'major' means population >" in str(whyfor.load(folder / "train.json"))


def test_a_writer_words_the_answer_and_never_guesses_one(bikes, chat_server, tiny):
    chat_server.respond = lambda _: completion("It comes from Bergen.")
    writing = {"writer": "smol", "writer_url": chat_server.url, "support_model": tiny("nli")}
    questions = ["Where is the disc brake from?", "Where is the Unicorn Saddle from?"]
    found, declined = whyfor.ask(bikes.model, questions, max_tokens=9, **writing)
    assert (found.answer, found.answers) == ("Northgear is located in Oslo.", ["Oslo"])
    assert "Bergen" not in str(found)
    request, _ = chat_server.requests
    assert "Northgear is located in Oslo." in request["messages"][-1]["content"]
    assert (declined.answers, declined.sentences) == ([], [])
    assert declined.answer in " ".join(str(declined).split())
