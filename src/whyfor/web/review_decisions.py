"""Keep, drop or rewrite a review's rows, save a draft, and take a decision back."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from whyfor.core.errors import InputError
from whyfor.web import database
from whyfor.web.reviews import LAST, Review, ReviewRow, row_at, tag_of
from whyfor.web.rewrites import as_typed

#: A review of an earlier whyfor may lack some rows of the set that it shares.
_OWN = """set_id = :set_id and exists (
              select 1 from review_rows where review = :number and position = decisions.position)"""
_LATEST = f"select id from decisions where {_OWN} order by id desc limit 1"

#: A whole rationale, or the text of each of its parts.
Typed = str | Sequence[str]


class Change(NamedTuple):
    """A row before and after. A window that showed another `was` knows that it is not alone."""

    was: ReviewRow
    row: ReviewRow


class Undone(TypedDict):
    decision: int
    action: str
    text: str | None
    parts: list[str] | None
    rows: int


class Batch(TypedDict):
    #: Undoing this decision undoes them all. It is None if no row changed.
    decision: int | None
    changed: int
    #: The finding's rows that stay as they were, against the action.
    left: int


def _position(connection: sqlite3.Connection, review: Review, rank: int) -> int | None:
    query = "select position from review_rows where review = ? and rank = ?"
    found = connection.execute(query, (review.number, rank)).fetchone()
    return found and found["position"]


def _texts(row: ReviewRow, typed: Typed) -> list[str]:
    """The new text of each part."""
    own = [part["text"] for part in row.parts]
    if isinstance(typed, str):
        if typed == row.rationale:
            return own
        if [text.strip() for text in own] == [row.rationale] or row.problem:
            typed = [typed]
    if isinstance(typed, str) or len(typed) != len(own):
        raise InputError(
            "This rationale has tags or several parts. Send `parts`, with a text for each of the "
            "row's own."
        )
    return list(map(as_typed, own, typed))


def _stored(texts: list[str] | None) -> tuple[str | None, str | None]:
    return (None, None) if texts is None else ("\n\n".join(texts), json.dumps(texts))


def decide(review: Review, rank: int, action: str, typed: Typed | None) -> Change | None:
    """A rewrite that changes nothing is no decision. A draft outlives any but its own rewrite."""
    with database.writing() as connection:
        if (position := _position(connection, review, rank)) is None:
            return None
        was, own = row_at(connection, review, position), (review.set_id, position)
        if was.is_line and action != "drop":
            raise InputError("This line cannot be read, so it cannot be kept. Mend it in the file.")
        texts = None if typed is None else _texts(was, typed)
        original = [part["text"] for part in was.parts]
        if texts and (was.draft_parts == texts or was.draft in texts):
            _store_draft(connection, own, None)
        if texts == original:  # it takes back the row's rewrite, if there is one
            action, texts, is_new = "keep", None, was.action == "rewrite"
        else:
            is_new = not texts or texts != was.rewrite
        if is_new:
            connection.execute(
                "insert into decisions (set_id, position, action, text, parts) values (?,?,?,?,?)",
                (*own, action, *_stored(texts)),
            )
        return Change(was, row_at(connection, review, position))


def decide_all(review: Review, action: Literal["keep", "drop", "accept"], finding: str) -> Batch:
    """Keep or drop the rows of a finding, or accept the audit's drops among them.

    A row that was decided by itself stays so. No row is kept that goes for another reason.
    """
    rows = f"""from review_tags as t cross join review_rows as r using (review, rank)
               left join decisions as d on d.id = {LAST.format("r")}
               where review = :number and tag = :tag"""
    against, may_change = {
        "accept": ("action is null and reason is not null", "true"),
        "drop": ("action is not 'drop'", "(action is null or batch is not null)"),
        "keep": (
            "coalesce(action, 'drop') = 'drop'",
            """(action is null or batch is not null) and coalesce(reason, :finding) = :finding
               and not coalesce(json_extract(shown, '$.is_line'), false)""",
        ),
    }[action]
    values = review | {"tag": tag_of(finding, ""), "finding": finding}
    with database.writing() as connection:
        (batch,) = connection.execute("select coalesce(max(id), 0) + 1 from decisions").fetchone()
        added = connection.execute(
            f"""insert into decisions (set_id, position, action, batch, finding)
                select :set_id, r.position, :action, :batch, :finding {rows}
                and {against} and {may_change}""",
            values | {"batch": batch, "action": "keep" if action == "keep" else "drop"},
        )
        goes = "(action = 'drop' or action is null and reason is not null)"
        unmoved = goes if action == "keep" else against
        (left,) = connection.execute(f"select count(*) {rows} and {unmoved}", values).fetchone()
        decision = added.lastrowid if added.rowcount else None
        return Batch(decision=decision, changed=added.rowcount, left=left)


def latest(review: Review) -> ReviewRow | None:
    """The row of the decision that was made last."""
    query = f"select position from decisions where id = ({_LATEST})"
    with database.reading() as connection:
        found = connection.execute(query, review).fetchone()
        return found and row_at(connection, review, found["position"])


def undo(review: Review, decision: int | None) -> tuple[Undone, ReviewRow] | None:
    """What was taken back, and its row as it now is. A rewrite goes back to being a draft."""
    query = f"select * from decisions where id = coalesce(:decision, ({_LATEST})) and {_OWN}"
    with database.writing() as connection:
        if not (found := connection.execute(query, review | {"decision": decision}).fetchone()):
            return None
        together = "batch = :batch and set_id = :set_id" if found["batch"] else "id = :id"
        rows = connection.execute(f"delete from decisions where {together}", dict(found)).rowcount
        text, position = found["text"], found["position"]
        row = row_at(connection, review, position)
        if text and text != row.text and row.draft is None:
            own = (review.set_id, position, text, found["parts"])
            connection.execute("insert into drafts values (?, ?, ?, ?)", own)
            row = row_at(connection, review, position)
        parts = json.loads(found["parts"] or "null")
        action = found["action"]
        return Undone(decision=found["id"], action=action, text=text, parts=parts, rows=rows), row


def set_draft(review: Review, rank: int, typed: Typed | None) -> Change | None:
    with database.writing() as connection:
        if (position := _position(connection, review, rank)) is None:
            return None
        was = row_at(connection, review, position)
        texts = _texts(was, typed) if typed and "".join(typed).strip() else None
        _store_draft(connection, (review.set_id, position), texts)
        return Change(was, row_at(connection, review, position))


def _store_draft(
    connection: sqlite3.Connection, row: tuple[int, int], texts: list[str] | None
) -> None:
    if texts:
        query = "insert or replace into drafts values (?, ?, ?, ?)"
        connection.execute(query, (*row, *_stored(texts)))
    else:
        connection.execute("delete from drafts where set_id = ? and position = ?", row)
