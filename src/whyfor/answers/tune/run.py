"""`whyfor.tune`."""

import os
from dataclasses import replace

from whyfor.answers.settings import BackboneSettings, WalkOptions
from whyfor.answers.tune import storage as database
from whyfor.answers.tune.result import Tuning, TuningRowCounts
from whyfor.answers.tune.search import TuningSearch
from whyfor.answers.tune.settings import TuneSettings
from whyfor.answers.walk.training import TrainingRun, fitted, training_rows
from whyfor.core.errors import WhyforError
from whyfor.core.jobs import announced
from whyfor.core.options import as_typed
from whyfor.core.progress import log
from whyfor.core.settings import command
from whyfor.data.corpus import load_pairs
from whyfor.data.settings import PairColumns
from whyfor.graph.store import Graph
from whyfor.models.training.dispatch import parallel_jobs, settled_precision


@command(TuneSettings)
def tune(settings: TuneSettings) -> Tuning:
    """Search both learning rates, the walk's layers and its keywords, on validation rows alone.

    `trials` counts those that ended earlier too. `storage` is a database URL that workers on other
    machines can share. `whyfor.train(data, graph=graph, out=..., **result.best)` trains the best.
    """
    executor, trials = settings.chosen_executor(), settings.trials
    with announced("tune", settings.data), database.handed_on(settings.storage):
        if database.url().get_backend_name() == "sqlite" and executor.kind == "slurm":
            log.mishap("SQLite is unsafe for several workers over NFS. Give --storage a MySQL URL.")
        graph = Graph.open(settings.graph)
        corpus = load_pairs(settings.data, columns=settings.columns(), data_dir=settings.data_dir)
        config = settings.config()
        rows, validation = training_rows(corpus, config, settings.eval_rows, choosing=True)
        config = fitted(config, graph, rows)
        search = TuningSearch(TrainingRun(rows, validation, graph, config), trials)
        search.prepare()
        precision = settled_precision(executor, config.device, config.precision)
        start = replace(search.start, settings=replace(config, precision=precision))
        workers = min(parallel_jobs(executor, config.device), trials)
        ended = TuningSearch(start, trials).run(executor, workers)
        where = database.name()
    if not (whole := [trial for trial in ended if trial.state == "complete"]):
        raise WhyforError("Every trial diverged. Try a lower --learning-rate, or --precision fp32.")
    winner = min(whole, key=lambda trial: trial["loss"])
    of_the_machine = ("device", "precision", "data_dir")
    fixed = settings.given(PairColumns, BackboneSettings, WalkOptions, but=of_the_machine)
    best = {k: os.fspath(v) if k == "model" else v for k, v in fixed.items()} | winner.settings
    return Tuning(
        data=corpus.name,
        rows=TuningRowCounts(train=len(rows), eval=len(validation)),
        best=best,
        flags=as_typed(best),
        loss=winner["loss"],
        trials=ended,
        search=search.name,
        storage=where,
    )
