"""Numbers in digits, LaTeX or English words, and the values that are written with several.

Those are dates, clock times, ratios and numbers in a base. Read as arithmetic, 6:30 would equal
3:15. Each `compare_` function gives `None` unless at least one of the two answers is of its kind.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from text_to_num import text2num

from whyfor.text.checking.comparison import Comparison
from whyfor.text.checking.notation import DOLLAR, bare, undressed
from whyfor.text.lists import word_table

_WORDS = {word: int(value) for value, word in word_table("numbers").items()}
SCALES = {word: int(size) for size, words in word_table("scales").items() for word in words.split()}
_PARTS = {word: int(n) for n, words in word_table("fractions").items() for word in words.split()}
_ONES, _TEENS, _TENS = (
    "|".join(word for word, value in _WORDS.items() if value in span)
    for span in (range(10), range(10, 20), range(20, 100))
)
_SMALL = rf"(?:(?:{_TENS})(?:[ -](?:{_ONES}))?|{_TEENS}|{_ONES})\b"
_LARGE = r"(?:hundred|thousand|million|billion)\b"
#: "Seven eleven" is two numbers.
NUMBER_IN_WORDS = (
    rf"\b(?:(?:minus|negative) )?(?:{_SMALL}|{_LARGE})"
    rf"(?:[ -]{_LARGE}(?:(?: and)? {_SMALL})?|(?<=hundred)(?: and)? {_SMALL}){{0,8}}"
    rf"(?:(?<!ty)[ -](?:{'|'.join(_PARTS)})s?\b)?"
)
_DIGITS = (
    r"(?:\d{1,3}(?:(?:,(?:\\!)?|\{,\}|\\,)\d{3}){1,12}|\d{1,40})(?:\.\d{1,40})?(?!\d)|\.\d{1,40}"
)
_NUMBER = re.compile(
    r"(?<![a-z\d_.])(?P<minus>(?<![)}])[-−])?"
    rf"(?:\\?[${DOLLAR}€£¥] ?)?(?P<late_minus>(?<=[${DOLLAR}€£¥])-)?(?:"
    rf"\\[dt]?frac\{{(?P<over>-?\d{{1,40}})\}}\{{(?P<under>\d{{1,40}})\}}"
    r"|\\[dt]?frac(?P<top>\d)(?P<bottom>\d)"
    rf"|(?P<digits>{_DIGITS})(?: ?/ ?(?P<divisor>\d{{1,40}}))?"
    rf"|(?P<words>{NUMBER_IN_WORDS})"
    r")(?: ?\\?%)?",
    re.IGNORECASE,
)

_DATE_PART = re.compile(r"\d+|(?<![a-z\d])(?!the|of)[a-z]{3}")
_DATE = re.compile(r"\d+([-/.])\d+\1\d+|(?=.*[a-z]{3})(?:the )?\w+\.? (?:of )?\w+\.?,? \d{4}")
_DATE_IN_EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_CLOCK = re.compile(
    r"(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?(?: ?([ap])\.? ?m\.?| o['’]clock)?", re.I
)
_NAMED_TIMES = {"noon": "12 pm", "midnight": "12 am"}
_RATIO_MARK = re.compile(r" ?: ?| to ")
_ASKS_RATIO = re.compile(r"\b(?:ratios?|proportion|scale)\b|比", re.IGNORECASE)
_IN_BASE = re.compile(
    r"\(?(\d[\dA-Fa-f]*|[A-F][\dA-F]*(?=\)?(?:_\{?1[1-6]| )))\)?"
    r"(?:_\{?\(?(\d\d?)\)?\}?| \(?(?:in )?base[ -](\d\d?)\)?)"
)
_PREFIXED = re.compile(r"0([box])([\da-f]+)", re.IGNORECASE)
_BASE_OF_PREFIX = {"b": 2, "o": 8, "x": 16}
_BASE_OF_NAME = {"binary": 2, "octal": 8, "hex": 16}
_BASE_GIVEN = re.compile(r"(?:base[ -]?\$?|\d_\{?)(\d+|[a-z]+)")


def numbers_in(text: str, fractions: bool = True) -> Iterator[tuple[Fraction, tuple[int, int]]]:
    """Each number's value and span. Without `fractions`, `48/2` is two numbers."""
    for found in _NUMBER.finditer(text if fractions else text.replace("/", ":")):
        digits = found["over"] or found["top"] or re.sub(r"[^\d.]", "", found["digits"] or "")
        value = Fraction(digits) if digits else _spelled(found["words"])
        divisor = int(found["under"] or found["bottom"] or found["divisor"] or 1)
        if divisor and value is not None:
            sign = -1 if found["minus"] or found["late_minus"] else 1
            yield sign * value / divisor, found.span()


def _spelled(words: str) -> Fraction | None:
    first, *others = said = re.findall(r"\w+", words.lower())
    sign, said = (-1, others) if first in ("minus", "negative") else (1, said)
    parts = _PARTS.get(said[-1]) or _PARTS.get(said[-1].removesuffix("s"))
    try:
        return Fraction(sign * text2num(" ".join(said[:-1] if parts else said), "en"), parts or 1)
    except ValueError:  # "Five hundred six hundred" is no number.
        return None


