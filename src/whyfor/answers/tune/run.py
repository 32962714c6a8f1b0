"""`whyfor.tune`: search an answerer's settings with Optuna, by the loss on validation rows."""

import json
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from whyfor.answers.settings import BackboneSettings, WalkOptions
from whyfor.answers.tune import storage
from whyfor.answers.tune import storage as database
from whyfor.answers.tune.result import TrialSettings, Tuning, TuningRowCounts, TuningTrial
from whyfor.answers.tune.settings import TuneSettings
from whyfor.answers.walk.training import TrainingRun, fitted, training_rows, untrained
from whyfor.core.cache import Entry, fingerprint
from whyfor.core.errors import Diverged, InputError, WhyforError
from whyfor.core.files import replacing
from whyfor.core.jobs import Cancelled, announced
from whyfor.core.options import as_typed
from whyfor.core.progress import log
from whyfor.core.settings import command
from whyfor.core.work import Executor, Work
from whyfor.data.corpus import load_pairs
from whyfor.data.settings import PairColumns
from whyfor.graph.store import Graph
from whyfor.models.hardware import keeping_freed_memory
from whyfor.models.training.dispatch import complete, parallel_jobs, settled_precision

_VERSION = 1
#: A trial's loss is taken this often, and at each time but the last it may be pruned.
_CHECKS = 4
#: Until this many trials have ended, settings are random and nothing is pruned.
_STARTUP_TRIALS = 4
_RATE_SPAN = 10
_WALK_RATES = (1e-6, 1e-2)
_MOST_KEYWORDS, _MOST_LAYERS = 8, 4
_SECONDS_BETWEEN_LOOKS = 2
_NAMING_WALK = "layers depths guided extractor max_keywords exact max_neighbours"
_NAMING_RECIPE = "learning_rate epochs batch_size dropout train_tables"


def _fields(options: object, names: str) -> dict[str, object]:
    return {name: getattr(options, name) for name in names.split()}


@dataclass(frozen=True)
class TuningSearch:
    #: The settings that the search starts from, and leaves alone where it does not vary them.
    start: TrainingRun
    trials: int

    @cached_property
    def name(self) -> str:
        """The name is the same on every machine that has the same rows, graph and flags.

        A stored search is found by this name, so what goes into it must never change.
        """
        run, settings = self.start, self.start.settings
        assert run.graph and settings.walk
        start = {
            "model": settings.model.revision(),
            "rows": run.rows,
            "validation": run.held_out if settings.keep_best_epoch else None,
            "graph": run.graph.fingerprint,
            "walk": [_fields(settings.walk, _NAMING_WALK), settings.walk_learning_rate],
            "lengths": [settings.max_length, settings.target_length],
            "recipe": _fields(settings.recipe, _NAMING_RECIPE),
            "precision": "auto",
            "seed": settings.seed,
        }
        if settings.walk.aims:
            start["aims"] = True
        return f"whyfor-{fingerprint([1, fingerprint(['answerer', 1, start]), run.held_out])}"

    def prepare(self) -> None:
        import optuna

        with storage.opened(InputError) as database:
            study = optuna.create_study(storage=database, study_name=self.name, load_if_exists=True)
            # Also after a first call that failed, or the preset would never be tried.
            if not _having(study, "WAITING", "RUNNING", "COMPLETE", "PRUNED"):
                study.enqueue_trial(self._first_trial())

    def run(self, executor: Executor, workers: int) -> list[TuningTrial]:
        """Each trial that ended."""
        works = [
            Work(f"worker {n + 1}", partial(self._work, n), partial(self._is_done, n))
            for n in range(workers)
        ]
        if executor.kind:
            complete(executor, works, self.start.settings.device)
        elif not self._is_done(0):
            self._work(0)
        with storage.opened() as database:
            return [
                TuningTrial(
                    number=trial.number,
                    state=trial.user_attrs.get("ended", trial.state.name.lower()),
                    loss=trial.value,
                    settings=_keywords(trial.params),
                )
                for trial in _having(self._study(database), "COMPLETE", "PRUNED")
            ]

    def _study(self, database: Any) -> Any:
        import optuna

        pruner = optuna.pruners.MedianPruner(n_startup_trials=_STARTUP_TRIALS)
        return optuna.load_study(storage=database, study_name=self.name, pruner=pruner)

    def _is_done(self, worker: int) -> bool:
        """The first worker stays to the end, in case another dies in its last trial."""
        states = ("COMPLETE", "PRUNED", *(["RUNNING"] if worker else []))
        with storage.opened() as database:
            return len(_having(self._study(database), *states)) >= self.trials

    def _work(self, worker: int) -> None:
        import optuna

        with storage.opened() as database:
            study = self._study(database)
            while not self._is_done(worker):
                optuna.storages.fail_stale_trials(study)
                if len(_having(study, "COMPLETE", "PRUNED", "RUNNING")) >= self.trials:
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                    continue
                # A fixed seed would have a restarted worker, or a second one, repeat trials.
                seed = fingerprint([self.start.settings.seed, len(study.trials), worker])
                study.sampler = optuna.samplers.TPESampler(
                    seed=int(seed[:8], 16), n_startup_trials=_STARTUP_TRIALS
                )
                try:
                    study.optimize(self._objective, n_trials=1)
                except _Preempted as stop:
                    raise stop.args[0] from None

    def _objective(self, trial: Any) -> float:
        import optuna

        keywords = _keywords(self._suggested(trial))
        log.info("Trial %d: %s", trial.number, keywords)
        settings = self.start.settings
        assert settings.walk
        depths = keywords.pop("depths")
        recipe = replace(settings.recipe, learning_rate=keywords.pop("learning_rate"))
        walk = replace(
            settings.walk,
            layers=len(depths),
            depths=depths,
            max_keywords=keywords.pop("max_keywords"),
        )
        run = replace(self.start, settings=replace(settings, walk=walk, recipe=recipe, **keywords))

        reported: set[int] = set()

        def report(losses: list[float]) -> None:
            for check in sorted(set(range(len(losses))) - reported):
                trial.report(losses[check], check)
                reported.add(check)
            if len(losses) < _CHECKS and trial.should_prune():
                raise optuna.TrialPruned

        entry = Entry.of("losses", _VERSION, model=run.entry.key, rows=run.held_out)
        try:
            entry.make(partial(_train, run, report))
        except (SystemExit, KeyboardInterrupt, Cancelled) as stop:
            trial.study.enqueue_trial(trial.params)  # the next worker goes on from its checkpoint
            raise _Preempted(stop) from None
        except Diverged:
            trial.set_user_attr("ended", "diverged")
            raise optuna.TrialPruned from None
        losses = entry.read()
        report(losses)
        return losses[-1]

    def _suggested(self, trial: Any) -> dict[str, Any]:
        rate = self.start.settings.recipe.learning_rate
        trial.suggest_float("learning_rate", rate / _RATE_SPAN, rate * _RATE_SPAN, log=True)
        trial.suggest_float("walk_learning_rate", *_WALK_RATES, log=True)
        trial.suggest_int("max_keywords", 1, _MOST_KEYWORDS)
        for layer in range(trial.suggest_int("layers", 1, _MOST_LAYERS)):
            trial.suggest_int(f"depth_{layer + 1}", 1, self.start.settings.model.encoder_blocks())
        return trial.params

    def _first_trial(self) -> dict[str, Any]:
        """The preset's own settings, so that the best is never worse than they are."""
        settings = self.start.settings
        assert settings.walk
        depths = settings.walk.placed(settings.model.encoder_blocks())
        return {
            "learning_rate": settings.recipe.learning_rate,
            "walk_learning_rate": settings.walk_learning_rate,
            "max_keywords": settings.walk.max_keywords,
            "layers": len(depths),
            **{f"depth_{layer}": depth for layer, depth in enumerate(depths, start=1)},
        }


