import pytest

from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import baseline_prompt, question_keys
from whyfor.data.splits import train_and_eval


def rows(column, passage, question=lambda n: "When did it open?", count=40):
    return [
        {column: passage(n), "question": question(n), "answer": str(1900 + n), "reason": "It says."}
        for n in range(count)
    ]


@pytest.mark.parametrize(
    "column, passage",
    [
        ("context", lambda n: f"Bridge {n} opened."),
        ("document", lambda n: f"Bridge {n} opened."),
        ("Passage", lambda n: {"title": ["Bridges"], "sentences": [[f"Bridge {n} opened."]]}),
        ("image", lambda n: f"{n}.png"),
        ("image", lambda n: {"bytes": b"\xff" * 2_000_000 + bytes([128 + n]), "path": None}),
    ],
)
def test_one_question_about_other_passages_is_other_questions(column, passage):
    corpus = load_corpus(rows(column, passage, count=10))
    assert len(set(question_keys(corpus.rows))) == 10
    assert tuple(map(len, train_and_eval(corpus, 0))) == (8, 2)
    assert ("Bridge 0 opened." in baseline_prompt(corpus.rows[0])) == (column != "image")


@pytest.mark.parametrize("seed", range(3))
def test_no_passage_straddles_a_split(seed):
    data = rows("passage", lambda n: f"Bridge {n // 4} opened long ago, in rain.", "Q{}?".format)
    train, scored = train_and_eval(load_corpus(data), seed)
    assert len(scored) == 8
    assert not {row.context for row in train} & {row.context for row in scored}


@pytest.mark.parametrize(
    "passage", [lambda n: "Answer each question with a year, please.", lambda n: f"topic {n % 2}"]
)
def test_an_instruction_or_a_topic_ties_no_rows(passage):
    corpus = load_corpus(rows("context", passage, "Q{}?".format))
    assert len({row.group for row in corpus.rows}) == 40


def test_flags_name_the_passage_or_put_it_to_another_use():
    def first(column, **flags):
        return load_corpus(rows(column, "P{}".format), columns=Columns(**flags)).rows[0]

    assert first("source", context="source").context == "P0"
    assert first("context", context="none").context == ""
    assert first("context", question="context,question").asked == "P0 When did it open?"
    assert first("context", rationale="context").context == ""


def test_no_answer_or_rationale_reaches_a_prompt_inside_the_passages_record():
    judged = rows("context", lambda n: {"contexts": ["A bridge."], "predicted": str(1900 + n)})
    assert load_corpus(judged).rows[0].context == "A bridge."
    explained = rows("context", lambda n: {"why": f"It says {1900 + n}."})
    assert load_corpus(explained, columns=Columns(rationale="context.why")).rows[0].context == ""
