"""Copy a run's rows into the database, so that a review never touches or needs their file."""

import hashlib
import json
import time
from collections import Counter
from typing import Any

import whyfor
from whyfor.data.columns import Columns
from whyfor.data.copies import json_text, originals
from whyfor.data.corpus import load_corpus
from whyfor.data.sources import open_source
from whyfor.errors import InputError
from whyfor.runs import history
from whyfor.runs.cache import fingerprint
from whyfor.scoring.naming import answer_spans
from whyfor.scoring.triage import Suspect, worst_first
from whyfor.web import database, reviews

REVIEWABLE = ("audit", "score", "compare")


def rationales_of(run: dict[str, Any]) -> list[str | None]:
    """The columns of a run that can be reviewed. `None` is the one found by its name."""
    return run["origin"]["rationales"] if run["origin"] and run["kind"] in REVIEWABLE else []


def open_review(run: dict[str, Any], rationale: str | None) -> str:
    """The review's id. It is made on the first call."""
    if not (offered := rationales_of(run)):
        raise InputError("Only an audit, score or comparison of a file or a set can be reviewed.")
    rationale = rationale or offered[0]
    if rationale not in offered:
        raise InputError("This run did not read that rationale column.")
    id = fingerprint([run["id"], rationale])[:16]
    if not reviews.find(id):
        _import(id, run, rationale)
    return id


def _import(id: str, run: dict[str, Any], rationale: str | None) -> None:
    origin = run["origin"]
    source = open_source(origin["data"], origin["data_dir"], "rationales")
    corpus = load_corpus(source, columns=Columns(rationale=rationale, **origin["columns"]))
    scored: Any = []
    if run["kind"] != "audit":
        scored = whyfor.load(history.result_file(run["id"])).per_row
    suspects = worst_first(corpus, scored[rationale] if run["kind"] == "compare" else scored)
    records = [json_text(record) for record in originals(source)]
    digest = hashlib.sha256(f"{corpus.rationale_column}\n".encode())
    for record in records:
        digest.update(record.encode())
    columns = [name for _, table in source.tables for name in table.columns]
    shown = [json.dumps(_shown(suspect)) for suspect in suspects]
    tags = [
        (tag, rank, suspect.row.position)
        for rank, suspect in enumerate(suspects, 1)
        for tag in reviews.tags_of(suspect.tags, suspect.row.by)
    ]
    about = {
        "run": run["id"],
        "kind": run["kind"],
        "rows": len(suspects),
        "scored": sum(suspect.gain is not None for suspect in suspects),
        "findings": Counter(tag for suspect in suspects for tag in suspect.tags),
        "by": dict(sorted(Counter(s.row.by for s in suspects if s.row.by).items())),
    }
    with database.writing() as connection:
        if connection.execute("select 1 from reviews where id = ?", (id,)).fetchone():
            return  # another tab was quicker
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
            (id, set_id, time.time(), json.dumps(about)),
        ).lastrowid
        connection.executemany(
            "insert into review_rows values (?, ?, ?, ?)",
            ((number, n + 1, s.row.position, shown[n]) for n, s in enumerate(suspects)),
        )
        connection.executemany(
            "insert into review_tags values (?, ?, ?, ?)", ((number, *tag) for tag in sorted(tags))
        )


def _shown(suspect: Suspect) -> dict[str, Any]:
    row = suspect.row
    keys = ("id", "question", "choices", "answer", "rationale", "by")
    found = {"tags": suspect.tags, "gain": suspect.gain, "marks": answer_spans(row)}
    return {key: getattr(row, key) for key in keys} | found
