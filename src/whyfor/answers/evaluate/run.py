"""`whyfor.evaluate`."""

from os import PathLike
from pathlib import Path

from whyfor.answers.evaluate.measuring import node_evaluation, text_evaluation
from whyfor.answers.evaluate.metrics.texts import judges_of
from whyfor.answers.evaluate.predictors import OwnWords, Predictor, Worded
from whyfor.answers.evaluate.result import Evaluation
from whyfor.answers.evaluate.settings import EvaluateSettings, MetricModelOptions
from whyfor.answers.finder import refuse_text_options
from whyfor.answers.folders import answers_with_nodes, folder_of
from whyfor.answers.lookup.expectation import known_pairs
from whyfor.answers.opening import GraphFinder, open_writer
from whyfor.answers.plans.finder import PlanFinder
from whyfor.answers.plans.training import answers_are_nodes
from whyfor.answers.settings import DecodingOptions
from whyfor.answers.walk.finder import WalkFinder
from whyfor.core.errors import InputError
from whyfor.core.settings import command
from whyfor.data.corpus import Corpus, load_pairs
from whyfor.data.splits import train_and_eval
from whyfor.graph.store import Graph
from whyfor.models.training.recording import recorded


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
    if of_nodes := any(map(answers_with_nodes, folders)):
        _check_for_nodes(settings, folders, bool(bare))
    wanted, judges = judges_of(settings.metrics, settings)
    corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
    if of_nodes:
        graph = None if settings.graph is None else Graph.open(settings.graph)
        finders = [PlanFinder.load(folder, graph) for folder in folders]
        return node_evaluation(corpus, finders, settings.eval_rows)
    wants_text = folders or settings.writer or settings.pairs is not None or settings.gold_path
    if bare and not wants_text and answers_are_nodes(bare, corpus):
        planner = PlanFinder.untrained(bare, open_writer(settings).meaning)
        return node_evaluation(corpus, [planner], settings.eval_rows)
    predictors: list[Predictor] = [OwnWords(WalkFinder(folder, settings)) for folder in folders]
    if bare or settings.writer is not None:
        writer = open_writer(settings)
        if bare:
            finder: WalkFinder | GraphFinder = GraphFinder(
                bare, writer.meaning, _guiding_pairs(settings, corpus)
            )
        else:
            finder = predictors.pop(0).finder
        # A model that --against names takes the place of the writer with no facts.
        without_facts = [Worded(finder, writer, with_facts=False)] if writer.name else []
        predictors = [Worded(finder, writer), *(predictors or without_facts)]
    rows, with_gold_paths = settings.eval_rows, bool(settings.gold_path)
    return text_evaluation(
        corpus, predictors, rows, wanted, judges, settings.device, with_gold_paths
    )


def _guiding_pairs(settings: EvaluateSettings, corpus: Corpus) -> list[tuple[str, str]]:
    """Read `--pairs`. If it names the tested data, take the rows that `train` would take."""
    given, data = settings.pairs, settings.data
    if given is None:
        return []
    if given is data or (isinstance(given, PathLike | str) and str(given) == str(data)):
        return known_pairs(corpus, train_and_eval(corpus, 0, (0, 0))[0])
    return known_pairs(load_pairs(given, data_dir=settings.data_dir))


def _check_for_nodes(settings: EvaluateSettings, folders: list[Path], has_bare_graph: bool) -> None:
    if has_bare_graph or settings.writer is not None:
        raise InputError(
            "A model that answers with nodes is measured on those, which no writer changes. "
            "Evaluate it by itself, without --writer."
        )
    if not all(map(answers_with_nodes, folders)):
        raise InputError(
            "One of these models answers with nodes and the other writes text, so they share no "
            "metric. Give --against a model of the same kind."
        )
    metrics = settings.metrics
    named = set(metrics.replace(",", " ").split() if isinstance(metrics, str) else metrics)
    refuse_text_options(
        {"metrics": named - {"rouge", "paths"} or None, "gold_path": settings.gold_path}
        | settings.given(DecodingOptions, MetricModelOptions)
    )
