import json
import shutil
from xml.etree import ElementTree

import pytest
from tiny import FILLER, families

import whyfor

PAIRS = [
    {"question": f"what is {filler} {thing}", "answer": f"it is {found}"}
    for filler in FILLER
    for thing, found in (("salt", "grape"), ("ice", "winter"))
]


@pytest.fixture
def trained(tiny, graph, tmp_path, trained_once):
    options = {"graph": graph, "out": tmp_path / "model", "model": tiny("t5")}
    return trained_once("salt", lambda: whyfor.train(PAIRS, **options))


@families("t5", slow=["flan", "bart"])
def test_guided_training_walks_to_what_the_answers_name(family, tiny, graph, tmp_path):
    options = {"epochs": 30, "learning_rate": 2e-3, "batch_size": 4, "precision": "fp32"}
    options |= {"graph": graph, "out": tmp_path / "model", "model": tiny(family)}
    trained = whyfor.train(PAIRS, **options)
    salt, ice = whyfor.ask(trained, ["what is salt", "what is ice"])
    assert (salt.paths[0]["nodes"], ice.paths[0]["nodes"]) == (["salt", "grape"], ["ice", "winter"])
    assert {salt.answer, ice.answer} <= {"it is grape", "it is winter"}
    assert salt.paths[0]["steps"][0]["probability"] > 0.6  # one edge of four


def test_training_is_cached_and_keyed_on_the_graph(tiny, graph, triples, tmp_path, trainings):
    def train(**changes):
        options = {"graph": graph, "out": tmp_path / "model", "model": tiny("t5")} | changes
        return whyfor.train(PAIRS, **options)

    assert train() == train()
    train(graph=whyfor.graph.build(triples, out=tmp_path / "same"), out=tmp_path / "other")
    assert len(trainings) == 1
    train(graph=whyfor.graph.build(triples[1:], out=tmp_path / "edited"))
    train(layers=3)
    train(walk_learning_rate=0.1)
    assert len(trainings) == 4


def test_the_paper_preset_and_the_plain_backbone(cli, tiny, graph, tmp_path):
    file = tmp_path / "pairs.json"
    file.write_text(json.dumps(PAIRS))
    train = ["train", file, "--model", tiny("bart"), "--preset", "paper", "--epochs", 2, "--json"]
    paper = cli(*train, "--graph", graph.path, "--out", tmp_path / "paper")
    assert paper.err.count("Validation loss") == 2
    loaded = whyfor.load(tmp_path / "paper")
    assert (loaded.walk.guided, loaded.walk.exact, loaded.decoding.beams) == (False, True, 3)

    plain = cli(*train, "--no-walk", "--out", tmp_path / "plain")
    assert json.loads(plain.out)["walk_parameters"] == 0
    assert whyfor.ask(tmp_path / "plain", "what is salt", max_tokens=3).paths == []


def test_a_model_moves_with_or_without_its_graph(trained, graph, tmp_path):
    expected = whyfor.ask(trained, "what is salt", max_tokens=4)
    alone = shutil.copytree(trained, tmp_path / "far" / "away")
    assert whyfor.ask(alone, "what is salt", max_tokens=4) == expected
    (tmp_path / "both").mkdir()
    for folder in (trained, graph.path):
        shutil.move(folder, tmp_path / "both")
    assert whyfor.ask(tmp_path / "both" / "model", "what is salt", max_tokens=4) == expected
    with pytest.raises(whyfor.InputError, match="Say where it is with --graph"):
        whyfor.ask(alone, "what is salt")


def test_another_graph_needs_no_training_and_new_relations_are_named(cli, trained, tmp_path):
    other = whyfor.graph.build([("lime", "Seasons", "salt")], out=tmp_path / "other")
    flags = ["--graph", tmp_path / "other", "--max-tokens", 2, "--json"]
    run = cli("ask", trained.model, "what is salt", *flags)
    (path,) = json.loads(run.out)["paths"]
    assert path["nodes"] == ["salt", "lime"]
    assert path["steps"] == [
        {"head": "lime", "relation": "Seasons", "tail": "salt", "probability": 1}
    ]
    assert "never saw the relations Seasons" in run.err

    held = whyfor.load(trained)
    assert whyfor.ask(held, "what is salt", graph=other, max_tokens=2).paths == [path]
    assert "lime" not in whyfor.ask(held, "what is salt", max_tokens=2).paths[0]["nodes"]


