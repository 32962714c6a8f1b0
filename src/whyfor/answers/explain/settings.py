"""The options of `explain`."""

from dataclasses import field
from typing import Annotated

from whyfor.core.errors import InputError
from whyfor.core.options import Option, PathName
from whyfor.data.settings import Choices, Data, QuestionColumns
from whyfor.graph.settings import GraphOption
from whyfor.models.settings import Device


class ExplainSettings(QuestionColumns):
    data: Data = field(kw_only=False)
    out: Annotated[
        PathName | None,
        Option("The copy: .csv, .tsv, .jsonl, .json, .parquet, .xlsx.", metavar="PATH"),
    ] = None
    graph: GraphOption = None
    model: Annotated[
        PathName | None, Option("Tell this trained model's walks.", metavar="PATH")
    ] = None
    column: Annotated[str, Option("The new column's name.")] = "graph"
    device: Device = "auto"
    choices: Choices = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.graph is None and self.model is None:
            raise InputError(
                "Give --graph, a folder from `whyfor graph build`, or a trained --model."
            )
