"""The cache's contents, as they read."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.filesize import decimal

from whyfor.core.records import Record
from whyfor.core.report.tables import table
from whyfor.core.results import Result


class DiskUse(Record):
    entries: int
    bytes: int


class CacheKind(DiskUse):
    holds: str


class Cache(Result):
    """What the cache holds, and what was pruned."""

    kind = "cache"

    home: str
    kinds: dict[str, CacheKind]
    #: Files from the web page. An early record counts them in `other_bytes`.
    uploads: DiskUse | None = None
    #: Results, reviews and votes, which are never pruned.
    other_bytes: int
    removed: DiskUse | None

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [{"kind": kind, **use} for kind, use in self.kinds.items()]

    def _text(self) -> str:
        kinds = dict(self.kinds)
        if self.uploads:
            kinds["uploads"] = CacheKind(**self.uploads, holds="your files from the web page; kept")
        lines = [
            [kind, f"{found.entries:,}", decimal(found.bytes), found.holds]
            for kind, found in kinds.items()
        ]
        own = ["the rest", "", decimal(self.other_bytes), "results, reviews and votes; kept"]
        removed = self.removed
        ending = (
            f"Freed {decimal(removed.bytes)}."
            if removed
            else "To free space: whyfor cache --prune weights"
        )
        return f"{self.home}\n\n{table([['', 'entries', 'size'], *lines, own])}\n\n{ending}"
