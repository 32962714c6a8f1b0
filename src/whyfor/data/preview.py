"""How a file's columns are read, shown even where the reading fails."""

from itertools import islice
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data.cells import CellError, whole_characters
from whyfor.data.columns import Columns, Finder, cell_at
from whyfor.data.copies import flat
from whyfor.data.layout import find_layout
from whyfor.data.sources import Source

_ROWS, _CHARACTERS = 3, 160


def preview(source: Source, columns: Columns) -> dict[str, Any]:
    """`columns`, each with its `role` and first cells, and the `problem` if there is one."""
    table = source.tables[0][1]
    finder, problem = Finder(table), None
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
        "problem": problem,
    }
