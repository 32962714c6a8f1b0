"""`whyfor.train`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from whyfor.answering.folders import check_target
from whyfor.answering.settings import resolve
from whyfor.answering.training_result import Training, TrainingRowCounts
from whyfor.answering.training_run import TrainingRun, training_rows
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.data.pairs import load_pairs
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose
from whyfor.training.keywords import PairKeywords, Path, RecipeKeywords, separate
from whyfor.training.recipe import at_least, seeds_of
from whyfor.training.recording import recorded


class TrainKeywords(PairKeywords, RecipeKeywords, total=False):
    seed: int | None
    seeds: int | Sequence[int] | None
    layers: int | None
    depths: Sequence[int] | None
    extractor: str | None
    max_keywords: int | None
    max_neighbours: int | None
    walk_learning_rate: float | None


@recorded
def train(
    data: Any,
    *,
    out: Path,
    graph: Graph | Path | None = None,
    walk: bool = True,
    eval_rows: int = 200,
    data_dir: Path | None = None,
    **keywords: Unpack[TrainKeywords],
) -> Training:
    """Fine-tune a model that walks `graph` while it answers, and save it in the folder `out`.

    `data` holds questions and answers. With `walk=False` the plain backbone is trained, under the
    same recipe. The other keywords are the flags of `whyfor train`.
    """
    columns, overrides = separate(keywords, TrainKeywords)
    at_least(1, eval_rows=eval_rows)
    if (count_or_list := overrides.pop("seeds", 1)) != 1:
        if len(seeds := seeds_of(count_or_list)) > 1 or "seed" in overrides:
            raise InputError("train makes one model, from one seed. Choose that with --seed.")
        overrides["seed"] = seeds[0]
    folder = expanded(out)
    check_target(folder)
    if walk and graph is None:
        raise InputError("Give --graph, a folder from `whyfor graph build`, or else --no-walk.")
    opened = Graph.open(graph) if walk and graph is not None else None
    corpus = load_pairs(data, columns=columns, data_dir=data_dir)
    settings = resolve(walk=walk, **overrides)
    settings = replace(settings, precision=choose(settings.device, settings.precision).precision)
    rows, validation = training_rows(corpus, settings, eval_rows, settings.keep_best_epoch)
    figures = TrainingRun(rows, validation, opened, settings).save(folder)
    return Training(
        data=corpus.name,
        model=str(folder),
        backbone=settings.model.name,
        graph=str(opened.path) if opened else None,
        rows=TrainingRowCounts(train=len(rows), eval=len(validation), dropped=corpus.dropped),
        epochs=settings.recipe.epochs,
        **figures,
    )
