"""`whyfor train` and `whyfor ask`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options
from whyfor.cli.output import AsJson, check_out, show
from whyfor.core.errors import InputError


def _walk(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Walk")


@flags.with_flags(flags.one_seed, flags.recipe, flags.hardware, flags.pair_columns)
def train(
    data: options.Pairs,
    out: Annotated[Path, typer.Option(help="The folder for the model.")],
    graph: options.Graph = None,
    walk: Annotated[bool, typer.Option(help="--no-walk trains the plain backbone.")] = True,
    as_json: AsJson = False,
    preset: Annotated[str, flags.training("guided or paper.")] = "guided",
    seed: Annotated[int | None, flags.training("For the rows and their order.")] = None,
    eval_rows: Annotated[int, flags.training("Held-out rows for the loss.")] = 200,
    layers: Annotated[int | None, _walk("Hops, from 1 to 4.")] = None,
    depths: Annotated[str | None, _walk("The encoder block before each hop: 2,4.")] = None,
    extractor: Annotated[str | None, _walk("rake, yake or keybert.")] = None,
    max_keywords: Annotated[int | None, _walk("Walks a question.")] = None,
    max_neighbours: Annotated[
        int | None, _walk("The most promising edges that a hop weighs.")
    ] = None,
    walk_learning_rate: Annotated[float | None, _walk("The walk layers' own rate.")] = None,
    **given: Any,
) -> None:
    """Fine-tune a model that walks a knowledge graph while it answers."""
    result = whyfor.train(
        data,
        out=out,
        graph=graph,
        walk=walk,
        preset=preset,
        seed=seed,
        eval_rows=eval_rows,
        layers=layers,
        depths=flags.whole_numbers("--depths", depths) if depths else None,
        extractor=extractor,
        max_keywords=max_keywords,
        max_neighbours=max_neighbours,
        walk_learning_rate=walk_learning_rate,
        **given,
    )
    show(result, as_json)


@flags.with_flags(flags.asking)
def ask(
    model: options.Model,
    text: Annotated[str | None, typer.Argument(metavar="[QUESTION]", help="What to ask.")] = None,
    questions: Annotated[
        Path | None, typer.Option(help="Ask many: a text file with one a line, or a table.")
    ] = None,
    via: Annotated[
        list[str] | None, typer.Option(metavar="KEYWORD=NODE", help="Force a first hop.")
    ] = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Show how the answer changes without each path.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Also save as .svg or .json.")] = None,
    as_json: AsJson = False,
    question: options.Question = None,
    **given: Any,
) -> None:
    """Answer a question, and show the paths that the model walked."""
    from whyfor.answering.answer_result import Answer
    from whyfor.data.columns import Columns
    from whyfor.data.pairs import load_questions

    if (text is None) == (questions is None):
        raise InputError("Give either a question, in quotes, or --questions FILE.")
    if wrong := [pair for pair in via or () if "=" not in pair]:
        raise InputError(f"--via takes KEYWORD=NODE, such as salt=ocean, not {wrong[0]!r}.")
    check_out(out, Answer, questions)
    result = whyfor.ask(
        model,
        load_questions(questions, Columns(question)) if questions else text or "",
        via={k.strip(): v.strip() for k, v in (pair.split("=", 1) for pair in via or ())},
        ablate=ablate,
        **given,
    )
    show(result, as_json, out)
