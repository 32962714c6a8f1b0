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
from whyfor.core.results import Result, read_stored

FORMAT_VERSION = 1
_ABOUT, _RESULT = "about.json", "result.json"


def _folder() -> Path:
    return home() / "results"


def keep(result: Result, about: dict[str, Any]) -> str:
    """Store the result, and give its id. `about` is what a list shows without opening it."""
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


def find(id: str) -> dict[str, Any] | None:
    path = _folder() / id / _ABOUT
    if not re.fullmatch("[0-9a-f]{24}", id) or not path.is_file():
        return None
    return {"id": id, **read_stored(path, FORMAT_VERSION)[1]}


def result_file(id: str) -> Path:
    return _folder() / id / _RESULT


def entries() -> list[dict[str, Any]]:
    """The newest first. One that cannot be read hides no other."""
    found = []
    for path in _folder().glob(f"*/{_ABOUT}"):
        with suppress(InputError):
            found.append(find(path.parent.name))
    return sorted(filter(None, found), key=lambda about: -about["finished"])


def forget(id: str) -> None:
    if find(id):
        shutil.rmtree(_folder() / id)
