"""`whyfor evaluate` and `whyfor explain`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, Outs, Table, check_report, hand_over, show


@flags.with_flags(flags.metric_models, flags.asking, flags.pair_columns, flags.breakdown)
def evaluate(
    model: options.Model,
    data: options.Pairs,
    against: Annotated[
        Path | None, typer.Option(help="Give paired differences from this model.")
    ] = None,
    eval_rows: Annotated[int | None, typer.Option(help="Test on this many random rows.")] = None,
    metrics: Annotated[
        str, flags.metric("Any of rouge, bertscore, bartscore and paths.")
    ] = "rouge,paths",
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Measure a model's answers, and whether its paths matter."""
    from whyfor.evaluating.result import Evaluation

    check_report(out, table, Evaluation, data)
    result = whyfor.evaluate(
        model, data, against=against, eval_rows=eval_rows, metrics=metrics, **given
    )
    hand_over(result, as_json, out, table)


def explain(
    data: options.Data,
    out: Annotated[
        Path, typer.Option(help="The copy: .csv, .tsv, .jsonl, .json, .parquet, .xlsx.")
    ],
    graph: options.Graph = None,
    model: Annotated[Path | None, typer.Option(help="Tell this trained model's walks.")] = None,
    column: Annotated[str, typer.Option(help="The new column's name.")] = "graph",
    as_json: AsJson = False,
    device: flags.Device = "auto",
    data_dir: options.DataDir = None,
    question: options.Question = None,
    choices: options.Choices = None,
    answer: options.Answer = None,
) -> None:
    """Copy the rows, with graph paths as one more rationale column."""
    result = whyfor.explain(
        data,
        graph=graph,
        out=out,
        model=model,
        column=column,
        device=device,
        data_dir=data_dir,
        question=question,
        choices=choices,
        answer=answer,
    )
    show(result, as_json)
