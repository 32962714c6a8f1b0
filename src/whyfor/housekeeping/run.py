"""`whyfor.cache`: what lies under WHYFOR_HOME, and removing what can be made again."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from filelock import FileLock, Timeout

from whyfor.core import jobs
from whyfor.core.cache import entry_folders
from whyfor.core.errors import WhyforError
from whyfor.core.files import home, remove, uploads_folder
from whyfor.core.settings import command
from whyfor.core.work import log_folders
from whyfor.data.download import downloaded
from whyfor.housekeeping.result import Cache, CacheKind, DiskUse
from whyfor.housekeeping.settings import KINDS, CacheSettings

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
    """Find what can be pruned by whyfor's own names, since its home may hold other things."""
    for path, step, lock in entry_folders():
        finished = "weights" if step in _STEPS_WITH_WEIGHTS else "outputs"
        yield finished if step else "checkpoints", path, lock
    yield from (("downloads", *download) for download in downloaded())
    yield from (("logs", path, None) for path in log_folders())


_SECONDS_A_DAY = 86_400


@command(CacheSettings)
def cache(settings: CacheSettings) -> Cache:
    """List the cache, with sizes, after pruning it.

    Results, reviews, votes and uploads are never removed.
    """
    kinds, older_than = settings.pruned, settings.older_than
    if kinds:
        _refuse_during_a_run()
    before = float("inf") if older_than is None else time.time() - older_than * _SECONDS_A_DAY
    kept: list[CacheItem] = []
    gone: list[CacheItem] = []
    for item in list(items()):
        (gone if item.kind in kinds and item.used < before and item.remove() else kept).append(item)
    listed = {kind: _total([item for item in kept if item.kind == kind]) for kind in KINDS}
    everything, _ = size_and_use(home())
    uploads = [size_and_use(path)[0] for path in uploads_folder().glob("*/*")]
    return Cache(
        home=str(home()),
        kinds={kind: CacheKind(**listed[kind], holds=holds) for kind, holds in KINDS.items()},
        uploads=DiskUse(entries=len(uploads), bytes=sum(uploads)),
        other_bytes=max(everything - _total(kept).bytes - sum(uploads), 0),
        removed=_total(gone) if kinds else None,
    )


def _refuse_during_a_run() -> None:
    for status in jobs.statuses():
        if status.state not in jobs.ENDED:
            raise WhyforError(
                f"A run is using the cache ({status.kind}, on {status.title}). "
                "Prune when it has ended."
            )


def _total(items: Sequence[CacheItem]) -> DiskUse:
    return DiskUse(entries=len(items), bytes=sum(item.bytes for item in items))
