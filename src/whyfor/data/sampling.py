"""One pass over a table, which learns about it what its first rows might not show."""

import heapq
import marshal
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from whyfor.data import limits
from whyfor.data.cells import Fault, Row
from whyfor.data.tables import Entry, Table

#: The sample of all the tables of a source holds up to so many rows, and characters.
ROWS, CHARACTERS = 2000, 8_000_000
#: With so many kinds of answer, they are open or are the choices' texts.
KINDS = 4 * limits.LABELS

KindOf = Callable[[Row], str]


def checksum(entry: Entry) -> int:
    """Rows are drawn by this, so that a sample depends on a file's rows and not on their order."""
    return zlib.crc32(_as_bytes(entry[1]))


def _as_bytes(row: Row | Fault) -> bytes:
    try:
        return marshal.dumps(row, 2)  # This version writes equal values alike, and quickly.
    except ValueError:
        return repr(row).encode(errors="replace")


@dataclass
class Look:
    """What a pass has learnt of one of a source's `tables`. It is plain data, and can be cached."""

    tables: int
    #: Every column that a row has.
    columns: list[str] = field(default_factory=list)
    #: Its share of the sample, and a row for each column that few rows fill.
    sample: list[Entry] = field(default_factory=list)
    is_all_sampled: bool = False
    #: The number of the first row with each kind of answer, if they were looked for.
    kinds: dict[str, int] | None = None

    def through(
        self, table: Table, entries: Iterable[Entry], kind_of: KindOf | None = None
    ) -> Iterator[tuple[Entry, int]]:
        """Yield each entry with its size, so that other work can share the pass."""
        most_rows, room = max(ROWS // self.tables, 1), CHARACTERS // self.tables
        kept: list[tuple[int, int, int, Row | Fault]] = []  # a heap, the highest checksum on top
        ceiling = 2**32
        columns, unfilled = dict.fromkeys(table.columns), set(table.columns)
        first_filled: dict[str, Entry] = {}
        kinds: dict[str, int] = {}
        for entry in entries:
            number, row = entry
            if not isinstance(row, Fault):
                if len(row) > len(table.columns):
                    unfilled |= row.keys() - columns.keys()
                    columns |= dict.fromkeys(row)
                for name in unfilled and [name for name in unfilled if row.get(name)]:
                    unfilled.remove(name)
                    first_filled[name] = entry
                if kind_of and len(kinds) < KINDS:
                    kinds.setdefault(kind_of(row), number)
            if (rank := zlib.crc32(content := _as_bytes(row))) < ceiling:
                heapq.heappush(kept, (-rank, -number, len(content), row))
                room -= len(content)
                while len(kept) > most_rows or (room < 0 and len(kept) > 1):
                    highest, _, size, _ = heapq.heappop(kept)
                    ceiling, room = -highest, room + size
            yield entry, len(content)
        sample = {-number: row for _, number, _, row in sorted(kept, reverse=True)}
        sound = [row for row in sample.values() if not isinstance(row, Fault)]
        sample |= dict(e for name, e in first_filled.items() if not any(r.get(name) for r in sound))
        self.columns, self.sample = list(columns), list(sample.items())
        self.is_all_sampled, self.kinds = ceiling == 2**32, kinds if kind_of else None

    def added_to(self, table: Table) -> Table:
        sample = [(n, Fault(row) if isinstance(row, str) else row) for n, row in self.sample]
        return replace(
            table, columns=self.columns, sample=sample, is_all_sampled=self.is_all_sampled
        )


def look_through(
    table: Table, entries: Iterable[Entry], tables: int, kind_of: KindOf | None = None
) -> Look:
    look = Look(tables)
    for _ in look.through(table, entries, kind_of):
        pass
    return look


def sampled(table: Table, entries: Iterable[Entry], tables: int) -> Table:
    """The table with every column that a row has, and with its share of the sample."""
    return look_through(table, entries, tables).added_to(table)
