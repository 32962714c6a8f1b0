"""The options of `tune`."""

from dataclasses import field
from typing import TYPE_CHECKING, Annotated

from whyfor.answers.settings import BackboneSettings, Extractor
from whyfor.core.options import Option, PathName
from whyfor.data.settings import PairColumns, Pairs
from whyfor.models.training.settings import ExecutorOptions, training

if TYPE_CHECKING:
    from whyfor.graph.store import Graph


class TuneSettings(BackboneSettings, ExecutorOptions, PairColumns):
    data: Pairs = field(kw_only=False)
    graph: Annotated[
        "Graph | PathName", Option("A folder from `whyfor graph build`.", metavar="PATH")
    ]
    trials: Annotated[int, Option("How many trials to run, earlier ones included.", least=1)] = 20
    storage: Annotated[
        str | None,
        Option(
            "A shared database: mysql://user:password@host/db (or WHYFOR_STORAGE).", metavar="URL"
        ),
    ] = None
    eval_rows: Annotated[int, training("How many validation rows give the loss.", least=1)] = 200
    extractor: Extractor = None
