"""Argilla's records: nested, as `to_json` writes them, or flat, as they are on the hub."""

from dataclasses import replace
from typing import Any

from whyfor.core.progress import log
from whyfor.data.cells import Row, flat
from whyfor.data.columns import usual_columns
from whyfor.data.exports.views import record_in, records_in, split_up, with_cells
from whyfor.data.records import nested
from whyfor.data.tables import Table

_UNFINISHED = ("draft", "discarded")
_FLAT = ".responses"


def read(table: Table) -> Table | None:
    if {"fields", "responses", "suggestions"} <= set(table.columns):
        fields, answers = dict[str, str](), dict[str, str]()
        for _, record in table.rows(lambda *_: None):
            fields |= {name: f"fields.{name}" for name in record_in(record["fields"])}
            answers |= {n: f"responses.{n}.0.value" for n in record_in(record["responses"])}
    else:
        asked = (name.removesuffix(f"{_FLAT}.users") for name in table.columns)
        fields, answers = {}, {n: f"{n}{_FLAT}.0" for n in asked if n + _FLAT in table.columns}
        if not answers:
            return None
    log.info(f"{table.name} is read as Argilla's records: each annotator's response is a row.")
    roles = {}
    for role, paths in (
        ("question", fields),
        ("context", fields),
        ("answer", answers if usual_columns("answer", answers) else fields),
        ("rationale", answers if usual_columns("rationale", answers) else fields),
    ):
        if names := usual_columns(role, paths):
            roles[role] = [paths[names[0]]]
    if len(fields) == 1:
        roles["question"] = [*fields.values()]
    rows = with_cells(split_up(table, lambda: _by_annotator, "row"), _submitted, ["annotator"])
    return replace(rows, roles=roles)


def _list_in(cell: Any) -> list[Any]:
    return found if isinstance(found := nested(cell), list) else []


def _responses(record: Row) -> list[tuple[str, str]]:
    """Who gave each response, and its status."""
    given = [
        each for cell in record_in(record.get("responses")).values() for each in records_in(cell)
    ]
    found = [(flat(each.get("user_id")), flat(each.get("status"))) for each in given]
    for name in (name for name in record if name.endswith(_FLAT)):
        users = list(map(flat, _list_in(record.get(f"{name}.users"))))
        states = list(map(flat, _list_in(record.get(f"{name}.status")))) or [""] * len(users)
        found += zip(users, states, strict=False)
    return found


def _by_annotator(record: Row) -> list[Row]:
    users = dict.fromkeys(user for user, _ in _responses(record))
    return [_of_one(record, user) for user in users] if len(users) > 1 else [record]


def _of_one(record: Row, user: str | None) -> Row:
    """The record with one annotator's responses alone."""
    own = dict(record)
    if responses := record_in(record.get("responses")):
        own["responses"] = {
            name: [each for each in records_in(given) if flat(each.get("user_id")) == user]
            for name, given in responses.items()
        }
    for name in (name for name in record if name.endswith(_FLAT)):
        users = _list_in(record.get(f"{name}.users"))
        for column in record.keys() & {name, f"{name}.users", f"{name}.status"}:
            given = zip(_list_in(record[column]), users, strict=False)
            own[column] = [value for value, by in given if flat(by) == user]
    return own


def _submitted(record: Row) -> Row:
    """A draft or a discarded response is a row with no answer."""
    user, status = next(iter(_responses(record)), ("", ""))
    return (_of_one(record, None) if status in _UNFINISHED else record) | {"annotator": user}
