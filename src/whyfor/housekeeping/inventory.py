"""What lies under WHYFOR_HOME, and removing the part of it that can be made again."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from filelock import FileLock, Timeout

from whyfor.core.cache import entry_folders
from whyfor.core.files import remove
from whyfor.core.work import log_folders
from whyfor.data.download import downloaded

_STEPS_WITH_WEIGHTS = ("fine-tune", "answerer")


@dataclass(frozen=True)
class CacheItem:
    kind: str
    path: Path
    #: Whoever is writing the item holds this.
    lock: Path | None
    bytes: int
    used: float

    def remove(self) -> bool:
        """Whether it went. One that is being written stays."""
        try:
            with FileLock(self.lock, timeout=0) if self.lock else nullcontext():
                remove(self.path)
        except (Timeout, PermissionError):  # on Windows, a file that is open
            return False
        return True


def items() -> Iterator[CacheItem]:
    for kind, path, lock in _places():
        if path.suffix != ".lock":
            yield CacheItem(kind, path, lock, *size_and_use(path))


def size_and_use(path: Path) -> tuple[int, float]:
    """The bytes under a path, and when any of them was last touched."""
    size, used = 0, 0.0
    for file in (path, *path.rglob("*")):
        with suppress(FileNotFoundError):  # a run may be moving it
            found = file.lstat()  # the hub client links to its files
            size, used = size + found.st_size * S_ISREG(found.st_mode), max(used, found.st_mtime)
    return size, used


def _places() -> Iterator[tuple[str, Path, Path | None]]:
    """By the names that whyfor gives: its home may be a folder that holds other things too."""
    for path, step, lock in entry_folders():
        finished = "weights" if step in _STEPS_WITH_WEIGHTS else "outputs"
        yield finished if step else "checkpoints", path, lock
    yield from (("downloads", *download) for download in downloaded())
    yield from (("logs", path, None) for path in log_folders())