class _Preempted(Exception):
    """Carries an exit through Optuna, which marks a trial as failed only on an `Exception`."""


def _having(study: Any, *states: str) -> list[Any]:
    return [trial for trial in study.get_trials(deepcopy=False) if trial.state.name in states]


def _keywords(params: dict[str, Any]) -> TrialSettings:
    """Return the keywords for `train`. Rates are rounded, so that they can be typed exactly."""
    rate, walk_rate = (float(f"{params[k]:.3g}") for k in ("learning_rate", "walk_learning_rate"))
    depths = sorted(params[f"depth_{layer + 1}"] for layer in range(params["layers"]))
    return TrialSettings(
        learning_rate=rate,
        walk_learning_rate=walk_rate,
        depths=depths,
        max_keywords=params["max_keywords"],
    )


def _train(
    run: TrainingRun, report: Callable[[list[float]], None], folder: Path, scratch: Path
) -> None:
    """Keep the losses, and not the model."""
    import optuna

    from whyfor.models.training.loop import mean_loss

    model, hardware = untrained(run.rows, run.graph, run.settings), run.hardware
    held_out = [model.training_example(*row) for row in run.held_out]
    noted = scratch / "losses.json"
    losses: list[float] = json.loads(noted.read_bytes()) if noted.exists() else []

    def check(done: int, steps: int) -> None:
        if (due := done * _CHECKS // steps) > len(losses):
            losses.extend([mean_loss(model, held_out, hardware)] * (due - len(losses)))
            with replacing(noted) as draft:
                draft.write_text(json.dumps(losses))
            report(losses)

    try:
        with keeping_freed_memory():
            run.fit(scratch, model=model, after_step=check)
    except (optuna.TrialPruned, Diverged):
        shutil.rmtree(scratch)  # nothing will go on from its checkpoint
        raise
    if run.settings.keep_best_epoch:  # the weights are now those that `train` would keep
        losses[-1] = mean_loss(model, held_out, hardware)
    (folder / "value.json").write_text(json.dumps(losses))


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
