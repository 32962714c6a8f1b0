import pytest
from chat_server import completion

import whyfor

THINGS = [f"florp{letter}" for letter in "abcdefgh"]
PAIRS = [
    {"question": f"What is {thing} made of?", "answer": f"{thing} is made of {thing}ite."}
    for thing in THINGS
] + [{"question": "Why?", "answer": "Because."}]


@pytest.fixture
def things(tmp_path):
    facts = [(thing, "MadeOf", f"{thing}ite") for thing in THINGS]
    facts += [(thing, "AtLocation", f"{thing}land{n}") for thing in THINGS for n in "xyz"]
    return whyfor.graph.build(facts, out=tmp_path / "things")


def test_a_writer_is_paired_with_itself_without_facts(things, writing, chat_server):
    found = whyfor.evaluate(things, PAIRS, **writing)
    assert found.against.model == "smol with no facts"
    assert {row.against for row in found.per_row} == {"That is all."}
    assert found.differences.rougeL.low > 0
    assert (found.writing.facts, found.writing.no_facts) == (8, 1)
    assert found.writing.supported.value == pytest.approx(8 / 17)
    forced = found.paths.forced_nodes
    assert (forced.named, forced.all) == (8, 8)
    assert found.paths.steering.value == pytest.approx(1 - forced.named_unforced / 8)
    assert found.paths.path_gain is None
    assert "The paths steer the writer." in str(found)
    sent = len(chat_server.requests)
    assert whyfor.evaluate(things, PAIRS, **writing) == found
    assert len(chat_server.requests) == sent + 3 * 4  # the spot checks of three passes


def test_a_writer_that_ignores_its_facts_is_found_out(things, writing, chat_server):
    chat_server.respond = lambda _: completion("Who knows [1]. Maybe", "length")
    found = whyfor.evaluate(things, PAIRS, **writing)
    assert (found.paths.steering.value, found.writing.supported.value) == (0, 0)
    assert found.writing.endings["cut_off"] == 9
    mended = whyfor.evaluate(things, PAIRS, **writing | {"keep_unsupported": False})
    assert sum("is made of" in row.answer for row in mended.per_row) == 8
    assert mended.paths.steering.value == 0
    assert (mended.writing.supported.value, mended.writing.facts_stated.value) == (0, 0)


def test_a_lookup_is_tested_on_rows_that_its_pairs_lack(things, readers, premises, tmp_path):
    options = {"relevance_model": readers["relevance_model"]}
    found = whyfor.evaluate(things, PAIRS, pairs=PAIRS, **options)
    assert (found.rows.eval, found.rows.trained_on) == (2, 7)
    assert (found.paths.steering, "against" in found) == (None, False)
    found.save(tmp_path / "report.html")


def test_a_graph_is_asked_again_only_once_it_has_changed(things, readers, tmp_path, monkeypatch):
    from whyfor.answers.opening import GraphFinder

    asked, find = [], GraphFinder.find
    monkeypatch.setattr(GraphFinder, "find", lambda own, qs: asked.extend(qs) or find(own, qs))
    options = {"relevance_model": readers["relevance_model"]}
    found = whyfor.evaluate(things, PAIRS, **options)
    assert whyfor.evaluate(things, PAIRS, **options) == found
    assert len(asked) == len(PAIRS)
    other = whyfor.graph.build([(t, "MadeOf", "clay") for t in THINGS], out=tmp_path / "other")
    assert any("clay" in row.answer for row in whyfor.evaluate(other, PAIRS, **options).per_row)


def test_retrieval_follows_the_answers_to_like_questions(facts):
    from whyfor.answers.answer_index import AnswerIndex
    from whyfor.answers.evaluate.metrics.paths import PathJudge

    graph = whyfor.graph.Graph.open(facts)
    known = [("salt at sea", "a whale"), *((f"florp {n}", "a sailor") for n in range(3))]
    judge = PathJudge(graph, AnswerIndex.of(graph, known + [("other", "no")] * 9), 2)
    row = judge.row(whyfor.Answer(question="salt of the sea", paths=[{"nodes": ["salt"]}]), "whale")
    assert [list(map(graph.label, walk)) for walk in row.retrieval + row.frequent] == [
        ["ocean", "whale"],
        ["sailor"],
    ]


def test_a_context_does_not_hide_the_question_from_the_writer(things, writing, tiny, tmp_path):
    from tiny import stock

    model = whyfor.attach(*stock(tiny("t5")), things)
    model.with_context = True
    model.save(tmp_path / "model")
    rows = [pair | {"context": "and so on " * 900} for pair in PAIRS[:2]]
    found = whyfor.evaluate(tmp_path / "model", rows, **writing)
    assert {row.question for row in found.per_row} == {row["question"] for row in rows}
