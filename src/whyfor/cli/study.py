"""`whyfor study` and `whyfor tune`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, Table, check_out, check_report, hand_over, show
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home
from whyfor.studies.catalogue import STUDIES


@flags.with_flags(
    flags.sizes, flags.hardware, flags.executor, flags.metric_models, flags.row_columns
)
def study(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="See --list.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="Describe the studies.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the jobs, and estimate their time.")
    ] = False,
    data: Annotated[list[str] | None, typer.Option(help="Not the paper's. Repeat it.")] = None,
    graph: options.Graph = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="A folder for the report, tables and figure; or one such file."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
    model: Annotated[list[str] | None, flags.training("Not the paper's. Repeat it.")] = None,
    preset: Annotated[str, flags.training("quick, standard or paper.")] = "quick",
    eval_rows: flags.EvalRows = None,
    seeds: flags.Seeds = None,
    metrics: Annotated[str | None, flags.metric("Beside rouge: bertscore, bartscore.")] = None,
    rationale: options.Rationale = None,
    **given: Any,
) -> None:
    """Rerun one of the papers' experiments."""
    if listing:
        abouts = {name: each.about for name, each in STUDIES.items()}
        lines = "\n".join(f"{name:22}{about}" for name, about in abouts.items())
        return typer.echo(json.dumps(abouts, indent=2) if as_json else lines)
    if name is None:
        raise InputError(f"Name a study: {', '.join(STUDIES)}.")
    from whyfor.data.sources import check_output
    from whyfor.studies.result import FILES, Study, is_folder

    outs = out or [home() / "studies" / name]
    check_report([path for path in outs if not is_folder(path)], table, Study, *data or ())
    for folder in filter(is_folder, outs):
        for file in FILES:
            check_output(folder / file, *data or ())
    given |= {"eval_rows": eval_rows, "seeds": seeds, "graph": graph, "metrics": metrics}
    result = whyfor.study(
        name,
        data=data,
        model=model,
        preset=preset,
        dry_run=dry_run,
        rationale=rationale,
        **given,
    )
    if not isinstance(result, Study):
        return show(result, as_json)
    hand_over(result, as_json, outs, table)
    if failures := len(result["failures"]):
        raise WhyforError(f"{failures} of the jobs failed. A rerun does only those.")
    return None


@flags.with_flags(flags.recipe, flags.hardware, flags.executor, flags.pair_columns)
def tune(
    data: options.Pairs,
    graph: Annotated[Path, typer.Option(help="A folder from `whyfor graph build`.")],
    trials: Annotated[int, typer.Option(help="Stop when this many have ended in all.")] = 20,
    storage: Annotated[
        str | None,
        typer.Option(metavar="URL", help="mysql://user:password@host/db (or WHYFOR_STORAGE)."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also save the result as .json.")] = None,
    as_json: AsJson = False,
    preset: Annotated[str | None, flags.training("guided or paper.")] = None,
    seed: Annotated[int | None, flags.training("For the rows and their order.")] = None,
    eval_rows: Annotated[int, flags.training("Validation rows for the loss.")] = 200,
    extractor: Annotated[str | None, flags.training("rake, yake or keybert.")] = None,
    **given: Any,
) -> None:
    """Search for the settings of `train`, on validation rows."""
    from whyfor.tuning.result import Tuning

    check_out(out, Tuning, data)
    given |= {"preset": preset, "seed": seed, "eval_rows": eval_rows, "extractor": extractor}
    show(whyfor.tune(data, graph=graph, trials=trials, storage=storage, **given), as_json, out)
