"""`train`, `ask` and `evaluate` with answers that are nodes, on a tiny random encoder."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from chat_server import completion
from fastapi.testclient import TestClient
from tiny import hub_cache

import whyfor
from whyfor.data.corpus import load_pairs, load_questions
from whyfor.routing.fitting import calibration
from whyfor.routing.run import ENCODER
from whyfor.web.app import create_app
from whyfor.web.catalog import Catalog
from whyfor.web.guard import Access

STORED = Path(__file__).parent.parent / "promises" / "stored" / "2-router"


def test_an_answer_is_what_its_route_reaches(bikes):
    found = whyfor.ask(bikes.folder, "Where is the disc brake from?")
    assert (found.answer, found.answers, found.abstained) == ("Oslo", ["Oslo"], None)
    assert found.route == [
        {"relation": "manufactured_by", "direction": "forward"},
        {"relation": "located_in", "direction": "forward"},
    ]
    assert found.confidence > 0.5
    assert [path.labels for path in found.paths] == [["disc brake", "Northgear", "Oslo"]]
    assert "Route: disc brake ─manufactured_by→ • ─located_in→ ?" in str(found)


def test_every_step_is_an_edge(bikes):
    answers = whyfor.ask(bikes.model, [pair["question"] for pair in bikes.pairs])
    steps = [step for found in answers for path in found.paths for step in path.steps]
    assert len(steps) > 100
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
        ("what does Softroad build and is made of steel", "missing_fact", "no node in common"),
        ("who builds the teapot", "no_topic", "names nothing"),
        ("what does Acme Cycles build", "no_topic", "no node called Acme Cycles"),
        ("why is Oslo tall", "no_route", "no route from Oslo"),
        ("what is not made of steel", "no_route", "needs a negation"),
        ("???", "no_topic", "names nothing"),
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
    assert (found.abstained, found.route[0].relation) == ("missing_fact", "manufactured_by")


def test_of_namesakes_those_of_a_fitting_kind_set_out(bikes, built, facts):
    more = [("p1", "manufactured_by", "Softroad"), ("p2", "manufactured_by", "Voltwheel")]
    names = dict.fromkeys(("p1", "p2", "b1"), "Comet")
    graph = built([*facts, *more, ("b1", "contains", "hub motor")], labels=names)
    made, held = whyfor.ask(
        bikes.model, ["who builds the Comet", "what is in the Comet"], graph=graph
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
    rows = [{"question": "who builds the hub motor", "choices": ["a", "b"], "answer": "a"}]
    told = whyfor.explain(rows, model=bikes.folder).rationales
    assert told == ["hub motor is manufactured by Voltwheel."]


def test_the_page_shows_the_route_and_keeps_text_as_text(bikes):
    app = create_app(Catalog.of([bikes.folder]), Access())
    with TestClient(app, base_url="http://127.0.0.1") as client:
        model = client.get("/api/models").json()[0]["id"]
        for question, shown in [("<i>what is in the Ox Cargo", "─contains→"), ("<i>hm", "know")]:
            asked = client.post("/api/answers", json={"model": model, "question": question})
            page = client.get(f"/ask/{asked.json()['id']}").text
            assert shown in page and "<i>" not in page


def test_training_again_comes_from_the_cache(bikes, tmp_path, monkeypatch, trainings):
    monkeypatch.setenv("WHYFOR_HOME", str(bikes.home))
    again = whyfor.train(bikes.pairs, graph=bikes.graph, out=tmp_path / "again", **bikes.options)
    assert not trainings and again.hits_at_1 == bikes.training.hits_at_1
    assert {path.suffix for path in (tmp_path / "again").iterdir()} == {".json", ".safetensors"}


@pytest.fixture
def quickly(tiny, offline, monkeypatch):
    hub_cache(offline, {ENCODER: tiny("roberta"), "google-t5/t5-small": tiny("t5")})
    for name in ("SYNTHETIC_QUESTIONS", "SYNTHETIC_BESIDE_PAIRS"):
        monkeypatch.setattr(f"whyfor.answering.nodes.{name}", 20)


def test_the_answers_choose_the_kind_of_model(bikes, quickly, cli, write, tmp_path):
    lines = [f"{pair['question']}?,{'|'.join(pair['answers'])}" for pair in bikes.pairs[:10]]
    pairs = write("pairs.csv", "\n".join(["question,answer", *lines, *["what is love,Oslo"] * 9]))
    train = ("train", pairs, "--graph", bikes.graph, "--json", "--out")
    nodes = cli(*train, tmp_path / "nodes")
    assert "so the model answers with nodes" in nodes.err
    assert "name no node in their question, such as 'what is love'" in nodes.err
    assert json.loads(nodes.out)["unusable"]["no_topic"]["count"] == 9
    assert json.loads(cli(*train, tmp_path / "text", "--layers", 1).out)["answer_kind"] == "text"
    assert json.loads((tmp_path / "text" / "whyfor.json").read_bytes())["format"] == 1
    mixed = cli("evaluate", tmp_path / "nodes", pairs, "--against", tmp_path / "text")
    assert mixed.code == 2 and "same kind" in mixed.err


def test_with_no_pairs_the_questions_are_called_synthetic(bikes, quickly, cli, tmp_path):
    run = cli("train", "--graph", bikes.graph, "--out", tmp_path / "model")
    assert run.code == 0 and "20 synthetic questions" in run.out and "not measured" in run.out


def test_odd_names_and_too_many_relations_train(built, quickly, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("whyfor.routing.schema.MOST_RELATIONS", 8)
    monkeypatch.setattr("whyfor.routing.run.MOST_RELATIONS", 8)
    names = ["in", "is a", "→", "{x}", "P57", "has", "of that", "所在地"]
    triples = [(f"n{n}", name, end) for n, name in enumerate(names) for end in ("hub", "!!!")]
    graph, model = built([*triples, ("n1", "rare", "n2")]), tmp_path / "model"
    run = cli("train", "--graph", graph.path, "--out", model, "--synthetic-questions", 600)
    assert run.code == 0 and "Routes use only the 8 with the most edges" in run.err
    long = whyfor.ask(model, "what is n0 in " + "really " * 5000)
    assert long.truncated and "lost its end" in str(long)


def test_training_stops_if_few_pairs_are_of_use(bikes, quickly, tmp_path, trainings):
    pairs = [{"question": f"who is number {n}", "answer": "Oslo"} for n in range(10)]
    with pytest.raises(whyfor.InputError, match=r"Only 0 of the pairs(?s:.*)who is number"):
        whyfor.train(pairs, graph=bikes.graph, out=tmp_path / "model")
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
    assert rows == [('[Heat] stars "who"', "Al", ("Al", "Bo, Jr.")), ("who wrote [Up]", "Cy", ())]
    assert list(load_pairs(path.parent).splits) == ["train", "validation"]
    assert load_questions(path) == [question for question, _, _ in rows]


def test_calibration_lowers_a_confidence_that_is_often_wrong():
    slope, intercept = calibration([(0.99, n % 2 == 0) for n in range(200)])
    assert abs(slope * 4.6 + intercept) < 0.2


def test_a_damaged_model_is_named(bikes, tmp_path):
    folder = shutil.copytree(bikes.folder, tmp_path / "model")
    (folder / "router.safetensors").write_bytes(b"cut")
    with pytest.raises(whyfor.InputError, match="damaged"):
        whyfor.ask(folder, "who builds the hub motor")


def test_a_stored_model_answers_as_it_did():
    then = whyfor.load(STORED / "answers.json")
    now = whyfor.ask(STORED / "model", [found.question for found in then])
    assert [found.answers for found in then] == [["dark"], [], []]
    for old, new in zip(then, now, strict=True):
        assert (new.answers, new.route, new.abstained) == (old.answers, old.route, old.abstained)
        assert new.confidence == pytest.approx(old.confidence, abs=1e-3)
    for name in ("train", "evaluate"):
        assert "Hits@1" in str(whyfor.load(STORED / f"{name}.json"))


def test_a_writer_words_the_answer_and_never_guesses_one(bikes, chat_server, tiny):
    chat_server.respond = lambda _: completion("It comes from Bergen.")
    writing = {"writer": "smol", "writer_url": chat_server.url, "support_model": tiny("nli")}
    questions = ["Where is the disc brake from?", "Where is the unicorn from?"]
    found, declined = whyfor.ask(bikes.model, questions, max_tokens=9, **writing)
    assert (found.answer, found.answers) == ("Northgear is located in Oslo.", ["Oslo"])
    assert "Bergen" not in str(found)
    request, _ = chat_server.requests
    assert "Northgear is located in Oslo." in request["messages"][-1]["content"]
    assert (declined.answers, declined.sentences) == ([], [])
    assert declined.answer in " ".join(str(declined).split())
