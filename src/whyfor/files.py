"""Where whyfor keeps things, and writes that leave the old content whole if they fail."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder for runs, downloads, reviews and votes: no cache folder, which may be swept."""
    return Path(os.environ.get("WHYFOR_HOME") or user_data_path("whyfor")).expanduser().resolve()


def uploads_folder() -> Path:
    return home() / "uploads"


def short_name(path: str | os.PathLike[str]) -> str:
    """A path as the user gave it; of an upload, only the name."""
    return Path(path).name if Path(path).is_relative_to(uploads_folder()) else os.fspath(path)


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
