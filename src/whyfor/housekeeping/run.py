"""`whyfor.cache`."""

import time
from collections.abc import Sequence

from whyfor.core import jobs
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home, uploads_folder
from whyfor.housekeeping import inventory
from whyfor.housekeeping.inventory import KINDS, CacheItem
from whyfor.housekeeping.result import Cache, CacheKind, DiskUse

_SECONDS_A_DAY = 86_400


def cache(*, prune: str | Sequence[str] = (), older_than: float | None = None) -> Cache:
    """List the cache, with sizes, after removing the kinds in `prune` (or `"all"`).

    With `older_than`, only what has not been used for that many days is removed. Results, reviews,
    votes and uploads are never removed.
    """
    named = [prune] if isinstance(prune, str) else list(prune)
    if strange := [kind for kind in named if kind not in (*KINDS, "all")]:
        raise InputError(f"--prune is one of {', '.join(KINDS)} or all; not {strange[0]!r}.")
    if older_than is not None and not (named and older_than >= 0):
        raise InputError("--older-than is a number of days, 0 or more, and needs --prune.")
    if named:
        _refuse_during_a_run()
    kinds = KINDS if "all" in named else named
    before = float("inf") if older_than is None else time.time() - older_than * _SECONDS_A_DAY
    kept: list[CacheItem] = []
    gone: list[CacheItem] = []
    for item in list(inventory.items()):
        (gone if item.kind in kinds and item.used < before and item.remove() else kept).append(item)
    listed = {kind: _total([item for item in kept if item.kind == kind]) for kind in KINDS}
    everything, _ = inventory.size_and_use(home())
    uploads = [inventory.size_and_use(path)[0] for path in uploads_folder().glob("*/*")]
    return Cache(
        home=str(home()),
        kinds={kind: CacheKind(**listed[kind], holds=holds) for kind, holds in KINDS.items()},
        uploads=DiskUse(entries=len(uploads), bytes=sum(uploads)),
        other_bytes=max(everything - _total(kept).bytes - sum(uploads), 0),
        removed=_total(gone) if named else None,
    )


def _refuse_during_a_run() -> None:
    for status in jobs.statuses():
        if status["state"] not in jobs.ENDED:
            raise WhyforError(
                f"A run is using the cache ({status['kind']}, on {status['title']}). "
                "Prune when it has ended."
            )


def _total(items: Sequence[CacheItem]) -> DiskUse:
    return DiskUse(entries=len(items), bytes=sum(item.bytes for item in items))
