"""Rows of cells from delimited text, which row is the header, and how a table was saved."""

import importlib.util
import re
import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from whyfor.core.spreadsheets import unguarded
from whyfor.data import limits
from whyfor.data.cells import Fault
from whyfor.data.text import lines_of


@dataclass(frozen=True)
class Dialect:
    """A review stores this as JSON, so every field is plain and has a default."""

    #: Only CSV and TSV have one.
    delimiter: str = ""
    #: The header's own cell, for each column that is called otherwise: a blank or a repeated one.
    headings: dict[str, str] = field(default_factory=dict)
    #: Whether a spreadsheet would need a byte-order mark to read a copy as it read the file.
    is_marked: bool = True
    line_end: str = "\r\n"
    #: The Arrow schemas of Parquet files, in base64.
    schemas: list[str] = field(default_factory=list)
    #: For each column of numbered labels, the names that the `datasets` library stored.
    class_names: dict[str, list[str]] = field(default_factory=dict)
    #: For each of Parquet's ordered categorical columns, its categories from first to last.
    orders: dict[str, list[str]] = field(default_factory=dict)
    #: A workbook's sheet.
    sheet: str = ""

    def spellings(self) -> dict[str, dict[str, str]]:
        """For each column of numbered labels, the name of each number. -1 is no label."""
        return {
            column: {"-1": ""} | {str(number): name for number, name in enumerate(names)}
            for column, names in self.class_names.items()
        }


Line = tuple[int, list[Any]]
OnBroken = Callable[[int, str], None]
#: For each column that a reader needs, whether a row's cells hold one of its usual names.
Knows = Callable[[list[str]], list[bool]]

_SAMPLE_LINES = 200
_TITLE_LINES = 5
_DELIMITERS = ",\t;|"
#: A quoted cell of a TSV with `\"` inside it, which is closed or goes on in the next line.
_QUOTED_BY_R = re.compile(r'(^|\t)"(?=[^\t]*\\")([^\t]*"(\t|$)|([^\t"]|(?<=\\)")*+$)')


class Typed(list[Any]):
    """A line's cells as text. A copy takes `typed`, which has them as the file does."""

    def __init__(self, cells: list[Any], typed: list[Any]) -> None:
        super().__init__(cells)
        self.typed = typed


class Spaced(Typed):
    """The cells of a line with a space after a separator, as prose has."""


def delimiter_of(path: Path, encoding: str) -> str:
    """The separator under which most rows are as wide as the header.

    CleverCSV takes the commas of a TSV's prose, and doubles the time that a small file takes.
    The standard library's sniffer takes the wrong one under a title.
    """

    def fit(delimiter: str) -> tuple[float, int]:
        lines = delimited_lines(path, encoding, delimiter, lambda number, reason: None)
        top = top_of(islice(lines, 10 * _SAMPLE_LINES))
        number, header = find_header(top) if top else (0, [])
        if len(header) < 2:
            return 0, 0
        even = sum(len(cells) == len(header) for n, cells in top if n >= number)
        return round(even / len(top), 1), len(header)

    return max(_DELIMITERS, key=fit)


