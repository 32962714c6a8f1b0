"""Prodigy's tasks, whose `answer` is the button that was pressed, and no label."""

from dataclasses import replace

from whyfor.core.progress import log
from whyfor.data.cells import Row, flat
from whyfor.data.columns import usual_columns
from whyfor.data.exports.views import records_in, with_cells
from whyfor.data.records import nested
from whyfor.data.tables import Table

_BUTTONS = ("accept", "reject", "ignore")


def read(table: Table) -> Table | None:
    is_marked = {"_task_hash", "_input_hash", "_view_id", "accept"} & set(table.columns)
    if not is_marked or not all(row.get("answer") in _BUTTONS for row in table.some_rows(20)):
        return None
    log.info(f"{table.name} is read as Prodigy's tasks: one that was not accepted has no label.")
    roles = {}
    if {"accept", "label"} & set(table.columns):
        table, roles["answer"] = with_cells(table, _labelled, ["label"]), ["label"]
    if "user_input" in table.columns and not usual_columns("rationale", table.columns):
        roles["rationale"] = ["user_input"]
    return replace(table, roles=roles, flag_only=frozenset({"answer"}))


def _labelled(task: Row) -> Row:
    """The label is the option that was chosen, or else the one that the task proposed."""
    if task.get("answer") != "accept":
        return task | {"label": ""}
    if not isinstance(chosen := nested(task.get("accept")), list):
        return task
    texts = {flat(each.get("id")): each.get("text") for each in records_in(task.get("options"))}
    return task | {"label": [texts.get(flat(id)) or id for id in chosen]}
