"""`whyfor.evaluate`."""

from functools import cache, partial
from pathlib import Path

from whyfor.answering.folders import answers_with_nodes, folder_of
from whyfor.answering.nodes import refuse_text_options
from whyfor.answering.settings import DecodingOptions
from whyfor.core.errors import InputError
from whyfor.core.settings import command
from whyfor.data.pairs import load_pairs
from whyfor.evaluating.metrics.models import judges_of
from whyfor.evaluating.nodes import CachedRouter, node_evaluation
from whyfor.evaluating.predictor import CachedPredictor
from whyfor.evaluating.record import Predictor, evaluation
from whyfor.evaluating.result import Evaluation
from whyfor.evaluating.settings import EvaluateSettings, MetricModelOptions
from whyfor.evaluating.written import written_predictors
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
    bare = settings.bare_graph(settings.model)
    models = [settings.against] if bare else [settings.model, settings.against]
    folders = [folder_of(each) for each in models if each is not None]
    if any(map(answers_with_nodes, folders)):
        if bare or settings.writer is not None:
            raise InputError(
                "A model that answers with nodes is measured on those, which no writer changes. "
                "Evaluate it by itself, without --writer."
            )
        return _of_nodes(settings, folders)
    wanted, judges = judges_of(settings.metrics, **settings.given(MetricModelOptions))
    device, precision = settings.device, settings.precision
    hardware = cache(lambda: choose(device, precision))  # a cached evaluation loads no torch
    used = remembered_precision(device, precision) or hardware().precision
    graph = None if settings.graph is None else Graph.open(settings.graph)

    predictor = partial(CachedPredictor, graph=graph, hardware=hardware, precision=used)
    walker = None
    if settings.writer is not None and not bare:
        # Its own words are not needed. A context would hide the question from the writer.
        walker = predictor(folders.pop(0), with_context=False, beams=1, max_tokens=1)
    predictors: list[Predictor] = [predictor(f, **settings.given(DecodingOptions)) for f in folders]
    corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
    if source := bare or walker:
        # A model that --against names takes the place of the writer with no facts.
        own, *without_facts = written_predictors(settings, source, corpus)
        predictors = [own, *(predictors or without_facts)]
    exact = cache(lambda: choose(device, "fp32"))  # a metric must not vary with the precision
    return evaluation(corpus, predictors, settings.eval_rows, wanted, judges, exact)


def _of_nodes(settings: EvaluateSettings, folders: list[Path]) -> Evaluation:
    if not all(map(answers_with_nodes, folders)):
        raise InputError(
            "One of these models answers with nodes and the other writes text, so they share no "
            "metric. Give --against a model of the same kind."
        )
    metrics = settings.metrics
    named = set(metrics.replace(",", " ").split() if isinstance(metrics, str) else metrics)
    refuse_text_options(
        {"metrics": named - {"rouge", "paths"} or None}
        | settings.given(DecodingOptions, MetricModelOptions)
    )
    graph = None if settings.graph is None else Graph.open(settings.graph)
    routers = [CachedRouter(folder, graph) for folder in folders]
    corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
    return Evaluation.of(node_evaluation(corpus, routers, settings.eval_rows))
