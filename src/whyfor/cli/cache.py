"""`whyfor cache`."""

from typing import Annotated

from typer import Option

import whyfor
from whyfor.cli.output import AsJson, show


def cache(
    prune: Annotated[
        list[str] | None,
        Option(
            metavar="KIND",
            help="Remove weights, checkpoints, outputs, downloads, logs or all. May be repeated.",
        ),
    ] = None,
    older_than: Annotated[
        float | None, Option(metavar="DAYS", help="Remove only what has lain unused this long.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the cache, with sizes, or prune it."""
    show(whyfor.cache(prune=prune or (), older_than=older_than), as_json)
