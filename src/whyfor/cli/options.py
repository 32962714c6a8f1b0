"""The arguments and flags with which every command names its data."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _column(flag: str, help: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(flag, help=help, metavar=metavar, rich_help_panel="Columns")


Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A file, a folder of train/validation/test files, a hub data set (owner/name or "
        "owner/name:config), or one of cose-v1.0, cose-v1.11, ecqa, esnli, comve.",
    ),
]
Pairs = Annotated[
    str,
    typer.Argument(
        metavar="QA", help="Questions and answers: a file, folder, hub set, eli5 or aquamuse."
    ),
]
Model = Annotated[Path, typer.Argument(help="A folder from `whyfor train`.")]
Graph = Annotated[Path | None, typer.Option(help="A folder from `whyfor graph build`.")]
DataDir = Annotated[
    Path | None,
    typer.Option(
        "--data-dir", help="Read named sets from this folder (or WHYFOR_DATA_DIR), not the web."
    ),
]
Eval = Annotated[
    str | None, typer.Option("--eval", metavar="FILE", help="Score on these rows instead.")
]

Question = Annotated[str | None, _column("--question", "The question.")]
Choices = Annotated[
    str | None,
    _column("--choices", "One column that lists the choices, or several: A,B,C.", "COLUMNS"),
]
Answer = Annotated[str | None, _column("--answer", "The right answer.")]
Rationale = Annotated[str | None, _column("--rationale", "The rationale.")]
Id = Annotated[str | None, _column("--id", "Each row's id.")]
Group = Annotated[
    str | None,
    _column("--group", "Rows that share its value stay together in splits and intervals."),
]
By = Annotated[str | None, _column("--by", "Break the result down by it, as by annotator.")]
AnswerFormat = Annotated[
    str | None,
    _column(
        "--answer-format",
        "How to read the answers: text, letter, index0, index1, open or math.",
        "FORMAT",
    ),
]
