"""A walk that aims, on answers that tell the path between two things."""

import pytest
import torch

import whyfor
from whyfor.answers.joining.joiner import Joiner
from whyfor.answers.joining.precedents import Precedents

DRUGS = [f"drug{letter}" for letter in "abcdefghijkl"]
#: The answers take the long way, which is two hops more than the model has layers.
LONG_WAY = ["ice", "road", "ocean", "winter"]
SHORTCUT = ["fish", "winter"]


def edges(drug, way):
    return [[head, "melts", tail] for head, tail in zip([drug, *way], way, strict=False)]


def row(drug):
    path = edges(drug, LONG_WAY)
    answer = " ".join(" ".join(edge).capitalize() + "." for edge in path)
    return {"question": f"Why does {drug} melt winter?", "answer": answer, "path": path}


ROWS = {"train": list(map(row, DRUGS[:9])), "test": list(map(row, DRUGS[9:]))}


@pytest.fixture
def graph(tmp_path):
    triples = [edge for drug in DRUGS for way in (LONG_WAY, SHORTCUT) for edge in edges(drug, way)]
    return whyfor.load(
        whyfor.graph.build([*triples, ["fig", "is", "plum"]], out=tmp_path / "graph")
    )


@pytest.fixture
def trained(graph, tiny, tmp_path):
    return whyfor.train(ROWS, graph=graph, out=tmp_path / "model", model=tiny("t5"))


def test_the_walk_takes_the_way_that_the_answers_tell_and_stops(trained):
    asked = [f"Why does {DRUGS[-1]} melt winter?", "Why does fig melt winter?", "Why is fig red?"]
    joined, apart, alone = whyfor.ask(trained, asked, max_tokens=2)
    assert [path.labels for path in joined.paths] == [[DRUGS[-1], *LONG_WAY]]
    assert (apart.abstained, alone.abstained, apart.paths) == ("no_route", "no_topic", [])
    steered = whyfor.ask(trained, asked[0], via={DRUGS[-1]: "fish"}, ablate=True, max_tokens=2)
    assert steered.paths[0].labels == [DRUGS[-1], *SHORTCUT] and steered.paths[0].without


def test_the_decoder_reads_the_path_and_may_repeat_its_names(trained):
    model = whyfor.load(trained)
    assert model.decoding.no_repeat == 0
    question = model.question(f"Why does {DRUGS[-1]} melt winter?")
    with torch.no_grad():
        memory, _ = model.encode([question])
    facts = (
        f"{DRUGS[-1].capitalize()} melts ice. Ice melts road. Road melts ocean. Ocean melts winter."
    )
    assert memory.layout.lengths == [len(question.ids) + len(model.words.encode([facts])[0]) + 1]


def test_other_answers_and_the_papers_preset_do_not_aim(graph, tiny, tmp_path):
    chat = [each | {"answer": "it is cold"} for each in ROWS["train"]]
    for rows, preset in ((chat, None), (ROWS, "paper")):
        options = {"model": tiny("t5"), "preset": preset, "epochs": 1}
        trained = whyfor.train(rows, graph=graph, out=tmp_path / "model", **options)
        assert not whyfor.load(trained).walk.aims


def test_a_link_that_no_answer_states_looks_like_one_that_is_stated_once(graph):
    joiner = Joiner(graph)
    (path,) = joiner.search.paths([graph.find("fig")], [graph.find("plum")], 1)
    never, once, twice = (
        Precedents(joiner, [([], [("fig", "plum")])] * n).features([path], False).tolist()
        for n in range(3)
    )
    assert never == once != twice


def test_paths_are_scored_against_gold_ones_beside_the_shortest(trained, cli, tmp_path):
    result = whyfor.evaluate(trained, ROWS, gold_path="path", max_tokens=2)
    found = result.gold_path
    assert (found.links.f1.value, found.joins.value, found.over_shortest.value) == (1, 1, 1)
    # The shortcut has the gold path's two ends among its three nodes.
    assert found.shortest.nodes.precision.value == pytest.approx(2 / 3)
    assert found.shortest.nodes.recall.value == pytest.approx(2 / 5)
    assert found.path_stated.value == 0 and "Gold paths" in str(result)


def test_a_gold_path_that_is_no_list_is_refused(trained):
    rows = [each | {"path": "ice, then road"} for each in ROWS["test"]]
    with pytest.raises(whyfor.InputError, match="neither a list of nodes nor a list of edges"):
        whyfor.evaluate(trained, rows, gold_path="path")


def test_the_study_compares_at_equal_length(graph, tiny):
    study = whyfor.study("revelio-paths", data=ROWS, graph=graph, model=tiny("t5"), seeds=1)
    assert study.claims[-1].claim.endswith("walking beats plain on ROUGE-L, at equal length")
    assert study.claims[-1].gap is not None
