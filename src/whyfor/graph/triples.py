"""A user's triples, from a table or from Python: which column is which, and their weights."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from statistics import median_high
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import CellError, Row, quoted, text_of
from whyfor.data.columns import plain
from whyfor.data.grids import Header, Knows, OnBroken, extent
from whyfor.data.tables import Table, frame_as_rows, record_table
from whyfor.graph import sparql
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.reading import BrokenLines, GraphReading, TripleFlags, flagged_roles
from whyfor.graph.values import NO_VALUE
from whyfor.graph.wording import read_words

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

TRIPLE = ("head", "relation", "tail")
USUAL_NAMES: dict[str, str] = read_words("headers")
_ROLES = (*TRIPLE, "weight", "head label", "tail label")
_FIX = "Choose them with --head, --relation and --tail, by name or by number from 1."
_IF_TRIPLE = " If that line is a triple, put head, relation, tail above it."
#: What pandas, R, Excel, polars and Spark put before the number of a column with no name.
_BEFORE_NUMBER = ("", "V", "X", "Column", "Column ", "column_", "_c")
_IN_PARENTHESES = re.compile(r"\(([^()]|\([^()]*\))*+\)")
SAMPLE_ROWS = 1000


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
    return next(grouped, found[1] if (found := _DECIMAL.fullmatch(text)) else "")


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


def named(columns: list[str], usual: str) -> str | None:
    """The column with the first of these names, whatever its case, spaces and underscores."""
    spelled = {plain(column): column for column in reversed(columns)}
    return next((spelled[name] for name in usual.split() if name in spelled), None)


def choose_columns(
    read: Callable[[bool | Knows], Table], given: TripleFlags
) -> tuple[Table, dict[str, str]]:
    """The table, opened by `read(header)`, and its column for each role.

    A table that is read with no header has the columns "1", "2" and so on.
    """
    table = read(names_triple)
    usable = [column for column in table.columns if not holds_directions(table, column)]
    found = {role: named(usable, USUAL_NAMES[role]) for role in _ROLES}
    if not all(found[role] for role in TRIPLE):
        found |= zip(TRIPLE, sparql.triple_in(table.columns), strict=False)
    flags = given.meant_for(table)
    names = [name for name in flags.values() if not name.isdecimal()]
    # One usual name proves little: `head, PartOf, body` and `dog, type, animal` are triples.
    has_header = bool(
        names
        or sum(found[role] is not None for role in TRIPLE) > 1
        or named(table.columns, USUAL_NAMES["sure relation"])
        or sparql.is_header(table.columns)
    )
    # `head, Antonym, tail` may be a triple too. It is one if other rows have its relation.
    in_doubt = has_header and not names and _could_be_triple(table, found)
    bare = read(False) if in_doubt or not has_header else table
    is_headless = not has_header or (in_doubt and _recurs(bare, table.columns[1]))
    if is_headless and bare.columns[0] == "1":  # JSON and Parquet always have names
        if found["head"] and found["tail"]:
            log.warning(
                f"{table.name}: {quoted(table.columns)} is read as a triple, since its "
                "relation recurs. If it is the header, give --relation that name."
            )
        is_file = bare is not table
        return _by_position(_below_numbers(bare, flags) if is_file else bare, flags)
    in_doubt = in_doubt and not named(table.columns[1:2], USUAL_NAMES["sure relation"])
    in_doubt = in_doubt and bare.columns != table.columns
    chosen = flagged_roles(table, flags)
    for role, column in found.items():
        if column and column not in chosen.values():
            chosen.setdefault(role, column)
    if len(table.columns) == 3 and chosen.get("relation") == table.columns[1]:
        chosen = dict(zip(TRIPLE, table.columns, strict=True)) | chosen
    if len({chosen[role] for role in TRIPLE if role in chosen}) < 3:
        advice = _IF_TRIPLE if in_doubt else " If each row is a thing, give --rows."
        raise InputError(
            f"Cannot tell the head, relation and tail among the columns of {table.name}: "
            f"{quoted(table.columns)}. {_FIX}{advice}"
        )
    if in_doubt:
        log.warning(f"{table.name}: {quoted(table.columns)} is read as the header.{_IF_TRIPLE}")
    taken = "; ".join(f"{role} = {column}" for role, column in chosen.items())
    unused = quoted([column for column in table.columns if column not in chosen.values()], 8)
    is_wide = len(table.columns) > len(chosen) + 2
    advice = ". If each row is a thing, give --rows." if is_wide else ""
    log.info(f"Columns of {table.name}: {taken}{unused and f' (not used: {unused})'}{advice}")
    return table, chosen


def names_triple(cells: list[str]) -> list[bool]:
    """Whether the cells have a usual name for the head, for the relation and for the tail."""
    return [bool(named(cells, USUAL_NAMES[role])) for role in TRIPLE]


def _could_be_triple(table: Table, found: dict[str, str | None]) -> bool:
    return (
        len(table.columns) >= 3
        and table.columns[1] not in (found["head"], found["tail"])
        and all(_is_number(name.removeprefix("column ")) for name in table.columns[3:])
        and not all(found[role] for role in TRIPLE)
    )


def _recurs(bare: Table, relation: str) -> bool:
    """Whether lines that differ have it. A header may stand twice."""
    lines = (
        tuple(plain(str(cell)) for cell in row.values())
        for row in bare.some_rows(SAMPLE_ROWS)
        if str(row.get("2", "")).strip() == relation
    )
    return len(set(lines)) > 1


def _below_numbers(table: Table, flags: dict[str, str]) -> Table:
    """The table without a made-up header such as `V1,V2,V3`, and without a frame's index."""
    (line, first), *rest = islice(table.rows(lambda *_: None), 20)
    cells = list(first.values())
    has_index = cells[0] == ""
    numbers = cells[has_index : extent(cells)]
    made_up = (
        [f"{word}{start + n}" for n in range(len(numbers))]
        for word in _BEFORE_NUMBER
        for start in ((0, 1) if word else (0,))
    )
    if len(numbers) < 3 or numbers not in made_up:
        return table
    if numbers[0] == "0" and not has_index and all(str(row["2"]).isdecimal() for _, row in rest):
        log.warning(
            f"{table.name}, {table.unit} {line}: {quoted(numbers)} is read as a triple. "
            "If it is pandas' header, remove it."
        )
        return table
    skipped = has_index and not flags  # flags count the columns as the file has them
    columns = table.columns[: len(table.columns) - skipped]
    header = Header(cells)

    def read(on_broken: OnBroken) -> Iterator[tuple[int, Row]]:
        for number, row in table.rows(on_broken):
            if not header.stands_in(list(row.values())):
                yield number, dict(zip(columns, list(row.values())[skipped:], strict=True))

    return replace(table, columns=columns, read=read)


