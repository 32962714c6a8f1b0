"""Every word that may stand for a choice. Unlike naming, this errs toward yes.

`gaps[n]` is the text that follows word n.
"""

import re
from collections.abc import Container, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from whyfor.text.checking.numbers import numbers_in
from whyfor.text.words import (
    ARTICLES,
    FUNCTION_WORDS,
    WordCache,
    base,
    typed_words,
)

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_ENDING = re.compile(r"(?:iness|ness|ation|ment|ing|ion|ful|ity|ies|ers|ly|ed|er|es|al|s|e|y)$")
_HIDDEN_CHOICE = "hiddenchoice"
_PLAIN = re.compile(r"[A-Za-z0-9' ]+")
_BEFORE_A_POINTER = {"option", "choice", "answer", "number", "no", "item", "letter", "alternative"}
_AFTER_A_POINTER = {"option", "choice", "answer", "item", "alternative", "1"}
_PLACE = {*ORDINALS, "last", "middle", "former", "latter", "final", "penultimate"}
_NUMBERED = re.compile(r"(?:choice|option|answer)?(\d\d?)(?:st|nd|rd|th)?")
_ROMAN = {"ii", "iii", "iv", "v", "vi", "vii", "viii"}
_POINTING_WORDS = {*NUMBERS, *_PLACE, *_ROMAN}
JOINED = re.compile(r"[\s\-_/&'’]*|\.")


class _ChoiceWords(NamedTuple):
    words: frozenset[str]
    lemmas: list[str]
    #: Each two neighbouring words as one: "icecream".
    squashed: frozenset[str]
    numbers: frozenset[Fraction]


@lru_cache(maxsize=50_000)
def _read(choice: str) -> _ChoiceWords:
    words = [word[0].lower() for word in typed_words(choice)]
    squashed = frozenset(base(a + b) for a, b in pairwise(words)) - FUNCTION_WORDS
    numbers = frozenset(
        value
        for value, (start, end) in numbers_in(choice)
        if end - start == len(choice) or any(map(str.isdigit, choice[start:end]))
    )
    return _ChoiceWords(frozenset(words), list(map(base, words)), squashed, numbers)


def without_spelled_choices(text: str, choices: Sequence[str]) -> str:
    """Choices with symbols, or in scripts without spaces, can't be found word by word."""
    for choice in sorted(choices, key=len, reverse=True):
        if not _PLAIN.fullmatch(choice):
            pattern = r"\s*".join(map(re.escape, choice.split()))
            opening, closing = (_PLAIN.fullmatch(choice[end]) for end in (0, -1))
            pattern = r"(?<![a-z0-9])" * bool(opening) + pattern + r"(?![a-z0-9])" * bool(closing)
            found = re.finditer(pattern, text, flags=re.IGNORECASE)
            text = _with_spans_hidden(text, [each.span() for each in found])
    return text


def numbers_of(choices: Sequence[str]) -> set[Fraction]:
    """Of `1/2`, `25 kg` and `forty`; but not the one of `no one`."""
    return {value for choice in choices for value in _read(choice).numbers}


def without_numbers(text: str, values: Container[Fraction | None]) -> str:
    """Those numbers go in every spelling: `1,000`, `$1000.0`, `one thousand`."""
    for fractions in (True, False):
        spans = [span for value, span in numbers_in(text, fractions) if value in values]
        text = _with_spans_hidden(text, spans)
    return text


