"""Copy a run's rows into the database, so that a review never touches or needs their file."""

import hashlib
import json
import sqlite3
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import groupby
from typing import Any

import whyfor
from whyfor.core import history
from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError
from whyfor.core.history import StoredRun
from whyfor.core.progress import quietly
from whyfor.data.cells import json_text
from whyfor.data.columns import Columns
from whyfor.data.copies import dialect_of
from whyfor.data.examples import Example, abridged
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.audit.inspection import Inspection, inspect
from whyfor.rationales.audit.row_audit import length_limit
from whyfor.rationales.audit.settings import AuditSettings
from whyfor.rationales.score.records import ScoredRow
from whyfor.rationales.select import export
from whyfor.web import database, reviews
from whyfor.web.stored_records import record_of, text_of

REVIEWABLE = ("audit", "score", "compare")

#: What a score adds to the audit's findings: each tag's severity, and its meaning.
_EFFECTS = {
    "hurt": (101, "The rationale made the model's answer wrong"),
    "leaked": (40, "The rationale helped only by giving the answer away"),
    "helped": (0, "The rationale made the model's answer right"),
}
#: Of a broken row, and of the row that a copy repeats, a card shows no more.
_SHOWN_CHARACTERS = 2000


@dataclass(slots=True)
class _ArrivingRow:
    """A row on its way into a review."""

    facts: RowFacts
    example: Example
    #: The audit's findings, after a scored row's effect.
    tags: list[str]
    gain: float | None = None
    #: Whatever else its card shows.
    more: dict[str, Any] = field(default_factory=dict)


def meaning_of(tag: str) -> str:
    return FINDINGS[tag].meaning if tag in FINDINGS else _EFFECTS.get(tag, (0, ""))[1]


def _severity(tag: str) -> int:
    return FINDINGS[tag].severity if tag in FINDINGS else _EFFECTS.get(tag, (0, ""))[0]


def rationales_of(run: StoredRun) -> list[str | None]:
    """The columns of a run that can be reviewed. `None` is the one found by its name."""
    return run.origin.rationales if run.origin and run.kind in REVIEWABLE else []


def open_review(run: StoredRun, rationale: str | None) -> str:
    """The review's id. The file is read on the first call after each time that the run is made."""
    if not (offered := rationales_of(run)):
        raise InputError("Only an audit, score or comparison of a file or a set can be reviewed.")
    rationale = rationale or offered[0]
    if rationale not in offered:
        raise InputError("This run did not read that rationale column.")
    # An edit that changes no finding leaves a run its id, so the time tells what may be stale.
    for review in reviews.reviews():
        is_its_own = (review.run, review.rationale) == (run.id, rationale)
        if is_its_own and review.opened >= run.finished:
            return review.id
    with quietly():
        id = _import(run, rationale)
    _withdraw_misread_drops(id)
    return id


