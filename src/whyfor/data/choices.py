"""A row's choices, from several columns or from one cell, in the order of their letters."""

import re
import string
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, TypeVar

from whyfor.data import limits
from whyfor.data.cells import CellError, Row, as_cell, text_of
from whyfor.data.columns import NAMES, cell_at, plain, text_at
from whyfor.data.records import literal
from whyfor.data.tables import Table

#: The texts, with blanks left in place so that letters still count right, and the
#: file's own names for them (none if it gives none).
Choices = tuple[tuple[str, ...], tuple[str, ...]]

_WRONG = f"({NAMES['wrong_choice'][0]})"
#: A bare `wrong` may as well be a count or a verdict, and a bare `foil` a label to contrast with.
WRONG_CHOICES = (
    rf"((?!foil$){_WRONG}(s|\d*|[a-j])"
    r"|((answer)?(wrong|incorrect)|other(choice|option))(\d+|[a-j]))(optional)?"
)
_TEXT_FIELDS, _LABEL_FIELDS = ("text", "content", "value"), ("label", "key", "letter")
_shared = lru_cache(maxsize=1024)(lambda keys: keys)  # one tuple for a million like rows


def in_no_telling_order(choices: Sequence[str]) -> tuple[str, ...]:
    """Sort choices by checksum, for a file that always has the right one in one place."""
    return tuple(sorted(choices, key=lambda choice: zlib.crc32(choice.encode())))


class ChoiceReader:
    def __init__(self, table: Table, columns: list[str]) -> None:
        self.table, self.columns = table, columns
        self.column_keys = letters_with_gaps(columns) or tuple(map(plain, columns))
        #: Beside the right answer, a column that lists all the wrong ones.
        self.lists = [name for name in columns if re.fullmatch(f"{_WRONG}s", plain(name))]

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the separator in place of the table."""
        return self._without_table

    @cached_property
    def _without_table(self) -> dict[str, Any]:
        """The state to send. It is kept, since it is sent anew with each batch of rows."""
        if self.table is not None and (len(self.columns) == 1 or self.lists):
            for row in self.table.some_rows(2000):
                with suppress(CellError):
                    self.read(row)  # finds it, if the cells need one
        return {"_separator": ""} | self.__dict__ | {"table": None}

    def read(self, row: Row) -> Choices:
        keys: tuple[str, ...] = ()
        if len(self.columns) > 1 and self.lists:
            texts = [text for column in self.columns for text in self._items(row, column)]
        elif len(self.columns) > 1:
            texts, keys = [text_at(row, column) for column in self.columns], self.column_keys
        else:
            texts, keys = self._from_cell(cell_at(row, self.columns[0]))
        if len(texts) > limits.CHOICES:
            raise CellError(f"{len(texts):,} choices. Keep at most {limits.CHOICES}")
        if len(texts) - texts.count("") < 2:
            raise CellError(
                f"fewer than two choices in {', '.join(map(repr, self.columns))}. "
                "Fill them in, or name their columns with --choices"
            )
        bare, letters = without_letters(texts)
        if letters == tuple(sorted(letters)):
            return tuple(bare), keys
        # Where the file letters them otherwise, these are part of the texts: B. subtilis.
        is_lettered = all(len(key) == 1 for key in keys or [""])
        return (tuple(texts), keys) if is_lettered else (tuple(bare), _shared(letters))

    def _items(self, row: Row, column: str) -> list[str]:
        cell = cell_at(row, column)
        if column not in self.lists:
            return [text_of(cell, column)]
        if isinstance(cell, str) and (cell := literal(text := cell.strip())) is None:
            if not self._separator and ", " in text:
                raise _cannot_part(column)
            cell = text.split(self._separator) if self._separator else [text]
        return [text_of(item, column) for item in as_cell(cell)]

    def _from_cell(self, cell: Any) -> tuple[list[str], tuple[str, ...]]:
        if isinstance(cell, str):
            cell = self._parsed(cell.strip())
        keys: Any = []
        if isinstance(cell, list) and cell and isinstance(cell[0], str):
            return [text_of(item, self.columns[0]) for item in cell], ()
        if isinstance(cell, dict):
            if isinstance(texts := _field(cell, _TEXT_FIELDS), list):
                cell, keys = texts, _field(cell, _LABEL_FIELDS) or []
            else:
                cell, keys = list(cell.values()), list(cell)
        elif cell and all(isinstance(item, dict) for item in cell):
            keys = [_field(item, _LABEL_FIELDS) or "" for item in cell]
            cell = [_field(item, _TEXT_FIELDS) for item in cell]
            if None in cell:
                raise CellError('a choice has no "text". Write {"label": "A", "text": "..."}')
        column = self.columns[0]
        names = _shared(tuple(text_of(key, column).casefold() for key in keys))
        usable = all(names) and len(names) == len(cell)
        return [text_of(item, column) for item in cell], names if usable else ()

    def _parsed(self, text: str) -> Any:
        if not text:
            return []
        if (value := literal(text)) is not None:
            return as_cell(value)
        if lettered := cut_at_letters(text):
            return lettered
        if not self._separator:
            raise _cannot_part(self.columns[0])
        return text.removeprefix("[").removesuffix("]").split(self._separator)

    @cached_property
    def _separator(self) -> str:
        """One separator for the whole column, since a choice may hold any of the others."""
        counts: dict[str, set[int]] = {mark: set() for mark in ("\n", "|", ";", "\t", ", ", ",")}
        for _, row in self.table.rows(lambda *_: None):  # the real pass reports broken rows
            cell = cell_at(row, (self.lists or self.columns)[0])
            if cell and isinstance(cell, str) and literal(cell.strip()) is None:
                for mark, seen in counts.items():
                    seen.add(cell.strip().count(mark))
        for mark, seen in counts.items():
            # Commas are common in prose: trust them only if every row has as many.
            if 0 not in seen and (len(seen) == 1 or "," not in mark):
                return mark
        # A row may have only one wrong answer, and so no separator.
        return next((m for m in ";|\n" if self.lists and any(counts[m])), "")


def _cannot_part(column: str) -> CellError:
    return CellError(
        f"cannot tell where the choices in {column!r} part. In every row, "
        'put | between them, or write a list such as ["yes", "no"]'
    )


def _field(record: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((value for key, value in record.items() if key.lower() in names), None)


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
