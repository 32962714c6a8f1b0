"""A user's triples and their weights, from a table or from Python."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data.cells import CellError, Row, text_of
from whyfor.data.grids import Knows, OnBroken
from whyfor.data.tables import Table, frame_as_rows, record_table
from whyfor.graph import sparql
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.columns import TRIPLE, choose_columns, first_cells
from whyfor.graph.reading import BrokenLines, GraphReading
from whyfor.graph.values import NO_VALUE

#: ConceptNet has the words "null" and "nan".
_NO_NODE = NO_VALUE - {"null", "nan"}
_LEADING_DIGITS = re.compile(r"(?<![\w.])\d{1,3}$")
#: By decimal mark: a number whose thousands are parted by the other one.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+| ?%)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_triples(
    opened: Table, reopen: Callable[[bool | Knows], Table], into: GraphReading
) -> None:
    table, chosen = choose_columns(lambda header: opened if header else reopen(False), into.columns)
    if sparql.is_kgtk(table.columns):
        table = _without_names(table, into)
    add_rows(table, chosen, into.builder, into.broken)
    sparql.add_labels(table, chosen, into.builder)


def list_table(rows: Iterable[Any]) -> Table | None:
    """Tuples, dicts or a data frame as a table, unless there are none."""
    records = [_record(item) for item in frame_as_rows(rows, "the frame")]
    if not any(records):
        return None
    return record_table("the list of triples", lambda _: enumerate(records, 1))


def _without_names(table: Table, reading: GraphReading) -> Table:
    """KGTK gives labels and synonyms as edges. They go to the builder, and the facts remain."""

    def rows(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        builder = reading.builder
        for number, row in table.rows(on_broken):
            if row["label"] == "label":
                builder.add_label(row["node1"], row["node2"])
            elif row["label"] == "alias":
                builder.add_synonym(row["node1"], row["node2"])
            else:
                if re.fullmatch(r"P\d+", row["label"]):
                    builder.name_relation_after(row["label"], row["label"])
                yield number, row

    return replace(table, read=rows)


def cell_name(cell: Any, column: str) -> str:
    """A cell as the name of one node or relation."""
    if isinstance(cell, str) and cell.isascii() and "\0" not in cell:  # as nearly all are
        return cell.strip()
    if isinstance(cell, list) and len(cell) > 1:
        raise CellError(f"{column!r} lists several values. Give each a row of its own")
    # An accent that is stored apart from its letter looks the same, and would split a node in two.
    return unicodedata.normalize("NFC", text_of(cell, column))


def _record(item: Any) -> Mapping[Any, Any]:
    if isinstance(item, Mapping):
        return item
    cells = item if isinstance(item, Iterable) and not isinstance(item, str) else [item]
    return dict(enumerate(cells, 1))


def add_rows(
    table: Table, chosen: dict[str, str], builder: GraphBuilder, broken: BrokenLines
) -> None:
    tail, weight = chosen["tail"], chosen.get("weight", "")
    weights = first_cells(table, weight) if weight else []
    mark, thousands = decimal_mark(weights), None
    if table.delimiter == "," and (tail, weight) in pairwise(table.columns):
        # Under a header, and among weighted rows, only a leading zero shows that it is no weight.
        first = r"\d" if weight.isdecimal() or 2 * weights.count("") >= len(weights) else "0"
        thousands = re.compile(first + r"\d\d(\.\d+)?")
    for number, row in table.rows(broken.add):
        try:
            if thousands and thousands.fullmatch(row[weight]) and _LEADING_DIGITS.search(row[tail]):
                raise InputError(
                    f"{row[tail]},{row[weight]} needs quotes if it is one number. If it is a tail "
                    "and a weight, put the header head,relation,tail,weight on the file"
                )
            _add_row(row, chosen, builder, mark)
        except InputError as error:
            table.refuse(number, str(error))
        except ValueError as error:
            broken.add(number, str(error))


def _add_row(row: Row, chosen: dict[str, str], builder: GraphBuilder, mark: str) -> None:
    cells = {role: cell_name(row[column], column) for role, column in chosen.items()}
    if missing := [role for role in TRIPLE if cells[role] in _NO_NODE]:
        raise ValueError(f"no {' or '.join(missing)}")
    if len(cells) > 4 and any(cell for role, cell in cells.items() if role.startswith("surplus")):
        raise ValueError("more cells than the other lines have")
    weight = parse_weight(cells.get("weight"), mark)
    if weight < 0:
        raise ValueError("a negative weight, which denies the fact")
    builder.add_edge(cells["head"], cells["relation"], cells["tail"], weight)
    for end in ("head", "tail"):
        if label := cells.get(f"{end} label"):
            builder.add_label(cells[end], label)


def decimal_mark(cells: Iterable[str]) -> str:
    """A comma if that is the only mark that a column's numbers show; else a point."""
    return "," if set(map(_own_mark, cells)) - {""} == {","} else "."


def _own_mark(text: str) -> str:
    if _EITHER.fullmatch(text):
        return ""
    grouped = (mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(text))
    return next(grouped, plain[1] if (plain := _DECIMAL.fullmatch(text)) else "")


def parse_weight(cell: object, mark: str = ".") -> float:
    """The weight is 1 where there is none. A plain ValueError words the cause of a broken line.

    It is not read as a cell's value is, since a weight cannot fall back on being text.
    """
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell)).strip()
    if not text:
        return 1.0
    if "," in text or mark == "," or text.count(".") > 1:
        # Never read as thousands: one stray cell would multiply a whole column.
        if _EITHER.fullmatch(text) and mark not in text:
            raise InputError(
                f"the weight {text} could be {text[:-4]}{text[-3:]} or {text.replace(',', '.')}. "
                "Write all weights with a decimal point, and no mark between thousands"
            )
        mark = _own_mark(text) or mark
        if _GROUPED[mark].fullmatch(text):
            text = text.replace("." if mark == "," else ",", "")
        text = text.replace(mark, ".")
    try:
        weight = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        weight = math.nan
    if not abs(weight) < 1e38:
        raise ValueError(f"the weight {cell!r} is not a number written like 1.5")
    return weight
