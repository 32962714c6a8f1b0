"""A user's row as text in the database, with every value and type that its file held.

A row of JSON or CSV is stored as a JSON object. One with values that JSON lacks, such as Parquet's
bytes or a workbook's dates, is stored in a list, and each such value beside the name of its type.
"""

import base64
import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from typing import Any
from uuid import UUID

from whyfor.data.cells import Number, flat, json_text
from whyfor.data.copies import JsonLine, Record, json_line
from whyfor.data.records import parse_json

_MICROSECOND = timedelta(microseconds=1)
#: How to write and read each type, by its name. Arrow gives nanoseconds in pandas' two types.
_TYPES: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "list": (lambda items: list(map(_tagged, items)), lambda items: list(map(_typed, items))),
    "tuple": (lambda items: list(map(_tagged, items)), lambda items: tuple(map(_typed, items))),
    "bytes": (lambda data: base64.b64encode(data).decode(), base64.b64decode),
    "datetime": (datetime.isoformat, datetime.fromisoformat),
    "date": (date.isoformat, date.fromisoformat),
    "time": (time.isoformat, time.fromisoformat),
    "timedelta": (lambda span: span // _MICROSECOND, lambda count: count * _MICROSECOND),
    "Timestamp": (str, lambda text: import_module("pandas").Timestamp(text)),
    "Timedelta": (str, lambda text: import_module("pandas").Timedelta(text)),
    "Decimal": (str, Decimal),
    "UUID": (str, UUID),
    "Number": (str, Number),
}


def text_of(record: Record) -> str:
    if isinstance(record, JsonLine):
        return json_line(record).decode()
    return json_text(record) if _is_json(record) else json.dumps([_tagged(record)])


def record_of(text: str) -> Record:
    return parse_json(text) if is_plain(text) else _typed(json.loads(text)[0])


def is_plain(text: str) -> bool:
    """Whether the stored text is the row's own line of JSON."""
    return text.startswith("{")


def _is_json(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_json, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | bool)


def _tagged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tagged(each) for key, each in value.items()}
    if (name := type(value).__name__) in _TYPES:
        return [name, _TYPES[name][0](value)]
    return value if value is None or isinstance(value, str | int | float) else flat(value)


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _typed(each) for key, each in value.items()}
    return _TYPES[value[0]][1](value[1]) if isinstance(value, list) else value
