"""Records from JSON Lines and JSON documents, and lists and records saved as a cell's text."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from whyfor.core.errors import InputError
from whyfor.data.cells import CellError, Fault, Number, as_cell, is_encodable, quoted
from whyfor.data.split_names import split_column, split_named
from whyfor.data.text import lines_of, not_text, utf8_lines, whole_bytes

_LISTS_IN_A_ROW = re.compile(r".*(choices|options)|answers|messages|conversations?", re.I)
_ASKS = re.compile(r"question|query|prompt|instruction|title|^q$", re.I)


parse_json = json.JSONDecoder(
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda name: Number("" if name == "NaN" else name),
    strict=False,
).decode
#: It takes half the time, but refuses NaN, control characters and half an emoji.
_parse_strictly = msgspec.json.Decoder(float_hook=Number).decode


def is_json_lines(path: Path, encoding: str, streaming: bool) -> bool:
    """Whether the file has a record on each line. Its name often says otherwise."""
    named_so = ".jsonl" in path.name.lower() or ".ndjson" in path.name.lower()
    try:
        lines = lines_of(path, encoding, (lambda *_: None) if named_so and streaming else None)
        top = list(islice(filter(str.strip, lines), 2))
        if len(top) < 2:
            return not top or (named_so and top[0].lstrip().startswith("{"))
        if named_so and top[0].strip() not in ("[", "{") and not top[0].startswith("[{"):
            return True
        parse_json(top[0])
    except (ValueError, RecursionError):  # a line too long for JSON Lines is a ValueError too
        return False
    return True


def json_lines(
    path: Path, encoding: str, streaming: bool, on_broken: Callable[[int, str], None]
) -> Iterator[tuple[int, Any]]:
    """Only a streaming pass reads on past an endless line. Any other is refused there at once."""
    if streaming:
        return parsed_lines(enumerate(utf8_lines(path, encoding, on_broken), 1), on_broken)
    return parsed_lines(enumerate(lines_of(path, encoding), 1), on_broken)


def parsed_lines(
    lines: Iterable[tuple[int, str | bytes]], on_broken: Callable[[int, str], None]
) -> Iterator[tuple[int, Any]]:
    """In a line that is given as bytes, a whole number may come as an `int`."""
    for number, line in lines:
        if isinstance(line, bytes):
            try:
                record = _parse_strictly(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                line = line.decode(errors="surrogateescape").replace("\r\n", "\n")
            else:
                yield number, record
                continue
        try:
            if not is_encodable(line):
                on_broken(number, not_text(line, "utf-8"))
            elif line.strip():
                yield number, parse_json(line)
        except json.JSONDecodeError as error:
            fault = Fault(f"not valid JSON ({error.msg}). Mend or remove the line")
            on_broken(number, fault.holding(line))
        except RecursionError:
            on_broken(number, Fault("values are nested too deep. Flatten them").holding(line))


def json_document(path: Path, encoding: str) -> list[Any]:
    try:
        document = parse_json(whole_bytes(path).decode(encoding).lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}, at character "
            f"{error.colno}). Mend it there."
        ) from error
    except UnicodeError as error:
        raise InputError(f"{path} is not all {encoding}. Save it as UTF-8.") from error
    except RecursionError as error:
        raise InputError(f"{path}: values are nested too deep. Flatten them.") from error
    if isinstance(document, dict):
        return records_in(document, str(path))
    if not isinstance(document, list):
        raise InputError(f"{path} holds no rows. Give a list of records.")
    return document


def records_in(document: Mapping[str, Any], name: str) -> list[Any]:
    """The rows of a record that holds them by column, by id, by split or under one key."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    tables = {
        key: rows
        for key, rows in document.items()
        if isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)
    }
    if tables and all(map(split_named, tables)):
        column = split_column(name for rows in tables.values() for row in rows for name in row)
        return [{**row, column: key} for key, rows in tables.items() for row in rows]
    by_column = all(isinstance(v, list | tuple) and len(v) == len(values[0]) for v in values)
    if by_column and len(tables) < len(values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    is_one_task = isinstance(document.get("data"), dict) and any(  # Label Studio's
        "result" in annotation for annotation in tables.get("annotations", ())
    )
    if tables and (is_one_task or all(_is_a_cell(document, key) for key in tables)):
        return [document]
    if len(tables) > 1:
        raise InputError(f"{name} holds several lists of rows: {quoted(tables)}. Keep one.")
    if tables:
        return next(iter(tables.values()))
    if values and all(isinstance(value, dict) for value in values):
        if all(str(key).isdigit() for key in values[0]):  # as pandas writes a frame
            return [{key: cells.get(n) for key, cells in document.items()} for n in values[0]]
        return [{"id": key, **row} for key, row in document.items()]
    return [document]


def _is_a_cell(document: Mapping[str, Any], key: str) -> bool:
    """Whether a list of records is one row's choices, answers or turns, and not the rows."""
    names = {str(name).lower() for name in document}
    is_in_a_row = _LISTS_IN_A_ROW.fullmatch(str(key)) or {"question", "answer"} <= names
    return bool(is_in_a_row) and not any(_ASKS.search(str(name)) for name in document[key][0])


_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMPY = re.compile(
    rf"(?<!\\)({_QUOTED}|\}}(?=\s*\{{))(?:\s*,)?(\s*:)?"  # an item, and the mark after it
    r"|\barray(?=\()|,\s*dtype=[^()]{1,20}"
)
_TEXTS = re.compile(r"""\[\s*(['"])[^\0]*['"]\s*\]""")


def literal(text: str) -> list[Any] | dict[Any, Any] | None:
    """The list or record that JSON, Python or numpy wrote as this text, else `None`."""
    if not text.startswith(("[", "{", "(")):
        return None
    try:
        return parse_json(text)
    except (ValueError, RecursionError):
        pass
    # numpy prints `array(..., dtype=...)`, and no commas: Python would run its strings together.
    text = _NUMPY.sub(lambda found: found[1] + (found[2] or ",") if found[1] else "", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    if isinstance(value, list | tuple):
        return [str(item) if item is None or isinstance(item, bool) else item for item in value]
    return value if isinstance(value, dict) else None


def nested(cell: Any) -> Any:
    """The list or record in a cell, also where CSV has made text of it."""
    if isinstance(cell, tuple) or getattr(cell, "ndim", 0) > 0:  # as a frame holds a list
        return list(cell)
    try:
        saved = literal(cell.strip()) if isinstance(cell, str) else None
        return cell if saved is None else as_cell(saved)
    except CellError:
        return cell


def listed(cell: Any) -> list[Any]:
    """The items of a list, or of a list of texts saved as text. Any other cell is one item."""
    if isinstance(cell, str) and _TEXTS.fullmatch(cell.strip()):
        return [str(item) for item in literal(cell.strip()) or [cell]]
    return cell if isinstance(cell, list) else [cell]
