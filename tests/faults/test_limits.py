"""Input past a limit is refused under a cap on memory and processor time."""

import gzip
import json
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from whyfor.data import limits

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's"),
]

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from whyfor.cli.main import main
main()
"""
ROW = {"question": "q", "choices": ["a", "b"], "answer": "a", "rationale": "r"}


def packed(start, filler):
    """Two gigabytes, in a file of two megabytes."""
    return lambda path: path.write_bytes(
        gzip.compress(start) + gzip.compress(filler * (2**24 // len(filler))) * 128
    )


def row(**changes):
    return lambda path: path.write_text(json.dumps(ROW | changes) + "\n" + json.dumps(ROW))


def stray_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, list(ROW))
        sheet.write("XFD1048576", "x")


def swollen_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(33):
            part.write(b" " * 2**24)


CASES = {
    "line.csv.gz": (packed(b"a,b\n", b"x"), "over 16,000,000 characters"),
    "line.jsonl.gz": (packed(b'{"a": 1}\n{"a": 2}\n', b"x"), "over 16,000,000 characters"),
    "document.json.gz": (packed(b"[\n", b'{"a": 1},\n'), "over 512 MB"),
    "whole.parquet.gz": (packed(b"PAR1", b"x"), "over 512 MB"),
    "cell.jsonl": (row(question="x" * (limits.CELL_CHARACTERS + 1)), "over 1,000,000 characters"),
    "nested.json": (lambda path: path.write_text("[" * 10**6), "nested"),
    "deep.jsonl": (row(note=json.loads("[" * 17 + "]" * 17)), "nested"),
    "stray.xlsx": (stray_cell, "column XFD and row 1,048,576"),
    "swollen.xlsx": (swollen_workbook, "over 512 MB"),
}


def refusal(*arguments):
    run = subprocess.run([sys.executable, "-c", CAPPED, *arguments], capture_output=True, text=True)
    assert run.returncode == 2, run.stderr
    return run.stderr


@pytest.mark.parametrize("name", CASES)
def test_rows_and_triples(name, tmp_path):
    write, message = CASES[name]
    write(tmp_path / name)
    assert message in refusal("convert", tmp_path / name)
    if not name.endswith(".jsonl"):  # those hold no triples
        assert message in refusal("graph", "build", tmp_path / name, "--out", tmp_path / "graph")


def test_choices(tmp_path):
    row(choices=["a", *map(str, range(50_000))])(tmp_path / "rows.jsonl")
    assert "100" in refusal("convert", tmp_path / "rows.jsonl").splitlines()[-1]
