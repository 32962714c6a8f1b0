"""`whyfor.cache`."""

import time
from collections.abc import Sequence

from whyfor.core import jobs
from whyfor.core.errors import WhyforError
from whyfor.core.files import home, uploads_folder
from whyfor.core.settings import command
from whyfor.housekeeping import inventory
from whyfor.housekeeping.inventory import CacheItem
from whyfor.housekeeping.result import Cache, CacheKind, DiskUse
from whyfor.housekeeping.settings import KINDS, CacheSettings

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
