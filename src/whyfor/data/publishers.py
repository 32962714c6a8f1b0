"""The named sets' rows, from files laid out as their publishers have them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data.cells import Row
from whyfor.data.columns import plain
from whyfor.data.exports.published import COMVE_QUESTION
from whyfor.data.records import json_lines
from whyfor.data.tables import read_table
from whyfor.data.text import lines_of

#: Gives the local path of a file in the set's folder, downloading it if need be.
Locate = Callable[[str], Path]
Rows = dict[str, list[Row]]

COMVE_FILES = {
    "train": ("Training  Data", "A_data_all", "A_answers_all", "C_answers_all"),
    "validation": ("Dev Data", "A_dev_data", "A_gold_answers", "C_gold_answers"),
    "test": ("Test Data", "A_test_data", "A_gold_answers", "C_gold_answers"),
}
_ESNLI_COLUMNS = {
    "pairid": "id",
    "sentence1": "premise",
    "sentence2": "hypothesis",
    "goldlabel": "label",
    **{f"explanation{n}": f"explanation_{n}" for n in (1, 2, 3)},
    "workerid": "WorkerId",
}


def _records(path: Path) -> Iterator[Any]:
    """Read JSON Lines in one pass. The keys are known, so none is looked for."""

    def refuse(number: int, reason: str) -> None:
        raise InputError(f"{path}, line {number}: {reason}.")

    return (record for _, record in json_lines(path, "utf-8", False, refuse))


def _rows(path: Path, header: bool = True) -> Iterator[Row]:
    return (row for _, row in read_table(path, header=header).rows())


def _commonsense_questions(path: Path) -> Iterator[Row]:
    for record in _records(path):
        choices = {each["label"]: each["text"] for each in record["question"]["choices"]}
        yield {
            "id": record["id"],
            "question": record["question"]["stem"],
            "choices": list(choices.values()),
            "answer": choices[record["answerKey"]],
        }


def cose(version: str, locate: Locate) -> Rows:
    splits = {}
    for split, word in (("train", "train"), ("validation", "dev")):
        explained = _records(locate(f"cose_{word}_{version}_processed.jsonl"))
        reasons = {record["id"]: record["explanation"] for record in explained}
        splits[split] = rows = list(_commonsense_questions(locate(f"{word}_rand_split.jsonl")))
        for row in rows:
            row["rationale"] = reasons[row["id"]]["open-ended"]
            row["selected"] = reasons[row["id"]]["selected"]
    return splits


def ecqa(locate: Locate) -> Rows:
    """The authors' explanations, joined to CommonsenseQA and cut by the authors' split."""
    explained: dict[str, Row] = {}
    for record in _records(locate("ecqa.jsonl")):
        if record.keys() >= {"positives", "negatives", "explanation"}:
            columns = {
                "taskA_pos": "\n".join(record["positives"]),
                "taskA_neg": "\n".join(record["negatives"]),
                "taskB": record["explanation"],
            }
            explained.setdefault(record["id"], columns)  # the authors' script keeps the first too
    questions = {
        row["id"]: row
        for word in ("train", "dev")
        for row in _commonsense_questions(locate(f"cqa/{word}_rand_split.jsonl"))
    }
    splits = {}
    for split, word in (("train", "train"), ("validation", "val"), ("test", "test")):
        ids = map(str.strip, lines_of(locate(f"author_split/{word}_ids.txt"), "utf-8"))
        splits[split] = [questions[key] | explained[key] for key in ids if key in explained]
    return splits


def ecqa_parquet(locate: Locate) -> Rows:
    splits = ("train", "validation", "test")
    return {split: list(_rows(locate(f"parquet/{split}.parquet"))) for split in splits}


def esnli(locate: Locate) -> Rows:
    def rows(*parts: str) -> Iterator[Row]:
        for part in parts:
            table = read_table(locate(f"esnli_{part}.csv"))
            found = {plain(column): column for column in table.columns}
            kept = {new: found[old] for old, new in _ESNLI_COLUMNS.items() if old in found}
            for _, row in table.rows():
                picked = {new: row[old] for new, old in kept.items()}
                # A row with a blank sentence asks nothing: it is dropped as one with no label.
                whole = picked["premise"].strip() and picked["hypothesis"].strip()
                yield picked if whole else picked | {"label": ""}

    parts = {"train": ("train_1", "train_2"), "validation": ("dev",), "test": ("test",)}
    return {split: list(rows(*each)) for split, each in parts.items()}


def esnli_json(locate: Locate) -> Rows:
    """The hub's schema as JSON Lines; the training rows may be samples in `train_sample/`."""
    validation = locate("esnli_valid.json")
    samples = sorted(validation.parent.glob("train_sample/*/*.json"))
    train = samples or [locate("esnli_train.json")]
    paths = {"train": train, "validation": [validation], "test": [locate("esnli_test.json")]}
    return {
        split: [row for path in each for row in _records(path)] for split, each in paths.items()
    }


def comve(locate: Locate) -> Rows:
    splits = {}
    for split, (folder, *parts) in COMVE_FILES.items():
        sentences, answers, reasons = (locate(f"{folder}/subtask{part}.csv") for part in parts)
        nonsense = {row["1"]: row["2"] for row in _rows(answers, header=False)}
        why = {row["1"]: row for row in _rows(reasons, header=False)}
        splits[split] = [
            {
                "id": f"{split}-{row['id']}",  # each split counts its ids from 0
                "question": COMVE_QUESTION,
                "choices": [row["sent0"], row["sent1"]],
                "answer": row[f"sent{nonsense[row['id']]}"],
                "rationale": why[row["id"]]["2"],
                "rationale_2": why[row["id"]]["3"],
                "rationale_3": why[row["id"]]["4"],
            }
            for row in _rows(sentences)
        ]
    return splits
