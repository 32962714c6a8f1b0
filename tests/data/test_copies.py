import csv
import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import whyfor
from whyfor.core.errors import InputError
from whyfor.data.copies import originals, write_rows
from whyfor.data.corpus import load_corpus
from whyfor.data.files import file_table
from whyfor.data.grids import Dialect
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


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz"])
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


SIGNED = """No;question;answer;rationale;;note;note
-7 #1;Negate a + 2.;-(a+2);"- Bracket it (all of it).
- The answer is -(a+2)";=1;'+';@x
+8 b;Negate b - 3.;-(b-3);=> a sign goes before the brackets. The answer is -(b-3);;'=2;- so
- c;Negate c.;-c;;;;
"""


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_what_select_keeps_reads_back_the_same(suffix, tmp_path):
    (source := tmp_path / "in.csv").write_text(SIGNED)
    whyfor.select(source, audit_only=True, out=(out := tmp_path / f"kept.{suffix}"))
    before, after = ([row for _, row in file_table(path).rows()] for path in (source, out))
    assert after == before[:2]
    assert [(row["note"], row["answer"]) for row in after] == [("'+'", "-(a+2)"), ("=2", "-(b-3)")]


def test_a_copy_keeps_its_header_and_separator_and_joins_to_the_report(tmp_path, caplog):
    (source := tmp_path / "in.csv").write_text(SIGNED)
    whyfor.select(source, id="No", audit_only=True, out=tmp_path / "kept.csv").save(
        tmp_path / "report.csv"
    )
    assert (
        "kept.csv: cells that a spreadsheet would run as formulas got a leading ': 8."
        in caplog.text
    )

    def lines(name, delimiter=";"):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file, delimiter=delimiter))

    header, *kept = lines("kept.csv")
    assert header == ["No", "question", "answer", "rationale", "", "note", "note"]
    ids = {row[0] for row in kept + lines("kept.dropped.csv")[1:]}
    assert {row[0] for row in lines("report.csv", ",")[1:]} == ids == {"'-7 #1", "'+8 b", "- c"}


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


def test_rows_that_parquet_cannot_hold_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"half a character\. Write \.jsonl"):
        write_rows(tmp_path / "rows.parquet", [{"a": "\ud83d"}])


def test_the_last_row_may_widen_a_type_in_parquet(tmp_path):
    rows = [{"n": 1, "m": 1, "r": {"a": 1}, "e": {}}] * 2000 + [
        {"n": 0.5, "m": "x", "r": {"b": "y"}}
    ]
    write_rows(tmp_path / "rows.parquet", rows)
    found = pq.read_table(tmp_path / "rows.parquet").to_pylist()
    assert found[0] == {"n": 1, "m": "1", "r": {"a": 1, "b": None}, "e": "{}"}
    assert found[-1] == {"n": 0.5, "m": "x", "r": {"a": None, "b": "y"}, "e": None}


def test_a_column_of_mixed_types_is_text_in_parquet(tmp_path):
    write_rows(tmp_path / "rows.parquet", [{"answer": "a"}, {"answer": 7}])
    assert [row["answer"] for _, row in read_table(tmp_path / "rows.parquet").rows()] == ["a", "7"]


def test_parquet_loses_no_digit(tmp_path):
    rows = [{"n": 1234567890123456789, "huge": 2**64}, {"n": -1, "huge": 1}]
    write_rows(tmp_path / "a.parquet", rows)
    found = pq.read_table(tmp_path / "a.parquet").to_pydict()
    assert found == {"n": [1234567890123456789, -1], "huge": [str(2**64), "1"]}


ASKED = {
    "question": ["What melts ice?", "What do owls hunt?", "What burns?"],
    "choices": [["heat", "cold"], ["clouds", "mice"], ["wood", "ice"]],
    "label": [0, 1, 0],
    "rationale": ["Warm water turns liquid.", "They eat small animals.", ""],
}


def test_a_parquet_copy_has_its_sources_values_and_schema(tmp_path):
    kinds = {
        "png": pa.array([{"bytes": b"\x89\xff" + bytes([n]), "path": None} for n in range(3)]),
        "zoned": pa.array([1, 2, None], pa.timestamp("us", "Europe/Berlin")),
        "nanos": pa.array([1, 2, 3], pa.timestamp("ns", "UTC")),
        "day": pa.array([1, 2, 3], pa.date32()),
        "price": pa.array([Decimal("1.50")] * 3),
        "small": pa.array([0.1, float("inf"), None], pa.float32()),
        "wide": pa.array([2**64 - 1, 0, 1], pa.uint64()),
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "map": pa.array([[("a", 1)], [], None], pa.map_(pa.string(), pa.int8())),
        "nothing": pa.nulls(3),
    }
    notes = {"huggingface": json.dumps({"info": {"features": {"tone": {"names": ["dry", "wet"]}}}})}
    pq.write_table(
        pa.table(ASKED | kinds | {"tone": [1, -1, 0]}, metadata=notes), tmp_path / "in.parquet"
    )
    source = pq.read_table(tmp_path / "in.parquet")
    whyfor.select(tmp_path / "in.parquet", audit_only=True, out=tmp_path / "kept.parquet")
    kept, dropped = (pq.read_table(tmp_path / f"kept{part}.parquet") for part in ("", ".dropped"))
    assert kept.schema.equals(source.schema, check_metadata=True)
    assert kept.to_pylist() == source[:2].to_pylist()
    assert dropped.select(source.column_names).to_pylist() == source[2:].to_pylist()

    whyfor.select(tmp_path / "in.parquet", audit_only=True, out=tmp_path / "kept.jsonl")
    first = read(tmp_path / "kept.jsonl")[0]
    assert (first["tone"], first["png"]["bytes"]) == ("wet", "if8A")
    assert first["zoned"] == "1970-01-01 01:00:00.000001+01:00"


