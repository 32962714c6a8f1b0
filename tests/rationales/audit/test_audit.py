import json
import subprocess
import sys

import pytest

import whyfor


def row(id, rationale, question=None, choices=("cat", "dog", "hen"), answer="cat", **more):
    question = question or f"Which animal is number {id}?"
    fields = {"id": id, "question": question, "choices": list(choices), "answer": answer}
    return {**fields, "rationale": rationale, "split": "train", "who": "x", **more}


ROWS = [
    row("clean", "It purrs and keeps its claws in.", answer="dog"),
    row("names", "Cats purr when content."),
    row("inside", "A category of scattered things.", answer="hen"),
    row("wrong", "A dog barks at strangers."),
    *(row(f"junk{n}", "Rivers flow through valleys" + "." * n, who="y") for n in range(3)),
    row("empty", " ", answer="dog"),
    row("short", "soft fur", answer="hen"),
    row("restates", "It chases mice in barns.", "What chases mice in barns?", answer="dog"),
    row("twice", "It has no feathers at all.", choices=("cat", "dog", "dog")),
    row("shared", "Whiskers help it hunt.", "what chases mice in barns", split="test"),
]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "rows.json"
    path.write_text(json.dumps(ROWS))
    return path


def test_each_kind_has_exactly_its_rows():
    result = whyfor.audit(ROWS)
    assert result.rows == 12
    assert {finding["kind"]: finding["ids"] for finding in result.findings} == {
        "names_answer": ["names"],
        "names_wrong_choice": ["wrong"],
        "boilerplate": ["junk0", "junk1", "junk2"],
        "empty": ["empty"],
        "no_reason": ["restates"],
        "short": ["short"],
        "restates_question": ["restates"],
        "duplicate_choices": ["twice"],
        "shared_question": ["shared"],
        "in_benchmark": ["restates"],
        "negation": ["twice"],
    }
    assert all(f["count"] == len(f["ids"]) and f["advice"] for f in result.findings)


def test_imbalance_and_negation_by_class():
    rows = [
        {"question": f"q{n}", "label": "no" if n < 10 else "yes", "rationale": f"it isn't row{n}"}
        for n in range(100)
    ]
    for affirming in rows[55:]:
        affirming["rationale"] = affirming["rationale"].replace("isn't", "is")
    result = whyfor.audit(rows)
    assert {f["kind"]: f["count"] for f in result.findings} == {
        "label_imbalance": 90,
        "negation": 55,
    }
    assert result.classes == {
        "no": {"rows": 10, "negation": 10},
        "yes": {"rows": 90, "negation": 45},
    }


def test_a_breakdown_by_annotator():
    result = whyfor.audit(ROWS, by="who")
    (boilerplate,) = (f for f in result.findings if f["kind"] == "boilerplate")
    assert (result.by, boilerplate["by"]) == ({"x": 9, "y": 3}, {"x": 0, "y": 3})


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ([], 0),
        (["0.3"], 0),
        (["0.2"], 1),
        (["empty=0"], 1),
        (["boilerplate=0.5", "0.2"], 0),
        (["5"], 2),
        (["x=0"], 2),
    ],
)
def test_the_threshold_sets_the_exit_code(cli, file, limits, code):
    assert cli("audit", file, *(f"--fail-above={limit}" for limit in limits)).code == code


def test_it_needs_no_torch(file):
    program = "import sys; sys.modules['torch'] = None; from whyfor.cli.main import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", program, "audit", file], capture_output=True, text=True
    )
    assert "'Rivers flow through valleys' (3 times)" in run.stdout


def test_a_wholly_empty_rationale_column_lists_the_columns():
    with pytest.raises(whyfor.InputError, match=r"empty in every row.*'who'"):
        whyfor.audit([each | {"rationale": ""} for each in ROWS])
