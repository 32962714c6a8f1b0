"""Finished results, each kept once under a hash of its content, with where its rows came from."""

import json
import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from whyfor.core.cache import checksum, fingerprint
from whyfor.core.errors import InputError
from whyfor.core.files import home, replacing
from whyfor.core.records import Record, omitted
from whyfor.core.results import Result, read_stored

FORMAT_VERSION = 1
_ABOUT, _RESULT = "about.json", "result.json"


class Origin(Record):
    """How to read a run's rows again, from any folder."""

    data: str
    data_dir: str | None
    #: The column flags, and each rationale column. `None` is the one found by its name.
    columns: dict[str, str | list[str]]
    rationales: list[str | None]
    #: Of an audit: the keywords by which it drops rows.
    checks: dict[str, Any] = omitted({})


class About(Record):
    """What a list of results shows without opening them."""

    #: Rows in memory have none.
    origin: Origin | None
    #: The folders of the answerers that it trained or tested.
    models: list[str]
    warnings: list[str] = []
    #: Only a result with a report has these.
    title: str = omitted("")
    verdict: str | None = omitted(None)


class StoredRun(About):
    id: str
    kind: str
    finished: float


def _folder() -> Path:
    return home() / "results"


def keep(result: Result, about: About) -> str:
    """Store the result, and give its id."""
    arriving = _folder() / f".{uuid.uuid4().hex}.json"
    try:
        result.save(arriving)
        id = fingerprint([checksum(arriving), about])
        (_folder() / id).mkdir(exist_ok=True)
        arriving.replace(result_file(id))
    finally:
        arriving.unlink(missing_ok=True)
    stored = {"whyfor": "about", "format": FORMAT_VERSION, "kind": result.kind, **about}
    with replacing(_folder() / id / _ABOUT) as draft:
        draft.write_text(json.dumps(stored | {"finished": time.time()}))
    return id


def find(id: str) -> StoredRun | None:
    path = _folder() / id / _ABOUT
    if not re.fullmatch("[0-9a-f]{24}", id) or not path.is_file():
        return None
    return StoredRun(id=id, **read_stored(path, FORMAT_VERSION)[1])


def result_file(id: str) -> Path:
    return _folder() / id / _RESULT


def entries() -> list[StoredRun]:
    """List the stored runs, the newest first. One that cannot be read hides no other."""
    found = []
    for path in _folder().glob(f"*/{_ABOUT}"):
        with suppress(InputError):
            found.append(find(path.parent.name))
    return sorted(filter(None, found), key=lambda run: -run.finished)


def forget(id: str) -> None:
    if find(id):
        shutil.rmtree(_folder() / id)