def _import(run: StoredRun, rationale: str | None) -> str:
    origin, opened = run.origin, time.time()
    assert origin
    given: dict[str, Any] = origin.columns | origin.checks
    options = AuditSettings(origin.data, rationale=rationale, data_dir=origin.data_dir, **given)
    inspection = inspect(options.data, options, length_limit(options.model, options.max_length))
    records = [text_of(record) for _, record in export.contents(inspection, takes_lines=True)]
    faults, entries = inspection.faults(), _entries(inspection, records)
    if run.kind != "audit":
        scored = whyfor.load(history.result_file(run.id)).per_row
        _add_scores(entries, scored[rationale] if run.kind == "compare" else scored)

    def badness(tag: str) -> tuple[bool, int]:
        return tag == "hurt" or tag in proposed, _severity(tag)

    def place(entry: _ArrivingRow) -> tuple[bool, int, float]:
        """The rows that hurt or would go come first, each by its worst tag."""
        is_first = entry.facts in faults or "hurt" in entry.tags
        return not is_first, -max(map(_severity, entry.tags), default=0), entry.gain or 0.0

    proposed = Counter(faults.values())
    entries.sort(key=place)

    holders = _holders(inspection)
    column = next(name for _, name, _ in holders if name)
    replies = "".join(f"{reply}\n" for *_, reply in holders if reply)
    digest = hashlib.sha256(f"{column}\n{replies}".encode())
    for record in records:
        digest.update(record.encode())
    header, dropped_header = export.headers(inspection, faults)
    findings = Counter(tag for each in entries for tag in each.tags)
    about = {
        "run": run.id,
        "kind": run.kind,
        "name": inspection.survey.name,
        "rationale": rationale,
        "corrections": given,
        "holders": holders,
        "header": header,
        "dropped_header": dropped_header,
        "dialect": asdict(dialect_of(shard.table for shard in inspection.survey.shards)),
        "rows": len(entries),
        "scored": sum(each.gain is not None for each in entries),
        "findings": {tag: findings[tag] for tag in sorted(findings, key=badness, reverse=True)},
        "proposed": proposed,
        "by": dict(sorted(Counter(e.example.by for e in entries if e.example.by).items())),
    }
    id = fingerprint([digest.hexdigest(), about])[:16]
    rows = [_columns(inspection, each, faults.get(each.facts)) for each in entries]
    tags = sorted(
        (tag, rank, each.facts.position)
        for rank, each in enumerate(entries, 1)
        for tag in reviews.tags_of(each.tags, each.example.by)
    )
    with database.writing() as connection:
        if connection.execute("update reviews set opened = ? where id = ?", (opened, id)).rowcount:
            return id  # the rows are as they were, or another tab was quicker
        is_new = connection.execute(
            "insert or ignore into sets values (null, ?, ?, ?, ?)",
            (digest.hexdigest(), about["name"], column, json.dumps(header)),
        ).rowcount
        query = "select id from sets where fingerprint = ?"
        (set_id,) = connection.execute(query, (digest.hexdigest(),)).fetchone()
        connection.executemany(
            "insert into originals values (?, ?, ?)",
            ((set_id, *numbered) for numbered in enumerate(records if is_new else ())),
        )
        if is_new:
            _inherit_decisions(connection, set_id, column, records)
        number = connection.execute(
            "insert into reviews values (null, ?, ?, ?, ?)",
            (id, set_id, opened, json.dumps(about)),
        ).lastrowid
        connection.executemany(
            "insert into review_rows values (?, ?, ?, ?, ?, ?)",
            ((number, rank, *row) for rank, row in enumerate(rows, 1)),
        )
        connection.executemany(
            "insert into review_tags values (?, ?, ?, ?)", ((number, *tag) for tag in tags)
        )
    return id


def _inherit_decisions(
    connection: sqlite3.Connection, set_id: int, column: str, records: Sequence[str]
) -> None:
    """An earlier whyfor spaced and trimmed the rows anew, so its set has another fingerprint."""

    def unspaced(text: str) -> str:
        return "".join(json_text(record_of(text)).split())

    query = """select set_id from reviews join sets on sets.id = set_id
               where json_extract(about, '$.header') is null and rationale_column = ?
               and (select count(*) from originals where set_id = sets.id) = ?
               order by opened desc"""
    its_rows = "select record from originals where set_id = ? order by position"
    for (earlier,) in connection.execute(query, (column, len(records))).fetchall():
        pairs = zip(connection.execute(its_rows, (earlier,)), records, strict=True)
        if all(unspaced(old) == unspaced(new) for (old,), new in pairs):
            for table, own in (("decisions", "action, batch, finding, "), ("drafts", "")):
                connection.execute(
                    f"""insert into {table} (set_id, position, {own} text, parts)
                        select ?, position, {own} text, parts from {table}
                        where set_id = ? order by rowid""",
                    (set_id, earlier),
                )
            return


