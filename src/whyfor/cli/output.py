"""How a command hands over its result."""

import json
from pathlib import Path
from typing import Annotated

import typer

from whyfor.progress import log
from whyfor.results import Result

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def check_out(out: Path | None, result: type[Result], *inputs: str | Path | None) -> None:
    """Refuse a bad `--out` before the work, and not after it."""
    from whyfor.data.sources import refuse_to_replace

    if out:
        result.check_target(out)
        refuse_to_replace(out, *inputs)


def show(result: Result, as_json: bool, out: Path | None = None) -> None:
    typer.echo(json.dumps(result._document(), indent=2) if as_json else str(result))
    if out:
        result.save(out)
        log.info("Saved %s", out)
