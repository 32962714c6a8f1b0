import json

import pytest

from whyfor.core.errors import InputError
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus, load_pairs, load_questions
from whyfor.data.examples import Example

COLOURS = ("red", "None", "blue")
NLI = ("entailment", "neutral", "contradiction")


def row(answer="red", choices=COLOURS, question="Which?", **more):
    return {"question": question, "choices": choices, "answer": answer, "rationale": "r", **more}


def load(data, **columns):
    return load_corpus(data, columns=Columns(**columns))


def answers(data, **columns):
    return [example.answer for example in load(data, **columns).rows]


@pytest.mark.parametrize(
    "choices",
    [
        {"choices": list(COLOURS)},
        {"Options": "red | None | blue"},
        {"choices": "red, None, blue"},
        {"choices": json.dumps(COLOURS)},
        {"choices": "['red', None, 'blue']"},
        {"choices": "['red' 'None'\n 'blue']"},
        {"choices": "A) red B) None C) blue"},
        {"choices": ["A. red", "B. None", "C. blue"]},
        {"choices": {"A": "red", "B": "None", "C": "blue"}},
        {"choices": {"label": list("ABC"), "text": COLOURS}},
        {"choices": [{"label": k, "text": t} for k, t in zip("ABC", COLOURS, strict=True)]},
        {"A": "red", "B": "None", "C": "blue", "D": ""},
        {"Option 3": "blue", "Option 1": "red", "Option 2": "None"},
        {"ending0": "red", "ending1": "None", "ending2": "blue"},
    ],
)
def test_layouts_of_choices(choices):
    corpus = load(
        [{"Question": " Which? ", **choices, "ANSWER": "b.", "Explanation": ["a.", "b."]}]
    )
    example = corpus.rows[0]
    assert example == Example("1", "Which?", COLOURS, "None", "a. b.", example.group)


def test_fifteen_choices_keep_their_order():
    options = {f"choice_{n}": f"c{n}" for n in sorted(range(1, 16), key=str)}
    example = load([{"question": "q", **options, "answer": "O", "rationale": "r"}]).rows[0]
    assert (example.choices, example.answer) == (tuple(f"c{n}" for n in range(1, 16)), "c15")


@pytest.mark.parametrize(
    "typed",
    [["\xa0RED\0", "blue."], ["a", "(C)"], [0, 2], [1, 3.0], ["A) red", "Option C"], ["red", "c"]],
)
def test_spellings_of_answers(typed):
    assert answers([row(answer) for answer in typed]) == ["red", "blue"]


def test_a_blank_choice_keeps_its_letter_and_a_file_its_own_labels():
    example = load([row("C", ["x", "", "z"])]).rows[0]
    assert (example.choices, example.answer) == (("x", "z"), "z")
    assert answers([row("1", {"1": "x", "2": "y"}), row("A", {"B": "x", "A": "y"})]) == ["x", "y"]
    assert answers([row(True, ["No", "Yes"])]) == ["Yes"]


@pytest.mark.parametrize(
    ("rows", "settled"),
    [
        ([row(1), row(2)], {"index0": ["None", "blue"], "index1": ["red", "None"]}),
        ([row(2, ["2", "1"])], {"text": ["2"], "index1": ["1"]}),
        ([row("a", ["b", "a"])], {"text": ["a"], "letter": ["b"]}),
    ],
)
def test_two_readings_stop_until_the_flag_settles_them(rows, settled):
    with pytest.raises(InputError, match="--answer-format " + " or ".join(settled)):
        load(rows)
    assert {name: answers(rows, answer_format=name) for name in settled} == settled


def test_faulty_rows_are_counted(caplog):
    rows = [
        row("-", split="train"),
        row("-", ["+", "-"], "Sign?", split="Train"),
        row("x", ["x", "x", "y"], split="dev", rationale=""),
        row(split="train"),
    ]
    corpus = load(rows)
    assert (corpus.dropped, [example.id for example in corpus.rows]) == (1, ["2", "3", "4"])
    assert {k: len(rows) for k, rows in corpus.splits.items()} == {"train": 2, "validation": 1}
    for fault in ("dropped: 1", "choice, kept: 1", "rationale, kept: 1", "training rows: 1"):
        assert fault in caplog.text


