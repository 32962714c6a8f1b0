"""`whyfor.tune`."""

import os
from dataclasses import replace
from typing import Any, Unpack

from whyfor.answering.settings import resolve
from whyfor.answering.training_run import TrainingRun, training_rows
from whyfor.core.errors import WhyforError
from whyfor.core.jobs import announced
from whyfor.core.progress import log
from whyfor.data.pairs import load_pairs
from whyfor.graph.store import Graph
from whyfor.training.dispatch import parallel_jobs, settled_precision
from whyfor.training.keywords import (
    ExecutorKeywords,
    PairKeywords,
    Path,
    RecipeKeywords,
    separate,
    take_executor,
)
from whyfor.training.recipe import at_least
from whyfor.tuning import storage as database
from whyfor.tuning.result import Tuning, TuningRowCounts, as_flags
from whyfor.tuning.search import Search


class TuneKeywords(PairKeywords, RecipeKeywords, ExecutorKeywords, total=False):
    seed: int | None
    extractor: str | None


def tune(
    data: Any,
    *,
    graph: Graph | Path,
    trials: int = 20,
    storage: str | None = None,
    eval_rows: int = 200,
    data_dir: Path | None = None,
    **keywords: Unpack[TuneKeywords],
) -> Tuning:
    """Search both learning rates, the walk's layers and its keywords, on validation rows alone.

    `trials` counts those that ended earlier too. `storage` is a database URL that workers on other
    machines can share. `whyfor.train(data, graph=graph, out=..., **result.best)` trains the best.
    """
    columns, overrides = separate(keywords, TuneKeywords)
    executor = take_executor(overrides)
    at_least(1, trials=trials, eval_rows=eval_rows)
    with announced("tune", data), database.handed_on(storage):
        if database.url().get_backend_name() == "sqlite" and executor.kind == "slurm":
            log.warning(
                "SQLite is unsafe for several workers over NFS. Give --storage a MySQL URL."
            )
        opened = Graph.open(graph)
        corpus = load_pairs(data, columns=columns, data_dir=data_dir)
        settings = resolve(**overrides)
        rows, validation = training_rows(corpus, settings, eval_rows, choosing=True)
        search = Search(TrainingRun(rows, validation, opened, settings), trials)
        search.prepare()
        precision = settled_precision(executor, settings.device, settings.precision)
        start = replace(search.start, settings=replace(settings, precision=precision))
        workers = min(parallel_jobs(executor, settings.device), trials)
        ended = Search(start, trials).run(executor, workers)
        where = database.name()
    if not (whole := [trial for trial in ended if trial.state == "complete"]):
        raise WhyforError("Every trial diverged. Try a lower --learning-rate, or --precision fp32.")
    winner = min(whole, key=lambda trial: trial["loss"])
    given = {k: v for k, v in vars(columns).items() if v is not None} | overrides
    fixed = {k: v for k, v in given.items() if k not in ("device", "precision")}
    best = {k: os.fspath(v) if k == "model" else v for k, v in fixed.items()} | winner.settings
    return Tuning(
        data=corpus.name,
        rows=TuningRowCounts(train=len(rows), eval=len(validation)),
        best=best,
        flags=as_flags(best),
        loss=winner["loss"],
        trials=ended,
        search=search.name,
        storage=where,
    )
