import json
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from chat_server import completion, refusal

import whyfor
from whyfor.answers.answer import PassedFact, PathStep, WalkedPath
from whyfor.answers.opening import GraphFinder
from whyfor.answers.views.citations import source_lines
from whyfor.answers.writing.settings import WriterOptions
from whyfor.answers.writing.writer import Writer
from whyfor.core.errors import InputError

ASKED = "What is a florp made of?"


def sentences(answer):
    return [
        (answer.answer[slice(*each.span)], [step.tail for step in each.steps])
        for each in answer.sentences
    ]


def test_a_bare_graph_and_a_writer_give_an_answer_with_its_sources(facts, writing, tmp_path):
    answer = whyfor.ask(facts, ASKED, **writing)
    assert sentences(answer) == [("Florp is made of zinth.", ["zinth"]), ("That is all.", [])]
    assert [answer.answer[slice(*mark.span)] for mark in answer.paths[0].marks] == ["zinth"]
    cited = "Florp is made of zinth. [1] That is all. [unsupported]"
    assert f"{cited}\n\n[1] Florp is made of zinth.\n" in str(answer)
    drawn = ElementTree.fromstring(answer._repr_html_())
    assert [e.text for e in drawn.iter() if e.get("class") == "unsupported"] == [cited[28:]]
    answer.save(tmp_path / "answer.json")
    assert whyfor.load(tmp_path / "answer.json") == answer


def test_a_path_is_told_whole_and_in_order_whatever_is_written(writing, chat_server):
    nodes = ["ant", "bee", "cow", "doe", "eel", "fox"]
    steps = [PathStep(head=a, relation="Causes", tail=b) for a, b in pairwise(nodes)]
    path = WalkedPath(nodes=nodes, labels=nodes, steps=steps)
    found = whyfor.Answer(
        question="How?", paths=[path], facts=[PassedFact(**step, text="") for step in steps]
    )
    drafts = [
        "The doe causes an eel. An ant causes 12 bees. A bee is wild. It causes a cow. Amazing!",
        "An ant causes a bee. A cow does not cause a doe.",
    ]
    chat_server.respond = lambda _: completion(drafts[len(chat_server.requests) - 1])
    options = WriterOptions(writer_url=chat_server.url, support_model=writing["support_model"])
    (answer,) = Writer("smol", options, "cpu").word([found])
    assert answer.answer == (
        "An ant causes a bee. Bee causes cow. Cow causes doe. "
        "The doe causes an eel. Eel causes fox."
    )
    assert [(s.steps, s.plain) for s in answer.sentences] == [
        ([step], number in (1, 2, 4)) for number, step in enumerate(steps)
    ]
    assert answer.left_out == [
        *("An ant causes 12 bees.", "A bee is wild.", "Amazing!", "A cow does not cause a doe.")
    ]
    assert "Doe causes eel" not in chat_server.requests[1]["messages"][-1]["content"]
    assert "Left out: 4 sentences" in source_lines(answer)[-2]


def test_with_no_writer_the_answer_is_the_facts(facts, readers, premises):
    questions = [ASKED, "Where is a florp found?", "Why?"]
    answers = whyfor.ask(facts, questions, relevance_model=readers["relevance_model"])
    assert [answer.answer for answer in answers] == [
        *("Florp is made of zinth.", "Florp is found at quarn.", "The graph gave no relevant fact.")
    ]


@pytest.mark.parametrize(
    ("question", "cause", "is_told"),
    [(ASKED, "no_route", True), (ASKED, "missing_fact", False), ("Why?", "no_route", False)],
)
def test_a_wording_that_fits_no_plan_still_gives_a_writer_its_facts(
    facts, writing, readers, monkeypatch, question, cause, is_told
):
    declined = whyfor.Answer(question=question, answer="I don't know.", answers=[], abstained=cause)
    monkeypatch.setattr(GraphFinder, "_attempt", lambda *_: declined)
    answer = whyfor.ask(facts, question, **writing)
    assert answer.answer.startswith("Florp is made of zinth." if is_told else "I don't know.")
    assert not is_told or "may not be what you asked" in str(answer)
    assert whyfor.ask(facts, question, relevance_model=readers["relevance_model"]).abstained


def test_an_irrelevant_fact_is_kept_from_the_writer_unless_it_is_forced(
    facts, writing, chat_server
):
    question = "Why does salt make soup taste better?"
    answer = whyfor.ask(facts, question, **writing)
    assert answer.paths[0].steps
    assert (answer.answer, answer.facts) == ("The graph gave no relevant fact. That is all.", [])
    assert sentences(answer) == [("That is all.", [])]
    assert chat_server.requests[0]["messages"][-1]["content"] == question
    forced = whyfor.ask(facts, question, via={"salt": "sailor"}, ablate=True, **writing)
    assert sentences(forced)[0] == ("Salt means the same as sailor.", ["sailor"])
    assert forced.paths[0].without.answer == answer.answer