@pytest.mark.parametrize("labels", [[0, 1, 2, -1], ["Entailment", "neutral", "contradiction", "-"]])
def test_nli(labels):
    rows = [{"sentence1": "P", "sentence2": "H", "gold_label": x, "reason": "r"} for x in labels]
    corpus = load(rows)
    assert (corpus.labels, corpus.dropped, tuple(answers(rows))) == (NLI, 1, NLI)
    assert corpus.rows[0].question == "what is the relation between P and H?"
    assert corpus.rows[0].group == "P"


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["good", "bad", "Good", "good"], ("bad", "good")),
        ([True, False], ("false", "true")),
        ([1, -1], ("-1", "1")),
    ],
)
def test_the_label_set_becomes_the_choices(typed, labels):
    corpus = load([{"text": "t", "label": label, "rationale": "r"} for label in typed])
    assert corpus.labels == corpus.rows[0].choices == labels
    assert {example.answer for example in corpus.rows} == set(labels)


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ([row(), row("green")], {}, "row 2: the answer 'green' is not one of the choices"),
        ([row(0), row(3)], {}, "is not one of the choices"),
        ([row("A) blue")], {}, "is not one of the choices"),
        ([row(label="red")], {}, "'answer', 'label'. Choose with --answer"),
        ([row()], {"rationale": "why"}, "no column 'why'.*'question', 'choices'"),
        ([row(rationale=" ")], {}, "empty in every row.*'question', 'choices'"),
        ([{"question": "q", "answer": "a"}], {}, "no rationale column.*'question', 'answer'"),
        ([row(question="")], {}, "row 1: 'question' is empty"),
        ([row(choices=["red"])], {}, "row 1: fewer than two choices"),
        ([row(choices=["red"] * 101)], {}, "at most 100"),
        ([row("a", "x, y"), row("a", "x, y, z")], {}, "cannot tell where the choices"),
        ([row(split="fold1")], {}, "'fold1', not a split"),
        ([row("-")], {}, "no rows with an answer"),
        (
            [{"q": "q", "answer": n, "reason": "r"} for n in range(60)],
            {"answer_format": "text"},
            "open answers",
        ),
        ("cose-v1", {}, "Did you mean cose-v1.0"),
        ("missing/rows.csv", {}, "no file or folder"),
        (7, {}, "Cannot read rows from"),
    ],
)
def test_refusals(rows, columns, message):
    with pytest.raises(InputError, match=message):
        load(rows, **columns)


def test_folder_and_eval(write, tmp_path):
    for name in ("set/train-0.jsonl", "set/train-1.jsonl", "set/dev.jsonl", "set/test.jsonl"):
        write(name, json.dumps(row(question=name)))
    corpus = load_corpus(tmp_path / "set", eval=[row(question="other")])
    assert [each.id for each in corpus.rows] == ["train-1", "train-2", "validation-1", "eval-1"]
    assert [each.question for each in corpus.splits["test"]] == ["other"]
    write("set/train_old.csv", "a,b")
    with pytest.raises(InputError, match="several files that could be the train split"):
        load(tmp_path / "set")


def test_frames_and_datasets(tmp_path):
    import datasets
    import pandas

    rows = [row(0, list(COLOURS)), row(None, list(COLOURS)), row(2, list(COLOURS))]
    dataset = datasets.Dataset.from_list(rows)
    for data in (pandas.DataFrame(rows), dataset, dataset.to_pandas().convert_dtypes()):
        assert answers(data) == ["red", "blue"]
    both = datasets.DatasetDict(train=dataset, test=dataset)
    assert list(load(both).splits) == ["train", "test"]

    reviews = datasets.Dataset.from_dict({"text": ["a", "b"], "label": [1, 0], "why": ["r", "s"]})
    reviews = reviews.cast_column("label", datasets.ClassLabel(names=["bad", "good"]))
    reviews.to_parquet(tmp_path / "reviews.parquet")
    assert answers(reviews) == answers(tmp_path / "reviews.parquet") == ["good", "bad"]


def test_pairs_and_questions(write):
    rows = [
        {"title": "Why?", "selftext": "I wonder.", "answers": {"text": ["Best.", "Next."]}},
        {"title": "How?", "selftext": "", "answers": {"text": []}},
    ]
    corpus = load_pairs(rows)
    pair = Example("1", "Why?", (), "Best.", "", "why", also=("Next.",), context="I wonder.")
    assert corpus.splits == {"all": [pair]}
    assert corpus.dropped == 1
    assert load_questions(write("q.txt", "\ufeffWhy, then?\r\n\r\nHow?")) == ["Why, then?", "How?"]
    assert load_questions(write("q.csv", "id,Query\n1,Why?\n")) == ["Why?"]
    assert load_questions(write("one.csv", 'question\n"Why, then?"\n')) == ["Why, then?"]
