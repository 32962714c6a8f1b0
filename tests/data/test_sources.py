import json

import openpyxl
import pytest

from whyfor.core.errors import InputError
from whyfor.data.corpus import load_corpus
from whyfor.data.tables import read_table


def grid(*numbers):
    return [["question", "answer", "reason"], *([f"Q{n}?", 100 + n, "So."] for n in numbers)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(path)
    return path


def sizes(data):
    return {split: len(rows) for split, rows in load_corpus(data).splits.items()}


def test_sheets_are_shards_or_splits_and_notes_are_passed_over(tmp_path):
    path = tmp_path / "book.xlsx"
    notes = [["Read me"], ["Each row is a question."]]
    assert sizes(workbook(path, Notes=notes, May=grid(1, 2), June=grid(3))) == {"all": 3}
    assert sizes(workbook(path, Test=grid(3), Train=grid(1, 2))) == {"train": 2, "test": 1}


@pytest.mark.parametrize("other", [{"Key": [["a", "b"], [1, 2]]}, {"Test": grid(3)}])
def test_sheets_that_do_not_go_together_need_a_choice(other, tmp_path):
    path = workbook(tmp_path / "book.xlsx", May=grid(1, 2), **other)
    with pytest.raises(InputError, match=r"several sheets.*book\.xlsx:May"):
        load_corpus(path)
    with pytest.raises(InputError, match="several sheets"):
        read_table(path)
    assert sizes(f"{path}:May") == {"all": 2}
    with pytest.raises(InputError, match="no sheet 'July'"):
        load_corpus(f"{path}:July")


@pytest.fixture
def folder(tmp_path):
    def write(name, number):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(dict(zip(*grid(number), strict=True))))
        return tmp_path

    write("train.jsonl", 1)
    write("test.jsonl", 2)
    return write


@pytest.mark.parametrize("name", ["extra.jsonl", "more/train.jsonl"])
def test_a_stray_file_of_rows_stops_the_run(folder, name):
    place = folder(name, 3)
    with pytest.raises(InputError, match=f"also holds '{name}'"):
        load_corpus(place)


def test_a_stray_in_a_pattern_or_among_splits_in_memory_stops_it_too(folder):
    with pytest.raises(InputError, match=r"also holds .*extra"):
        load_corpus(folder("extra.jsonl", 3) / "*.jsonl")
    rows = [dict(zip(*grid(1), strict=True))]
    with pytest.raises(InputError, match="does not know: 'extra'"):
        load_corpus({"train": rows, "extra": rows})


def test_a_graph_notes_and_an_earlier_selection_are_no_strays(folder):
    folder("kept.jsonl", 1)
    place = folder("kept.dropped.jsonl", 2)
    (place / "graph.tsv").write_text("head\trelation\ttail\na\tb\tc\n")
    (place / "about.json").write_text('{"licence": "MIT"}')
    assert sizes(place) == {"train": 1, "test": 1}


def test_a_split_that_cannot_be_read_stops_the_run(folder):
    assert sizes(folder("test.jsonl.zst", 2)) == {"train": 1, "test": 1}
    with pytest.raises(InputError, match=r"also holds 'dev\.jsonl\.zst'"):
        load_corpus(folder("dev.jsonl.zst", 3))


def test_a_split_column_is_read_as_the_names_of_files_are():
    names = ["train_sft", "test", "test-ood"]
    rows = [dict(zip(*grid(n), strict=True), split=name) for n, name in enumerate(names)]
    assert sizes(rows) == {"train": 1, "test": 2}


def test_a_folders_workbook_is_read_and_its_hidden_sheet_is_named(folder, caplog):
    book = openpyxl.Workbook()
    hidden = book.create_sheet("Old")
    hidden.sheet_state = "hidden"
    for line in grid(3):
        book.active.append(line)
        hidden.append(line)
    book.save((place := folder("train.jsonl", 1)) / "dev.xlsm")
    with caplog.at_level("INFO", "whyfor"):
        assert sizes(place) == {"train": 1, "validation": 1, "test": 1}
    assert "read only by name: 'Old'" in caplog.text
