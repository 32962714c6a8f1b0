import json

import pytest

from whyfor.core.errors import InputError
from whyfor.data.copies import originals, write_rows
from whyfor.data.sources import open_source
from whyfor.data.tables import read_table

LINE = '{"id": "007", "n": 1.50, "when": "2020-01-02", "tags": ["a", "é"], "ok": true, "x": null}'


def read(path):
    return list(originals(open_source(path, None, "rationales")))


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "in.jsonl").write_text(LINE, encoding="utf-8")
    return read(tmp_path / "in.jsonl")


def test_json_is_copied_as_typed(rows, tmp_path):
    write_rows(tmp_path / "out.jsonl", rows)
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == LINE + "\n"


def test_parquet_keeps_types_and_guesses_none(rows, tmp_path):
    write_rows(tmp_path / "it's [1].parquet", rows)
    assert read(tmp_path / "it's [1].parquet") == [json.loads(LINE)]


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "xlsx"])
def test_grids_hold_each_value_as_text(rows, suffix, tmp_path):
    write_rows(tmp_path / f"out.{suffix}", rows)
    flat = {"n": "1.50", "tags": '["a", "é"]', "ok": "true", "x": ""}
    assert read(tmp_path / f"out.{suffix}") == [json.loads(LINE) | flat]


def test_no_spreadsheet_runs_a_cell(tmp_path):
    texts = ["=1+1", "@x", "-2+cmd|' /C x'!A0", "-1", "- a point"]
    rows = [{"n": "x", "text": text} for text in texts]
    for name, kept in (("out.csv", [f"'{t}" for t in texts[:3]] + texts[3:]), ("out.xlsx", texts)):
        write_rows(tmp_path / name, rows)
        assert [row["text"] for row in read(tmp_path / name)] == kept


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_no_rows_leave_the_header(suffix, tmp_path):
    write_rows(tmp_path / f"out.{suffix}", [], ["a", "b"])
    assert open_source(tmp_path / f"out.{suffix}", None, "rationales").tables[0][1].columns == [
        "a",
        "b",
    ]


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="characters a cell"):
        write_rows(tmp_path / "out.xlsx", [{"a": "x" * 40_000}])
    with pytest.raises(InputError, match="name a file that ends in"):
        write_rows(tmp_path / "out.txt", [])
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize("row", [{"note": "a", "Note": "b"}, {"": "a", "b": "c"}, {"a": "\ud83d"}])
def test_rows_that_parquet_cannot_hold_are_refused(row, tmp_path):
    with pytest.raises(InputError, match=r"Write \.jsonl"):
        write_rows(tmp_path / "rows.parquet", [row])


def test_a_column_of_mixed_types_is_text_in_parquet(tmp_path):
    write_rows(tmp_path / "rows.parquet", [{"answer": "a"}, {"answer": 7}])
    assert [row["answer"] for _, row in read_table(tmp_path / "rows.parquet").rows()] == ["a", "7"]


def test_parquet_keeps_whole_numbers_whole_or_says_that_it_cannot(tmp_path, caplog):
    rows = [{"n": 1234567890123456789}, {"n": -1}]
    write_rows(tmp_path / "a.parquet", rows)
    assert [row for _, row in read_table(tmp_path / "a.parquet").originals()] == rows
    with pytest.raises(InputError, match="past 2"):
        write_rows(tmp_path / "a.parquet", [{"n": [2**63 + 5]}])
    write_rows(tmp_path / "a.parquet", [{"image": {"bytes": b"\xff"}}])
    assert "Take 'image' from the input" in caplog.text
