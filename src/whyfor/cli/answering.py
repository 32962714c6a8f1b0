"""`whyfor train` and `whyfor ask`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.answers.settings import AskSettings, TrainSettings
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, check_out, show
from whyfor.core.errors import InputError


@flags_of(TrainSettings)
def train(as_json: AsJson = False, **given: Any) -> None:
    show(whyfor.train(**given), as_json)


@flags_of(AskSettings)
def ask(
    question: Annotated[
        str | None, typer.Argument(metavar="[QUESTION]", help="What to ask.")
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(help="Ask many: a text file with one a line, or a table.")
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(
            "--question",
            metavar="COLUMN",
            help="The column of --questions that holds the questions.",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also save as .svg or .json.")] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.answers.answer import Answer

    if (question is None) == (questions is None):
        raise InputError("Give either a question, in quotes, or --questions FILE.")
    check_out(out, Answer)
    asked = _read_questions(questions, column) if questions else question or ""
    show(whyfor.ask(question=asked, **given), as_json, out)


def _read_questions(path: Path, column: str | None) -> list[str]:
    from whyfor.data.columns import Columns
    from whyfor.data.corpus import load_questions

    return load_questions(path, Columns(column))
