"""`whyfor convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import whyfor
from whyfor.cli import options
from whyfor.cli.output import AsJson, check_out, show
from whyfor.converting.result import Converted
from whyfor.core.progress import log


def convert(
    data: options.Data,
    split: Annotated[
        str | None, typer.Option(metavar="train|eval", help="Only the rows of this side.")
    ] = None,
    sealed: Annotated[
        bool, typer.Option("--sealed", help="Add each rationale as `score --controls` seals it.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write to this .jsonl or .json file instead.")
    ] = None,
    as_json: AsJson = False,
    data_dir: options.DataDir = None,
    question: options.Question = None,
    choices: options.Choices = None,
    answer: options.Answer = None,
    rationale: options.Rationale = None,
    id: options.Id = None,
    group: options.Group = None,
    answer_format: options.AnswerFormat = None,
) -> None:
    """Print the rows in the unified format, as JSON Lines."""
    check_out(out, Converted, data)
    result = whyfor.convert(
        data,
        split=split,
        sealed=sealed,
        data_dir=data_dir,
        question=question,
        choices=choices,
        answer=answer,
        rationale=rationale,
        id=id,
        group=group,
        answer_format=answer_format,
    )
    if as_json:
        show(result, as_json, out)
    elif out:
        result.save(out)
        log.info("Saved %s rows to %s", f"{len(result):,}", out)
    else:
        # JSON Lines is UTF-8 whatever the console's encoding.
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in result.lines())
        sys.stdout.buffer.flush()
