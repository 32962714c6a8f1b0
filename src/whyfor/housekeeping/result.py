"""The cache's contents, as they read."""

from rich.filesize import decimal

from whyfor.core.report.text import table
from whyfor.core.results import Result


class Cache(Result):
    """What `whyfor.cache` returns."""

    kind = "cache"

    def _text(self) -> str:
        kinds = dict(self["kinds"])
        if "uploads" in self:  # an earlier record has them among the rest
            kinds["uploads"] = self["uploads"] | {"holds": "your files from the web page; kept"}
        lines = [
            [kind, f"{found['entries']:,}", decimal(found["bytes"]), found["holds"]]
            for kind, found in kinds.items()
        ]
        own = ["the rest", "", decimal(self["other_bytes"]), "results, reviews and votes; kept"]
        removed = self["removed"]
        ending = (
            f"Freed {decimal(removed['bytes'])}."
            if removed
            else "To free space: whyfor cache --prune weights"
        )
        return f"{self['home']}\n\n{table([['', 'entries', 'size'], *lines, own])}\n\n{ending}"
