"""Numbers and dates, as people and programs write them. All else is text, `007` too."""

import calendar
import re
import unicodedata
from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

ValueType = Literal["number", "date", "text"]

#: How programs write an empty cell. `NA` and `None` are not here, since they are also words.
NO_VALUE = frozenset(
    {"", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "\\N"}
    | {"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!"}
)
#: A column is of a type if this share of its distinct cells are.
MOST_CELLS = 0.8

_DIGIT = re.compile(r"[0-9０-９]")
_SPACED = re.compile(r"-?[1-9]\d{0,2}( \d{3})+\.\d+|-?[1-9]\d{0,2} \d{3}")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")  # a float would lose the zeros, or the last digits
_NUMBER = re.compile(
    r"(?P<sign>[-−]?)[$€£¥]? ?(?P<digits>(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)"
    r"(?:\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?|[eE][-+][0-9]{1,2})?|\.[0-9]+) ?[%€]?"
)
_TIME = (
    r"(?:[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)[.\d]*)?)?(?:Z|[-+]\d\d:?\d\d)?"
)
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[A-Za-z]{3,9})\.?"
_DATES = [
    re.compile(pattern + _TIME)
    for pattern in (
        r"\+?(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?:{_DAY}[- ])?{_MONTH},?[- ](?P<year>\d{{4}})",
        rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    )
]
_DAY_FIRST = re.compile(rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{4}}){_TIME}")
_MONTH_FIRST = re.compile(rf"(?P<month>\d\d?)[-/](?P<day>\d\d?)[-/](?P<year>\d{{4}}){_TIME}")
_MONTHS = "january february march april may june july august september october november december"
MONTHS = _MONTHS.split()
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, len(name))
}
_SWAP_MARKS = str.maketrans(",.", ".,")


class Value(NamedTuple):
    type: ValueType
    #: A date is a fractional year, so that it compares with a bare year: 2 July 2019 is 2019.5.
    number: float


class Column(NamedTuple):
    """How the cells of one column were read."""

    type: ValueType
    #: Of each cell that is of that type.
    values: dict[str, Value]
    #: What a user should know of the reading, as the end of a sentence about the column.
    note: str = ""


def parse(text: str) -> Value | None:
    """The number or date that `text` spells. `03/04/2019` is neither without its column."""
    if len(text) > 40 or not _DIGIT.search(text):
        return None
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    if _SPACED.fullmatch(text):  # but 555 123 456 is a telephone's
        text = text.replace(" ", ",")
    if found := _NUMBER.fullmatch(text):
        number = float(found["digits"].replace(",", ""))
        return None if is_code(text) else Value("number", -number if found["sign"] else number)
    for pattern in _DATES:
        if date := _date(pattern, text):
            return date
    dates = {_date(_DAY_FIRST, text), _date(_MONTH_FIRST, text)} - {None}
    return dates.pop() if len(dates) == 1 else None


def is_code(text: str) -> bool:
    """Whether these digits name something, as `02134` does, and count nothing."""
    return bool(_CODE.fullmatch(text))


def read_column(cells: Collection[str]) -> Column:
    """Type a column from its distinct cells. Only one spelling of numbers or dates may fit all."""
    digital = [cell for cell in cells if _DIGIT.search(cell)]
    worded = len(cells) - len(digital)
    if not digital or any(map(is_code, digital)):
        return Column("text", {})
    usual = {cell: value for cell in digital if (value := parse(cell))}
    if len(usual) < len(digital):
        swapped = {cell: parse(cell.translate(_SWAP_MARKS)) for cell in digital}
        if all(value and value.type == "number" for value in swapped.values()):
            usual = {cell: value for cell, value in swapped.items() if value}
        orders = [
            dates for order in (_DAY_FIRST, _MONTH_FIRST) if (dates := _all_dates(order, digital))
        ]
        if len(orders) == 2:
            return Column("text", {}, "is text, since its dates could have the day or month first")
        usual = orders[0] if orders else usual
    dates = {cell: value for cell, value in usual.items() if value.type == "date"}
    # Among dates, a bare year is one too.
    years = {c: Value("date", v.number) for c, v in usual.items() if len(c) == 4 and c.isdigit()}
    numbers = {cell: value for cell, value in usual.items() if value.type == "number"}
    kind: ValueType = "date" if dates and len(dates | years) >= len(numbers) else "number"
    values = dates | years if kind == "date" else numbers
    strays = sorted(cell for cell in cells if cell not in values)
    # One word, such as "unknown", does not make text of a short column.
    if len(values) >= MOST_CELLS * len(cells) or (len(strays) == worded == 1 < len(values)):
        note = f"holds {kind}s, but for text such as {strays[0]!r}" if strays else ""
        return Column(kind, values, note)
    is_mixed = 2 * len(values) >= len(cells)
    return Column(
        "text", {}, f"is text, since it mixes {kind}s with other text" if is_mixed else ""
    )


def _all_dates(pattern: re.Pattern[str], cells: list[str]) -> dict[str, Value]:
    dates = {}
    for cell in cells:
        if not (date := _date(pattern, cell)):
            return {}
        dates[cell] = date
    return dates


def _date(pattern: re.Pattern[str], text: str) -> Value | None:
    if not (found := pattern.fullmatch(text)):
        return None
    year, month = int(found["year"]), found["month"].lower()
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    day = int(found["day"] or 1)
    try:
        moment = datetime(year, _MONTH_NUMBERS.get(month) or int(month), day, hour, minute, second)
    except ValueError:
        return None
    days = (moment - datetime(year, 1, 1)).total_seconds() / 86400
    return Value("date", year + days / (365 + calendar.isleap(year)))
