"""A user's rows, written out again with all their columns."""

import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from whyfor.core.errors import InputError
from whyfor.core.files import replacing
from whyfor.core.progress import log
from whyfor.data import parquet
from whyfor.data.cells import as_cell, quoted
from whyfor.data.chats import turns_in, with_reply
from whyfor.data.records import Number
from whyfor.data.sources import Source
from whyfor.data.split_names import UNSPLIT

Record = dict[str, Any]

_TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
_SUFFIXES = (*_TEXT_SUFFIXES, ".parquet", ".xlsx")
#: What a spreadsheet would run. "-1" and "- a point" can call nothing, and stay as they are.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-].*[(|!])", re.DOTALL)
_WORKBOOK_ROWS, _WORKBOOK_CELL = 1_048_575, 32_767


def originals(source: Source) -> Iterator[Record]:
    """Each row as its file holds it, table by table. Rows of a split gain a `split` column."""
    for split, table in source.tables:
        for _, record in table.originals():
            yield record if split == UNSPLIT else {**record, "split": split}


def with_cell(record: Record, column: str, text: str) -> Record:
    """The record with new text in a column, or in one field of it. A list stays a list."""
    outer, _, field = column.partition(".")
    if column not in record and field and isinstance(record.get(outer), dict):
        return {**record, outer: with_cell(record[outer], field, text)}
    if turns := turns_in(record.get(column)):
        turns = with_reply(turns, text)
        return {**record, column: json_text(turns) if isinstance(record[column], str) else turns}
    return {**record, column: [text] if isinstance(record.get(column), list) else text}


def suffix_of(path: Path) -> str:
    """The format that a path names, without any `.gz`."""
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in (_TEXT_SUFFIXES if name.endswith(".gz") else _SUFFIXES) or path.is_dir():
        raise InputError(
            f"Cannot write rows to {path}: name a file that ends in {', '.join(_SUFFIXES)}."
        )
    return suffix


def write_rows(path: Path, rows: Sequence[Record], columns: Iterable[str] = ()) -> None:
    """`columns` come first, and make the header of a file with no rows."""
    suffix = suffix_of(path)
    header = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    if lossy := [key for key in header if any(_holds(r.get(key), _is_binary) for r in rows[:100])]:
        log.warning(f"Binary data does not survive a copy. Take {quoted(lossy)} from the input.")
    opener: Callable[..., Any] = gzip.open if path.name.lower().endswith(".gz") else open
    with replacing(path) as draft:
        if suffix == ".parquet":
            if any(_holds(row, _is_huge) for row in rows):
                raise InputError("Parquet cannot hold whole numbers past 2^63. Write .jsonl.")
            parquet.write_parquet(
                draft, (json_text(dict.fromkeys(header) | row) for row in rows), header
            )
        elif suffix == ".xlsx":
            _write_workbook(draft, header, rows)
        else:
            # The mark tells Excel that a CSV is UTF-8.
            encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
            with opener(draft, "wt", encoding=encoding, errors="replace", newline="") as file:
                _write_text(file, suffix, header, rows)


def _is_binary(value: Any) -> bool:
    return isinstance(value, bytes)


def _is_huge(value: Any) -> bool:
    digits = str(value).lstrip("-") if isinstance(value, Number | int) else ""
    return digits.isdecimal() and (len(digits) > 19 or int(digits) >= 2**63)


def _holds(value: Any, test: Callable[[Any], bool]) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return test(value) or any(_holds(each, test) for each in inner)


def _write_text(file: TextIO, suffix: str, header: list[str], rows: Sequence[Record]) -> None:
    if suffix == ".json":
        file.write("[\n" + ",\n".join(map(json_text, rows)) + "\n]\n")
    elif suffix in (".jsonl", ".ndjson"):
        file.writelines(json_text(row) + "\n" for row in rows)
    else:
        writer, guarded = csv.writer(file, delimiter="," if suffix == ".csv" else "\t"), 0
        for cells in [header, *([flat(row.get(key)) for key in header] for row in rows)]:
            inert = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]
            guarded += inert != cells
            writer.writerow(inert)
        if guarded:
            log.warning(
                f"In {guarded:,} rows, text that a spreadsheet would run as a formula got a "
                "leading '. A .jsonl, .parquet or .xlsx file keeps it exactly."
            )


def _write_workbook(path: Path, header: list[str], rows: Sequence[Record]) -> None:
    import xlsxwriter

    lines = [header, *([flat(row.get(key)) for key in header] for row in rows)]
    if len(rows) > _WORKBOOK_ROWS or any(len(c) > _WORKBOOK_CELL for cells in lines for c in cells):
        raise InputError(
            f"A workbook holds {_WORKBOOK_ROWS:,} rows, and {_WORKBOOK_CELL:,} characters a cell. "
            "These rows need more: write .jsonl or .parquet."
        )
    packed = io.BytesIO()  # XlsxWriter would hide a full disk in an exception of its own
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(lines):
            for place, cell in enumerate(cells):
                sheet.write_string(number, place, cell.encode(errors="replace").decode())
    path.write_bytes(packed.getbuffer())


def flat(value: Any) -> str:
    cell = as_cell(value)
    return cell if isinstance(cell, str) else json_text(value)


_quoted = partial(json.dumps, ensure_ascii=False)


def json_text(value: Any) -> str:
    """Unlike `json.dumps`, this writes a number as it was typed: 1.50 stays 1.50."""
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{json_text(str(k))}: {json_text(v)}" for k, v in value.items()) + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_text, value)) + "]"
    if hasattr(value, "tolist"):
        return json_text(value.tolist())
    if isinstance(value, str):  # some readers take U+2028 for a line end; half an emoji breaks all
        return (
            json.dumps(value)
            if re.search("[\x85\u2028\u2029\ud800-\udfff]", value)
            else _quoted(value)
        )
    if isinstance(value, int | float) and abs(value) < float("inf"):
        return json.dumps(value)
    return json_text(text) if (text := as_cell(value)) else "null"
