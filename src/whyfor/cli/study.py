"""`whyfor study` and `whyfor tune`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.answers.tune.settings import TuneSettings
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, Table, check_out, check_report, hand_over, show
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home
from whyfor.studies.catalogue import STUDIES
from whyfor.studies.settings import StudySettings


@flags_of(StudySettings)
def study(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="See --list.", autocompletion=lambda: list(STUDIES)),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Describe the studies.")] = False,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="A folder for the report, tables and figure; or one such file."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    if listing:
        abouts = {name: each.about for name, each in STUDIES.items()}
        lines = "\n".join(f"{name:22}{about}" for name, about in abouts.items())
        return typer.echo(json.dumps(abouts, indent=2) if as_json else lines)
    if name is None:
        raise InputError(f"Name a study: {', '.join(STUDIES)}.")
    from whyfor.data.outputs import check_output
    from whyfor.studies.result import FILES, Study, is_folder

    outs = out or [home() / "studies" / name]
    check_report([path for path in outs if not is_folder(path)], table, Study)
    for folder in filter(is_folder, outs):
        for file in FILES:
            check_output(folder / file)
    result = whyfor.study(name, **given)
    if not isinstance(result, Study):
        return show(result, as_json)
    hand_over(result, as_json, outs, table)
    if failures := len(result["failures"]):
        raise WhyforError(f"{failures} of the jobs failed. A rerun does only those.")
    return None


@flags_of(TuneSettings)
def tune(
    out: Annotated[Path | None, typer.Option(help="Also save the result as .json.")] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.answers.tune.result import Tuning

    check_out(out, Tuning)
    show(whyfor.tune(**given), as_json, out)