def first_cells(table: Table, column: str) -> list[str]:
    return [str(row[column]).strip() for row in table.some_rows(SAMPLE_ROWS)]


def holds_directions(table: Table, column: str) -> bool:
    """Gephi's `Type` is no relation."""
    return plain(column) == "type" and all(
        str(row[column]).casefold() in ("directed", "undirected") for row in table.some_rows(20)
    )


def _by_position(table: Table, flags: dict[str, str]) -> tuple[Table, dict[str, str]]:
    rows = table.some_rows(SAMPLE_ROWS)
    widths = [extent(list(row.values())) for row in rows]
    width = median_high([width for width in widths if width >= 3] or [0])
    if not width:
        raise InputError(
            f"There are no triples in {table.name}. Each row needs a head, a relation and a tail, "
            "separated by tabs or commas."
        )
    if all(_IN_PARENTHESES.fullmatch("".join(map(str, row.values()))) for row in rows):
        raise InputError(
            f"{table.name} has its triples in parentheses. Write each as head,relation,tail."
        )
    chosen = dict(zip(TRIPLE, "123", strict=True)) | flagged_roles(table, flags)
    if not flags:
        if width > 4 or (width == 4 and not any(_is_number(row["4"]) for row in rows)):
            raise InputError(
                f"{table.name} has {width} columns and no header that whyfor knows: it starts "
                f"{quoted(map(str, rows[0].values()))}. Which are the triple? {_FIX} "
                "If each row is a thing, give --rows."
            )
        # Cells past the usual ones mean a stray separator, and so a broken line.
        chosen |= {"weight": "4"} if len(table.columns) > 3 else {}
        chosen |= {f"surplus {column}": column for column in table.columns[4:]}
    if len({chosen[role] for role in TRIPLE}) < 3:
        raise InputError(f"The head, relation and tail need three different columns. {_FIX}")
    _warn_of_header(table, rows, [chosen[role] for role in TRIPLE])
    return table, chosen


def _warn_of_header(table: Table, rows: list[Row], columns: list[str]) -> None:
    """A first row that shares nothing with the next, which repeat relations, may be a header."""
    triples = [[str(row[column]) for column in columns] for row in rows]
    first, *rest = [triple for triple in triples if all(triple)] or [[]]
    repeats = len({relation for _, relation, _ in rest}) < len(rest)
    if repeats and {cell for triple in rest for cell in triple}.isdisjoint(first):
        log.warning(
            "%s: %s is read as a triple. If it is a header, name its columns with --head, "
            "--relation and --tail.",
            table.name,
            quoted(first),
        )
    elif first:
        log.info(
            "%s has no header that whyfor knows: its first triple is %s.", table.name, quoted(first)
        )


def _is_number(cell: object) -> bool:
    return bool(re.match(r"\s*[-+]?[.,]?\d", str(cell)))
