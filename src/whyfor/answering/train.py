"""`whyfor.train`."""

from dataclasses import replace

from whyfor.answering.folders import check_target
from whyfor.answering.settings import TrainSettings
from whyfor.answering.training_result import Training, TrainingRowCounts
from whyfor.answering.training_run import TrainingRun, training_rows
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.settings import command
from whyfor.data.pairs import load_pairs
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose
from whyfor.training.recording import recorded


@command(TrainSettings)
@recorded
def train(settings: TrainSettings) -> Training:
    """Fine-tune a model that walks `graph` while it answers, and save it in the folder `out`.

    With `walk=False` the plain backbone is trained, under the same recipe.
    """
    folder = expanded(settings.out)
    check_target(folder)
    if settings.walk and settings.graph is None:
        raise InputError("Give --graph, a folder from `whyfor graph build`, or else --no-walk.")
    opened = Graph.open(settings.graph) if settings.walk and settings.graph is not None else None
    corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
    config = settings.config()
    config = replace(config, precision=choose(config.device, config.precision).precision)
    rows, validation = training_rows(corpus, config, settings.eval_rows, config.keep_best_epoch)
    figures = TrainingRun(rows, validation, opened, config).save(folder)
    return Training(
        data=corpus.name,
        model=str(folder),
        backbone=config.model.name,
        graph=str(opened.path) if opened else None,
        rows=TrainingRowCounts(train=len(rows), eval=len(validation), dropped=corpus.dropped),
        epochs=config.recipe.epochs,
        **figures,
    )
