import csv
import json

import pytest

import whyfor
from whyfor.core.errors import InputError
from whyfor.data.columns import Columns
from whyfor.data.copies import originals, with_cell
from whyfor.data.corpus import load_corpus
from whyfor.data.sources import open_source


def annotation(id, who, mood, why, **more):
    results = [
        {"from_name": "mood", "to_name": "t", "type": "choices", "value": {"choices": [mood]}},
        {"from_name": "comment", "to_name": "t", "type": "textarea", "value": {"text": why}},
        {"from_name": "stars", "to_name": "t", "type": "rating", "value": {"rating": id}},
        {"from_id": "a", "to_id": "b", "type": "relation"},
    ]
    return {"id": id, "completed_by": who, "result": results, "was_cancelled": False} | more


def span(start, text):
    return {"start": start, "end": start + len(text), "text": text, "labels": ["Evidence"]}


def task(id, text, *annotations):
    return {"id": id, "annotations": list(annotations), "data": {"body": text}, "predictions": []}


TASKS = [
    task(
        7,
        "The tea was cold and weak.",
        annotation(1, 1, "Sad", ["Nobody likes that.", "It is a moan."]),
        annotation(2, {"id": 2, "email": "b@example.org"}, "Sad", ["Two faults are listed."]),
        annotation(3, 3, "Glad", ["Never sent."], was_cancelled=True),
    ),
    task(8, "What a fine day.", annotation(4, 1, "Glad", ["The weather is praised."])),
    task(9, "Nobody read this."),
    task(10, "Thanks a lot.", annotation(5, 1, "Glad", [""])),
]
READ = [
    ("7", "The tea was cold and weak.", "Sad", "Nobody likes that. It is a moan."),
    ("7", "The tea was cold and weak.", "Sad", "Two faults are listed."),
    ("8", "What a fine day.", "Glad", "The weather is praised."),
    ("10", "Thanks a lot.", "Glad", ""),
]
FLAT = [
    {"id": 7, "text": "The tea was cold and weak.", "mood": "Sad", "stars": [{"rating": 1}]}
    | {"why": {"text": ["Nobody likes that.", "It is a moan."]}, "annotator": 1}
    | {"label": [span(21, "weak"), span(12, "cold")], "annotation_id": 1},
    {"id": 8, "text": "What a fine day.", "mood": "Glad", "stars": [{"rating": 4}]}
    | {"why": "The weather is praised.", "annotator": 1}
    | {"label": [span(7, "fine")], "annotation_id": 4},
]


def read(data, **flags):
    return [(r.id, r.question, r.answer, r.rationale) for r in whyfor.convert(data, **flags)]


def saved(path, rows):
    if path.suffix == ".json":
        path.write_text(json.dumps(rows, indent=2))
        return path
    with path.open("w", newline="") as file:
        delimiter = "\t" if path.suffix == ".tsv" else ","
        writer = csv.DictWriter(
            file, sorted(rows[0]), quoting=csv.QUOTE_NONNUMERIC, delimiter=delimiter
        )
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {k: v if isinstance(v, str | int) else json.dumps(v) for k, v in row.items()}
            )
    return path


def test_each_annotation_that_was_sent_is_a_row(tmp_path):
    assert read(saved(tmp_path / "tasks.json", TASKS)) == read(TASKS) == READ
    corpus = load_corpus(TASKS, columns=Columns(by="annotator", group="stars", id="annotation_id"))
    assert [(r.id, r.by, r.group) for r in corpus.rows[:2]] == [
        ("1", "1", "1"),
        ("2", "b@example.org", "2"),
    ]
    assert corpus.dropped == 1


def test_a_tasks_own_answer_and_rationale_come_before_a_verdict_on_them():
    tasks = [
        each | {"data": {"question": f"q{n}", "answer": "ab"[n], "rationale": "Its own."}}
        for n, each in enumerate(TASKS[1::2])
    ]
    assert read(tasks) == [("8", "q0", "a", "Its own."), ("10", "q1", "b", "Its own.")]
    assert read(tasks, question="data.question", rationale="comment")[0][3] == READ[2][3]