def test_the_tree_shows_each_edge_in_its_stored_direction(cli, trained):
    run = cli("ask", trained.model, "salt and fig zebras", "--via", "salt=grape", "--max-tokens", 3)
    assert "salt\n└← Antonym ─ grape  0." in run.out
    assert "fig\n└─ IsA → plum  1.00\nNot in the graph: zebras" in run.out
    assert "Steered from salt through grape, and not left to choose." in run.out


def test_many_questions_give_a_list_and_a_drawing_where_text_stays_text(cli, trained, tmp_path):
    questions = ["<script>alert(1)</script> & \x07 fig", "what is it"]
    (tmp_path / "q.txt").write_text("\n".join(questions))
    arguments = ["--questions", tmp_path / "q.txt", "--out", tmp_path / "a.svg", "--json"]
    assert [
        a["question"] for a in json.loads(cli("ask", trained.model, *arguments).out)
    ] == questions
    drawing = ElementTree.parse(tmp_path / "a.svg").getroot()
    texts = [element.text for element in drawing.findall(".//{*}text")]
    assert {"fig", "IsA", "plum"} <= set(texts)
    assert texts[0].startswith("<script>alert(1)</script> &")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["salt", "--via", "salt=road"], "'road' is no neighbour of salt. Some that are: ocean"),
        (["salt", "--via", "salt=nowhere"], "'nowhere' is no neighbour"),
        (["salt", "--via", "ice=road"], "The question's are: salt"),
        (["salt", "--via", "salt"], "KEYWORD=NODE"),
        (["salt", "--graph", "missing"], "no built graph at missing"),
        (["salt", "--beams", "0"], "--beams must be"),
        ([" "], "A question is empty"),
        ([], "Give either a question"),
    ],
)
def test_bad_input_gets_one_message(cli, trained, arguments, message):
    run = cli("ask", trained.model, *arguments)
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def test_training_never_replaces_a_users_files(trained, tiny, graph, tmp_path):
    (tmp_path / "model" / "notes.txt").write_text("mine")
    for out, message in ((tmp_path / "model", "holds notes.txt"), (graph.path, "no whyfor model")):
        with pytest.raises(whyfor.InputError, match=message):
            whyfor.train(PAIRS, graph=graph, out=out, model=tiny("t5"))
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


def test_a_file_put_in_the_folder_during_training_stays(tiny, tmp_path, monkeypatch):
    from whyfor.models.training import loop

    note, fine_tune = tmp_path / "model" / "notes.txt", loop.fine_tune
    note.parent.mkdir()
    monkeypatch.setattr(loop, "fine_tune", lambda *a, **k: note.touch() or fine_tune(*a, **k))
    with pytest.raises(whyfor.InputError, match="model"):
        whyfor.train(PAIRS, walk=False, out=note.parent, model=tiny("t5"), preset="quick")
    assert note.exists()


def test_a_newer_or_damaged_model_gets_a_message(trained, tmp_path):
    (tmp_path / "model" / "walk.safetensors").write_text("cut")
    with pytest.raises(whyfor.InputError, match="is damaged"):
        whyfor.load(trained)
    (tmp_path / "model" / "whyfor.json").write_text('{"whyfor": "model", "format": 99}')
    with pytest.raises(whyfor.InputError, match="newer whyfor"):
        whyfor.load(trained)


def test_the_demo_walks_the_packaged_graph(cli, tiny):
    run = cli("demo", "--walk", "--model", tiny("t5"), "--precision", "fp32", "--json")
    assert json.loads(run.out)["paths"][0]["nodes"][::4] == ["velmarin", "harbour fever"]
