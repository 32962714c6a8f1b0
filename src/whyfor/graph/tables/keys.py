"""Settles each table's key, foreign keys and label: by the flags, the database, or the cells."""

import re
from functools import cache

from whyfor.core.errors import InputError
from whyfor.data.cells import quoted
from whyfor.graph.tables.model import ForeignKey, RowTable, TableFlags, flagged_columns
from whyfor.graph.values import parse
from whyfor.graph.wording import name_words, word_lists

_WORDS = word_lists("columns")
#: A column refers to a key if this share of its different cells are there.
_FOUND = 0.9


def settle_keys(tables: list[RowTable], flags: TableFlags) -> None:
    is_declared = any(table.foreign_keys for table in tables)
    flagged = [pair for name in flags.keys for pair in flagged_columns(tables, "--key", name)]
    for table in tables:
        if columns := tuple(column for its, column in flagged if its is table):
            if not table.is_key(*columns):
                raise InputError(
                    f"--key {table.name}.{', '.join(columns)}: some rows have none, or the same."
                )
            table.key = columns
        elif not table.is_key(*table.key):
            table.key = _likely_key(table)
    by_name = {table.name: table for table in tables}
    for table in tables:
        for key in list(table.foreign_keys):
            if _repeats(by_name[key.table], key.targets):
                table.foreign_keys.remove(key)
                target = f"{key.table}.{', '.join(key.targets)}"
                table.notes.append(f"{', '.join(key.columns)} is no link, as {target} repeats.")
    settled = {pair for link in flags.links for pair in _apply_link(tables, link)}
    unsettled = [
        (table, column)
        for table in tables
        for column, cells in table.distinct.items()
        if cells and not any(column in key.columns for key in table.foreign_keys)
    ]
    # Keys go first, since one that refers to another table is no target itself.
    for table, column in sorted(
        unsettled, key=lambda pair: ((pair[1],) != pair[0].key, -pair[0].size)
    ):
        if (table, column) not in settled:
            _infer_link(table, column, tables, by_cells=not is_declared)


def label_columns(table: RowTable) -> list[str]:
    """The columns that name a row, if any do."""
    free = [c for c in table.columns if c not in table.linking and table.distinct[c]]
    joined = {column: "".join(_words(column)) for column in free}
    noun = "".join(table.noun)
    own = ["name", "fullname", "displayname", f"{noun}name", f"{table.noun[-1]}name"]
    if found := [column for name in own for column in free if joined[column] == name]:
        return found[:1]
    halves = [
        next((column for column in free if joined[column].endswith(ends)), "")
        for ends in (tuple(_WORDS["first_name"]), tuple(_WORDS["last_name"]))
    ]
    if all(halves):
        return halves
    # A label tells most rows apart, where a column such as `SportName` only classes them.
    telling = [c for c in free if 2 * len(table.distinct[c]) > table.size and _is_text(table, c)]
    ranked = [
        *(c for c in telling if joined[c] in ("title", f"{noun}title")),
        *(c for c in telling if joined[c] == noun and len(table.distinct[c]) > 0.8 * table.size),
        *(c for c in telling if joined[c].endswith("name") or _words(c)[-1] in _WORDS["label"]),
        *(column for column in telling if (column,) == table.key),
        *(c for c in free if joined[c] in (noun, "title") and _is_text(table, c)),
    ]
    return ranked[:1]


@cache
def _words(column: str) -> tuple[str, ...]:
    """`custid` and `StuID` both end in the word `id`."""
    *first, last = name_words(re.sub(r"[/#:.]", " ", column))
    is_joined = last.endswith("id") and len(last) > 5
    return (*first, last[:-2], "id") if is_joined else (*first, last)


