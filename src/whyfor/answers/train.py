"""`whyfor.train`."""

from dataclasses import replace

from whyfor.answers.folders import check_target
from whyfor.answers.plans.training import answers_are_nodes, train_planner
from whyfor.answers.settings import TrainSettings
from whyfor.answers.training_result import Training, TrainingRowCounts
from whyfor.answers.walk.training import TrainingRun, fitted, training_rows
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.settings import command
from whyfor.data.corpus import load_pairs
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose
from whyfor.models.training.recording import recorded


@command(TrainSettings)
@recorded
def train(settings: TrainSettings) -> Training:
    """Train a model that answers from `graph`, and save it in the folder `out`.

    If the answers in `data` are nodes or values, or there is no `data`, the model answers with a
    plan that the graph runs. Otherwise it walks the graph while it writes its answer. With
    `walk=False` the plain backbone is trained, under the same recipe.
    """
    folder = expanded(settings.out)
    check_target(folder)
    if settings.walk and settings.graph is None:
        instead = "" if settings.wants_nodes() else ", or else --no-walk"
        raise InputError(f"Give --graph, a folder from `whyfor graph build`{instead}.")
    opened = Graph.open(settings.graph) if settings.walk and settings.graph is not None else None
    if opened and settings.data is None:
        return train_planner(settings, None, opened, folder)
    corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
    is_open = not (settings.answer_kind or settings.model or settings.text_options())
    if opened and (settings.wants_nodes() or (is_open and answers_are_nodes(opened, corpus))):
        return train_planner(settings, corpus, opened, folder)
    config = settings.config()
    config = replace(config, precision=choose(config.device, config.precision).precision)
    rows, validation = training_rows(corpus, config, settings.eval_rows, config.keep_best_epoch)
    figures = TrainingRun(rows, validation, opened, fitted(config, opened, rows)).save(folder)
    return Training(
        data=corpus.name,
        model=str(folder),
        answer_kind="text",
        backbone=config.model.name,
        graph=str(opened.path) if opened else None,
        rows=TrainingRowCounts(train=len(rows), eval=len(validation), dropped=corpus.dropped),
        epochs=config.recipe.epochs,
        **figures,
    )