@lru_cache(maxsize=100_000)
def number_of(answer: str) -> Fraction | None:
    """The value of an answer that is one number and nothing else."""
    answer = undressed(answer)
    value, span = next(numbers_in(answer), (None, None))
    return value if span == (0, len(answer)) else None


def is_compound(text: str) -> bool:
    return bool(_dates(text) or _clock(text) or _ratio(text) or _in_base(text))


def _dates(text: str, question: str = "") -> set[datetime]:
    """Every day that it may mean: 01/02/2020 is one of two, unless the question gives the order."""
    if not _DATE.fullmatch(text := text.lower()):
        return set()
    forms = ["%b %d %Y", "%d %b %Y", "%Y %m %d"]
    forms += [] if "DD/MM" in question.upper() else ["%m %d %Y"]
    forms += [] if "MM/DD" in question.upper() else ["%d %m %Y"]
    days = set()
    for form in forms:
        with suppress(ValueError):
            days.add(datetime.strptime(" ".join(_DATE_PART.findall(text)), form))
    return days


def compare_dates(gold: str, answer: str, question: str) -> Comparison | None:
    one, other = _dates(gold, question), _dates(answer, question)
    if not (one and other):
        return "unclear" if one or other else None
    if _DATE_IN_EITHER_ORDER.fullmatch(gold) and _DATE_IN_EITHER_ORDER.fullmatch(answer):
        wanted, said = (list(map(int, re.findall(r"\d+", each))) for each in (gold, answer))
        return "equal" if wanted == said else "different"
    if not one & other:
        return "different"
    return "equal" if one == other else "unclear"


class _Time(NamedTuple):
    #: Seconds since midnight.
    seconds: int
    #: Whether it may be twelve hours later, as 5:20 may.
    lacks_half: bool


def _clock(text: str) -> _Time | None:
    found = _CLOCK.fullmatch(_NAMED_TIMES.get(text.lower(), text))
    if not found or text.isdecimal() or (hour := int(found[1])) > (12 if found[4] else 24):
        return None
    lacks_half = not found[4] and 0 < hour <= 12 and found[1][0] != "0"
    if found[4] or lacks_half:
        hour = hour % 12 + (12 if found[4] in ("p", "P") else 0)
    return _Time(hour % 24 * 3600 + int(found[2] or 0) * 60 + int(found[3] or 0), lacks_half)


def compare_times(gold: str, answer: str, question: str) -> Comparison | None:
    one, other = _clock(gold), _clock(answer)
    if not (one or other) or _ASKS_RATIO.search(question):
        return None
    if one and other:
        day = 3600 * (12 if one.lacks_half or other.lacks_half else 24)
        return "different" if (one.seconds - other.seconds) % day else "equal"
    time, rest = (one, answer) if one else (other, gold)
    if time and (hour := number_of(rest)) is not None:  # "At what hour?" has the gold answer 5.
        is_that_hour = Fraction(time.seconds, 3600) in (hour, hour + 12, hour - 12 * (hour == 12))
        return "equal" if is_that_hour and hour.denominator == 1 else "different"
    return "unclear"


def _ratio(text: str) -> list[Fraction]:
    if len(parts := _RATIO_MARK.split(text)) < 2:
        return []
    terms = [term for part in parts if (term := number_of(bare(part))) is not None]
    return terms if len(terms) == len(parts) else []


def compare_ratios(gold: str, answer: str, question: str) -> Comparison | None:
    one, other = _ratio(gold), _ratio(answer)
    if not (one or other):
        return None
    is_asked = bool(_ASKS_RATIO.search(question))
    if one and other:
        if one == other:
            return "equal"
        total, other_total = sum(map(abs, one)), sum(map(abs, other))
        is_scaled = [term * other_total for term in one] == [term * total for term in other]
        if not (is_scaled and total and other_total):
            return "different"
        # A range, a score and a verse are written like a ratio, and may not be scaled.
        return "equal" if is_asked else "unclear"
    terms, number = (one, number_of(answer)) if one else (other, number_of(gold))
    if number is None:
        return "unclear"
    if len(terms) != 2 or terms[0] != number * terms[1]:
        return "different"
    return "equal" if is_asked else "unclear"


def _in_base(text: str) -> tuple[int, int] | None:
    """Its value and its base."""
    with suppress(ValueError):
        if found := _PREFIXED.fullmatch(text):
            return int(found[2], base := _BASE_OF_PREFIX[found[1].lower()]), base
        if found := _IN_BASE.fullmatch(text):
            return int(found[1], base := int(found[2] or found[3])), base
    return None


def compare_bases(gold: str, answer: str, question: str) -> Comparison | None:
    one, other = _in_base(gold), _in_base(answer)
    if one and other:
        if one[0] != other[0]:
            return "different"
        # The same value in another base may be only the question over again.
        return "equal" if one == other else "unclear"
    if not (known := one or other):
        return None
    value, base = known
    digits = answer if one else gold
    with suppress(ValueError):
        if digits.isalnum() and int(digits, base) == value:
            return "equal" if base in _bases_asked(question) else "unclear"
    return "unclear" if digits == str(value) else "different"


def _bases_asked(question: str) -> set[Fraction | int | None]:
    lowered = question.lower()
    named = {base for name, base in _BASE_OF_NAME.items() if name in lowered}
    return {*named, *map(number_of, _BASE_GIVEN.findall(lowered))}
