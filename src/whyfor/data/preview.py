"""How a file's columns and first rows are read, shown even where the reading fails."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data.cells import CellError, Fault, flat, whole_characters
from whyfor.data.columns import ColumnFinder, Columns, cell_at
from whyfor.data.examples import Example, abridged
from whyfor.data.layout import find_layout
from whyfor.data.reader import survey
from whyfor.data.sampling import sampled
from whyfor.data.sources import Source

_ROWS, _CHARACTERS = 3, 160
_SHOWN_CHARACTERS = 400


def preview(source: Source, columns: Columns) -> dict[str, Any]:
    """`columns` with their first cells, the columns of all `roles`, and any `problem`."""
    table = replace(source.tables[0][1], on_broken=lambda *_: None)  # the audit reports those
    finder, problem = ColumnFinder(sampled(table, table.entries(), 1)), None
    try:
        find_layout(finder, columns, need_rationale=True)
    except (InputError, CellError) as error:
        problem = str(error)
    roles = {name: role for role, names in finder.taken.items() for name in names}
    rows = [row for _, row in islice(table.rows(), _ROWS)]
    return {
        "columns": [
            {
                "name": whole_characters(name),
                "role": roles.get(name),
                "cells": [whole_characters(flat(cell_at(r, name))[:_CHARACTERS]) for r in rows],
            }
            for name in finder.names
        ],
        "roles": {role: list(map(whole_characters, names)) for role, names in finder.taken.items()},
        "problem": problem,
    }


def first_rows(source: Source, columns: Columns) -> list[dict[str, Any]]:
    """The first rows as an audit reads them, passing over any broken one."""
    shard, rows = survey(source, columns).shards[0], []
    for number, row in shard.table.entries():
        with suppress(CellError):
            if shard.reader and not isinstance(row, Fault):
                rows.append(_shown(shard.reader(number, row)))
        if len(rows) == _ROWS:
            break
    return rows


def _shown(row: Example) -> dict[str, Any]:
    def short(text: str) -> str:
        return whole_characters(abridged(text, _SHOWN_CHARACTERS))

    texts = {key: short(getattr(row, key)) for key in ("question", "answer", "rationale")}
    return texts | {"choices": list(map(short, row.choices))}
