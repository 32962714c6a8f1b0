"""Questions put to a model, one at a time, and their answers kept for their links."""

import asyncio
import json
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

import whyfor
from whyfor.answering.answer_result import Answer
from whyfor.answering.changes import changes
from whyfor.answering.folders import MANIFEST
from whyfor.answering.notices import every_notice
from whyfor.answering.writing.writer import Writer
from whyfor.core.warning_log import collected
from whyfor.graph.store import is_graph
from whyfor.models.hardware import choose
from whyfor.web import database, limits
from whyfor.web.catalog import CatalogEntry

_MODELS_IN_MEMORY = 2


class InferenceQueue:
    """Models have a thread of their own, so that waiting questions take none from the pages."""

    def __init__(self, device: str) -> None:
        self._device, self._waiting = device, 0
        self._thread = ThreadPoolExecutor(1)
        self._loaded = lru_cache(_MODELS_IN_MEMORY)(_load)

    async def ask(
        self, model: str, entry: CatalogEntry, question: str, via: dict[str, str], writer: Writer
    ) -> str:
        """The stored answer's id."""
        if self._waiting >= limits.WAITING_QUESTIONS:
            raise HTTPException(429, "The model has too many questions waiting. Ask again shortly.")
        self._waiting += 1
        try:
            return await asyncio.wrap_future(
                self._thread.submit(self._answer, model, entry, question, via, writer)
            )
        finally:
            self._waiting -= 1

    def _answer(
        self, model: str, entry: CatalogEntry, question: str, via: dict[str, str], writer: Writer
    ) -> str:
        loaded = folder = entry.value
        of_loading: list[str] = []
        if not (bare := is_graph(folder)):
            loaded, of_loading = self._loaded(folder, Path(folder, MANIFEST).stat().st_mtime_ns)
        device = choose(self._device, "fp32").device  # to `ask`, auto leaves a model where it is
        chosen = writer if bare or writer.name else None
        record = whyfor.ask(loaded, question, via=via, writer=chosen, device=device).to_dict()
        if of_loading:
            record["warnings"] = [*dict.fromkeys(of_loading + record.get("warnings", []))]
        changed = None
        if via:
            free = whyfor.ask(loaded, question, writer=chosen, device=device)
            changed = json.dumps(changes(free["answer"], record["answer"]))
        id, stored = secrets.token_hex(8), (json.dumps(via), json.dumps(record), changed)
        with database.writing() as connection:
            connection.execute(
                "insert into answers values (?, ?, ?, ?, ?, ?, ?, ?)",
                (id, time.time(), model, entry.name, question, *stored),
            )
        return id


def _load(folder: str, _written: int) -> tuple[Any, list[str]]:
    """The model, and its warnings, which hold for every answer and not only for the first."""
    with collected() as warnings:
        return whyfor.load(folder), warnings


def find(id: str) -> dict[str, Any] | None:
    with database.reading() as connection:
        row = connection.execute("select * from answers where id = ?", (id,)).fetchone()
    if row is None:
        return None
    about = {key: row[key] for key in ("id", "model", "model_name")}
    steering = {key: json.loads(row[key] or "null") for key in ("via", "changes")}
    return about | steering | {"result": json.loads(row["record"])}


def as_shown(found: dict[str, Any]) -> Answer:
    """The one answer that the view, its SVG and its JSON are all made from."""
    answer = Answer.stored(found["result"]).replace(model=found["model_name"])
    if found["via"]:
        answer.via, answer.changes = found["via"], found["changes"]
    return answer.replace(notices=every_notice(answer))


def recent(count: int = 8) -> list[dict[str, Any]]:
    query = """select id, question, model_name, max(asked) as asked from answers where via = '{}'
               group by model, question order by asked desc limit ?"""
    with database.reading() as connection:
        return [dict(row) for row in connection.execute(query, (count,))]
