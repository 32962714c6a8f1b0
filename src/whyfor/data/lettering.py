"""Choices that carry their own letters or numbers, in whatever order they were written."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import TypeVar

from whyfor.data.columns import plain

Item = TypeVar("Item")

_LETTERED = re.compile(r"\(?([A-Za-z])(?:\)\s*|[.:]\s+)(.+)", re.DOTALL)
_LONE_MARK = re.compile(r"(?<![^\W_])[A-Z](?![^\W_])")


@lru_cache(maxsize=1024)
def _places(*marks: str) -> list[int] | None:
    """Each mark's place, if the marks are a, b, c and so on, or count from 0 or 1."""
    if not all(re.fullmatch(r"[A-Za-z]|\d{1,3}", mark) for mark in marks):
        return None
    if all(map(str.isdecimal, marks)):
        first = min(1, *map(int, marks)) if marks else 0
        places = [int(mark) - first for mark in marks]
    else:
        places = [ord(mark[0].lower()) - ord("a") for mark in marks]
    return places if sorted(places) == list(range(len(marks))) else None


def in_order(items: Sequence[Item], marks: Sequence[str]) -> list[Item]:
    """Sort the items by their marks, if those give an order."""
    places = _places(*marks)
    return [items[places.index(n)] for n in range(len(items))] if places else list(items)


def marks_of(names: Sequence[str]) -> list[str]:
    """What tells names apart: B and A, of `Pick B` and `Pick A`, or of `B) red` and `A) tan`."""
    lone = [_LONE_MARK.findall(name) for name in names]
    if all(len(marks) == 1 for marks in lone) and _places(*(marks[0] for marks in lone)):
        return [marks[0] for marks in lone]
    names = [plain(name) for name in names]
    start = _shared_start(names)
    end = _shared_start([name[start:][::-1] for name in names])
    return [name[start : len(name) - end] for name in names]


def letters_with_gaps(names: Sequence[str]) -> tuple[str, ...]:
    """The letters of `Pick A`, `Pick C` and `Pick D`, where the answer C is not the third."""
    lone = [_LONE_MARK.findall(name) for name in names]
    letters = tuple(marks[0].lower() for marks in lone if len(marks) == 1 and marks[0] <= "J")
    return letters if len(set(letters)) == len(names) and not _places(*letters) else ()


def _shared_start(texts: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda each: len(set(each)) == 1, zip(*texts, strict=False)))


def cut_at_letters(text: str) -> list[str]:
    """Cut `A) red B) green` into its choices, in the order of their letters."""
    first = re.match(r"(\(?)([A-Za-z])(\s?\)|[.:](?=\s))", text)
    if not first:
        return []
    alphabet = string.ascii_uppercase if first[2].isupper() else string.ascii_lowercase

    def mark(letters: str) -> str:
        return rf"[\s,;|]{re.escape(first[1])}([{letters}]){re.escape(first[3])}"

    rest = text[first.end() :]
    parts = [first[2], *re.split(mark(alphabet), rest)]
    letters, pieces = parts[::2], [part.strip(" \n,;|") for part in parts[1:-1:2]] + parts[-1:]
    if len(letters) > 1 and _places(*letters):
        return in_order(pieces, letters)
    # A choice may hold what looks like another's letter.
    pieces = []
    for letter in alphabet[1:] if first[2] == alphabet[0] else "":
        if not (found := re.search(mark(letter), rest)):
            break
        pieces.append(rest[: found.start()].strip(" \n,;|"))
        rest = rest[found.end() :]
    return [*pieces, rest] if pieces else []


def without_letters(texts: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """The texts without `A) `, `B) `, ..., and those letters, where every choice has its own."""
    letters, bare = [], []
    for place, text in enumerate(texts):
        if text and not (match := _LETTERED.fullmatch(text)):
            return list(texts), ()
        letters.append(match[1].lower() if text and match else chr(ord("a") + place))
        bare.append(match[2] if text and match else "")
    return (bare, tuple(letters)) if _places(*letters) else (list(texts), ())
