"""`whyfor score`, `whyfor compare` and `whyfor audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, check_out, show
from whyfor.errors import InputError, WhyforError
from whyfor.progress import log

if TYPE_CHECKING:
    from whyfor.report.reported import Reported

Controls = Annotated[
    bool, typer.Option("--controls", help="Also tell help from leaks: four more fine-tunes.")
]
Outs = Annotated[
    list[Path] | None,
    typer.Option(
        "--out",
        help="Save the report (.html), record (.json), figure (.pdf, .svg) or tables (.csv, .tex). "
        "May be repeated.",
    ),
]
Table = Annotated[str | None, typer.Option(help="Which table a .csv or .tex file holds.")]


@flags.with_flags(flags.scoring, flags.recipe, flags.hardware, flags.columns)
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
    from whyfor.report.score import Score

    _check(out, table, Score, data, given["eval"])
    given |= {"controls": controls, "self_rationalization": self_rationalization}
    _hand_over(whyfor.score(data, rationale=rationale, **given), as_json, out, table)


@flags.with_flags(flags.scoring, flags.recipe, flags.hardware, flags.columns)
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
    from whyfor.report.comparison import Comparison

    _check(out, table, Comparison, *data, given["eval"])
    if rationale and len(data) > 1:
        raise InputError("With --rationale, give one DATA that holds all the columns.")
    source = data if len(data) > 1 else data[0]
    result = whyfor.compare(source, rationale=rationale or (), controls=controls, **given)
    _hand_over(result, as_json, out, table)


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
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    rationale: options.Rationale = None,
    **given: Any,
) -> None:
    """Find what is wrong with the rationales, in seconds and with no training."""
    from whyfor.report.audit import Audit

    _check(out, table, Audit, data)
    limits = _limits(fail_above or [])
    result = whyfor.audit(data, rationale=rationale, **given)
    _hand_over(result, as_json, out, table)
    if over := [f"{f['kind']} ({f['share']:.1%})" for f in result.over(limits)]:
        raise WhyforError(f"Above --fail-above: {', '.join(over)}.")


def _limits(texts: list[str]) -> dict[str, float]:
    from whyfor.report.audit import check_limits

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


def _check(
    outs: list[Path] | None, table: str | None, result: "type[Reported]", *inputs: str | None
) -> None:
    for out in outs or ():
        check_out(out, result, *inputs)
    if table and table not in result.tables:
        raise InputError(f"--table is one of {', '.join(result.tables)}; not {table!r}.")
    if table and not any(out.suffix.lower() in (".csv", ".tex") for out in outs or ()):
        raise InputError("--table needs an --out that ends in .csv or .tex.")


def _hand_over(
    result: "Reported", as_json: bool, outs: list[Path] | None, table: str | None
) -> None:
    show(result, as_json)
    for out in outs or ():
        result.save(out, table if out.suffix.lower() in (".csv", ".tex") else None)
        log.info("Saved %s", out)
