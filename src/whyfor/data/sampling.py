"""One pass over a table, which learns about it what its first rows might not show."""

import heapq
import zlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from whyfor.data.cells import Fault, Row
from whyfor.data.tables import Entry, Table

#: The sample of all the tables of a source holds up to so many rows, and characters.
ROWS, CHARACTERS = 2000, 8_000_000


def checksum(entry: Entry) -> int:
    """Rows are drawn by this, so that a sample depends on a file's rows and not on their order."""
    return _checksum(repr(entry[1]))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def sampled(table: Table, entries: Iterable[Entry], tables: int) -> Table:
    """The table with every column that a row has, and with its share of the sample.

    The sample also has a row for each column that few rows fill.
    """
    most_rows, room = max(ROWS // tables, 1), CHARACTERS // tables
    kept: list[tuple[int, int, int, Row | Fault]] = []  # a heap, with the highest checksum on top
    ceiling = 2**32
    columns, unfilled = dict.fromkeys(table.columns), set(table.columns)
    first_filled: dict[str, Entry] = {}
    for number, row in entries:
        if not isinstance(row, Fault):
            if len(row) > len(table.columns):
                unfilled |= row.keys() - columns.keys()
                columns |= dict.fromkeys(row)
            for name in [name for name in unfilled if row.get(name)]:
                unfilled.remove(name)
                first_filled[name] = number, row
        if (rank := _checksum(text := repr(row))) < ceiling:
            heapq.heappush(kept, (-rank, -number, len(text), row))
            room -= len(text)
            while len(kept) > most_rows or (room < 0 and len(kept) > 1):
                highest, _, size, _ = heapq.heappop(kept)
                ceiling, room = -highest, room + size
    sample = {-number: row for _, number, _, row in sorted(kept, reverse=True)}
    sound = [row for row in sample.values() if not isinstance(row, Fault)]
    sample |= dict(e for name, e in first_filled.items() if not any(r.get(name) for r in sound))
    return replace(
        table, columns=list(columns), sample=list(sample.items()), is_all_sampled=ceiling == 2**32
    )


def one_of_each(
    table: Table, kind_of: Callable[[Row], Hashable], most: int
) -> dict[Hashable, Entry]:
    """The first row of each kind. The search ends once it has found the `most` kinds."""
    found: dict[Hashable, Entry] = {}
    for number, row in table.entries():
        if not isinstance(row, Fault):
            found.setdefault(kind_of(row), (number, row))
            if len(found) == most:
                break
    return found
