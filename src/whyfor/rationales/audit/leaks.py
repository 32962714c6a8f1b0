"""Rows that ask a question of a benchmark, or of another split."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import msgspec

from whyfor.core.errors import InputError
from whyfor.core.options import PathName
from whyfor.data.columns import ColumnFinder, Columns
from whyfor.data.examples import Example, question_key
from whyfor.data.layout import find_question_layout
from whyfor.data.reader import Shard
from whyfor.data.rows import RowReader
from whyfor.data.sources import open_source
from whyfor.data.split_names import UNSPLIT
from whyfor.data.tables import Table
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.workers import Workers
from whyfor.text.overlap import QuestionIndex

#: A question that comes with so many sets of choices, such as "which is true?", is a stock one.
_STOCK = 3


class _Asked(msgspec.Struct, gc=False):
    """No more of a row than another process needs."""

    asked: str
    #: It only says whether there is a passage, which `asked` holds.
    context: str
    choices: tuple[str, ...]
    image: str


Asking = Example | RowFacts | _Asked


class Repeated(NamedTuple):
    """The row that another one repeats."""

    id: str
    place: str


class Repeat(NamedTuple):
    """A row's place, and those of the known rows whose question it asks or only resembles."""

    row: int
    same: list[int]
    similar: list[int]


def read_benchmark(
    data: Any, columns: Columns, data_dir: PathName | None
) -> list[tuple[Example, Repeated]]:
    """Read its questions. If it has splits, its training rows are no part of it."""
    tables = open_source(data, data_dir, "rationales").tables
    tables = [each for each in tables if each[0] != "train"] or tables
    if not (rows := [row for _, table in tables for row in questions_in(table, columns)]):
        raise InputError(f"--against: {tables[0][1].name} holds no questions.")
    return rows


def questions_in(table: Table, columns: Columns) -> Iterator[tuple[Example, Repeated]]:
    finder = ColumnFinder(table)
    given = {"question": columns.question, "context": columns.context}
    flags = Columns(**{role: c for role, c in given.items() if c in (*finder.names, "none")})
    try:
        layout = find_question_layout(finder, flags)
    except InputError as error:
        raise InputError(
            f"Cannot tell which column of {table.name} holds the questions that no training row "
            f"may ask. Name it 'question' there. {finder.listing()}"
        ) from error
    shard = Shard(UNSPLIT, table, RowReader(table, UNSPLIT, layout), ())
    for count, (_, row) in enumerate(shard.typed_rows(), 1):
        if row.question:
            yield row, Repeated(row.id or str(count), row.place)


def shared_out(known: Sequence[Asking], rows: Sequence[Asking], workers: Workers) -> list[Repeat]:
    """Return the `repeats`, which the workers look for in parts of the rows."""
    if not known:
        return []
    find = partial(_repeats_in, list(map(_asked, known)))
    found = workers.share("leaks", find, list(enumerate(map(_asked, rows))), len(rows))
    return sorted(Repeat(*each) for each in found)


def _asked(row: Asking) -> _Asked:
    return _Asked(row.asked, row.context[:1], row.choices, row.image)


def _repeats_in(known: list[_Asked], part: list[tuple[int, _Asked]]) -> list[Repeat]:
    found = repeats(known, [row for _, row in part])
    return [each._replace(row=part[each.row][0]) for each in found]


def repeats(known: Sequence[Asking], rows: Sequence[Asking]) -> Iterator[Repeat]:
    """Find each row that asks a known question, or resembles one."""
    if not known:
        return
    askers: dict[str, list[int]] = defaultdict(list)
    for place, row in enumerate(known):
        askers[question_key(row.asked)].append(place)
    # Labels that every row has, such as yes and no, tell no question from another.
    has_labels = len(known) > 1 and len({frozenset(row.choices) for row in known}) == 1
    is_told_apart = not has_labels or len(askers) == 1
    groups = [_SameText(known, places, is_told_apart) for places in askers.values()]
    index = QuestionIndex((group.text for group in groups), any(row.context for row in known))
    matches = lru_cache(4096)(index.matches)
    for place, row in enumerate(rows):
        if any(found := matches(row.asked)):
            same, similar = (
                [match for number in numbers for match in groups[number].asking_as(row)]
                for numbers in found
            )
            if same or similar:
                yield Repeat(place, same, similar)


class _SameText:
    """Known rows with one question's text, which their choices or pictures may tell apart."""

    def __init__(self, known: Sequence[Asking], places: list[int], by_choices: bool) -> None:
        self.text, self._known = known[places[0]].asked, known
        self._choices = {p: _choices(known[p]) if by_choices else frozenset() for p in places}
        self._is_stock = len(set(self._choices.values())) >= _STOCK
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, choices in self._choices.items():
            for choice in choices or [""]:
                self._holders[choice].append(place)

    def asking_as(self, row: Asking) -> list[int]:
        """Where both have choices, most must be shared: a set may add to another's."""
        if own := _choices(row):
            shared = Counter(place for choice in own for place in self._holders.get(choice, ()))
            found = [p for p, n in shared.items() if 2 * n > min(len(own), len(self._choices[p]))]
            found += self._holders.get("", [])
        else:
            found = [] if self._is_stock else list(self._choices)
        return sorted(p for p in found if len({row.image, self._known[p].image} - {""}) < 2)


def _choices(row: Asking) -> frozenset[str]:
    return frozenset(map(question_key, filter(None, row.choices)))
