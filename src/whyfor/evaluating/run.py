"""`whyfor.evaluate`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from whyfor.answering.folders import folder_of
from whyfor.data.columns import Columns
from whyfor.data.pairs import load_pairs
from whyfor.evaluating.metrics.models import judges_of
from whyfor.evaluating.predictor import CachedPredictor
from whyfor.evaluating.record import evaluation
from whyfor.evaluating.result import Evaluation
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose, remembered_precision
from whyfor.training.keywords import Path
from whyfor.training.recipe import at_least
from whyfor.training.recording import recorded


@recorded
def evaluate(
    model: Path,
    data: Any,
    *,
    against: Path | None = None,
    metrics: str | Sequence[str] = ("rouge", "paths"),
    graph: Graph | Path | None = None,
    eval_rows: int | None = None,
    beams: int | None = None,
    min_tokens: int | None = None,
    max_tokens: int | None = None,
    bertscore_model: Path | None = None,
    bertscore_layer: int | None = None,
    bartscore_model: Path | None = None,
    device: str = "auto",
    precision: str = "fp32",
    data_dir: Path | None = None,
    question: str | None = None,
    answer: str | None = None,
    id: str | None = None,
    group: str | None = None,
    by: str | None = None,
) -> Evaluation:
    """Measure the answers and paths of the model in a folder, on rows that it was not trained on.

    `metrics` are among rouge, bertscore, bartscore and paths. With `against`, another model
    answers the same questions, and the differences are paired.
    """
    wanted, judges = judges_of(metrics, bertscore_model, bertscore_layer, bartscore_model)
    at_least(2, eval_rows=eval_rows)  # one row would give intervals of no width
    hardware = cache(lambda: choose(device, precision))  # a cached evaluation loads no torch
    used = remembered_precision(device, precision) or hardware().precision
    opened = None if graph is None else Graph.open(graph)
    decoding = {"beams": beams, "min_tokens": min_tokens, "max_tokens": max_tokens}
    predictors = [
        CachedPredictor(folder_of(folder), opened, hardware, used, None, **decoding)
        for folder in ([model] if against is None else [model, against])
    ]
    columns = Columns(question, answer=answer, id=id, group=group, by=by)
    corpus = load_pairs(data, columns=columns, data_dir=data_dir)
    exact = cache(lambda: choose(device, "fp32"))  # a metric must not vary with the precision
    return Evaluation.of(evaluation(corpus, predictors, eval_rows, wanted, judges, exact))
