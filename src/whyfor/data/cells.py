"""Cells are text, or lists and records of text, whatever the file or frame held."""

import base64
import datetime
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from whyfor.data import limits

Row = dict[str, Any]

#: How tools and people write that a number is not there, in lower case.
MISSING = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"})


class CellError(ValueError):
    """A fault in one row. Whoever knows the file and the row adds them to the message."""


class Fault(str):
    """Why a row cannot be read, together with what it held: a record, cells or a line."""

    content: Any = ""

    def holding(self, content: Any) -> "Fault":
        self.content = content
        return self


class Number(str):
    """A JSON number, kept as typed: 1.50 is not 1.5. pandas' NaN is the empty one."""

    __slots__ = ()

    @property
    def value(self) -> int | float | None:
        if self.lstrip("-").isdecimal() and len(self) < 300:
            return int(self)
        return float(self) if self else None


def as_cell(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        if len(value) > limits.CELL_CHARACTERS:
            raise CellError(f"a cell is over {limits.CELL_CHARACTERS:,} characters. Shorten it")
        return str(value)
    if type(value) is int:
        return str(value)
    if depth > limits.NESTING:
        raise CellError(f"values are nested over {limits.NESTING} deep. Flatten them")
    if isinstance(value, (list, tuple)):
        return [as_cell(item, depth + 1) for item in value]
    if isinstance(value, (dict, Mapping)):
        return {str(key): as_cell(item, depth + 1) for key, item in value.items()}
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # spreadsheets and frames keep whole numbers as floats
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        try:
            return as_cell(value.decode())
        except ValueError:  # A picture or a sound is known by its digest.
            return digest(value)
    if hasattr(value, "getbands"):  # Pillow's images
        return digest(value.tobytes())
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return as_cell(value.tolist(), depth + 1)
    return str(value)


def text_of(cell: Any, column: str) -> str:
    """A cell as one trimmed text. A list of sentences is joined."""
    if isinstance(cell, str):
        if "\r" in cell:
            cell = cell.replace("\r\n", "\n").replace("\r", "\n")
        if not cell.isascii():  # Word processors leave no-break spaces.
            cell = whole_characters(cell).replace("\xa0", " ")
        return (cell.replace("\0", "") if "\0" in cell else cell).strip()  # Exports pad with NULs.
    if isinstance(cell, list):
        return " ".join(filter(None, (text_of(item, column) for item in cell)))
    fields = ", ".join(islice(inner_names(column, cell), 60))
    raise CellError(f"{column!r} holds a record, not text. Name one of its fields: {fields}")


def inner_names(name: str, cell: Any) -> Iterator[str]:
    """The dotted names of the texts in a cell, through the first item of any list of records."""
    if isinstance(cell, dict):
        for key, field in cell.items():
            yield from inner_names(f"{name}.{key}", field)
    elif isinstance(cell, list) and cell and isinstance(cell[0], dict) and "role" not in cell[0]:
        yield from inner_names(f"{name}.0", cell[0])
    else:
        yield name


def all_text(cell: Any) -> str:
    """Every text in a cell, however it is nested."""
    if isinstance(cell, str):
        return text_of(cell, "")
    parts = cell.values() if isinstance(cell, dict) else cell
    return " ".join(filter(None, map(all_text, parts)))


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()


def is_encodable(text: str) -> bool:
    try:
        if not text.isascii():
            text.encode("utf-16")  # It refuses what UTF-8 does, in half the time.
    except UnicodeError:
        return False
    return True


def whole_characters(text: str) -> str:
    """Half an emoji, as JSON holds it after a cut, becomes `?`: nothing could encode it."""
    return text if is_encodable(text) else text.encode(errors="replace").decode()


def quoted(texts: Iterable[str], most: int = 30, longest: int | None = 60) -> str:
    """A short list for a message."""
    shown = [repr(f"{t[: longest - 3]}..." if longest and len(t) > longest else t) for t in texts]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def flat(value: Any) -> str:
    """A file's own value as one text, with nothing lost: a list as JSON, binary data in base64."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            return base64.b64encode(value).decode()
    is_nested = isinstance(value, dict | list | tuple) or not isinstance(
        cell := as_cell(value), str
    )
    return json_text(value) if is_nested else cell


def json_text(value: Any) -> str:
    """The value as JSON. Unlike in `json.dumps`, 1.50 stays 1.50."""
    if isinstance(value, Number):
        return str(value) or "NaN"
    if isinstance(value, str):
        return _json_string(value)
    if isinstance(value, dict):
        fields = (f"{_json_string(str(key))}: {json_text(each)}" for key, each in value.items())
        return "{" + ", ".join(fields) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_text, value)) + "]"
    if hasattr(value, "tolist"):
        return json_text(value.tolist())
    if isinstance(value, int | float) and abs(value) < float("inf"):
        return json.dumps(value)
    return _json_string(text) if (text := flat(value)) else "null"


def _json_string(text: str) -> str:
    """Some readers take U+2028 for a line end, and half an emoji breaks them all."""
    is_safe = text.isascii() or (
        is_encodable(text) and not any(map(text.__contains__, "\x85\u2028\u2029"))
    )
    return json.encoder.encode_basestring(text) if is_safe else json.dumps(text)
