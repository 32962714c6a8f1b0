"""The numbers in a text, whether in digits, in LaTeX or in English words."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from text_to_num import text2num

from whyfor.text.checking.notation import DOLLAR, undressed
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
