"""A result depends on a file's rows, and not on their number or order."""

import json

import pytest

import whyfor
from whyfor.core.errors import InputError
from whyfor.data import reader, records, sampling, tables
from whyfor.rationales.audit.inspection import inspect
from whyfor.rationales.audit.settings import CurationOptions


@pytest.fixture(params=["small", "large", "large, reversed"])
def saved(request, write, monkeypatch):
    if request.param != "small":
        monkeypatch.setattr(sampling, "ROWS", 25)
        monkeypatch.setattr(tables, "_ROWS_AHEAD", 25)
        monkeypatch.setattr(reader, "_GLANCED_FROM_BYTES", 0)
        monkeypatch.setattr(reader, "_GLANCED_ROWS", 10)

    def save(rows):
        rows = rows[::-1] if "reversed" in request.param else rows
        return write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    return save


def read(path):
    """Each row by its id, as the audit has read it."""
    found = inspect(path, CurationOptions())
    rows = dict(found.examples(row for row in found.rows if not row.problem))
    assert all((row.answer, row.choices) == (e.answer, e.choices) for row, e in rows.items())
    return {row.id: example for row, example in rows.items()}


def picked(n, answer, choices="wxyz"):
    return {"id": n, "question": f"q{n}", "choices": [*choices], "answer": answer, "reason": "So."}


def test_a_column_that_few_rows_have_is_found(saved):
    rows = [
        {"id": n, "question": f"{n} + 1?", "response": f"Add one. #### {n + 1}"} for n in range(200)
    ]
    rows[-1]["answer"] = 777
    assert read(saved(rows))["199"].answer == "777"
    dropped = [
        row for row in whyfor.select(saved(rows), audit_only=True).per_row if row.id == "199"
    ]
    assert dropped[0].reason == "wrong_conclusion"


def test_indexes_from_0_and_from_1_stop_the_run(saved):
    rows = [picked(n, n % 4) for n in range(300)] + [picked(300 + n, 1 + n) for n in range(4)]
    for run in (whyfor.audit, whyfor.convert):
        with pytest.raises(
            InputError, match=r"'4' is not one of the choices unless they count from 1"
        ):
            run(saved(rows))
    assert whyfor.audit(saved(rows), answer_format="index0").rows == 303


def test_one_row_can_show_how_indexes_count(saved):
    rows = [picked(n, 1 + n % 3) for n in range(300)]
    assert read(saved([*rows, picked(300, 4)]))["0"].answer == "w"
    assert read(saved([*rows, picked(300, 0)]))["0"].answer == "x"


def test_a_rare_text_among_letters_is_read(saved):
    assert (
        read(saved([*(picked(n, "B") for n in range(300)), picked(300, "z")]))["300"].answer == "z"
    )


def test_a_rare_label_is_a_choice_of_every_row(saved):
    labels = ["bad", "good"] * 150 + ["odd"]
    rows = [{"id": n, "text": f"t{n}", "label": x, "reason": "So."} for n, x in enumerate(labels)]
    assert {row.choices for row in read(saved(rows)).values()} == {("bad", "good", "odd")}


def test_a_few_unusual_first_rows_decide_nothing(saved):
    def row(n, reply):
        return {
            "id": n,
            "question": f"{n} + 1?",
            "answer": n + 1,
            "response": f"<think>Add.</think>{reply}",
        }

    rows = [row(n, "") for n in range(20)] + [row(n, n + 1) for n in range(20, 200)]
    rows[0]["response"] = "<think>The answer is 1.</think>"
    assert read(saved(rows))["0"].concluded == ""


def test_a_large_file_is_parsed_once_unless_its_first_rows_mislead(write, monkeypatch):
    parsed, parse = [], records._parse_strictly
    monkeypatch.setattr(records, "_parse_strictly", lambda line: parsed.append(line) or parse(line))
    monkeypatch.setattr(tables, "_ROWS_AHEAD", 10)
    monkeypatch.setattr(reader, "_GLANCED_FROM_BYTES", 0)
    monkeypatch.setattr(reader, "_GLANCED_ROWS", 10)
    for last_label, passes in (("good", 1), ("odd", 2)):
        labels = enumerate(["bad", "good"] * 50 + [last_label])
        lines = [
            json.dumps({"text": f"t{n}", "label": x, "reason": "So."}) + "\n" for n, x in labels
        ]
        parsed.clear()
        inspect(write("rows.jsonl", "".join(lines)), CurationOptions())
        assert parsed.count(lines[50].encode()) == passes
