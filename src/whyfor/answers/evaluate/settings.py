"""The options of `evaluate`."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial
from typing import Annotated

from whyfor.answers.settings import AskingOptions
from whyfor.core.options import Argument, Option, PathName
from whyfor.core.settings import Settings
from whyfor.data.settings import BreakdownColumn, PairColumns, Pairs

metric = partial(Option, panel="Metrics")


class MetricModelOptions(Settings):
    bertscore_model: Annotated[
        PathName | None,
        metric("An encoder, by name or folder. The default is microsoft/deberta-large-mnli."),
    ] = None
    bertscore_layer: Annotated[
        int | None, metric("Which layer of --bertscore-model to read, such as 18.", least=1)
    ] = None
    bartscore_model: Annotated[
        PathName | None,
        metric("A BART, by name or folder. The default is facebook/bart-large-cnn."),
    ] = None


class EvaluateSettings(MetricModelOptions, AskingOptions, PairColumns, BreakdownColumn):
    model: Annotated[PathName, Argument("A folder from `whyfor train`, or a graph.")] = field(
        kw_only=False
    )
    data: Pairs = field(kw_only=False)
    against: Annotated[
        PathName | None,
        Option("A second model's folder, to compare with on the same rows.", metavar="PATH"),
    ] = None
    gold_path: Annotated[
        str | None,
        metric("The column of true paths, each a list of edges or nodes.", metavar="COLUMN"),
    ] = None
    #: One row would give intervals of no width.
    eval_rows: Annotated[int | None, Option("Test on this many random rows.", least=2)] = None
    metrics: Annotated[
        str | Sequence[str], metric("Any of rouge, bertscore, bartscore and paths.")
    ] = ("rouge", "paths")
