"""Copy a run's rows into the database, so that a review never touches or needs their file."""

import hashlib
import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import whyfor
from whyfor.auditing.inspection import inspect
from whyfor.auditing.naming import answer_spans
from whyfor.auditing.settings import CurationOptions
from whyfor.core import history
from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError
from whyfor.core.progress import quietly
from whyfor.data.columns import Columns, Finder
from whyfor.data.copies import columns_of, dialect_of, json_text, originals
from whyfor.data.corpus import load_corpus
from whyfor.data.layout import find_layout
from whyfor.data.sources import Source, open_source
from whyfor.selecting.triage import TriagedRow, worst_first
from whyfor.web import database, reviews

REVIEWABLE = ("audit", "score", "compare")


def rationales_of(run: dict[str, Any]) -> list[str | None]:
    """The columns of a run that can be reviewed. `None` is the one found by its name."""
    return run["origin"]["rationales"] if run["origin"] and run["kind"] in REVIEWABLE else []


def open_review(run: dict[str, Any], rationale: str | None) -> str:
    """The review's id. The file is read on the first call after each time that the run is made."""
    if not (offered := rationales_of(run)):
        raise InputError("Only an audit, score or comparison of a file or a set can be reviewed.")
    rationale = rationale or offered[0]
    if rationale not in offered:
        raise InputError("This run did not read that rationale column.")
    # An edit that changes no finding leaves a run its id, so the time tells what may be stale.
    for review in reviews.reviews():
        same = (review["run"], review.get("rationale")) == (run["id"], rationale)
        if same and review["opened"] >= run["finished"]:
            return review["id"]
    return _import(run, rationale)


def _import(run: dict[str, Any], rationale: str | None) -> str:
    origin, opened = run["origin"], time.time()
    source = open_source(origin["data"], origin["data_dir"], "rationales")
    flags = Columns(rationale=rationale, **origin["columns"])
    corpus = load_corpus(source, columns=flags)
    options = CurationOptions(rationale=rationale, **origin["columns"])
    with quietly():
        findings = inspect(source, options).kinds_by_position()
    scored: Any = []
    if run["kind"] != "audit":
        scored = whyfor.load(history.result_file(run["id"])).per_row
    ranked = worst_first(
        corpus, findings, scored[rationale] if run["kind"] == "compare" else scored
    )
    records, holders = _records(source, flags)
    digest = hashlib.sha256(f"{corpus.rationale_column}\n".encode())
    for record in records:
        digest.update(record.encode())
    id = fingerprint([run["id"], rationale, digest.hexdigest()])[:16]
    columns = columns_of(table for _, table in source.tables)
    shown = [json.dumps(_shown(triaged)) for triaged in ranked]
    tags = [
        (tag, rank, triaged.row.position)
        for rank, triaged in enumerate(ranked, 1)
        for tag in reviews.tags_of(triaged.tags, triaged.row.by)
    ]
    unlabelled = set(range(len(records))) - {row.position for row in corpus.rows}
    about = {
        "run": run["id"],
        "kind": run["kind"],
        "name": source.name,
        "rationale": rationale,
        "holders": holders,
        "dialect": asdict(dialect_of(table for _, table in source.tables)),
        "unlabelled": json.dumps(sorted(unlabelled)),
        "rows": len(ranked),
        "scored": sum(triaged.gain is not None for triaged in ranked),
        "findings": Counter(tag for triaged in ranked for tag in triaged.tags),
        "by": dict(sorted(Counter(s.row.by for s in ranked if s.row.by).items())),
    }
    with database.writing() as connection:
        if connection.execute("update reviews set opened = ? where id = ?", (opened, id)).rowcount:
            return id  # the rows are as they were, or another tab was quicker
        is_new = connection.execute(
            "insert or ignore into sets values (null, ?, ?, ?, ?)",
            (digest.hexdigest(), source.name, corpus.rationale_column, json.dumps(columns)),
        ).rowcount
        query = "select id from sets where fingerprint = ?"
        (set_id,) = connection.execute(query, (digest.hexdigest(),)).fetchone()
        connection.executemany(
            "insert into originals values (?, ?, ?)",
            ((set_id, *numbered) for numbered in enumerate(records if is_new else ())),
        )
        number = connection.execute(
            "insert into reviews values (null, ?, ?, ?, ?)",
            (id, set_id, opened, json.dumps(about)),
        ).lastrowid
        connection.executemany(
            "insert into review_rows values (?, ?, ?, ?)",
            ((number, n + 1, s.row.position, shown[n]) for n, s in enumerate(ranked)),
        )
        connection.executemany(
            "insert into review_tags values (?, ?, ?, ?)", ((number, *tag) for tag in sorted(tags))
        )
    return id


def _records(source: Source, flags: Columns) -> tuple[list[str], list[tuple[int, str | None]]]:
    """The rows, and each table's first position and rationale column, which files may not share."""
    records: list[str] = []
    holders = []
    for split, table in source.tables:
        with suppress(InputError):  # a test file with no answers has no row to review
            holders.append((len(records), find_layout(Finder(table), flags, True).rationale))
        records += map(json_text, originals(replace(source, tables=[(split, table)])))
    return records, holders


def _shown(triaged: TriagedRow) -> dict[str, Any]:
    row = triaged.row
    keys = ("id", "question", "choices", "answer", "rationale", "by")
    found = {"tags": triaged.tags, "gain": triaged.gain, "marks": answer_spans(row)}
    return {key: getattr(row, key) for key in keys} | found
