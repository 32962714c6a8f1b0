"""Files that would be read wrongly, or lost, without a word."""

import pytest

import whyfor
from whyfor.data.columns import Columns
from whyfor.data.pairs import load_pairs
from whyfor.errors import InputError

QUIZ = "question,A,B,answer,rationale\nWet?,rain,sun,A,It pours.\n"


@pytest.mark.parametrize(
    ("data", "out", "code"),
    [
        ("data.csv", "data.csv", 2),
        ("data.csv", "findings.csv", 2),
        ("train.csv", "eval_results.csv", 2),
        ("train.csv", "findings.csv", 0),
    ],
)
def test_an_output_never_replaces_or_joins_a_folders_data(cli, tmp_path, data, out, code):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / data).write_text(QUIZ)
    assert cli("audit", folder, "--out", folder / out).code == code
    assert [row["answer"] for row in whyfor.convert(folder)] == ["rain"]


def test_stray_quotes_do_not_join_the_rows_of_a_tsv(write):
    text = 'text\tlabel\trationale\na\tyes\t"so\nb\tno\tplain\nc\tyes\tit is 5"\nd\tno\t"x\ny"\n'
    rationales = [row["rationale"] for row in whyfor.convert(write("rows.tsv", text))]
    assert rationales == ['"so', "plain", 'it is 5"', "x\ny"]


def test_distractor_columns_are_choices_in_no_telling_order():
    rows = [
        {"question": f"q{n}", "correct_answer": f"r{n}", "distractor1": f"w{n}", "distractor2": "x"}
        for n in range(30)
    ]
    converted = whyfor.convert(rows)
    assert sorted(converted[0]["choices"]) == ["r0", "w0", "x"]
    assert {row["choices"].index(row["answer"]) for row in converted} == {0, 1, 2}


def test_an_unlabelled_test_file_is_left_out(cli, tmp_path):
    (tmp_path / "train.csv").write_text(QUIZ)
    (tmp_path / "test.csv").write_text("question,A,B\nDry?,rain,sun\n")
    run = cli("convert", tmp_path)
    assert (run.code, run.out.count("\n")) == (0, 1)
    assert "has no answers" in run.err


def test_half_an_emoji_is_replaced():
    (row,) = whyfor.convert([{"question": "so \ud83d", "choices": ["x", "y"], "answer": "x"}])
    assert row["question"] == "so ?"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"option_a": "x", "option_b": "y", "option_d": "z", "answer": "x"}], "skips a number or"),
        ([{"label": label} for label in ("TRUE", "yes", "False", "no")], "in two ways"),
        ([{"label": ["a", "b"]}, {"label": ["b", "a"]}], "several answers"),
    ],
)
def test_what_has_no_one_reading_is_refused(rows, message):
    with pytest.raises(whyfor.InputError, match=message):
        whyfor.convert([{"question": f"q{n}", **row} for n, row in enumerate(rows)])


def test_alpacas_input_is_part_of_the_question(write):
    path = write("a.csv", "instruction,input,output\nTranslate,Bonjour,Hello\nGreet me,,Hi\n")
    assert [pair.question for pair in load_pairs(path).rows] == ["Translate Bonjour", "Greet me"]
    flagged = load_pairs(path, columns=Columns("input,instruction")).rows
    assert flagged[0].question == "Bonjour Translate"


def test_a_choice_is_not_taken_for_a_long_answer(write):
    with pytest.raises(InputError, match="no answer column"):
        load_pairs(write("a.csv", "question,A,B,C\nWhy?,x,y,z\n"))
    assert load_pairs(write("b.csv", "Q,A\nWhy?,x\n")).rows[0].answer == "x"
