"""`whyfor.evaluate`."""

from functools import cache

from whyfor.answering.folders import folder_of
from whyfor.answering.settings import DecodingOptions
from whyfor.core.settings import command
from whyfor.data.pairs import load_pairs
from whyfor.evaluating.metrics.models import judges_of
from whyfor.evaluating.predictor import CachedPredictor
from whyfor.evaluating.record import evaluation
from whyfor.evaluating.result import Evaluation
from whyfor.evaluating.settings import EvaluateSettings, MetricModelOptions
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose, remembered_precision
from whyfor.training.recording import recorded


@command(EvaluateSettings)
@recorded
def evaluate(settings: EvaluateSettings) -> Evaluation:
    """Measure the answers and paths of the model in a folder, on rows that it was not trained on.

    With `against`, another model answers the same questions, and the differences are paired.
    """
    return evaluate_unrecorded(settings)


def evaluate_unrecorded(settings: EvaluateSettings) -> Evaluation:
    wanted, judges = judges_of(settings.metrics, **settings.given(MetricModelOptions))
    device, precision = settings.device, settings.precision
    hardware = cache(lambda: choose(device, precision))  # a cached evaluation loads no torch
    used = remembered_precision(device, precision) or hardware().precision
    graph = None if settings.graph is None else Graph.open(settings.graph)
    decoding = settings.given(DecodingOptions)
    predictors = [
        CachedPredictor(folder_of(folder), graph, hardware, used, None, **decoding)
        for folder in (settings.model, settings.against)
        if folder is not None
    ]
    corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
    exact = cache(lambda: choose(device, "fp32"))  # a metric must not vary with the precision
    return evaluation(corpus, predictors, settings.eval_rows, wanted, judges, exact)
