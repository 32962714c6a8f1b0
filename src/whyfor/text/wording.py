"""The English word lists and word forms that the audit and sealing share."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import iadd
from typing import TypeVar

from whyfor.text.words import PROSE_WORD, STOP_WORDS, lemma, normalise, word_list, word_table

Value = TypeVar("Value")

_CACHED_WORDS = 500_000

ARTICLES = frozenset({"a", "an", "the"})
#: Words that never single out a choice.
FUNCTION_WORDS = word_list("function_words")
#: Lemmas with which people announce an answer.
ANNOUNCING = word_list("announcing")
#: Lemmas that say nothing of a rationale's subject.
IDLE_WORDS = STOP_WORDS | ANNOUNCING | {"be"}
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NEGATIONS = word_list("negations")
NEGATION = re.compile(rf"\b(?:{'|'.join(sorted(_NEGATIONS))})\b|n['’]t\b", re.IGNORECASE)

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_DIGITS = {word: digits for digits, word in word_table("numbers").items()} | {"hundred": "100"}
_NLI_VERBS = {"entail": "entailment", "contradict": "contradiction"}
_ENDING = re.compile(r"(?:iness|ness|ation|ment|ing|ion|ful|ity|ies|ers|ly|ed|er|es|al|s|e|y)$")


def typed_words(text: str) -> list[re.Match[str]]:
    """A rationale's words as typed, with their places."""
    return list(PROSE_WORD.finditer(text))


@lru_cache(maxsize=500_000)
def base(word: str) -> str:
    """The lemma, without accents. A number has one spelling: `1,000.0` gives `1000`."""
    if _NUMBER.fullmatch(word):
        digits = word.replace(",", "")
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    plain = lemma(word if word.isascii() else normalise(word))
    return _DIGITS.get(plain) or _NLI_VERBS.get(plain, plain)


class WordCache(dict[str, Value]):
    """A function of a word as a table. Over millions of words it beats `lru_cache`."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self.function = function

    def __missing__(self, word: str) -> Value:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        value = self[word] = self.function(word)
        return value


_BASES = WordCache(lambda typed: tuple(map(base, PROSE_WORD.findall(typed.lower()))))


def bases(text: str) -> list[str]:
    return reduce(iadd, map(_BASES.__getitem__, text.split()), [])


def is_negated(text: str, lemmas: set[str] | None = None) -> bool:
    """Whether it holds a negation. Its `lemmas` rule out most texts quicker than the pattern."""
    if " not " in text:
        return True
    may_be = lemmas is None or "'" in text or "’" in text or not _negating().isdisjoint(lemmas)
    return may_be and bool(NEGATION.search(text))


@cache
def _negating() -> frozenset[str]:
    return frozenset(map(base, _NEGATIONS))


@lru_cache(maxsize=500_000)
def akin(one: str, other: str) -> bool:
    """Whether two words may be forms of one: derived, compounded or misspelt. It errs to yes."""
    if base(one) == base(other) or _stem(one) == _stem(other):
        return True
    return _spelled_alike(one, other) or _spelled_alike(base(one), base(other))


def _kinship_marks(word: str) -> frozenset[str]:
    marks = {f"={base(word)}", f"~{_stem(word)}"}
    for form in (word, base(word)):
        if len(form) >= 4:
            marks |= {f"<{form[:2]}", f">{form[-2:]}"}
        if len(form) > 5:  # all its letters may have moved by one
            marks |= {form[1:4], form[2:5]}
    return frozenset(marks)


#: Words that are `akin` share one of these, and few others do.
KINSHIP_MARKS = WordCache(_kinship_marks)


def _spelled_alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) < 4 or not short.isalpha():
        return False
    if long.startswith(short) or long.endswith(short) or short[:6] == long[:6]:
        return True
    if len(long) - len(short) > 1:
        return False
    same = _shared_start(short, long)
    if len(long) > len(short):
        return short[same:] == long[same + 1 :]
    # Of one length, they are alike if dropping a letter from each makes them equal.
    end = len(long) - _shared_start(short[::-1], long[::-1])
    one, other = short[same:end], long[same:end]
    return len(long) > 5 and (one[1:] == other[:-1] or one[:-1] == other[1:])


def _shared_start(short: str, long: str) -> int:
    return next((n for n, letter in enumerate(short) if letter != long[n]), len(short))


@lru_cache(maxsize=_CACHED_WORDS)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    stem = stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem  # running
    return stem if len(stem) >= 3 else word
