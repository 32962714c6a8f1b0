"""The data sets that have a name, in their publishers' layouts, from a folder or a download."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.data.cells import Row
from whyfor.data.columns import plain
from whyfor.data.download import fetch, hub_files
from whyfor.data.exports.published import COMVE_QUESTION
from whyfor.data.files import Tables, file_tables
from whyfor.data.records import json_lines
from whyfor.data.split_names import files_by_split
from whyfor.data.tables import Table, read_table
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


Loader = Callable[[Locate], Rows]

#: REVELIO's Table 3: the training, validation and test rows that it took of ELI5.
ELI5_ROWS = (5000, 100, 1000)
#: What a loader raises on files that parse, but are not the publishers'.
_MISFITS = (KeyError, TypeError, AttributeError, IndexError)


@dataclass(frozen=True)
class NamedSet:
    kind: str  # "rationales" or "lfqa", which is also its folder's parent
    folder: str
    #: By the file that marks each layout. The first is the one that is downloaded.
    layouts: dict[str, Loader] = field(default_factory=dict)
    published_rows: tuple[int, ...] = ()  # by split; checks the downloads with no checksum
    hub: str = ""
    #: By split, the most rows that are drawn unless a flag says otherwise.
    usual_rows: dict[str, int] = field(default_factory=dict)


def _cose(version: str) -> NamedSet:
    layouts: dict[str, Loader] = {f"cose_train_{version}_processed.jsonl": partial(cose, version)}
    return NamedSet("rationales", f"cose_{version}", layouts)


SETS = {
    "cose-v1.0": _cose("v1.0"),
    "cose-v1.11": _cose("v1.11"),
    "ecqa": NamedSet(
        "rationales",
        "ecqa",
        {"ecqa.jsonl": ecqa, "parquet/train.parquet": ecqa_parquet},
        (7_598, 1_090, 2_194),
    ),
    "esnli": NamedSet(
        "rationales",
        "esnli",
        {"esnli_train_1.csv": esnli, "esnli_valid.json": esnli_json},
    ),
    "comve": NamedSet("rationales", "comve", {"Training  Data/subtaskA_data_all.csv": comve}),
    "eli5": NamedSet(
        "lfqa",
        "eli5",
        hub="sentence-transformers/eli5:pair",
        usual_rows={"train": ELI5_ROWS[0], "test": ELI5_ROWS[2]},
    ),
    "aquamuse": NamedSet("lfqa", "aquamuse", hub="google-research-datasets/aquamuse:abstractive"),
}


def usual_rows(name: str | None, split: str, available: int, for_more: str) -> int | None:
    """How many rows to draw when no flag says: `None` for all. `for_more` ends the note."""
    most = SETS[name].usual_rows.get(split) if name else None
    if most is None or available <= most:
        return None
    log.info(
        f"Drawing {most:,} of {name}'s {available:,} {split} rows, as many as the REVELIO paper "
        f"took. For more, give {for_more}."
    )
    return most


def open_named(name: str, data_dir: Path | None) -> Tables:
    spec = SETS[name]
    if data_dir is None:
        return file_tables(hub_files(spec.hub, refresh=False)) if spec.hub else _downloaded(name)
    root = expanded(data_dir)
    for folder in (root / spec.kind / spec.folder, root / spec.folder, root):
        if tables := open_publishers_folder(name, folder):
            return tables
        if folder.is_dir() and folder.name == spec.folder:
            splits = files_by_split((path.name for path in folder.iterdir()), str(folder))
            return file_tables({s: [folder / n for n in names] for s, names in splits.items()})
    raise InputError(
        f"{name} is not in {data_dir}: there is no folder {spec.kind}/{spec.folder}. Correct "
        "--data-dir (or WHYFOR_DATA_DIR), or leave it out to download the set."
    )


def open_publishers_folder(name: str, folder: Path) -> Tables:
    """The set's tables, or none if the folder is not laid out as that set."""
    for marker, load in SETS[name].layouts.items():
        if (folder / marker).is_file():
            try:
                return _tables(name, load(folder.joinpath))
            except _MISFITS as error:
                raise InputError(
                    f"The files in {folder} are not {name}'s as published, or do not belong "
                    f"together ({error!r}). Copy them again."
                ) from error
    return []


@cache
def addresses() -> dict[str, tuple[str, str | None]]:
    """Each file's address and checksum, by its path in a data folder."""
    lines = Path(__file__).with_name("named_files.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {path: (url, sha256[0] if sha256 else None) for path, url, *sha256 in rows}


def _downloaded(name: str) -> Tables:
    spec, unchecked = SETS[name], []
    advice = f"If you have {name}'s files, name their folder with --data-dir."

    def locate(file: str) -> Path:
        url, sha256 = addresses()[f"{spec.folder}/{file}"]
        path = fetch(url, sha256, advice=advice)
        if sha256 is None:
            unchecked.append(path)
        return path

    try:
        splits = next(iter(spec.layouts.values()))(locate)
        counts = tuple(map(len, splits.values()))
        if spec.published_rows not in ((), counts):
            raise InputError(f"{counts} rows, not {spec.published_rows}")
    except (InputError, *_MISFITS) as error:
        for path in unchecked:
            path.unlink()
        raise WhyforError(
            f"The download of {name} is not as published ({error}), so it was not kept. {advice}"
        ) from error
    return _tables(name, splits)


def _tables(name: str, splits: Rows) -> Tables:
    def table(split: str) -> Table:
        rows = splits[split]
        return Table(f"{name} ({split})", list(rows[0]), lambda _: enumerate(rows, 1))

    return [(split, table(split)) for split in splits]
