"""The column flags, and finding a column by its flag or its usual names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data.cells import Row, all_text, digest, quoted, text_of
from whyfor.data.chats import question_in
from whyfor.data.split_names import SPLITS, split_named
from whyfor.data.tables import Table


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


def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Gold Label` is `goldlabel`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def cell_at(row: Row, column: str) -> Any:
    """A column's cell, or one field of it: `question.stem`."""
    if column in row:
        return row[column]
    outer, _, field = column.partition(".")
    record = row.get(outer)
    return cell_at(record, field) if isinstance(record, dict) else ""


def text_at(row: Row, column: str | None) -> str:
    return text_of(cell_at(row, column), column) if column else ""


def question_at(row: Row, columns: Sequence[str]) -> str:
    """Those of the columns that are filled, joined."""
    return " ".join(filter(None, (question_in(cell_at(row, name), name) for name in columns)))


def passage_at(row: Row, texts: Sequence[str], images: Sequence[str]) -> tuple[str, str]:
    """The text of its passage, and a digest of its pictures."""
    context, pictures = (all_text([cell_at(row, c) for c in each]) for each in (texts, images))
    return context, pictures and digest(pictures.encode())


class MissingColumn(InputError):
    """No column was found for a role that every row needs."""


class Finder:
    """Finds one table's columns, and remembers what it took each for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.taken: dict[str, list[str]] = {}
        self.records: dict[str, dict[str, None]] = {}
        self.top = [row for _, row in islice(table.rows(), 20)]
        for row in self.top:
            for column, cell in row.items():
                if isinstance(cell, dict):
                    fields = dict.fromkeys(f"{column}.{field}" for field in cell)
                    self.records.setdefault(column, {}).update(fields)
        self.names = table.columns + [name for each in self.records.values() for name in each]

    def free(self) -> list[str]:
        used = {name for names in self.taken.values() for name in names}
        return [name for name in self.names if name not in used]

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
        if len(matches) != 1:
            raise InputError(
                f"{self.table.name} has no column {given!r}, which --{role} names. {self.listing()}"
            )
        return matches[0]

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
                fix = "Rename one" if role in ("split", "context") else f"Choose with --{flag}"
                raise InputError(
                    f"{self.table.name} has several columns that could be the {role}: "
                    f"{quoted(matches)}. {fix}."
                )
            if matches:
                self.taken[role] = matches
                break
        return self.taken.get(role, [None])[0]

    def need(self, role: str, *patterns: str) -> str:
        if column := self.find(role, *patterns):
            return column
        raise MissingColumn(
            f"{self.table.name} has no {role} column that whyfor knows. Name it with --{role}. "
            + self.listing()
        )

    def listing(self) -> str:
        return f"{self.table.advice} Its columns are {quoted(self.names, 60)}.".lstrip()

    def summary(self) -> str:
        taken = "; ".join(f"{role} = {', '.join(names)}" for role, names in self.taken.items())
        unused = [name for name in self.free() if name in self.table.columns]
        unused = [name for name in unused if name not in self.records]
        return taken + (f" (not used: {quoted(unused, 8)})" if unused else "")


QUESTION_NAMES = "questions?|questiontext|questionstem|qtext|stem|query|prompt|problem"
ID_NAMES = ("id", "qid|questionid|qno|pairid|uid|uuid|exampleid|itemid")


def names_question_and_answer(cells: list[str]) -> list[bool]:
    usual = (
        f"{QUESTION_NAMES}|instruction|title|text|sentence|premise",
        "answers?|answerkey|label|goldlabel|correct|target|response|output",
    )
    return [any(re.fullmatch(pattern, plain(cell)) for cell in cells) for pattern in usual]


def take_instruction_and_input(finder: Finder) -> bool:
    """Alpaca's layout, in which the two together are the question."""
    instruction, given = finder.matching("instruction"), finder.matching("input")
    if instruction and given:
        finder.taken["question"] = instruction + given
    return bool(instruction and given)


def split_at(table: Table, number: int, row: Row, column: str) -> str:
    value = text_at(row, column)
    if not (split := split_named(value)):
        fix = f"Write one of {', '.join(SPLITS)}, or rename the column"
        raise InputError(
            f"{table.name}, {table.unit} {number}: {column!r} is {value!r}, not a split. {fix}."
        )
    return split
