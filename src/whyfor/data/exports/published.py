"""Published sets whose columns mean more than their names say."""

import hashlib
from dataclasses import replace

from whyfor.data.cells import Row
from whyfor.data.columns import plain, usual_columns
from whyfor.data.exports.views import record_in, with_cells
from whyfor.data.tables import Table

COMVE_QUESTION = "which sentence is against commonsense?"


def read(table: Table) -> Table | None:
    return _sciq(table) or _joined_comve(table) or _truthful_qa(table)


def _sciq(table: Table) -> Table | None:
    """SciQ's `support` is the passage that backs the answer."""
    if not {"correct_answer", "distractor1", "support"} <= set(table.columns):
        return None
    is_explained = usual_columns("rationale", table.columns)
    return table if is_explained else replace(table, roles={"rationale": ["support"]})


def _joined_comve(table: Table) -> Table | None:
    """These files put the sensible sentence first, which would give the answer away."""
    sensible, nonsense, reason = "Correct Statement", "Incorrect Statement", "Right Reason1"
    if not {sensible, nonsense, reason} <= set(table.columns):
        return None

    def cells(row: Row) -> Row:
        pair = [row[sensible], row[nonsense]]
        if hashlib.sha256(str(pair).encode()).digest()[0] % 2:
            pair.reverse()
        return row | {"question": COMVE_QUESTION, "choices": pair, "answer": row[nonsense]}

    table = with_cells(table, cells, ["question", "choices", "answer"])
    return replace(table, roles={"rationale": [reason]})


def _truthful_qa(table: Table) -> Table | None:
    """It has a best answer beside incorrect ones, or choices that are marked 1 and 0."""
    if "mc1_targets" in table.columns:
        table = with_cells(table, _by_mark, ["best_answer", "incorrect_answers"])
    names = {plain(name): name for name in table.columns}
    best = names.get("bestanswer")
    wrong = names.get("incorrectanswers") or names.get("bestincorrectanswer")
    if not (best and wrong):
        return None
    return replace(table, roles={"answer": [best], "choices": [best, wrong]})


def _by_mark(row: Row) -> Row:
    marks = record_in(row["mc1_targets"])
    if isinstance(marks.get("choices"), list):  # the hub's spelling
        marks = dict(zip(map(str, marks["choices"]), marks.get("labels", ()), strict=False))
    right = [choice for choice, mark in marks.items() if mark == "1"]
    wrong = [choice for choice in marks if choice not in right]
    return row | {"best_answer": right[0] if len(right) == 1 else right, "incorrect_answers": wrong}
