"""`whyfor select`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, Table, check_report, hand_over
from whyfor.core.errors import InputError
from whyfor.core.files import real
from whyfor.rationales.select.settings import SelectSettings


@flags_of(SelectSettings, required=["out"])
def select(
    report: Annotated[
        list[Path] | None,
        typer.Option(help="Save the report (.html), record (.json), figure or tables."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.rationales.select.export import files_for
    from whyfor.rationales.select.result import Selection

    check_report(report, table, Selection)
    if set(map(real, files_for(Path(given["out"])))) & set(map(real, report or ())):
        raise InputError("--report would replace the rows that --out writes. Name another file.")
    hand_over(whyfor.select(**given), as_json, report, table)
