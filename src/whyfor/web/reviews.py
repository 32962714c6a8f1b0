"""Stored reviews: their rows, and what the decisions on them leave."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyfor.core.intervals import Estimate
from whyfor.core.records import Record
from whyfor.core.report.report import marked
from whyfor.data.examples import Example
from whyfor.rationales.audit.naming import answer_spans
from whyfor.web import database, rewrites
from whyfor.web.stored_records import record_of

_REVIEWS = """select reviews.*, name, rationale_column, columns
              from reviews join sets on sets.id = set_id"""
#: The last decision on a row is the one that holds.
LAST = """(select max(id) from decisions where set_id = :set_id and position = {}.position)"""
_STATE = """shown, reason, record, r.position, place, chance as drop_chance,
            decisions.id as decision, action, decisions.text, decisions.parts as rewrite, batch,
            drafts.text as draft, drafts.parts as draft_parts"""
_STATE_TABLES = f"""join originals as o on o.set_id = :set_id and o.position = r.position
                    left join decisions on decisions.id = {LAST.format("r")}
                    left join drafts on drafts.set_id = :set_id and drafts.position = r.position"""


class ReviewRanking(Record):
    kept: int
    dropped: int
    ranked: int
    #: At finding the drops, on questions that the model had not seen.
    auroc: Estimate | None
    average_precision: Estimate | None
    reading: str


class Review(Record):
    id: str
    number: int
    #: Reviews of the same rows and rationale column share one set, and so its decisions.
    set_id: int
    opened: float
    run: str
    kind: str
    name: str
    rationale_column: str
    #: The column that the run was asked for, if it was.
    rationale: str | None = None
    #: The other column flags of its run.
    corrections: dict[str, Any] = {}
    #: Each table's first position, with its rationale's column and any reply's.
    holders: list[list[Any]] = []
    #: The columns and the form of its two files. An earlier whyfor stored only `columns`, as JSON.
    header: list[str] | None = None
    dropped_header: list[str] | None = None
    dialect: dict[str, Any] = {}
    columns: str
    rows: int
    scored: int
    #: How many rows have each tag, and each annotator.
    findings: dict[str, int]
    by: dict[str, int]
    #: How many rows `select --audit-only` would drop for each reason.
    proposed: dict[str, int] = {}
    ranking: ReviewRanking | None = None

    def columns_at(self, position: int) -> list[str]:
        """The columns that hold that row's rationale and any reply."""
        own = (names for start, *names in reversed(self.holders) if start <= position)
        return list(filter(None, next(own, []))) or [self.rationale_column]


class ReviewRow(Record):
    rank: int
    id: str
    question: str
    context: str = ""
    choices: list[str]
    answer: str
    rationale: str
    by: str
    tags: list[str]
    gain: float | None
    #: Why the audit would drop it. That holds until someone decides otherwise.
    reason: str | None
    #: The answer that its chain ends on, and the reply that follows its thoughts.
    conclusion: str = ""
    reply: str = ""
    #: Why it could not be read. `is_line` if it has no columns at all, and so cannot be kept.
    problem: str = ""
    is_line: bool = False
    #: The `label` and `text` of each part that a rewrite can change.
    parts: list[dict[str, str]]
    decision: int | None
    action: str | None
    #: Decisions that were made together share this number, and are undone together.
    batch: int | None
    #: A rewrite and a draft, each as one text and as the text of each part.
    text: str | None
    rewrite: list[str] | None
    draft: str | None
    draft_parts: list[str] | None


class Filter(NamedTuple):
    finding: str
    by: str
    undecided: bool
    drafted: bool
    #: In the order of the latest ranking, and only the rows that it holds.
    ranked: bool


def _review(row: sqlite3.Row) -> Review:
    found = dict(row)
    about = json.loads(found.pop("about"))
    review = Review.of(found | about)
    if not review.dialect:  # Of the first release's reviews, only the file's name tells.
        review.dialect = {
            "delimiter": "," if review.name.lower().endswith((".csv", ".tsv")) else ""
        }
    return review


def find(id: str) -> Review | None:
    with database.reading() as connection:
        row = connection.execute(f"{_REVIEWS} where reviews.id = ?", (id,)).fetchone()
    return row and _review(row)


def reviews() -> list[Review]:
    with database.reading() as connection:
        return list(map(_review, connection.execute(f"{_REVIEWS} order by opened desc")))


def delete(review: Review) -> None:
    """Delete a review, with its rows and decisions unless another review shares them."""
    with database.writing() as connection:
        for table in ("review_rows", "review_tags", "review_places"):
            connection.execute(f"delete from {table} where review = :number", review)
        connection.execute("delete from reviews where number = :number", review)
        if not connection.execute(
            "select 1 from reviews where set_id = :set_id", review
        ).fetchone():
            for table in ("originals", "decisions", "drafts"):
                connection.execute(f"delete from {table} where set_id = :set_id", review)
            connection.execute("delete from sets where id = :set_id", review)


