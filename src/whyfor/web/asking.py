"""Questions under way, and their answers, which are kept for their links.

Questions take turns at the models, and wait for a server out of turn.
"""

import json
import secrets
import sqlite3
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

import whyfor
from whyfor.answers.answer import Answer, changes
from whyfor.answers.finder import Finder
from whyfor.answers.folders import MANIFEST
from whyfor.answers.views.notices import every_notice
from whyfor.answers.writing.writer import Writer
from whyfor.core.jobs import Cancelled
from whyfor.core.progress import collected
from whyfor.core.records import Record
from whyfor.graph import store
from whyfor.models.chat.server import ServerGenerator
from whyfor.models.hardware import choose
from whyfor.web import database, limits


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


def keep(id: str, model: str, name: str, record: dict[str, Any], changes: object) -> None:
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


_MODELS_IN_MEMORY = 2
_MOST_THREADS = 64
_SECONDS_BETWEEN_LOOKS = 0.1
#: A failure is kept this long for a page that has yet to look.
_SECONDS_KEPT = 600

#: Only its holder runs a model of this process.
_turn = threading.Lock()
_asked: ContextVar["QueuedQuestion"] = ContextVar("asked")


@dataclass(eq=False)
class QueuedQuestion:
    model: str
    model_name: str
    folder: str
    text: str
    via: dict[str, str]
    writer: Writer
    #: Its answer is stored under the same id.
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    waiting_for: str = "its turn"
    since: float = field(default_factory=time.monotonic)
    #: The seconds after which this wait is given up, if it is for a server.
    longest: float | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    outcome: Future[None] = field(default_factory=Future)

    def wait_for(self, what: str, longest: float | None = None) -> None:
        self.waiting_for, self.since, self.longest = what, time.monotonic(), longest

    @property
    def is_open(self) -> bool:
        return not (self.outcome.done() or self.cancelled.is_set())


def wait_out_of_turn(server: ServerGenerator) -> None:
    """Make a question give up its turn while it waits for this server, and let it be cancelled."""
    reply_to = server.reply_to

    def out_of_turn(*arguments: Any) -> None:
        question, replied = _asked.get(), Future[None]()

        def request() -> None:
            try:
                replied.set_result(reply_to(*arguments))
            except Exception as error:
                replied.set_exception(error)

        question.wait_for(f"the writer {server.name}", server.longest_wait)
        _turn.release()
        try:
            if not question.cancelled.is_set():
                threading.Thread(target=copy_context().run, args=[request], daemon=True).start()
            while not wait([replied], _SECONDS_BETWEEN_LOOKS).done:
                if question.cancelled.is_set():
                    raise Cancelled("The question was cancelled.")
            question.wait_for("its turn")
        finally:
            _turn.acquire()
        question.wait_for(question.model_name)
        replied.result()

    server.reply_to = out_of_turn  # type: ignore[method-assign, assignment]


class Questions:
    def __init__(self, device: str) -> None:
        self._device = device
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._loaded = lru_cache(_MODELS_IN_MEMORY)(_load)
        self._known: dict[str, QueuedQuestion] = {}

    def find(self, id: str) -> QueuedQuestion | None:
        return self._known.get(id)

    def open(self) -> list[QueuedQuestion]:
        return [each for each in list(self._known.values()) if each.is_open]

    def start(self, question: QueuedQuestion) -> None:
        """Each writer has a queue of its own, so that one which hangs fills no other."""
        if sum(each.writer is question.writer for each in self.open()) >= limits.WAITING_QUESTIONS:
            raise HTTPException(429, "Too many questions are waiting. Cancel one, or ask later.")
        for each in list(self._known.values()):
            if not each.is_open and time.monotonic() - each.since > _SECONDS_KEPT:
                self._known.pop(each.id, None)
        question.outcome = self._threads.submit(self._in_turn, question)
        self._known[question.id] = question

    def cancel_all(self) -> None:
        for question in self.open():
            question.cancelled.set()

    def _in_turn(self, question: QueuedQuestion) -> None:
        _asked.set(question)
        try:
            with _turn:
                if not question.cancelled.is_set():
                    self._answer(question)
        finally:
            question.wait_for("")

    def _answer(self, question: QueuedQuestion) -> None:
        folder, device = question.folder, self._device
        bare = store.is_graph(folder)
        question.wait_for(f"{question.model_name} to load")
        written = Path(folder, store.MANIFEST if bare else MANIFEST).stat().st_mtime_ns
        loaded, of_loading = self._loaded(folder, written)
        question.wait_for(question.model_name)
        if not (bare or isinstance(loaded, Finder)):  # To `ask`, auto leaves a walk where it is.
            device = choose(device, "fp32").device
        writer = question.writer if bare or question.writer.name else None
        answer = whyfor.ask(loaded, question.text, via=question.via, writer=writer, device=device)
        record, changed = answer.to_dict(), None
        if of_loading:
            record["warnings"] = [*dict.fromkeys([*of_loading, *answer.warnings])]
        if question.via:
            free = whyfor.ask(loaded, question.text, writer=writer, device=device)
            changed = changes(free.answer, answer.answer)
        if not question.cancelled.is_set():
            keep(question.id, question.model, question.model_name, record, changed)


def _load(folder: str, _written: int) -> tuple[Any, list[str]]:
    """The model, and its warnings, which hold for every answer and not only for the first."""
    with collected() as warnings:
        return whyfor.load(folder), warnings
