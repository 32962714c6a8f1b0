import json
import subprocess
import sys

import pytest

import whyfor
from whyfor.data.examples import Example, baseline_prompt, infusion_prompt


@pytest.fixture
def quiz(write):
    body = "".join(f"Is {n} wet?,yes,no,A,It rained.\n" for n in range(2000))
    return write("quiz.csv", "Question,A,B,Key,Explanation\n" + body)


def test_prompts():
    example = Example("1", "Wet?", ("yes", "no"), "yes", "it rained", "g")
    assert baseline_prompt(example) == "explain: Wet? choice1: yes choice2: no"
    assert infusion_prompt(example, "<s>") == baseline_prompt(example) + " <s> because it rained"


def test_rows_go_to_standard_output_and_notes_to_standard_error(cli, quiz):
    run = cli("convert", quiz)
    assert json.loads(run.out.splitlines()[0]) == {
        "id": "1",
        "question": "Is 0 wet?",
        "choices": ["yes", "no"],
        "answer": "yes",
        "rationale": "It rained.",
        "baseline": "explain: Is 0 wet? choice1: yes choice2: no",
        "infusion": "explain: Is 0 wet? choice1: yes choice2: no <sep> because It rained.",
    }
    assert "choices = A, B; answer = Key; rationale = Explanation" in run.err
    assert run.out == str(whyfor.convert(quiz)) + "\n"
    assert len(json.loads(cli("convert", quiz, "--json").out)["rows"]) == 2000


def test_the_two_sides_make_the_whole(quiz):
    train, scored = (whyfor.convert(quiz, split=side) for side in ("train", "eval"))
    assert (len(train), len(scored)) == (1600, 400)
    assert len({row["id"] for row in [*train, *scored]}) == 2000


def test_saved_rows_convert_to_themselves_and_are_never_replaced(cli, quiz, tmp_path):
    out = tmp_path / "train.jsonl"
    assert cli("convert", quiz, "--out", out).code == 0
    assert list(whyfor.convert(out)) == list(whyfor.convert(quiz))
    for data in (out, tmp_path):
        run = cli("convert", data, "--out", out)
        assert (run.code, "would replace the input" in run.err) == (2, True)


def test_no_rationale_is_needed():
    assert whyfor.convert([{"q": "?", "a": "x", "b": "y", "answer": "x"}])[0]["rationale"] == ""


def test_a_closed_pipe_is_quiet(quiz):
    command = [sys.executable, "-c", "from whyfor.cli.main import main; main()", "convert", quiz]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
