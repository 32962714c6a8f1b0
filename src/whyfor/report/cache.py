"""The cache's contents, as they read."""

from rich.filesize import decimal

from whyfor.report.text import table
from whyfor.results import Result


class Cache(Result):
    """What `whyfor.cache` returns."""

    kind = "cache"

    def _text(self) -> str:
        lines = [
            [kind, f"{found['entries']:,}", decimal(found["bytes"]), found["holds"]]
            for kind, found in self["kinds"].items()
        ]
        own = [
            "the rest",
            "",
            decimal(self["other_bytes"]),
            "results, reviews and votes; kept",
        ]
        removed = self["removed"]
        ending = (
            f"Freed {decimal(removed['bytes'])}."
            if removed
            else "To free space: whyfor cache --prune weights"
        )
        return f"{self['home']}\n\n{table([['', 'entries', 'size'], *lines, own])}\n\n{ending}"
