"""The rows that a signal measures, read from their file as far as it needs them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from whyfor.auditing.facts import RowFacts
from whyfor.auditing.inspection import Inspection
from whyfor.core.errors import InputError
from whyfor.data.cells import CellError, Fault, Row
from whyfor.data.chats import steps_in
from whyfor.data.columns import Finder, cell_at
from whyfor.data.examples import Example, question_keys
from whyfor.data.tables import Table
from whyfor.signals.passages import Passage, passage_of
from whyfor.signals.settings import SignalOptions
from whyfor.signals.signal import Measured, Signal
from whyfor.signals.training_rows import TrainingRows

Value = TypeVar("Value")

#: The share of its score that a row keeps with a finding that ranks it down.
DOUBTED = 0.5
_DECIMAL_COMMA = re.compile(r" *[-+]?\d+,\d+(?:e[-+]?\d+)? *", re.I)


class Pool:
    def __init__(
        self,
        inspection: Inspection,
        facts: Iterable[RowFacts],
        options: SignalOptions,
        eval: Any = None,
    ) -> None:
        """`facts` are in the file's order. Those of rows that cannot be read are left out."""
        self.inspection, self.options, self._eval = inspection, options, eval
        self._shards = inspection.survey.shards
        self.facts = [row for row in facts if not row.problem and self._shards[row.shard].reader]
        self.name = inspection.survey.name
        self.are_chains = inspection.outcomes.kind == "chains"
        self._measured: dict[Signal, Measured] = {}

    def only(self, wanted: np.ndarray) -> "Pool":
        return Pool(self.inspection, compress(self.facts, wanted), self.options, self._eval)

    def measured(self, signal: Signal) -> Measured:
        """Once, however many other signals build on it."""
        if signal not in self._measured:
            self._measured[signal] = signal.measure(self)
        return self._measured[signal]

    @cached_property
    def is_faulty(self) -> np.ndarray:
        """Whether the audit gives `select` a reason to drop each row."""
        faults = self.inspection.faults()
        return np.array([row in faults for row in self.facts], dtype=bool)

    @cached_property
    def weights(self) -> np.ndarray:
        """What the audit leaves of each row's score."""
        doubts = self.inspection.doubts()
        return np.array([DOUBTED if row in doubts else 1.0 for row in self.facts]) * ~self.is_faulty

    def whole(self) -> Iterator[Example]:
        """One at a time, so that a file of long chains is never held."""
        keys = question_keys(self.facts)
        for key, (_, row) in zip(keys, self.inspection.examples(self.facts), strict=True):
            yield replace(row, group=row.group or key)

    @cached_property
    def passages(self) -> list[Passage]:
        return list(map(passage_of, self.whole()))

    @cached_property
    def has_reasons(self) -> np.ndarray:
        """Whether more is said than the answer and the question, which are as near as can be."""
        rows = zip(self.passages, self.facts, strict=True)
        return np.array([bool(own.reasons) and "no_reason" not in row.kinds for own, row in rows])

    @cached_property
    def training(self) -> TrainingRows:
        return TrainingRows(self.inspection, self.options, self._eval)

    def steps(self) -> list[list[str]]:
        """Of each chain: the items of its list, or else its lines or sentences."""
        found = []
        for row, cells in self._read():
            reader = self._shards[row.shard].reader
            column = (reader and reader.layout.rationale) or ""
            found.append(steps_in(cell_at(cells, column), column))
        return found

    def columns(self, flag: str, given: str | Sequence[str]) -> list[str]:
        """The columns that a flag names, as the file spells them."""
        table = self._shards[0].table
        names = list(dict.fromkeys([*table.columns, *self.inspection.columns]))
        finder = Finder(replace(table, columns=names, on_broken=lambda *_: None))
        return finder.take_flagged(flag, given)

    def cells(self, columns: list[str], parse: Callable[[Any, str], Value]) -> list[list[Value]]:
        """For each row, what `parse` makes of its cell in each column."""
        found = []
        for row, cells in self._read():
            delimiter = self._shards[row.shard].table.delimiter
            try:
                found.append([parse(_plain(cell_at(cells, n), delimiter), n) for n in columns])
            except CellError as error:
                raise InputError(f"{self.inspection.place(row)}: {error}.") from None
        return found

    def _read(self) -> Iterator[tuple[RowFacts, Row]]:
        for row, cells in self.inspection.read_again(self.facts, Table.entries):
            yield row, {} if isinstance(cells, Fault) else cells


def _plain(cell: Any, delimiter: str) -> Any:
    """Spreadsheets part cells by semicolons where a comma is the decimal mark."""
    if not isinstance(cell, str):
        return cell
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    return text.replace(",", ".") if delimiter == ";" and _DECIMAL_COMMA.fullmatch(text) else text