def test_a_workbook_copy_has_its_sources_values_and_types(tmp_path):
    kinds = [7, 0.1 + 0.2, True, "007", "=1", " lead", "a\r\nb", None]
    kinds += [datetime(2020, 1, 2, 3, 4, 5), date(2020, 1, 2), time(3, 4), timedelta(hours=30)]
    header = ["question", "answer", "rationale", *(f"x{n}" for n in range(len(kinds)))]
    row = ["What is 6 * 7?", 42, "Six sevens make 42. The answer is 42.", *kinds]
    write_rows(tmp_path / "in.xlsx", [dict(zip(header, row, strict=True))], (), Dialect(sheet="Q1"))
    whyfor.select(tmp_path / "in.xlsx", audit_only=True, out=tmp_path / "kept.xlsx")
    assert [(v, type(v)) for v in read(tmp_path / "kept.xlsx")[0].values()] == [
        (v, type(v)) for v in row
    ]
    sheet = openpyxl.load_workbook(tmp_path / "kept.xlsx")["Q1"]
    assert "".join(cell.data_type for cell in sheet[2]) == "snsnnbssssndddd"


def test_a_workbooks_errors_read_as_blank_and_stay_errors(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], ["x", "#N/A"], ["y", "#DIV/0!"]):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    assert [row["b"] for _, row in read_table(tmp_path / "in.xlsx").rows()] == ["", ""]
    write_rows(tmp_path / "out.xlsx", read(tmp_path / "in.xlsx"))
    column = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True).active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in column] == [("#N/A", "e"), ("#DIV/0!", "e")]


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_csv_copy_is_its_source_to_the_byte(start, end, tmp_path):
    lines = [
        "question, answer,rationale,note",
        'What is 6 * 7?, 42,"I count by sevens up to the sixth.\r\nThe answer is 42.","a\rb"',
        '  What is 6 * 8?,48,"Doubling eight and tripling gives it.\nThe answer is 48.",  c ',
    ]
    content = (start + "".join(line + end for line in lines)).encode()
    (tmp_path / "in.csv").write_bytes(content)
    whyfor.select(tmp_path / "in.csv", audit_only=True, out=tmp_path / "kept.csv")
    assert (tmp_path / "kept.csv").read_bytes() == content
    assert (
        whyfor.convert(tmp_path / "in.csv")[0]["rationale"]
        == "I count by sevens up to the sixth.\nThe answer is 42."
    )


def test_a_copy_of_files_keeps_a_split_column_of_their_own(tmp_path):
    (tmp_path / "in").mkdir()
    for name, n in (("train", 7), ("test", 8)):
        row = {"question": f"6 * {n}?", "answer": 6 * n, "split": "easy"}
        row["rationale"] = f"Six times {n} is a product. The answer is {6 * n}."
        (tmp_path / "in" / f"{name}.jsonl").write_text(json.dumps(row))
    whyfor.select(tmp_path / "in", audit_only=True, out=tmp_path / "kept.jsonl")
    assert [row["split"] for row in read(tmp_path / "kept.jsonl")] == ["easy", "easy"]
    assert list(load_corpus(tmp_path / "kept.jsonl").splits) == ["train", "test"]


def test_a_copy_of_a_json_file_of_splits_keeps_a_split_column_of_its_own(tmp_path):
    row = {"question": "6 * 7?", "answer": 42, "rationale": "The answer is 42.", "split": "easy"}
    (tmp_path / "in.json").write_text(json.dumps({"train": [row]}))
    whyfor.select(tmp_path / "in.json", audit_only=True, out=tmp_path / "kept.jsonl")
    assert json.loads((tmp_path / "kept.jsonl").read_text()) == row | {"whyfor_split": "train"}


def test_a_parquet_copy_keeps_the_order_of_categories(tmp_path):
    levels = pa.DictionaryArray.from_arrays([2, 0, 1], ["low", "mid", "high"], ordered=True)
    pq.write_table(pa.table(ASKED | {"level": levels}), tmp_path / "in.parquet")
    whyfor.select(tmp_path / "in.parquet", audit_only=True, out=tmp_path / "kept.parquet")
    assert pq.read_table(tmp_path / "kept.parquet")["level"].chunk(0).equals(levels[:2])
