"""A table of rows in memory, with its keys, and the flags that correct them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from whyfor.core.errors import InputError
from whyfor.data.cells import quoted
from whyfor.graph.wording import name_words
from whyfor.text.words import lemma


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]
    inferred: bool = False


@dataclass(eq=False)
class RowTable:
    name: str
    #: The cells of each column, as text. An empty one is "".
    columns: dict[str, list[str]]
    key: tuple[str, ...] = ()
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @cached_property
    def noun(self) -> list[str]:
        """What one row is, in words: `Invoice_Lines` gives `invoice`, `line`."""
        *first, last = name_words(self.name)
        return [*first, lemma(last) if last.endswith(("s", "people", "men")) else last]

    @cached_property
    def distinct(self) -> dict[str, set[str]]:
        """The different cells of each column, without the empty one."""
        return {column: set(cells) - {""} for column, cells in self.columns.items()}

    @property
    def linking(self) -> set[str]:
        """The columns that are a foreign key on their own."""
        return {key.columns[0] for key in self.foreign_keys if len(key.columns) == 1}

    def cells(self, columns: Iterable[str]) -> list[tuple[str, ...]]:
        return list(zip(*(self.columns[column] for column in columns), strict=True))

    def is_key(self, *columns: str) -> bool:
        """Whether these columns are filled in every row, and differently in each."""
        if len(columns) == 1:
            return len(self.distinct[columns[0]]) == self.size
        return bool(columns) and len(set(filter(all, self.cells(columns)))) == self.size

    def column(self, name: str) -> str | None:
        """The column of this name, in any case, as SQL has it."""
        return next((c for c in self.columns if c.casefold() == name.casefold()), None)


@dataclass(frozen=True)
class TableFlags:
    """`--rows`, `--key`, `--link` and `--text`, as they were typed."""

    rows: bool
    keys: list[str]
    links: list[str]
    texts: list[str]

    def __bool__(self) -> bool:
        return bool(self.rows or self.keys or self.links or self.texts)


def columns_named(tables: list[RowTable], name: str) -> list[tuple[RowTable, str]]:
    """`Album.Title` is one table's column, and `Title` is that of every table that has it."""
    return [
        (table, column)
        for table in tables
        for column in table.columns
        if name.casefold() in (column.casefold(), f"{table.name}.{column}".casefold())
    ]


def flagged_columns(tables: list[RowTable], flag: str, name: str) -> list[tuple[RowTable, str]]:
    if found := columns_named(tables, name):
        return found
    near = [table for table in tables if name.casefold().startswith(f"{table.name.casefold()}.")]
    there = [f"{table.name}.{column}" for table in near or tables for column in table.columns]
    raise InputError(f"{flag} {name}: there is no such column among {quoted(there)}.")
