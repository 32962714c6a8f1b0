"""`whyfor score`."""

from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, Out, check_out, show


@flags.with_flags(flags.scoring, flags.recipe, flags.hardware, flags.columns)
def score(
    data: options.Data,
    self_rationalization: Annotated[
        bool,
        typer.Option("--self-rationalization", help="Also train a model to write the rationale."),
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
    rationale: options.Rationale = None,
    **given: Any,
) -> None:
    """Measure how much the rationales help a fine-tuned model (TREU)."""
    from whyfor.report.score import Score

    check_out(out, Score, data, given["eval"])
    result = whyfor.score(
        data, rationale=rationale, self_rationalization=self_rationalization, **given
    )
    show(result, as_json, out)
