"""The column flags, and finding a column by its flag or its usual names."""

import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data.cells import Fault, Row, all_text, digest, inner_names, quoted, text_of
from whyfor.data.chats import is_reply, question_in
from whyfor.data.records import nested
from whyfor.data.tables import Table

#: For each role, the patterns of its usual names.
NAMES: dict[str, list[str]] = tomllib.loads(
    Path(__file__).with_name("column_names.toml").read_text("utf-8")
)
_KINDS_OF = {
    "question": ["question", "text", "premise"],
    "rationale": ["rationale", "part_of_rationale", "thoughts", "solution", "reply"],
}
#: So many rows are judged for what a column holds.
_JUDGED_ROWS = 20


@dataclass(frozen=True)
class Columns:
    """Which column holds what. Those left as `None` are found by their usual names."""

    question: str | Sequence[str] | None = None  # several are joined
    choices: str | Sequence[str] | None = None
    answer: str | None = None
    rationale: str | None = None
    id: str | None = None
    group: str | None = None
    by: str | None = None
    answer_format: str | None = None  # text, letter, index0, index1, open or math
    answer_pattern: str | None = None  # a regular expression that finds a chain's conclusion
    rating: str | Sequence[str] | None = None  # never taken for the answer, even as `label`
    context: str | Sequence[str] | None = None  # the passage, or "none"
    gold_path: str | None = None  # of pairs; it is never found by its name


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Gold Label` is `goldlabel`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def cell_at(row: Row, column: str) -> Any:
    """A column's cell, or a field at any depth: `question.stem`, `choices.0.text`.

    With no number, a step into a list takes the field of every item.
    """
    if column in row:
        return row[column]
    return "" if (found := _field(row, column)) is None else found


def _field(cell: Any, path: str) -> Any:
    """The field at a dotted path, or `None`. A key may hold dots of its own."""
    if not isinstance(cell, dict) and isinstance(cell := nested(cell), list):
        first, _, rest = path.partition(".")
        if re.fullmatch(r"-?[0-9]{1,9}", first):
            item = cell[int(first)] if -len(cell) <= int(first) < len(cell) else None
            return _field(item, rest) if rest else item
        found = [field for item in cell if (field := _field(item, path)) is not None]
        return found[0] if len(found) == 1 else found or None
    if not isinstance(cell, dict):
        return None
    if path in cell:
        return cell[path]
    for key, rest in _cuts(path):
        if key in cell and (field := _field(cell[key], rest)) is not None:
            return field
    return None


@lru_cache(maxsize=256)
def _cuts(path: str) -> list[tuple[str, str]]:
    return [(path[:at], path[at + 1 :]) for at, mark in enumerate(path) if mark == "."]


def text_at(row: Row, column: str | None) -> str:
    return text_of(cell_at(row, column), column) if column else ""


def question_at(row: Row, columns: Sequence[str]) -> str:
    """The question, which is the text of each of its columns that is filled."""
    return " ".join([text for name in columns if (text := question_in(cell_at(row, name), name))])


def passage_at(
    row: Row, texts: Sequence[str], images: Sequence[str], shown: Sequence[str] = ()
) -> tuple[str, str]:
    """The text of its passage, and a digest of its pictures, with any `shown` in its question."""
    pictures = all_text([*(cell_at(row, column) for column in images), *shown])
    return all_text([cell_at(row, c) for c in texts]), pictures and digest(pictures.encode())


class MissingColumn(InputError):
    """No column was found for a role that every row needs."""


class ColumnFinder:
    """Finds one table's columns, and remembers what it took each for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.taken: dict[str, list[str]] = {}
        self.records: dict[str, dict[str, None]] = {}
        rows = table.some_rows(_JUDGED_ROWS if table.sample is None else None)
        if not rows:
            next(table.rows(), None)  # If no row can be read, the first one's fault says why.
        #: The rows by which a column's content is judged.
        self.top = rows[:_JUDGED_ROWS]
        for row in rows:
            for column, cell in row.items():
                if isinstance(cell, dict) and not is_reply(cell):
                    fields = dict.fromkeys(f"{column}.{field}" for field in cell)
                    self.records.setdefault(column, {}).update(fields)
        self.names = table.columns + [name for each in self.records.values() for name in each]

    def free(self) -> list[str]:
        used = {name for names in self.taken.values() for name in names}
        return [name for name in self.names if name not in used]

    def opened(self) -> set[str]:
        """The columns that are taken, whole or by a field."""
        return {name.partition(".")[0] for names in self.taken.values() for name in names}

    def take_flagged(self, role: str, flag: str | Sequence[str] | None) -> list[str]:
        """The columns that a flag names: one, or several with commas between."""
        if not flag:
            return []
        if isinstance(flag, str):
            flag = [flag] if flag in self.names else flag.split(",")
        self.taken[role] = [self._spelled(role, name.strip()) for name in flag]
        return self.taken[role]

    def take_one(self, role: str, flag: str | None) -> None:
        if flag:
            self.taken[role] = [self._spelled(role, flag)]

    def reserve(self, role: str, flag: str | Sequence[str] | None) -> None:
        """Take the columns that a flag names, if this table has them."""
        with suppress(InputError):
            self.take_flagged(role, flag)

    def _spelled(self, role: str, given: str) -> str:
        matches = [given] if given in self.names else self.matching(re.escape(plain(given)), True)
        if len(matches) == 1:
            return matches[0]
        if "." in given and self._has_field(given):
            return given
        raise InputError(
            f"{self.table.name} has no column {given!r}, which --{role.replace('_', '-')} names.",
            option=role,
            advice=self.listing(),
        )

    def _has_field(self, path: str) -> bool:
        if not any(path.startswith(f"{column}.") for column in self.table.columns):
            return False
        rows = (row for _, row in self.table.entries() if not isinstance(row, Fault))
        return any(_field(row, path) is not None for row in rows)

    def matching(self, pattern: str, taken_too: bool = False) -> list[str]:
        names = (
            self.names if taken_too else [n for n in self.free() if n not in self.table.flag_only]
        )
        # `answer (2)` is how a table names the second of two `answer` columns.
        return [n for n in names if re.fullmatch(pattern, plain(re.sub(r" \(\d+\)$", "", n)))]

    def find(self, role: str, *patterns: str, records: bool = False) -> str | None:
        """The role's column: its flag's, its format's, or that of the earliest pattern."""
        known = self.table.roles.get(role)
        if known and not set(known) & set(self.taken.get("rating", ())):
            self.taken.setdefault(role, list(known))
        for pattern in () if role in self.taken else patterns:
            matches = [n for n in self.matching(pattern) if records or n not in self.records]
            if len(matches) > 1:
                flag = "question" if role in ("premise", "hypothesis") else role
                raise self.several(role, matches, None if role in ("split", "context") else flag)
            if matches:
                self.taken[role] = matches
                break
        return self.taken.get(role, [None])[0]

    def several(self, role: str, columns: Sequence[str], option: str | None) -> InputError:
        return InputError(
            f"{self.table.name} has several columns that could be the {role}: {quoted(columns)}.",
            option=option,
            advice=f"Choose with --{option}." if option else "Rename one.",
        )

    def need(self, role: str, *patterns: str) -> str:
        if column := self.find(role, *patterns):
            return column
        raise MissingColumn(
            f"{self.table.name} has no {role} column that whyfor knows.",
            option=role,
            advice=f"Name it with --{role}. {self.listing()}",
        )

    def listing(self) -> str:
        """The names that a flag may take. A record is listed by its fields, at any depth."""
        cells = {name: cell_at(self.top[0], name) if self.top else "" for name in self.names}
        names = dict.fromkeys(
            each
            for name, cell in cells.items()
            for each in ([name] if usual_columns("choices", [name]) else inner_names(name, cell))
        )
        return f"{self.table.advice} Its columns are {quoted(names, 60, None)}.".lstrip()

    def summary(self) -> str:
        taken = "; ".join(f"{role} = {', '.join(names)}" for role, names in self.taken.items())
        plain_columns = set(self.table.columns) - self.records.keys() - self.opened()
        unused = [name for name in self.free() if name in plain_columns]
        return taken + (f" (not used: {quoted(unused, 8)})" if unused else "")


def usual_columns(role: str, names: Collection[str]) -> list[str]:
    """Those of the names by which the role is found, the likeliest first."""
    patterns = [pattern for kind in _KINDS_OF.get(role, [role]) for pattern in NAMES[kind]]
    return [name for pattern in patterns for name in names if re.fullmatch(pattern, plain(name))]


def names_question_and_answer(cells: list[str]) -> list[bool]:
    """For each of the two, whether one of the cells is a usual name of its column."""
    usual = "|".join(NAMES["question"] + NAMES["header_question"]), NAMES["header_answer"][0]
    return [any(re.fullmatch(pattern, plain(cell)) for cell in cells) for pattern in usual]