@pytest.mark.parametrize("name", ["min.json", "rows.csv", "rows.tsv"])
def test_the_flat_exports_lose_their_wrapping(name, tmp_path):
    file = saved(tmp_path / name, FLAT)
    assert read(file, answer="mood") == [READ[0], READ[2]]
    assert [row[3] for row in read(file, answer="mood", rationale="label")] == ["cold weak", "fine"]
    assert [row[2] for row in read(file, answer="stars")] == ["1", "4"]
    with pytest.raises(InputError, match="Name it with --answer"):
        read(file)  # `label` holds highlights


def test_a_task_alone_and_a_copy_in_parquet(tmp_path):
    (file := tmp_path / "7.json").write_text(json.dumps(TASKS[0] | {"predictions": [{"id": 1}]}))
    rows = whyfor.convert(file, answer_format="open")
    assert [row.rationale for row in rows] == [READ[0][3], READ[1][3]]
    tasks = [TASKS[1], task(7, READ[0][1], TASKS[0]["annotations"][0])]
    whyfor.select(tasks, audit_only=True, out=(out := tmp_path / "kept.parquet"))
    assert read(out) == [READ[2], READ[0]]


def test_a_flat_export_that_lost_its_own_columns(tmp_path):
    rows = [{key: row[key] for key in row if key != "annotation_id"} for row in FLAT]
    assert read(saved(tmp_path / "rows.csv", rows), answer="mood") == [READ[0], READ[2]]


def test_a_header_that_was_retyped_is_still_known(tmp_path):
    rows = [{key.replace("_", " ").title(): cell for key, cell in row.items()} for row in FLAT]
    assert read(saved(tmp_path / "rows.csv", rows), answer="mood") == [READ[0], READ[2]]


def test_highlights_are_the_rationale_where_nothing_was_typed():
    def highlighted(n, mood, *spans):
        results = [{"from_name": "label", "type": "labels", "value": each} for each in spans]
        results.append({"from_name": "mood", "type": "choices", "value": {"choices": [mood]}})
        return task(n, f"text {n}", {"id": n, "result": results})

    tasks = [highlighted(1, "Sad", span(9, "weak"), span(2, "cold")), highlighted(2, "Glad")]
    assert read(tasks) == [("1", "text 1", "Sad", "cold weak"), ("2", "text 2", "Glad", "")]


def test_several_choices_are_refused_and_a_tasks_json_is_left_alone(tmp_path):
    options = {"label": ["A", "B"], "text": ["Sad", "Glad"]}
    rows = [row | {"options": options} for row in FLAT]
    assert (
        whyfor.convert(saved(tmp_path / "a.csv", rows), answer="mood")[0].choices == options["text"]
    )
    rows[1]["mood"] = {"choices": ["Sad", "Glad"]}
    with pytest.raises(InputError, match="line 3: 'mood' lists several answers"):
        read(saved(tmp_path / "a.csv", rows), answer="mood")


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv", "xlsx"])
def test_select_writes_tasks_that_read_again(suffix, tmp_path):
    out = tmp_path / f"kept.{suffix}"
    result = whyfor.select(saved(tmp_path / "tasks.json", TASKS), audit_only=True, out=out)
    assert read(out) == READ[:3]
    kept, dropped = (
        list(originals(open_source(path, None, "rationales"))) for path in (out, result.dropped_out)
    )
    assert list(kept[0]) == list(TASKS[0])
    assert [str(row["id"]) for row in dropped] == ["9", "10"]
    if suffix == "json":
        first, second, cancelled = TASKS[0]["annotations"]
        assert json.loads(out.read_text()) == [
            TASKS[0] | {"annotations": [first, cancelled]},
            TASKS[0] | {"annotations": [second]},
            TASKS[1],
        ]


def test_a_rewrite_lands_in_the_annotation():
    rows = [with_cell(row, "comment", "New.") for row in originals(open_source(TASKS, None, ""))]
    assert read(rows) == [(*row[:3], "New.") for row in READ]
    assert list(rows[0]) == list(TASKS[0])
