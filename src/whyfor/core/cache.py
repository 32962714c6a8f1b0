"""Finished work, kept under a hash of all that went into it."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import home, move, note_use, replacing
from whyfor.core.progress import collected, followed_by, log
from whyfor.core.results import read_stored

FORMAT_VERSION = 2
_MANIFEST, _SCRATCH, _LOCK = "entry.json", ".partial", ".lock"


def fingerprint(value: Any) -> str:
    """A stable hash of plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Entry:
    """One step's output: a folder that appears whole or not at all.

    It keeps the warnings of its build, and gives them again to whoever uses it.
    """

    step: str
    key: str

    @classmethod
    def of(cls, step: str, version: int, **inputs: Any) -> "Entry":
        """Raise `version` whenever the step's code would give another output."""
        return cls(step, fingerprint([step, version, inputs]))

    @property
    def folder(self) -> Path:
        return home() / "runs" / f"v{FORMAT_VERSION}" / self.step / self.key

    def is_whole(self) -> bool:
        try:
            _, manifest = read_stored(self.folder / _MANIFEST, FORMAT_VERSION)
            return all(checksum(self.folder / f) == sum_ for f, sum_ in manifest["files"].items())
        except (InputError, OSError, KeyError, AttributeError):
            return False

    def make(self, build: Callable[[Path, Path], object]) -> Path:
        """The entry's folder, filled by `build(folder, scratch)` unless it is there already.

        `scratch` outlives a failed or killed build, for checkpoints. Of several processes that
        want the same entry, one builds it and the others wait.
        """
        if self.is_whole():
            return self._used()
        from filelock import FileLock, Timeout

        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder.with_suffix(_LOCK))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another whyfor that is at work on the same %s", self.step)
            lock.acquire()
        try:
            if not self.is_whole():
                self._build(build)
                return self.folder
        finally:
            lock.release()
        return self._used()

    def _used(self) -> Path:
        note_use(self.folder / _MANIFEST)
        log.warn_again(read_stored(self.folder / _MANIFEST, FORMAT_VERSION)[1].get("warnings", ()))
        return self.folder

    def _build(self, build: Callable[[Path, Path], object]) -> None:
        if self.folder.exists():
            log.mishap("The cached %s in %s is damaged, and is made again.", self.step, self.folder)
            shutil.rmtree(self.folder)
        scratch = self.folder.with_suffix(_SCRATCH)
        output = scratch / "output"
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir(parents=True)
        with collected() as warnings:
            build(output, scratch)
        files = sorted(path for path in output.rglob("*") if path.is_file())
        sums = {path.relative_to(output).as_posix(): checksum(path) for path in files}
        manifest = {"whyfor": "run", "format": FORMAT_VERSION, "files": sums, "warnings": warnings}
        with replacing(output / _MANIFEST) as draft:
            draft.write_text(json.dumps(manifest))
        move(output, self.folder)
        shutil.rmtree(scratch)

    def value(self, compute: Callable[[], Any]) -> Any:
        """Return what `compute` gives, which is plain data, and keep it as `make` does."""

        def build(folder: Path, _scratch: Path) -> None:
            (folder / "value.json").write_text(json.dumps(compute()))

        return json.loads((self.make(build) / "value.json").read_bytes())

    @staticmethod
    def in_parts(
        entry: Callable[..., "Entry"],
        rows: Sequence[Any],
        size: int,
        compute: Callable[[Sequence[Any]], list[Any]],
    ) -> list[Any]:
        """A value for each row, kept under `entry(rows=part)` for each part of `size` rows."""
        found = []
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            with followed_by((len(rows) - start - len(part)) / len(part)):
                found += entry(rows=part).value(partial(compute, part))
        return found

    def read(self) -> Any:
        return json.loads((self._used() / "value.json").read_bytes())


def entry_folders() -> Iterator[tuple[Path, str | None, Path]]:
    """Yield each entry's folder, step (`None` if unfinished) and lock, in any cache format."""
    for path in home().glob("runs/v*/*/*"):
        place = path.with_suffix("").relative_to(home()).as_posix()
        if path.suffix in ("", _SCRATCH) and re.fullmatch(r"runs/v\d+/[a-z-]+/[0-9a-f]{24}", place):
            yield path, None if path.suffix else path.parent.name, path.with_suffix(_LOCK)
