"""Where whyfor keeps things, and writes that leave the old content whole if they fail."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def home() -> Path:
    """The folder for cached runs and downloads."""
    return Path(os.environ.get("WHYFOR_HOME") or user_cache_path("whyfor")).expanduser()


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a free path; the file or folder made there takes `target`'s place on success."""
    target = target.expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{uuid.uuid4().hex[:8]}-{target.name}")
    retired = draft.with_name(draft.name.replace(".draft", ".old", 1))
    try:
        yield draft
        if draft.is_dir() and target.is_dir():  # a rename cannot overwrite a folder
            target.rename(retired)
        draft.replace(target)
    finally:
        if retired.exists() and not target.exists():
            retired.rename(target)
        for leftover in (draft, retired):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            leftover.unlink(missing_ok=True)
