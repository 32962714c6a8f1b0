import csv
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from whyfor.core.errors import InputError
from whyfor.data import limits
from whyfor.data.tables import read_table

ROWS = [
    {"question": "Is the café open, or not?", "answer": "None", "note": 'one\n"two"; three'},
    {"question": "Who’s the agent?", "answer": "007", "note": "NA"},
    {"question": "What is left?", "answer": "1.50", "note": ""},
]
GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def delimited(delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(GRID)
    return text.getvalue()


def cells(path, **options):
    return [row for _, row in read_table(path, **options).rows()]


FORMS = {
    "plain.csv": delimited(),
    "bom.csv": delimited(end="\r\n").encode("utf-8-sig"),
    "semicolons.csv": delimited(";"),
    "hint.csv": "sep=;\n" + delimited(";"),
    "tabs.tsv": delimited("\t"),
    "excel.txt": delimited("\t", "\r\n").encode("utf-16"),
    "windows.csv": delimited().encode("cp1252"),
    "title.csv": "Batch 3, March\n\n" + delimited() + ",,\n\n",
    "padded-title.csv": "Batch 3;;\n;;\n" + delimited(";"),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "list.json": json.dumps(ROWS, indent=1),
    "list.jsonl": json.dumps(ROWS),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "columns.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "frame.json": json.dumps({k: {n: row[k] for n, row in enumerate(ROWS)} for k in ROWS[0]}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_cells(write, name):
    assert cells(write(name, FORMS[name])) == ROWS


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("Pourquoi fond-elle à côté du feu ? Elle est réchauffée très vite.", "cp1252"),
        ("Janet’s ducks swim at 20°C.", "cp1252"),
        ("Proč led taje? Protože je příliš teplo a slunce svítí.", "cp1250"),
        ("Почему тает лёд? Потому что становится тепло.", "cp1251"),
        ("なぜ氷は溶けるのですか。暖かくなるからです。", "cp932"),
        ("Is the café open?", "utf-16-le"),
    ],
)
def test_a_late_line_tells_the_encoding(write, text, encoding):
    content = ("question,answer\n" + "Why?,So\n" * 3000 + f"{text},So\n").encode(encoding)
    assert cells(write("a.csv", content))[-1]["question"] == text


def test_a_stray_byte_does_not_garble_utf8(write):
    with pytest.raises(InputError, match="stops being utf-8"):
        cells(write("a.csv", "a,b\né,1\nü,2\n".encode() + b"\xe9,3\n"))


def test_workbook_under_a_title(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Batch 3"], [], *GRID, ["Sum?", 4, True]]:
        book.active.append(row)
    book.save(tmp_path / "rows.xlsx")
    last = {"question": "Sum?", "answer": "4", "note": "true"}
    assert list(read_table(tmp_path / "rows.xlsx").rows()) == list(enumerate([*ROWS, last], 4))


def test_parquet_keeps_lists_whatever_its_name(tmp_path, write):
    pq.write_table(pa.table({"n": [7], "xs": [["a", "NA"]], "z": [None]}), tmp_path / "p.parquet")
    content = (tmp_path / "p.parquet").read_bytes()
    for path in (write("it's [1].parquet", content), write("p.parquet.gz", gzip.compress(content))):
        assert cells(path) == [{"n": "7", "xs": ["a", "NA"], "z": ""}]


def test_rows_are_numbered_by_line_and_can_be_read_twice(write):
    table = read_table(write("rows.csv", "Title\n" + delimited()))
    assert [n for n, _ in table.rows()] == [n for n, _ in table.rows()] == [3, 5, 6]


def test_json_numbers_stay_as_typed_and_late_keys_are_columns(write):
    path = write("rows.jsonl", '{"a": 1.50}\n{"a": null, "b": [1, true]}\n')
    assert cells(path) == [{"a": "1.50", "b": ""}, {"a": "", "b": ["1", "true"]}]


def test_unquoted_tabs_without_a_header(write):
    path = write("rows.tsv", '"a" b\tc\n"d\te\n')
    assert cells(path, header=False) == [{"1": '"a" b', "2": "c"}, {"1": '"d', "2": "e"}]


def test_broken_lines_can_be_counted(write):
    broken = []
    path = write("rows.csv", 'a,b\n1,2\n1,2,3\n"4,5\n6,7\n')
    assert [row["a"] for row in cells(path, on_broken=lambda n, _: broken.append(n))] == ["1", "6"]
    assert broken == [3, 4]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.json", "[]", "is empty"),
        ("a.jsonl", "", "is empty"),
        ("a.csv", "a,b,c\n" + "1,2,3,4\n" * 5, "line 2: 4 cells for 3 columns"),
        ("a.csv", "a,b\n1,2\n1,2,3\n", "line 3: 3 cells for 2 columns"),
        ("a.csv", "a,b\n1,2,3\n", "line 2: 3 cells for 2 columns"),
        ("a.csv", 'a,b\n1,2\n1,"2\n3,4\n', "line 3: a quoted cell"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "line 2: not valid JSON"),
        ("a.json", '[{"a": 1},\n{"a"}]', "line 2: not valid JSON"),
        ("a.jsonl", '{"a": ' + "[" * 30 + "]" * 30 + "}", "nested"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.csv", "a,b\n1,2\n1," + "x" * (limits.CELL_CHARACTERS + 1), "line 3: a cell is over"),
        ("a.csv.gz", gzip.compress(delimited().encode())[:-20], "cut off"),
        ("a.parquet", b"PAR1 and no more", "damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", "not a workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_file(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        cells(write(name, content))


def test_unpacked_size_is_limited(write, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        cells(write("a.json.gz", gzip.compress(json.dumps(ROWS).encode())))
