"""Uploaded files, each alone in a folder under a name that is safe on any system."""

import re
import secrets
from collections.abc import AsyncIterator
from pathlib import Path

import anyio

from whyfor.core.errors import InputError
from whyfor.core.files import replacing, uploads_folder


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
