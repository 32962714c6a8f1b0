"""`whyfor score`, `whyfor compare` and `whyfor audit`."""

from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, Outs, Table, check_report, hand_over
from whyfor.core.errors import InputError, WhyforError

Controls = Annotated[
    bool, typer.Option("--controls", help="Also tell help from leaks: four more fine-tunes.")
]


@flags.with_flags(flags.scoring, flags.hardware, flags.executor, flags.columns)
def score(
    data: options.Data,
    controls: Controls = False,
    self_rationalization: Annotated[
        bool,
        typer.Option("--self-rationalization", help="Also train a model to write the rationale."),
    ] = False,
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    rationale: options.Rationale = None,
    **given: Any,
) -> None:
    """Measure how much the rationales help a fine-tuned model (TREU)."""
    from whyfor.scoring.result import Score

    check_report(out, table, Score, data, given["eval"])
    given |= {"controls": controls, "self_rationalization": self_rationalization}
    hand_over(whyfor.score(data, rationale=rationale, **given), as_json, out, table)


@flags.with_flags(flags.scoring, flags.hardware, flags.executor, flags.columns)
def compare(
    data: Annotated[
        list[str],
        typer.Argument(
            metavar="DATA", help="What `score` takes; or several scores saved as .json."
        ),
    ],
    rationale: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column to compare. Repeat it.")
    ] = None,
    controls: Controls = False,
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Compare rationale columns on the same questions, with paired intervals."""
    from whyfor.comparing.result import Comparison

    check_report(out, table, Comparison, *data, given["eval"])
    if rationale and len(data) > 1:
        raise InputError("With --rationale, give one DATA that holds all the columns.")
    source = data if len(data) > 1 else data[0]
    result = whyfor.compare(source, rationale=rationale or (), controls=controls, **given)
    hand_over(result, as_json, out, table)


@flags.with_flags(flags.columns)
def audit(
    data: options.Data,
    fail_above: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[KIND=]SHARE",
            help="Exit 1 if a fault, or this kind, is in more than this share of the rows.",
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(help="Find rows too long for this model.")] = None,
    max_length: Annotated[int | None, typer.Option(help="Its tokens, if not its window.")] = None,
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    rationale: options.Rationale = None,
    **given: Any,
) -> None:
    """Find what is wrong with the rationales, in seconds and with no training."""
    from whyfor.auditing.result import Audit

    check_report(out, table, Audit, data)
    limits = _limits(fail_above or [])
    result = whyfor.audit(data, rationale=rationale, model=model, max_length=max_length, **given)
    hand_over(result, as_json, out, table)
    if over := [f"{f['kind']} ({f['share']:.1%})" for f in result.over(limits)]:
        raise WhyforError(f"Above --fail-above: {', '.join(over)}.")


def _limits(texts: list[str]) -> dict[str, float]:
    from whyfor.auditing.result import check_limits

    limits: dict[str, float] = {}
    for kind, _, text in sorted(text.rpartition("=") for text in texts):  # a kind's own comes last
        try:
            share = float(text)
        except ValueError:
            raise InputError(
                f"--fail-above takes 0.05 or boilerplate=0.05, not {text!r}."
            ) from None
        limits |= check_limits({kind: share} if kind else share)
    return limits