def _with_spans_hidden(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """A space is added only to part it from a word: elsewhere it would show what was hidden."""
    pieces: list[str] = []
    reached = 0
    for start, end in spans:
        touches_another = bool(pieces) and start == reached
        before = " " * (touches_another or text[start - 1 : start].isalnum())
        pieces += [text[reached:start], before, _HIDDEN_CHOICE, " " * text[end : end + 1].isalnum()]
        reached = end
    return "".join(pieces) + text[reached:]


def _telling_words(spelled: list[frozenset[str]]) -> set[str]:
    """The words by which one choice could be told from another."""
    shared = frozenset.intersection(*spelled) if len(spelled) > 1 else frozenset()
    telling = set(chain(*spelled)) - shared - FUNCTION_WORDS
    for one in spelled:
        for other in () if one.isdisjoint(FUNCTION_WORDS) else spelled:
            if one - other <= FUNCTION_WORDS and (
                other - one <= FUNCTION_WORDS or one <= FUNCTION_WORDS
            ):
                telling |= one - other  # "in the box" and "on the box"
    return telling


def _question_words(asked: Set[str], read: list[_ChoiceWords], telling: set[str]) -> set[str]:
    """The question's words of substance, which stay even where a choice has them too.

    A choice that only such words tell apart is the exception, as in "Is Mars or Venus larger?".
    """
    spared = set(asked) - FUNCTION_WORDS
    for choice in read:
        if (marks := set(map(base, choice.words & telling))) <= asked:
            spared -= marks
    return spared


def mentions(
    words: list[str], gaps: list[str], choices: Sequence[str], asked: Set[str]
) -> set[int]:
    """The words that mention any choice, whole or in part. `asked` are the question's lemmas."""
    read = list(map(_read, set(choices)))
    telling = _telling_words([choice.words for choice in read])
    spared = _question_words(asked, read, telling)
    squashed = set[str]().union(*(choice.squashed for choice in read))
    any_mark = set[str]().union(*map(KINSHIP_MARKS.__getitem__, telling))

    def has_kin(word: str) -> bool:
        is_unlike = KINSHIP_MARKS[word].isdisjoint
        return not is_unlike(any_mark) and any(
            akin(word, other) for other in telling if not is_unlike(KINSHIP_MARKS[other])
        )

    said = list(map(base, words))
    hidden = {
        index
        for index, word in enumerate(words)
        if said[index] not in spared
        if word in telling
        or _HIDDEN_CHOICE in word
        or said[index] in squashed
        or (word not in FUNCTION_WORDS and has_kin(word))
    }
    for whole in (choice.lemmas for choice in read):
        for first in range(len(words)) if whole and whole[0] in said else ():
            if said[first : first + len(whole)] == whole:
                hidden.update(range(first, first + len(whole)))
    if not hidden:
        return hidden
    # A mention takes in its small words, which would tell "an owl" from "a dog" or "at home".
    small = {word for choice in read for word in choice.lemmas}
    for index in range(1, len(words)):
        if index - 1 in hidden and said[index] in small and JOINED.fullmatch(gaps[index - 1]):
            hidden.add(index)
    for index in reversed(range(len(words) - 1)):
        leads = said[index] in small or words[index] in ARTICLES
        if index + 1 in hidden and leads and JOINED.fullmatch(gaps[index].replace('"', "")):
            hidden.add(index)
    return hidden


def pointers(found: list[re.Match[str]], gaps: list[str], choices: int) -> set[int]:
    """The words that point at a choice by its letter, number or place."""
    words = ["", *(word[0].lower() for word in found), ""]
    hidden = set()
    for index, (before, word, after) in enumerate(zip(words, words[1:], words[2:], strict=False)):
        if len(word) > 1 and word.isalpha() and word not in _POINTING_WORDS:
            continue
        cued = base(before) in _BEFORE_A_POINTER
        alone = not gaps[index].isspace()
        if word in ("a", "i") or word in NUMBERS[1 : choices + 1]:  # ordinary words too
            points = cued or (word == "a" and (alone or after in FUNCTION_WORDS))
        elif len(word) == 1 and word.isalpha():
            points = "a" <= word < chr(ord("a") + choices) or (cued and word in _ROMAN)
        elif numbered := _NUMBERED.fullmatch(word):
            points = int(numbered[1]) <= choices
        else:
            points = word in _ROMAN or (
                word in _PLACE and (alone or base(after) in _AFTER_A_POINTER)
            )
        if points:
            hidden.add(index)
    return hidden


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
    # Dropping a letter from the longer, or one from each of two long words, makes them equal.
    return Indel.distance(short, long) <= (2 if len(short) == len(long) > 5 else 1)


@lru_cache(maxsize=500_000)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    stem = stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem  # running
    return stem if len(stem) >= 3 else word
