"""What the readers of one build share: the user's flags, the builder, and the broken lines."""

from dataclasses import dataclass, field
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.data.cells import quoted
from whyfor.data.tables import Table
from whyfor.graph.builder import GraphBuilder

_LINES_KEPT = 20


@dataclass
class BrokenLines:
    """The tally of a source's lines that hold no usable triple."""

    count: int = 0
    #: The first few, as line number and cause.
    first: list[tuple[int, str]] = field(default_factory=list)
    unit: str = "line"  # what the numbers count

    def add(self, line: int, cause: str) -> None:
        self.count += 1
        if len(self.first) < _LINES_KEPT:
            self.first.append((line, cause))

    def __str__(self) -> str:
        listed = "; ".join(f"{self.unit} {n}: {cause}" for n, cause in sorted(self.first)[:5])
        more = "; ..." if self.count > 5 else ""
        units = self.unit if self.count == 1 else f"{self.unit}s"
        return f"{self.count:,} broken {units} ({listed}{more})"


@dataclass(frozen=True)
class TripleFlags:
    """`--head`, `--relation`, `--tail` and `--weight`, as role to column name or number."""

    flags: dict[str, str]
    #: Sources that are merged may differ: one that has none of the names is read without flags.
    merging: bool = False

    def meant_for(self, table: Table) -> dict[str, str]:
        names = [name for name in self.flags.values() if not name.isdecimal()]
        is_anothers = self.merging and names and not any(_column(table, name) for name in names)
        return {} if is_anothers else self.flags

    def chosen_in(self, table: Table) -> dict[str, str]:
        return flagged_roles(table, self.meant_for(table))


@dataclass
class LabelColumns:
    """`--label-from`, and whether any source had each of its columns."""

    wanted: list[str]
    seen: dict[str, None] = field(default_factory=dict)

    def flagged(self, columns: list[str]) -> list[str]:
        self.seen |= dict.fromkeys(columns)
        return [column for name in self.wanted if (column := _spelled(name, columns))]

    def check_found(self) -> None:
        for name in self.wanted:
            if not _spelled(name, list(self.seen)):
                there = f" They have {quoted(self.seen)}." if self.seen else ""
                raise InputError(f"--label-from {name}: no file's nodes have that column.{there}")


@dataclass(frozen=True)
class GraphReading:
    """What every reader of a source is given."""

    builder: GraphBuilder
    columns: TripleFlags
    language: str
    label_from: LabelColumns
    #: Every file of the build, since an export may be spread over several.
    files: list[Path]
    #: Of the source that is being read.
    broken: BrokenLines = field(default_factory=BrokenLines)


def stem_of(path: Path) -> str:
    """`albums.csv.gz` gives `albums`."""
    return Path(path.name.removesuffix(".gz")).stem


def flagged_roles(table: Table, flags: dict[str, str]) -> dict[str, str]:
    """The column that each flag names."""
    chosen = {}
    for role, name in flags.items():
        if (column := _column(table, name)) is None:
            raise InputError(
                f"--{role} {name}: {table.name} has no such column. It has {quoted(table.columns)}."
            )
        chosen[role] = column
    return chosen


def _column(table: Table, name: str) -> str | None:
    if name in table.columns:
        return name
    if name.isdecimal():
        return table.columns[int(name) - 1] if 1 <= int(name) <= len(table.columns) else None
    return next((column for column in table.columns if column.casefold() == name.casefold()), None)


def _spelled(name: str, columns: list[str]) -> str | None:
    """Neo4j's `symbol:string` is the property `symbol`."""
    spellings = (name.casefold(), name.partition(":")[0].casefold())
    return next((column for column in columns if column.casefold() in spellings), None)
