import json
import re

import pytest

import whyfor
from whyfor.core.errors import InputError
from whyfor.data.columns import Columns, cell_at
from whyfor.data.copies import with_cell
from whyfor.data.corpus import load_corpus

DEEP = {"a": {"b.c": [{"d": "x"}, {"d": "y"}], "one": [{"e": "z"}]}, "saved": '{"f": ["w"]}'}


@pytest.mark.parametrize(
    "path, cell",
    [
        ("a.b.c.0.d", "x"),
        ("a.b.c.-1.d", "y"),
        ("a.b.c.d", ["x", "y"]),
        ("a.one.e", "z"),
        ("saved.f.0", "w"),
        ("a.b.c.2.d", ""),
        ("a.one.e.f", ""),
    ],
)
def test_a_dotted_column_reaches_any_depth(path, cell):
    assert cell_at(DEEP, path) == cell


def test_every_name_that_a_message_suggests_is_taken():
    rows = [
        {"question": "q", "answer": "42", "a": {"long" * 20: {"c": [{"d": "So."}], "e": "Thus."}}}
    ]

    def suggested(flag):
        with pytest.raises(InputError) as caught:
            load_corpus(rows, columns=Columns(rationale=flag))
        return re.findall(r"\ba\.[\w.]*\w", str(caught.value))

    names = {*suggested(None), *suggested("a")}
    read = {load_corpus(rows, columns=Columns(rationale=n)).rows[0].rationale for n in names}
    assert read == {"So.", "Thus."}


def said(data, **flags):
    return [
        (row["question"], row["answer"], row["rationale"]) for row in whyfor.convert(data, **flags)
    ]


GIVEN = [("ann", "bad", "It moans.", "submitted"), ("bo", "good", "It cheers.", "submitted")]
GIVEN += [("cy", "bad", "Not sure.", "discarded")]
NESTED = {
    "id": "r",
    "fields": {"body": "Cold soup."},
    "suggestions": {"label": {"value": "good"}},
    "responses": {
        name: [{"value": each[n], "user_id": each[0], "status": each[3]} for each in GIVEN]
        for n, name in ((1, "label"), (2, "why"))
    },
}
FLAT = {"id": "r", "text": "Cold soup.", "label.suggestion": "good"} | {
    f"{name}.responses{part}": [each[place] for each in GIVEN]
    for n, name in ((1, "label"), (2, "why"))
    for part, place in (("", n), (".users", 0), (".status", 3))
}


@pytest.mark.parametrize("record", [NESTED, FLAT])
def test_argillas_submitted_responses_are_rows(record, write):
    rows = [("Cold soup.", "bad", "It moans."), ("Cold soup.", "good", "It cheers.")]
    path = write("records.json", json.dumps([record]))
    assert said(path) == rows
    assert [row.by for row in load_corpus(path, columns=Columns(by="annotator")).rows] == [
        "ann",
        "bo",
    ]
    result = whyfor.select(path, audit_only=True, out=path.with_name("kept.jsonl"))
    assert result.rows["dropped"] == 1
    assert said(path.with_name("kept.jsonl")) == rows


def test_prodigys_buttons_are_no_labels():
    options = [{"id": 0, "text": "bad"}, {"id": 1, "text": "good"}]
    tasks = [
        {"text": f"t{n}", "_task_hash": n, "accept": [n % 2], "options": options, "answer": button}
        | {"user_input": "So."}
        for n, button in enumerate(["accept", "accept", "ignore", "reject"])
    ]
    assert said(tasks) == [("t0", "bad", "So."), ("t1", "good", "So.")]
    proposed = [
        {"text": "t", "_task_hash": 1, "label": label, "answer": button, "reason": "So."}
        for label, button in [("bad", "accept"), ("good", "accept"), ("good", "reject")]
    ]
    assert [row[1] for row in said(proposed)] == ["bad", "good"]
    with pytest.raises(InputError, match="no answer column"):
        said([{"text": "t", "_task_hash": 1, "answer": "accept", "reason": "So."}])


THOUGHTS = [
    {"type": "thinking", "thinking": "Add.", "signature": "x"},
    {"type": "thinking", "thinking": [{"type": "text", "text": "Add."}]},
    {"type": "reasoning", "reasoning": "Add."},
    {"type": "reasoning", "text": "Add."},
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Add."}]},
]


@pytest.mark.parametrize("thought", THOUGHTS)
def test_content_may_be_typed_parts(thought):
    parts = [thought, {"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "42"}]
    message = {"role": "assistant", "content": parts}
    for cell in (parts, json.dumps(parts), message, [{"role": "user", "content": "q"}, message]):
        (row,) = load_corpus([{"question": "q", "answer": "42", "rationale": cell}]).rows
        assert (row.rationale, row.concluded) == ("Add.\n42", "42")


def test_a_picture_in_a_conversation_is_part_of_its_question():
    def chat(url):
        shown = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "Age?"}]
        return [{"role": "user", "content": shown}, {"role": "assistant", "content": "#### 42"}]

    rows = load_corpus([{"messages": chat(url), "answer": 42} for url in "aba"]).rows
    assert [row.question for row in rows] == ["Age?"] * 3
    assert rows[0].image == rows[2].image != rows[1].image


def test_a_batchs_reply_is_the_rationale():
    message = {"role": "assistant", "reasoning_content": "Add.", "content": "42"}
    line = {"id": "b", "custom_id": "q1", "response": {"body": {"choices": [{"message": message}]}}}
    asked = line | {"question": "q", "answer": "42"}
    assert said([asked]) == [("q", "42", "Add.\n42")]
    assert said([asked], rationale="response.body.choices.0.message.content") == [("q", "42", "42")]
    with pytest.raises(InputError, match="holds only replies"):
        said([line])
    edited = with_cell(asked, load_corpus([asked]).rationale_column, "So, 42.")
    assert said([edited]) == [("q", "42", "So, 42.")]