def test_pairs_lead_the_lookup_to_what_like_answers_name(facts, readers, premises):
    pairs = [{"question": f"Why is {w} salt good?", "answer": "Ask a whale."} for w in "ab"]
    pairs += [{"question": f"Is florp {n} old?", "answer": "Yes."} for n in range(20)]
    options = {"relevance_model": readers["relevance_model"]}
    assert whyfor.ask(facts, "Is salt used?", **options).paths[0].labels[1] == "melting ice"
    guided = whyfor.ask(facts, "Is salt used?", pairs=pairs, **options)
    assert guided.paths[0].labels == ["salt", "ocean", "whale"]


def test_a_long_question_keeps_its_end(facts, writing, chat_server):
    respond = chat_server.respond
    too_long = refusal(400, "the request exceeds the available context size")
    chat_server.respond = lambda r: too_long if len(str(r["messages"])) > 900 else respond(r)
    question = "and so on, " * 5000 + ASKED
    answer = whyfor.ask(facts, question, **writing)
    assert (answer.truncated, answer.ending) == (True, "complete")
    assert question[slice(*answer.paths[0].span)] == "florp"
    assert ASKED in chat_server.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("response", "said", "told"),
    [
        (completion(""), "", "The writer wrote nothing."),
        (completion("It is old. A florp is made of zinth", "length"), "It is old.", "cut off"),
        (refusal(400, "context length exceeded"), "", "past the writer's window"),
        (completion("\x1b[2J<b>Hi</b>"), "\x1b[2J<b>Hi</b>", "\n [2J<b>Hi</b> [unsupported]"),
    ],
)
def test_a_poor_reply_is_told(facts, writing, chat_server, response, said, told):
    chat_server.respond = lambda _: response
    mended = whyfor.ask(facts, ASKED, **writing | {"keep_unsupported": False})
    assert (mended.answer, mended.sentences[0].plain) == ("Florp is made of zinth.", True)
    assert "In the graph's own words: 1 fact that the writer missed." in str(mended)
    answer = whyfor.ask(facts, ASKED, **writing)
    assert answer.answer == said
    assert told in str(answer)
    assert "zinth. (not stated)" in str(answer)


def test_the_key_is_in_no_file_and_no_output(facts, writing, cli, home, monkeypatch, chat_server):
    monkeypatch.setenv("WHYFOR_API_KEY", "sk-0123456789")
    del writing["keep_unsupported"]
    flags = [part for k, v in writing.items() for part in (f"--{k.replace('_', '-')}", v)]
    pairs = home.with_name("pairs.csv")
    pairs.write_text(f"question,answer\n{ASKED},Zinth.\nWhere is salt found?,In the ocean.\n")
    runs = [cli("ask", facts, ASKED, "--json", *flags), cli("evaluate", facts, pairs, *flags)]
    assert [run.code for run in runs] == [0, 0]
    assert json.loads(runs[0].out)["sentences"][0]["steps"][0]["tail"] == "zinth"
    assert chat_server.requests[0]["key"] == "Bearer sk-0123456789"
    assert "sk-0123" not in str(runs)
    assert not [f for f in home.rglob("*") if f.is_file() and b"sk-0123" in f.read_bytes()]


def test_a_trained_model_lends_its_paths_to_a_local_writer(graph, tiny, readers):
    from tiny import stock

    model = whyfor.attach(*stock(tiny("t5")), graph)
    own = whyfor.ask(model, "why does salt melt ice", max_tokens=1)
    options = readers | {"writer": tiny("chat"), "max_tokens": 4, "min_relevance": -2}
    written = whyfor.ask(model, "why does salt melt ice", **options)
    assert [path.steps for path in written.paths] == [path.steps for path in own.paths]
    assert written.facts
    assert all(graph.has_edge(fact.head, fact.relation, fact.tail) for fact in written.facts)
    assert (written.writer, written.ending) == (tiny("chat").name, "cut_off")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"writer_url": "http://127.0.0.1:8780/v1"}, "--writer-url needs --writer"),
        ({"writer": "smol", "writer_timeout": 5}, "--writer-timeout needs --writer-url"),
        ({"writer": "smol", "writer_timeout": 0}, "above 0"),
        ({"writer": "smol", "beams": 3}, "--beams is for a model's own words"),
        ({"writer": ""}, "--writer is empty"),
        ({"graph": "other"}, "only one graph"),
    ],
)
def test_options_that_do_not_fit_are_refused(facts, offline, options, message):
    with pytest.raises(InputError, match=message):
        whyfor.ask(facts, ASKED, **options)


def test_a_stored_answer_opens_with_its_sources():
    stored = whyfor.load(Path(__file__).parents[2] / "promises/stored/2-writer/answer.json")
    assert sentences(stored) == [("A florp is made of zinth.", ["zinth"]), ("That is all.", [])]


def test_ablation_keeps_a_fact_that_another_path_holds(facts, writing, chat_server):
    answer = whyfor.ask(facts, "Is a florp made of zinth?", ablate=True, **writing)
    assert [path.labels[:2] for path in answer.paths] == [["florp", "zinth"], ["zinth", "florp"]]
    assert all("Florp is made of zinth." in path.without.answer for path in answer.paths)


def test_an_ablated_answer_prints_no_control_code(facts, writing, chat_server):
    chat_server.respond = lambda r: completion(f"\x1b[2J{len(str(r))}")
    told = str(whyfor.ask(facts, ASKED, ablate=True, **writing))
    assert "Without it" in told
    assert "\x1b" not in told