@cache
def _own_csv() -> Any:
    """A second instance of the standard parser: in `csv`, a cell's limit is the whole process's."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    spec.loader.exec_module(csv := importlib.util.module_from_spec(spec))
    csv.field_size_limit(limits.CELL_CHARACTERS)
    return csv


def delimited_lines(
    path: Path,
    encoding: str,
    delimiter: str,
    on_broken: OnBroken,
    on_doubt: Callable[[int], None] | None = None,
) -> Iterator[Line]:
    """The standard library splits the cells: it alone tells which line each row starts on.

    `on_doubt` is told where lines are read as rows that could also be one quoted cell.
    """
    csv = _own_csv()
    source = lines_of(path, encoding, newline="")
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(source, ""):
            taken.append(line)
            yield line

    number, widest, gap = 1, 0, delimiter + " "
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                if delimiter == "\t" and _are_whole_rows(taken, len(cells), widest):
                    if on_doubt:
                        on_doubt(number)
                    raise csv.Error("a stray quote")
                spaces = sum(line.count(gap) for line in taken) + taken[0].startswith(" ")
                is_spaced = spaces and spaces > "\n".join(cells).count(gap)
                yield number, _spaced(cells, taken, delimiter) if is_spaced else cells
                number, widest = number + len(taken), max(widest, len(cells))
                taken.clear()
            return
        except csv.Error as error:
            if len(taken[0]) > limits.CELL_CHARACTERS:
                fault = Fault(f"a cell is over {limits.CELL_CHARACTERS:,} characters. Shorten it")
                on_broken(number, fault.holding(taken[0]))
            # Many tab-separated files do not quote at all.
            elif delimiter == "\t" and not _QUOTED_BY_R.search("".join(taken).replace("\r", "")):
                yield number, taken[0].rstrip("\r\n").split("\t")
            else:
                fault = Fault(
                    f"a quoted cell does not end properly ({error}). "
                    'Close its quote, and write a quote inside it as ""'
                )
                on_broken(number, fault.holding(taken[0]))
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()
            number += 1


def _spaced(cells: list[str], lines: list[str], delimiter: str) -> Spaced:
    """A cell keeps its leading spaces for a copy, unless they stand before its opening quote."""
    try:
        whole = next(_own_csv().reader(lines, delimiter=delimiter))
        pairs = list(zip(whole, cells, strict=True))
    except (_own_csv().Error, ValueError):
        return Spaced(cells, cells)
    return Spaced(cells, [own if own.lstrip(" ") == cell else cell for own, cell in pairs])


def _are_whole_rows(lines: list[str], cells: int, widest: int) -> bool:
    """Whether lines that a pair of quotes joined are each as wide as a row, and no wider."""
    if len(lines) < 2:
        return False
    widths = [line.count("\t") + 1 for line in lines]
    fit_under_the_rows_above = widest < 2 or max(widths) <= max(widest, cells)
    return min(widths) >= max(cells, 2) and fit_under_the_rows_above


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def extent(cells: list[Any]) -> int:
    """How many cells there are, up to the last one that is filled."""
    count = len(cells)
    while count and is_blank(cells[count - 1]):
        count -= 1
    return count


def top_of(lines: Iterable[Line]) -> list[Line]:
    return list(islice((line for line in lines if extent(line[1])), _SAMPLE_LINES))


def find_header(top: list[Line], knows: Knows | None = None) -> Line:
    """Find the header by its shape, or by its names where a title is as wide."""
    header = _first_full_row(top)
    if knows and not any(knows(list(map(str, header[1])))):
        for line in top[: _TITLE_LINES + 1]:
            if all(knows(list(map(str, line[1])))):
                return line
    return header


def _first_full_row(top: list[Line]) -> Line:
    """The first row that is as wide and about as full as a usual one. Titles are narrower."""
    filled = [sum(not is_blank(cell) for cell in cells) for _, cells in top]
    usual_extent = statistics.median_high(extent(cells) for _, cells in top)
    usual_filled = statistics.median_high(filled)
    for line, count in zip(top, filled, strict=True):
        # Unquoted separators can make most rows wider than their header.
        is_wide = extent(line[1]) >= usual_extent or (count > 2 and count >= 0.7 * usual_extent)
        if len(top) <= 2 or (is_wide and 2 * count >= usual_filled):
            return line
    return top[0]


def is_rule(cells: list[Any]) -> bool:
    """Whether it is the line that Markdown draws under a header."""
    return all(re.fullmatch(r"\s*(:?-{3,}:?)?\s*", str(cell)) for cell in cells)


class Header:
    """Files that were joined end to end have it again, perhaps in another case or order."""

    def __init__(self, cells: list[Any]) -> None:
        self._names = _folded(cells)
        self._known = set(self._names)
        # Under pandas' `0,1,2`, a line `2,0,1` is a row.
        is_named = not all(map(str.isdecimal, filter(None, self._names)))
        self._may_move = is_named and len(self._known) == len(self._names)

    def stands_in(self, cells: list[Any]) -> bool:
        """Whether `cells` are the header, in its own order."""
        return self.repeated_in(cells) == list(range(len(self._names)))

    def repeated_in(self, cells: list[Any]) -> list[int] | None:
        """If `cells` are the header, where each of its columns stands among them."""
        if str(cells[0]).strip().casefold() not in self._known:
            return None
        names = _folded(cells)
        if names == self._names:
            return list(range(len(names)))
        if self._may_move and sorted(names) == sorted(self._names):
            return [names.index(name) for name in self._names]
        return None


def _folded(cells: list[Any]) -> list[str]:
    return [str(cell).strip().casefold() for cell in cells[: extent(cells)]]


def column_names(header: list[Any]) -> list[str]:
    """A blank name becomes `column 3`, and a repeated one gets `(2)`."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = unguarded(str(cell)).strip() or f"column {position}"
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{base} ({repeat})"
        names[name] = None
    return list(names)