def _is_text(table: RowTable, column: str) -> bool:
    cells = sorted(table.distinct[column])
    sample = cells[:: len(cells) // 50 + 1]
    return 2 * sum(not (cell.isdigit() or parse(cell)) for cell in sample) > len(sample)


def _repeats(table: RowTable, columns: tuple[str, ...]) -> bool:
    filled = list(filter(all, table.cells(columns)))
    return len(set(filled)) < len(filled)


def _mostly_equal(table: RowTable, one: str, other: str) -> bool:
    return 2 * sum(a == b for a, b in table.cells((one, other))) > table.size


def _stem(column: str) -> tuple[str, ...]:
    """The words before `id`, `code`, `name` and the like."""
    words = _words(column)
    return words[:-1] if words[-1] in _WORDS["key"] or words[-1] == "name" else words


def _names_table(column: str, table: RowTable) -> bool:
    """`customer_id`, `Host_City` and `CustID` each name a table."""
    stem, noun = "".join(_stem(column)), "".join(table.noun)
    tails = {"".join(_stem(column)[start:]) for start in range(len(_stem(column)))}
    is_short = len(stem) > 2 and noun.startswith(stem) and _words(column)[-1] == "id"
    is_short = is_short and len(table.noun) == 1  # InvoiceId is not short for InvoiceLine
    return is_short or bool(tails & {noun, "".join(name_words(table.name))})


def _likely_key(table: RowTable) -> tuple[str, ...]:
    unique = [column for column in table.columns if table.size and table.is_key(column)]
    coded = [column for column in unique if _words(column)[-1] in _WORDS["key"]]
    own = [column for column in coded if not _stem(column) or _names_table(column, table)]
    first = [
        c for c in list(table.columns)[:1] if c in coded or (c in unique and _is_text(table, c))
    ]
    return tuple([*own, *first][:1])


def _apply_link(tables: list[RowTable], link: str) -> list[tuple[RowTable, str]]:
    name, equals, target = link.partition("=")
    if not equals:
        raise InputError(f"--link {link}: say what it refers to, as in --link {link}=TABLE.")
    found = flagged_columns(tables, "--link", name)
    for table, column in found:
        table.foreign_keys = [key for key in table.foreign_keys if column not in key.columns]
        whole = next((each for each in tables if each.name.casefold() == target.casefold()), None)
        if whole and len(whole.key) != 1:
            raise InputError(f"--link {link}: name the column too, as in {whole.name}.COLUMN.")
        if whole or target.lower() not in ("", "none"):
            other, key = (
                (whole, whole.key[0]) if whole else flagged_columns(tables, "--link", target)[0]
            )
            if _repeats(other, (key,)):
                raise InputError(f"--link {link}: {other.name}.{key} repeats, so it is no key.")
            table.foreign_keys.append(ForeignKey((column,), other.name, (key,)))
    return found


def _infer_link(table: RowTable, column: str, tables: list[RowTable], by_cells: bool) -> None:
    """Small whole numbers are in every key, so they link only where a name says to what."""
    cells, words = table.distinct[column], _words(column)
    is_own_key = (column,) == table.key
    if is_own_key and (not _stem(column) or _names_table(column, table)):
        return
    is_text = _is_text(table, column)
    ranked = []
    for other in tables:
        labels = [c for c in label_columns(other)[:1] if other.is_key(c)] if is_text else []
        for target in dict.fromkeys([*(other.key if len(other.key) == 1 else ()), *labels]):
            share = len(cells & other.distinct[target]) / len(cells)
            if share < 0.5 or (other is table and _mostly_equal(table, column, target)):
                continue
            evidence = _evidence(table, column, other, target)
            if target in other.linking and evidence < 4:
                continue
            is_plain = by_cells and is_text and len(cells) > 2 and not is_own_key
            if share >= _FOUND or (evidence >= 3 and words[-1] in _WORDS["key"]):
                named = len(other.noun) if evidence == 4 else 0  # the longer name is the surer
                ranked.append((evidence or int(is_plain), named, other.name, target))
    ranked.sort(reverse=True)
    is_clear = len(ranked) == 1 or (len(ranked) > 1 and ranked[0][:2] > ranked[1][:2])
    if is_clear and ranked[0][0]:
        table.foreign_keys.append(ForeignKey((column,), ranked[0][2], (ranked[0][3],), True))
    elif ranked and words[-1] == "id" and not is_own_key:
        table.notes.append(
            f"{column} is no link, though its cells are keys of {quoted(r[2] for r in ranked)}. "
            f"To make it one, give --link {table.name}.{column}=TABLE."
        )


def _evidence(table: RowTable, column: str, other: RowTable, target: str) -> int:
    """How surely the names say that `column` refers to `other`, from 0 to 4."""
    words = set(_words(column))
    is_staff = bool(_WORDS["staff"].intersection(other.noun))
    is_key = _words(column)[-1] in _WORDS["key"]
    if words & _WORDS["superior"] and other is table:
        return 3
    # `Employee.Manager` may be a key, but `Shop.Employees` is a count.
    is_count = not is_key and column.lower().endswith("s") and not _is_text(table, column)
    if _names_table(column, other) and not is_count and (is_key or other is not table):
        return 4
    if _words(column) == _words(target) and _stem(column):
        # Of two tables with one key, the lesser only adds columns to the other.
        ours, theirs = ((each.size, bool(label_columns(each))) for each in (table, other))
        return 3 if (column,) != table.key or ours < theirs else 0
    if "id" in words and words.issuperset(other.noun) and other is not table:
        return 2  # Member_in_charge_ID
    return 2 if is_staff and words & (_WORDS["superior"] | _WORDS["duty"]) else 0