def tag_of(finding: str, by: str) -> str:
    return json.dumps([finding, by])


def tags_of(findings: Sequence[str], by: str) -> list[str]:
    """Every filter that shows a row. The empty one shows all."""
    return [tag_of(finding, who) for finding in ("", *findings) for who in {"", by}]


class RowPage(Record):
    rows: list[ReviewRow]
    #: The `after` of the pages beside it.
    next: int | None
    previous: int | None


def rows(review: Review, wanted: Filter, after: int, limit: int) -> RowPage:
    """The rows that come after `after`: deciding on one moves no other to a different page."""
    tables, order = (
        ("review_places cross join review_tags as t using (review, rank)", "place")
        if wanted.ranked
        else ("review_tags as t left join review_places using (review, rank)", "t.rank")
    )
    has = "exists (select 1 from {} where set_id = :set_id and position = t.position)".format
    fits = f"""review = :number and tag = :tag and not (:undecided and {has("decisions")})
               and (not :drafted or {has("drafts")})"""
    later = f"""select t.rank, {_STATE}, {order} as after from {tables}
                cross join review_rows as r using (review, rank) {_STATE_TABLES}
                where {fits} and {order} > :after order by {order} limit :limit + 1"""
    earlier = f"""select {order} from {tables}
                  where {fits} and {order} <= :after order by {order} desc limit :limit + 1"""
    tag = tag_of(wanted.finding, wanted.by)
    values = review | wanted._asdict() | {"tag": tag, "after": after, "limit": limit}
    with database.reading() as connection:
        found, before = (connection.execute(q, values).fetchall() for q in (later, earlier))
    previous = before[-1][0] if len(before) > limit else 0
    return RowPage(
        rows=[_row(review, each) for each in found[:limit]],
        next=found[-2]["after"] if len(found) > limit else None,
        previous=previous if before else None,
    )


def row_at(connection: sqlite3.Connection, review: Review, position: int) -> ReviewRow:
    query = f"""select rank, {_STATE} from review_rows as r
                left join review_places using (review, rank) {_STATE_TABLES}
                where review = :number and r.position = :position"""
    return _row(review, connection.execute(query, review | {"position": position}).fetchone())


def every_row(review: Review) -> list[ReviewRow]:
    """The rows that could be read, without their parts."""
    query = f"""select rank, shown, action from review_rows as r
                left join decisions on decisions.id = {LAST.format("r")}
                where review = :number order by rank"""
    with database.reading() as connection:
        found = connection.execute(query, review)
        shown = (ReviewRow(**json.loads(text), rank=rank, action=did) for rank, text, did in found)
        return [row for row in shown if not row.problem]


def _row(review: Review, found: sqlite3.Row) -> ReviewRow:
    shown, record = json.loads(found["shown"]), record_of(found["record"])
    columns = review.columns_at(found["position"])
    parts = rewrites.parts_of(record, columns, shown["rationale"])
    reply = rewrites.reply_of(record, columns)
    # A reply in the rationale's own cell is the end of that text, and is shown apart.
    thoughts = shown["rationale"].removesuffix(reply if len(columns) == 1 else "").rstrip()
    asked = Example("", shown["question"], tuple(shown["choices"]), shown["answer"], thoughts, "")
    marks = answer_spans(asked) if asked.answer else []
    state = "rank reason decision action batch text draft place drop_chance".split()  # noqa: SIM905
    return ReviewRow.of(
        shown
        | {key: found[key] for key in state}
        | {key: json.loads(found[key] or "null") for key in ("rewrite", "draft_parts")}
        | {"pieces": marked(thoughts, marks)["pieces"], "reply": reply}
        | {"parts": [{"label": part.label, "text": part.text} for part in parts]}
    )


class Progress(Record):
    #: How many rows have each decision, and how many are `undecided`.
    counts: dict[str, int]
    #: How many rows the dropped file holds, and how many of those nobody has decided on.
    going: int
    unaccepted: int
    drafts: int


def progress(review: Review) -> Progress:
    own = "join review_rows as r on review = :number and r.position = d.position"
    # With max(), SQLite takes the other columns from the row that holds it.
    query = f"""select action, count(*), count(reason) from (
                    select action, position, max(id) from decisions where set_id = :set_id
                    group by position) as d cross {own}
                group by action"""
    drafts = f"select count(*) from drafts as d cross {own} where set_id = :set_id"
    with database.reading() as connection:
        found = connection.execute(query, review).fetchall()
        (drafted,) = connection.execute(drafts, review).fetchone()
    counts = dict.fromkeys(("keep", "drop", "rewrite"), 0) | {did: n for did, n, _ in found}
    unaccepted = sum(review.proposed.values()) - sum(proposed for *_, proposed in found)
    return Progress(
        counts=counts | {"undecided": review.rows - sum(counts.values())},
        going=counts["drop"] + unaccepted,
        unaccepted=unaccepted,
        drafts=drafted,
    )
