"""Which column of a table of triples is which, and whether it has a header at all."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from statistics import median_high

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import Row, quoted
from whyfor.data.columns import plain
from whyfor.data.grids import Header, Knows, OnBroken, extent
from whyfor.data.tables import Table
from whyfor.graph import sparql
from whyfor.graph.reading import TripleFlags, flagged_roles
from whyfor.graph.wording import read_words

TRIPLE = ("head", "relation", "tail")
USUAL_NAMES: dict[str, str] = read_words("headers")
_ROLES = (*TRIPLE, "weight", "head label", "tail label")
_FIX = "Choose them with --head, --relation and --tail, by name or by number from 1."
_IF_TRIPLE = " If that line is a triple, put head, relation, tail above it."
#: What pandas, R, Excel, polars and Spark put before the number of a column with no name.
_BEFORE_NUMBER = ("", "V", "X", "Column", "Column ", "column_", "_c")
_IN_PARENTHESES = re.compile(r"\(([^()]|\([^()]*\))*+\)")
SAMPLE_ROWS = 1000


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