def _withdraw_misread_drops(id: str) -> None:
    """Drops that were accepted together rested on their audit, whose columns are now corrected.

    The review that proposed them still does, so its own files stay as they were.
    """
    every = reviews.reviews()
    own = next(review for review in every if review.id == id)
    query = """delete from decisions where set_id = :set_id and action = 'drop' and exists (
                   select 1 from review_rows as old join review_rows as new using (position)
                   where old.review = :other and new.review = :number
                   and position = decisions.position and decisions.finding in ('', old.reason)
                   and old.reason is not null and new.reason is null)"""
    # A score takes no pattern, so to lack its audit's is no correction.
    names = [f.name for f in fields(Columns) if own.kind == "audit" or f.name != "answer_pattern"]
    with database.writing() as connection:
        for other in every:
            is_corrected = any(own.corrections.get(n) != other.corrections.get(n) for n in names)
            if other.set_id == own.set_id and is_corrected:
                connection.execute(query, own | {"other": other.number})


def _entries(inspection: Inspection, records: Sequence[str]) -> list[_ArrivingRow]:
    """Every row, in the file's order."""
    kinds = inspection.kinds_by_position()
    entries = [
        _ArrivingRow(facts, example, sorted(kinds.get(facts.position, []), key=_severity)[::-1])
        for facts, example in inspection.examples(inspection.rows)
    ]
    for each in entries:
        facts, place = each.facts, inspection.place(each.facts)
        if facts.problem or not inspection.survey.shards[facts.shard].reader:
            record = record_of(records[facts.position])
            raw = record.get("whyfor_raw") if facts.problem else None
            each.more = {
                "id": facts.id or str(facts.position + 1),
                "problem": f"{place}: {facts.problem or 'this table has no answers to check'}",
                "is_line": raw is not None,
                "raw": abridged(json_text(record) if raw is None else raw, _SHOWN_CHARACTERS),
            }
    at_place = {inspection.place(each.facts): each.example for each in entries}
    for (_, facts), match in inspection.matches.items():
        other = at_place.get(match.place)  # a benchmark's row is in another file
        texts = (other.question, other.rationale) if other else ("", "")
        question, rationale = (abridged(text, _SHOWN_CHARACTERS) for text in texts)
        repeats = {"id": match.id, "place": match.place, "question": question}
        entries[facts.position].more["repeats"] = repeats | {"rationale": rationale}
    return entries


def _add_scores(entries: Sequence[_ArrivingRow], scored: Sequence[ScoredRow]) -> None:
    """A row that has changed since it was scored is not matched."""
    scores = {(r.question, tuple(r.choices), r.answer, r.rationale): r for r in scored}
    for each in entries:
        row = each.example
        if score := scores.get((row.question, row.choices, row.answer, row.rationale)):
            each.tags, each.gain = [score.effect, *each.tags], score.log_prob_gain


def _holders(inspection: Inspection) -> list[tuple[int, str | None, str | None]]:
    """Each table's first position, and its columns of rationales and replies."""
    holders = []
    for place, rows in groupby(inspection.rows, lambda row: row.shard):
        reader = inspection.survey.shards[place].reader
        rationale, reply = (
            (reader.layout.rationale, reader.layout.reply) if reader else (None, None)
        )
        holders.append((next(rows).position, rationale, reply))
    return holders


def _columns(
    inspection: Inspection, entry: _ArrivingRow, reason: str | None
) -> tuple[int, str, str | None, str | None]:
    """A row of `review_rows`, from its position on."""
    row = entry.example
    keys = ("id", "question", "context", "choices", "answer", "rationale", "by")
    shown = {key: getattr(row, key) for key in keys} | {"tags": entry.tags, "gain": entry.gain}
    if row.concluded or inspection.outcomes.finding(entry.facts):
        shown["conclusion"] = abridged(row.concluded or row.closing, 300)
    why = reason and json.dumps(export.why(inspection, entry.facts, reason, 0.0))
    return entry.facts.position, json.dumps(shown | entry.more), reason, why
