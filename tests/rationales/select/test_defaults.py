"""`select` drops what it can show, and keeps nothing that it knows to be wrong."""

import json

import pytest

import whyfor

FACT = "Metals conduct electricity because their electrons move freely."
DOUBTED = [
    {"question": "Which would close a circuit?", "answer": "a nail", "rationale": FACT},
    {"question": "What is unsafe in a toaster?", "answer": "a fork", "rationale": FACT},
    {"question": "Which kite string is riskiest?", "answer": "a wire", "rationale": FACT},
    {"question": "What stings a hand?", "answer": "a nettle", "rationale": "Nettles sting."},
    {"question": "What lifts dough?", "answer": "yeast", "rationale": "It gives off a gas."},
]


def chain(number, said=None, **more):
    rationale = f"Add one more, and {number} + 1 is the sum. #### {said or number + 1}"
    asked = {"id": str(number), "question": f"What comes after {number}?", "answer": number + 1}
    return asked | {"rationale": rationale} | more


def reasons(rows, **options):
    result = whyfor.select(rows, audit_only=True, **options)
    return {row.id: row.reason for row in result.per_row if row.reason}


def test_a_guess_ranks_a_row_down_and_drops_it_only_when_asked():
    result = whyfor.select(DOUBTED, audit_only=True)
    assert (result.reasons, result.doubts) == ({}, {"boilerplate": 3, "no_reason": 1})
    assert "--drop boilerplate" in repr(result)
    for options, kept in [
        ({"drop": "boilerplate"}, [3, 4]),
        ({"drop": "boilerplate,no_reason"}, [4]),
        ({"keep": 0.2}, [4]),
        ({"threshold": 0.75}, [4]),
        ({"threshold": 0.75, "ignore": "no_reason"}, [3, 4]),
    ]:
        rows = whyfor.select(DOUBTED, audit_only=True, **options).per_row
        assert [row.position for row in rows if row.kept] == kept
    assert whyfor.audit(DOUBTED, drop="boilerplate").select.reasons == {"boilerplate": 3}


@pytest.mark.parametrize(
    "options, said",
    [
        ({"drop": "junk"}, "takes one of"),
        ({"drop": "copy", "ignore": "copy"}, "not to both"),
        ({"drop": "misleads"}, "--signal plausibility"),
    ],
)
def test_a_drop_that_cannot_be_done_is_refused(options, said):
    with pytest.raises(whyfor.InputError, match=said):
        whyfor.select(DOUBTED, audit_only=True, **options)


def test_no_wrong_chain_fills_up_a_share():
    rows = [chain(n, said=99 * (n % 2)) for n in range(10, 20)]
    result = whyfor.select(rows, audit_only=True, keep=0.7)
    assert (result.rows.kept, result.reasons) == (5, {"wrong_conclusion": 5})
    assert "less than --keep" in repr(result)


@pytest.mark.parametrize(
    "second",
    [
        chain(11, said=99),
        chain(10),
        chain(11, rationale=""),
        chain(11, rationale="Add one more to"),
        chain(11, rationale="<think>Add one more to"),
        chain(11, answer=None),
    ],
)
def test_the_summary_gives_the_flags_that_keep_a_dropped_row(second, cli, tmp_path):
    (data := tmp_path / "rows.json").write_text(json.dumps([chain(10), second]))
    command = "select", data, "--audit-only", "--out", tmp_path / "kept.jsonl"
    (line,) = (line for line in cli(*command).out.splitlines() if "  --" in line)
    assert "Kept 2 of 2" in cli(*command, *line[line.index("  --") :].split()).out


def test_ties_fall_the_same_way_in_any_order():
    rows = [chain(n) for n in range(10, 30)]
    assert reasons(rows, keep=0.5) == reasons(rows[::-1], keep=0.5) != {}


def test_test_rows_are_checked_and_no_training_row_asks_their_question(tmp_path):
    rows = [chain(n, split="train") for n in (10, 11, 12)]
    rows += [
        chain(11, split="test", id="asked"),
        chain(20, said=99, split="test", id="wrong"),
        chain(21, split="test", id="bare", rationale=""),
    ]
    result = whyfor.select(rows, audit_only=True, out=tmp_path / "kept.jsonl")
    assert reasons(rows) == {"11": "in_benchmark", "wrong": "wrong_conclusion"}
    assert result.rows == {"kept": 2, "dropped": 2, "untouched": 2}
    kept = map(json.loads, (tmp_path / "kept.jsonl").read_text().splitlines())
    assert [row["id"] for row in kept] == ["10", "12", "asked", "bare"]
    assert whyfor.audit(rows).select.reasons == result.reasons


def test_a_test_file_with_no_answers_still_has_questions_to_leak(tmp_path):
    (tmp_path / "train.json").write_text(json.dumps([chain(10), chain(11)]))
    (tmp_path / "test.json").write_text(json.dumps([{"question": "What comes after eleven?"}]))
    assert reasons(tmp_path) == {"11": "in_benchmark"}


def test_a_training_flag_chooses_no_signal(trainings):
    result = whyfor.select(DOUBTED, signal="length", epochs=2)
    assert not trainings and "--signal usefulness" in result.warnings[-1]
