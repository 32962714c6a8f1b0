"""A row's choices, from several columns or from the many ways to put them in one cell."""

import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from whyfor.data import limits
from whyfor.data.cells import CellError, Row, as_cell, text_of
from whyfor.data.columns import NAMES, cell_at, plain, text_at
from whyfor.data.lettering import cut_at_letters, letters_with_gaps, without_letters
from whyfor.data.literals import literal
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
