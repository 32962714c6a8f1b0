"""`whyfor select`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, Table, check_report, hand_over
from whyfor.core.errors import InputError
from whyfor.core.files import real


def _switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


@flags.with_flags(flags.scoring, flags.hardware, flags.columns)
def select(
    data: options.Data,
    out: Annotated[Path, typer.Option(help="The kept rows: .jsonl, .json, .csv, .parquet, .xlsx.")],
    keep: Annotated[float | None, typer.Option(help="Keep this share, such as 0.8.")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Keep scores from this one up. By default 0.25.")
    ] = None,
    best_per_question: Annotated[
        bool, _switch("--best-per-question", "Keep one chain for each question.")
    ] = False,
    audit_only: Annotated[bool, _switch("--audit-only", "Judge with no training.")] = False,
    verify: Annotated[
        bool, _switch("--verify", "Test the choice against a random one: three more fine-tunes.")
    ] = False,
    report: Annotated[
        list[Path] | None,
        typer.Option(help="Save the report (.html), record (.json), figure or tables."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
    rationale: options.Rationale = None,
    **given: Any,
) -> None:
    """Keep the rationales that are worth training on, and test that choice."""
    from whyfor.selecting.export import files_for
    from whyfor.selecting.result import Selection

    check_report(report, table, Selection, data, given["eval"])
    if set(map(real, files_for(out))) & set(map(real, report or ())):
        raise InputError("--report would replace the rows that --out writes. Name another file.")
    given |= {"keep": keep, "threshold": threshold, "best_per_question": best_per_question}
    given |= {"audit_only": audit_only, "verify": verify, "rationale": rationale}
    hand_over(whyfor.select(data, out=out, **given), as_json, report, table)
