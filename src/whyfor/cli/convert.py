"""`whyfor convert`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, check_out, show
from whyfor.core.progress import log
from whyfor.rationales.convert.settings import ConvertSettings


@flags_of(ConvertSettings)
def convert(
    out: Annotated[
        Path | None, typer.Option(help="Write to this .jsonl or .json file instead.")
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.rationales.convert.run import Converted

    check_out(out, Converted)
    result = whyfor.convert(**given)
    if as_json:
        show(result, as_json, out)
    elif out:
        result.save(out)
        log.info("Saved %s rows to %s", f"{len(result):,}", out)
    else:
        # JSON Lines is UTF-8 whatever the console's encoding.
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in result.lines())
        sys.stdout.buffer.flush()
