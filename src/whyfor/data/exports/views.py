"""An export's records as plain rows. A copy still gets the records."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from whyfor.data.cells import Fault, Row
from whyfor.data.grids import OnBroken
from whyfor.data.records import nested
from whyfor.data.tables import Reader, Table

#: Gives the records that one record stands for: several, or none.
Splitter = Callable[[Row], Iterable[Row]]


def record_in(cell: Any) -> Row:
    return found if isinstance(found := nested(cell), dict) else {}


def records_in(cell: Any) -> list[Row]:
    found = nested(cell)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def with_cells(table: Table, cells_of: Callable[[Row], Row], made: Iterable[str] = ()) -> Table:
    """Each row is what `cells_of` makes of it, which may fill the `made` columns."""
    columns = list(dict.fromkeys([*table.columns, *made]))
    blank = dict.fromkeys(columns, "")

    def rows(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        return ((number, blank | cells_of(row)) for number, row in table.read(on_broken))

    return replace(
        table,
        columns=columns,
        read=rows,
        read_typed=table.read_typed or table.read,
        made=frozenset(columns) - set(table.columns),
    )


def split_up(table: Table, splitter: Callable[[], Splitter], unit: str) -> Table:
    """The table with each record split into rows, which are numbered afresh."""

    def rows(read: Reader, on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        numbers, split = count(1), splitter()

        def broken(number: int, reason: str) -> None:
            fault = Fault(f"in {table.unit} {number}, {reason}")
            on_broken(next(numbers), fault.holding(getattr(reason, "content", "")))

        for _, record in read(broken):
            for part in split(record):
                yield next(numbers), part

    plain, typed = partial(rows, table.read), partial(rows, table.read_typed or table.read)
    return replace(table, read=plain, read_typed=typed, unit=unit, lines=None)
