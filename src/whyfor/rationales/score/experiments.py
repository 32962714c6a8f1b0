"""Experiments as work for an executor: one job for each fine-tune, however many want it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from whyfor.core.cache import Entry
from whyfor.core.work import Work
from whyfor.models.hardware import choose, keeping_freed_memory
from whyfor.rationales.score.arms import Arm, cost
from whyfor.rationales.score.fine_tunes import FineTune, fine_tune_arm, plan, run
from whyfor.rationales.score.outcomes import Outcome, Sample
from whyfor.rationales.score.settings import ScorerConfig

_TIMED_STEPS, _TIMED_PREDICTIONS = 3, 32


@dataclass(frozen=True)
class Experiment:
    label: str
    sample: Sample
    arms: Sequence[Arm]
    #: With a precision that is settled.
    settings: ScorerConfig

    @cached_property
    def jobs(self) -> list[FineTune]:
        revision = self.settings.model.revision()
        return [plan(arm, self.settings, revision, self.settings.precision) for arm in self.arms]

    def outcomes(self) -> dict[str, Outcome]:
        """From the cache alone. A setting that lacks any of its seeds is left out."""
        entries: dict[str, list[Entry]] = {}
        for job in self.jobs:
            for name, entry in job.predictions.items():
                entries.setdefault(name, []).append(entry)
        return {
            name: Outcome.of(self.sample.eval, [entry.read() for entry in seeds])
            for name, seeds in entries.items()
            if all(entry.is_whole() for entry in seeds)
        }


def works(experiments: Sequence[Experiment]) -> list[Work]:
    wanted: dict[Entry, list[tuple[Experiment, FineTune]]] = {}
    for experiment in experiments:
        for job in experiment.jobs:
            wanted.setdefault(job.model, []).append((experiment, job))

    timed: dict[ScorerConfig, Arm] = {}
    rates = cache(lambda settings: _seconds_a_cost(timed[settings], settings))

    def seconds(jobs: list[FineTune], settings: ScorerConfig) -> float:
        any_size = replace(settings, train_rows=None, eval_rows=None)
        timed.setdefault(any_size, jobs[0].arm)
        training, predicting = rates(any_size)
        missing = {e: j.arm.tests[n] for j in jobs for n, e in j.predictions.items()}
        trained = jobs[0].model.folder.exists()
        return (not trained) * training * cost(jobs[0].arm.train) * settings.recipe.epochs + sum(
            predicting * cost(items) for entry, items in missing.items() if not entry.is_whole()
        )

    found = []
    for users in wanted.values():
        (first, job), jobs = users[0], [job for _, job in users]
        found.append(
            Work(
                f"{first.label}: {job.arm.label}, seed {job.arm.seed}",
                partial(run, [job.arm for job in jobs], first.settings),
                partial(_are_whole, [entry for job in jobs for entry in job.predictions.values()]),
                partial(seconds, jobs, first.settings),
            )
        )
    return found


def _are_whole(entries: Sequence[Entry]) -> bool:
    return all(entry.is_whole() for entry in entries)


def _seconds_a_cost(arm: Arm, settings: ScorerConfig) -> tuple[float, float]:
    """Of training and of predicting, after a step to warm up."""
    from whyfor.rationales.score.model import load_scorer, predict

    settings = replace(settings, recipe=replace(settings.recipe, epochs=1))
    backbone, batch = load_scorer(settings), settings.recipe.batch_size
    tested = next(iter(arm.tests.values()))[:_TIMED_PREDICTIONS]
    with keeping_freed_memory(), TemporaryDirectory() as scratch:
        for steps in (1, _TIMED_STEPS):
            few, folder = replace(arm, train=arm.train[: steps * batch]), Path(scratch, str(steps))
            training = fine_tune_arm(few, settings, folder, "Timing", backbone=backbone)
        started = time.monotonic()
        predict(backbone, tested, settings, choose(settings.device, settings.precision), "Timing")
    return training / cost(few.train), (time.monotonic() - started) / cost(tested)
