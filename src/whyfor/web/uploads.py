"""Uploaded files, each alone in a folder under a safe name, and how they are read."""

import json
import re
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import anyio

from whyfor.core import history, jobs
from whyfor.core.errors import InputError
from whyfor.core.files import real, replacing, uploads_folder
from whyfor.core.history import StoredRun
from whyfor.core.records import Record
from whyfor.data.cells import CellError, Fault, flat, whole_characters
from whyfor.data.columns import ColumnFinder, Columns, cell_at
from whyfor.data.examples import Example, abridged
from whyfor.data.layout import find_layout
from whyfor.data.reader import survey
from whyfor.data.sampling import sampled
from whyfor.data.sources import Source
from whyfor.web import database


class Upload(NamedTuple):
    id: str
    name: str
    bytes: int
    made: float


async def receive(name: str, chunks: AsyncIterator[bytes]) -> str:
    id = secrets.token_hex(8)
    safe = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1])[-60:].strip(".") or "upload"
    with replacing(uploads_folder() / id) as draft:
        draft.mkdir()
        async with await anyio.open_file(draft / safe, "wb") as file:
            async for chunk in chunks:
                await file.write(chunk)
        if not (draft / safe).stat().st_size:
            raise InputError(f"{safe} is empty. Give a table with a header and rows.")
    return id


def find(id: str) -> Path | None:
    if not re.fullmatch("[0-9a-f]{16}", id):
        return None
    return next((uploads_folder() / id).glob("*"), None)


def listed() -> list[Upload]:
    """List the uploads, the newest first."""
    found = []
    for path in filter(None, (find(folder.name) for folder in uploads_folder().glob("*"))):
        with suppress(FileNotFoundError):  # it may be removed meanwhile
            stat = path.stat()
            found.append(Upload(path.parent.name, path.name, stat.st_size, stat.st_mtime))
    return sorted(found, key=lambda upload: upload.made, reverse=True)


def remove(path: Path) -> None:
    """Delete an upload, with its jobs that were cut short, since they could not go on."""
    own = [job for job in jobs.statuses() if job.keywords.get("data") == str(path)]
    if any(job.state not in jobs.ENDED for job in own):
        raise InputError(f"A score of {path.name} is running. Cancel it first, under Runs.")
    shutil.rmtree(path.parent)
    with database.writing() as connection:
        connection.execute("delete from uploads where id = ?", (path.parent.name,))
    for job in own:
        if job.state != "done":
            jobs.Job(job.id).forget()


def remember(path: Path, corrections: dict[str, Any]) -> None:
    with database.writing() as connection:
        own = (path.parent.name, json.dumps(corrections))
        connection.execute("insert or replace into uploads values (?, ?)", own)


def corrections_of(path: Path) -> dict[str, Any]:
    """The column flags that it was last read with. An earlier whyfor kept them in its audit."""
    with database.reading() as connection:
        query = "select columns from uploads where id = ?"
        if found := connection.execute(query, (path.parent.name,)).fetchone():
            return json.loads(found["columns"])
    return next(map(corrections_in, audits_of(path)), {})


def read_by(run: StoredRun) -> Path | None:
    """The upload that a stored run read, if it read one. It may be gone since."""
    path = Path(run.origin.data) if run.origin else None
    return path if path and path.parent.parent == real(uploads_folder()) else None


def audits_of(path: Path) -> list[StoredRun]:
    """List the stored audits of an upload, the newest first."""
    audits = (run for run in history.entries() if run.kind == "audit")
    return [run for run in audits if read_by(run) == real(path)]


def corrections_in(run: StoredRun) -> dict[str, Any]:
    """The column flags with which a stored run read its file."""
    assert run.origin
    rationale = run.origin.rationales[0]
    return run.origin.columns | ({"rationale": rationale} if rationale else {})


_ROWS, _CHARACTERS = 3, 160
_SHOWN_CHARACTERS = 400


class ShownColumn(Record):
    name: str
    role: str | None
    cells: list[str]


class ShownRow(Record):
    question: str
    choices: list[str]
    answer: str
    rationale: str


class Preview(Record):
    """How an upload is read, as far as its reading gets."""

    columns: list[ShownColumn] = []
    roles: dict[str, list[str]] = {}
    rows: list[ShownRow] = []
    #: What stops its audit, and the column flag that would mend that.
    problem: str | None = None
    option: str | None = None


def preview(source: Source, columns: Columns) -> Preview:
    """The columns and their roles, even where some role has no column."""
    table = replace(source.tables[0][1], on_broken=lambda *_: None)  # the audit reports those
    finder = ColumnFinder(sampled(table, table.entries(), 1))
    with suppress(InputError, CellError):  # `first_rows` raises it again
        find_layout(finder, columns, need_rationale=True)
    roles = {name: role for role, names in finder.taken.items() for name in names}
    rows = [row for _, row in islice(table.rows(), _ROWS)]
    return Preview(
        columns=[
            ShownColumn(
                name=whole_characters(name),
                role=roles.get(name),
                cells=[whole_characters(flat(cell_at(r, name))[:_CHARACTERS]) for r in rows],
            )
            for name in finder.names
        ],
        roles={role: list(map(whole_characters, names)) for role, names in finder.taken.items()},
    )


def first_rows(source: Source, columns: Columns) -> list[ShownRow]:
    """The first rows as an audit reads them, passing over any broken one."""
    shard, rows = survey(source, columns).shards[0], []
    for number, row in shard.table.entries():
        with suppress(CellError):
            if shard.reader and not isinstance(row, Fault):
                rows.append(_shown(shard.reader(number, row)))
        if len(rows) == _ROWS:
            break
    return rows


def _shown(row: Example) -> ShownRow:
    def short(text: str) -> str:
        return whole_characters(abridged(text, _SHOWN_CHARACTERS))

    texts = {key: short(getattr(row, key)) for key in ("question", "answer", "rationale")}
    return ShownRow(**texts, choices=list(map(short, row.choices)))
