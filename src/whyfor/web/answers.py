"""Answers, kept for their links."""

import json
import sqlite3
import time
from typing import Any

from whyfor.answers.answer import Answer
from whyfor.answers.views.notices import every_notice
from whyfor.core.records import Record
from whyfor.web import database


class StoredAnswer(Record):
    id: str
    model: str
    model_name: str
    #: Of a steered answer: its first hops, and how it differs from the free one.
    via: dict[str, str]
    changes: list[list[str]] | None
    result: dict[str, Any]

    def as_shown(self) -> Answer:
        """The one answer that the view, its SVG and its JSON are all made from."""
        answer = Answer.stored(self.result).replace(model=self.model_name)
        if self.via:
            answer.via, answer.changes = self.via, self.changes
        return answer.replace(notices=every_notice(answer))


def store(id: str, model: str, name: str, record: dict[str, Any], changes: object) -> None:
    """`changes` tell a steered answer from the free one."""
    stored = json.dumps(record.get("via", {})), json.dumps(record), json.dumps(changes)
    with database.writing() as connection:
        connection.execute(
            "insert into answers values (?, ?, ?, ?, ?, ?, ?, ?)",
            (id, time.time(), model, name, record["question"], *stored),
        )


def find(id: str) -> StoredAnswer | None:
    with database.reading() as connection:
        row = connection.execute("select * from answers where id = ?", (id,)).fetchone()
    if row is None:
        return None
    about = {key: row[key] for key in ("id", "model", "model_name")}
    steering = {key: json.loads(row[key] or "null") for key in ("via", "changes")}
    return StoredAnswer(**about, **steering, result=json.loads(row["record"]))


def recent(count: int = 8) -> list[sqlite3.Row]:
    """The latest answer of each question, for each model and writer."""
    query = """select id, question, model_name, max(asked) as asked,
                   json_extract(record, '$.writer') as writer
               from answers where via = '{}'
               group by model, question, writer order by asked desc limit ?"""
    with database.reading() as connection:
        return connection.execute(query, (count,)).fetchall()
