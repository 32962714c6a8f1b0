"""The options with which a command names its data and their columns."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from whyfor.core.options import Argument, Option, PathName
from whyfor.core.settings import Settings

if TYPE_CHECKING:
    from whyfor.data.columns import Columns

column = partial(Option, panel="Columns", metavar="COLUMN")

#: What an answer is, under each --answer-format.
ANSWER_FORMATS = {
    "text": "a choice's text",
    "letter": "a choice's letter",
    "index0": "an index from 0",
    "index1": "an index from 1",
    "open": "free text, with no choices",
    "math": "open, and compared by value",
}
Data = Annotated[
    Any,
    Argument(
        "A file, a folder of train/validation/test files, a hub data set (owner/name or "
        "owner/name:config), or one of cose-v1.0, cose-v1.11, ecqa, esnli, comve.",
        metavar="DATA",
    ),
]
Pairs = Annotated[
    Any, Argument("Questions and answers: a file, folder, hub set, eli5 or aquamuse.", metavar="QA")
]
DataDir = Annotated[
    PathName | None,
    Option("Read named sets from this folder (or WHYFOR_DATA_DIR), not the web.", metavar="PATH"),
]
Choices = Annotated[
    str | Sequence[str] | None,
    column("One column that lists the choices, or several: A,B,C.", metavar="COLUMNS"),
]


class QuestionColumns(Settings):
    data_dir: DataDir = None
    question: Annotated[
        str | Sequence[str] | None, column("The column of questions, or several to join: A,B.")
    ] = None
    answer: Annotated[str | None, column("The column of right answers.")] = None

    def columns(self) -> "Columns":
        from whyfor.data.columns import Columns

        return Columns(**{role.name: getattr(self, role.name, None) for role in fields(Columns)})


class PairColumns(QuestionColumns):
    id: Annotated[str | None, column("The column of ids.")] = None
    group: Annotated[
        str | None, column("A column whose equal rows stay together in splits and intervals.")
    ] = None


class ChoiceColumns(PairColumns):
    context: Annotated[
        str | Sequence[str] | None, column("The column of passages, or `none` to read no passage.")
    ] = None
    choices: Choices = None
    answer_format: Annotated[
        str | None,
        column(
            "How to read the answers: text, letter, index0, index1, open or math.",
            metavar="FORMAT",
            choices=tuple(ANSWER_FORMATS),
        ),
    ] = None


class RationaleColumns(ChoiceColumns):
    rationale: Annotated[str | None, column("The column of rationales.")] = None


class BreakdownColumn(Settings):
    by: Annotated[
        str | None, column("Break the result down by this column, such as annotator.")
    ] = None
