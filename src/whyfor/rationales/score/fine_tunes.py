"""Run an experiment's arms through the cache. Torch loads only if there is work to do."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from whyfor.core import processes
from whyfor.core.cache import Entry
from whyfor.core.progress import followed_by, log
from whyfor.models.hardware import Hardware, choose, keeping_freed_memory, remembered_precision
from whyfor.models.sources import DECODER
from whyfor.rationales.score.arms import TRAINING_COST, Answered, Arm, Prompt, cost
from whyfor.rationales.score.settings import ScorerConfig

if TYPE_CHECKING:
    from whyfor.rationales.score.model import SharedStates
    from whyfor.rationales.score.tokens import Scorer

_FINE_TUNE_VERSION = 2
_PREDICT_VERSION = 1
#: The most text, by `cost`, whose fixed states are kept at once. T5-small's take about 0.7 GB.
_MOST_KEPT = 1_600_000
#: The top blocks take about this share of a pass.
_TOP_COST = 0.15


@dataclass(frozen=True)
class Outputs:
    precision: str
    revision: str
    #: By the test's name, the answers of each seed.
    tests: dict[str, list[Answered]]


@dataclass(frozen=True)
class FineTune:
    arm: Arm
    model: Entry
    predictions: dict[str, Entry]


def run(arms: Sequence[Arm], settings: ScorerConfig) -> Outputs:
    revision = settings.model.revision()
    precision = remembered_precision(settings.device, settings.precision)
    jobs = [plan(arm, settings, revision, precision) for arm in arms]
    if precision and all(e.is_whole() for job in jobs for e in job.predictions.values()):
        log.info("All of it is cached: nothing to train.")
        worker = None
    else:
        hardware = choose(settings.device, settings.precision)
        log.info("%s on %s in %s", settings.model.name, hardware.device, hardware.precision)
        precision = hardware.precision
        jobs = [plan(arm, settings, revision, precision) for arm in arms]
        worker = _Worker(jobs, settings, hardware)
    tests: dict[str, list[Answered]] = {}
    with keeping_freed_memory():
        for job in jobs:
            for name, entry in job.predictions.items():
                output = entry.value(partial(worker.predict, job, name)) if worker else entry.read()
                tests.setdefault(name, []).append(output)
    return Outputs(precision, revision, tests)


def plan(arm: Arm, settings: ScorerConfig, revision: str, precision: str | None) -> FineTune:
    """Keys hold what the model sees and how it learns: no id, file name, column name or device."""
    model = Entry.of(
        "fine-tune",
        _FINE_TUNE_VERSION,
        model=revision,
        rows=[(i.stem, i.reads, i.answer, i.writes) for i in arm.train],
        limits=_limits(arm.train, settings),
        recipe=settings.recipe.key(),
        lora=settings.lora,
        blocks=settings.blocks,
        precision=precision,
        seed=arm.seed,
    )
    writes_answer = settings.predict == "generate"
    predictions = {
        name: Entry.of(
            "prediction",
            _PREDICT_VERSION,
            model=model.key,
            rows=[(i.stem, i.reads, i.choices, i.writes) for i in items],
            limits=_limits(items, settings),
            generate=writes_answer and settings.target_length,
        )
        for name, items in arm.tests.items()
    }
    return FineTune(arm, model, predictions)


def _limits(items: Sequence[Prompt], settings: ScorerConfig) -> list[object]:
    """The settings that decide which tokens these prompts become."""
    limits: list[object] = [settings.prompt == "flan"]
    if items[0].reads is not None:
        limits += [settings.max_length, settings.truncate, settings.prompt]
        if settings.model.family == DECODER:  # Its output takes room from its input.
            limits.append(settings.target_length)
    elif items[0].thinks:
        limits += ["chain", settings.target_length, settings.truncate]
    elif items[0].writes is not None:
        limits.append(settings.target_length)
    return limits


class _KeptStates:
    """Fine-tunes agree on what their fixed blocks make of a test, so only the first works it out.

    The states are kept until the last model has taken the test, while there is room.
    """

    def __init__(self, tests: Iterable[Sequence[Prompt]]) -> None:
        self._takers = Counter(map(tuple, tests))
        self._kept: dict[tuple[Prompt, ...], SharedStates] = {}

    def take(self, items: Sequence[Prompt]) -> "SharedStates | None":
        """The states to use and to fill, or `None` if they are not kept."""
        test = tuple(items)
        self._takers[test] -= 1
        if self._takers[test] <= 0:
            return self._kept.pop(test, None)
        if test not in self._kept and sum(map(cost, [test, *self._kept])) <= _MOST_KEPT:
            self._kept[test] = {}
        return self._kept.get(test)


class _Worker:
    """Does the steps that the cache lacks, with one model in memory at a time."""

    def __init__(
        self, jobs: Sequence[FineTune], settings: ScorerConfig, hardware: Hardware
    ) -> None:
        from whyfor.rationales.score.model import load_scorer
        from whyfor.rationales.score.tokens import encode

        self.settings = replace(settings, precision=hardware.precision)
        self.hardware = hardware
        self.costs = dict(self._missing_steps(jobs))
        self.steps = len(self.costs)
        tests = {e: job.arm.tests[name] for job in jobs for name, e in job.predictions.items()}
        shares = settings.blocks != "all" and hardware.device == "cpu"
        self.states = _KeptStates(tests[e] for e in tests if shares and e in self.costs)
        self.backbone: Scorer | None = load_scorer(settings)
        #: The fine-tune that `backbone` has had; `None` while it is as published.
        self.holding: Entry | None = None
        # A question that is too long for the model is refused now, and not after an hour.
        asked = (
            item
            for job in jobs
            for rows in (job.arm.train, *job.arm.tests.values())
            for item in rows
        )
        stems = {i.stem: replace(i, reads=None, writes=None) for i in asked}
        encode(self.backbone, list(stems.values()), settings)

    def predict(self, job: FineTune, name: str) -> Answered:
        from whyfor.rationales.score.model import predict
        from whyfor.rationales.score.tokens import encode

        if self.holding != job.model:
            folder = job.model.make(partial(self._fine_tune, job))
        backbone = self.backbone if self.holding == job.model else self._load(folder, job.model)
        assert backbone is not None
        label, step = self._next_step(job.predictions[name], f"Predicting {name}")
        items, settings = job.arm.tests[name], self.settings
        with (
            step,
            processes.with_workers(
                partial(_help_predict, job.model.folder, items, settings)
            ) as workers,
        ):
            mine, shared = workers.share(items), self.states.take(items)
            rows = workers.gathered(predict(backbone, mine, settings, self.hardware, label, shared))
        with_rationales = [item for item in job.arm.train if item.reads or item.writes]
        cut = sum(row.cut for row in encode(backbone, with_rationales, self.settings))
        return {"rows": rows, "train_cut": cut}

    def _fine_tune(self, job: FineTune, folder: Path, scratch: Path) -> None:
        from whyfor.rationales.score.model import save_scorer

        backbone = self._load(None, None) if self.holding else self.backbone
        assert backbone is not None
        self.holding = job.model
        label, step = self._next_step(job.model, f"Fine-tuning {job.arm.label}")
        task = partial(fine_tune_arm, job.arm, self.settings, scratch, label)
        with step, processes.with_workers(task) as workers:
            task(workers, backbone)
        save_scorer(backbone, self.settings, folder)

    def _load(self, folder: Path | None, holding: Entry | None) -> "Scorer":
        from whyfor.rationales.score.model import load_scorer

        self.backbone = None
        gc.collect()  # the last model and its optimizer go before the next one comes
        self.backbone, self.holding = load_scorer(self.settings, folder), holding
        return self.backbone

    def _missing_steps(self, jobs: Sequence[FineTune]) -> Iterator[tuple[Entry, float]]:
        """Each step that the cache lacks, with its cost."""
        is_top, seen = self.settings.blocks == "top", set()
        training = (1 + _TOP_COST if is_top else TRAINING_COST) * self.settings.recipe.epochs
        for job in jobs:
            missing = {n: entry for n, entry in job.predictions.items() if not entry.is_whole()}
            if missing and not job.model.folder.exists():
                yield job.model, cost(job.arm.train) * training
            for name, entry in missing.items():
                test = tuple(job.arm.tests[name])
                yield entry, cost(test) * (_TOP_COST if is_top and test in seen else 1)
                seen.add(test)

    def _next_step(self, entry: Entry, doing: str) -> tuple[str, AbstractContextManager[None]]:
        own = self.costs.pop(entry, float("inf"))
        label = f"[{self.steps - len(self.costs)}/{self.steps}] {doing}"
        return label, followed_by(sum(self.costs.values()) / own)


def fine_tune_arm(
    arm: Arm,
    settings: ScorerConfig,
    scratch: Path,
    label: str,
    workers: processes.ProcessGroup = processes.ALONE,
    backbone: "Scorer | None" = None,
) -> float:
    from whyfor.models.training.adapters import add_adapters
    from whyfor.models.training.loop import fine_tune
    from whyfor.rationales.score.model import ChoiceTask, load_scorer
    from whyfor.rationales.score.tokens import encode

    backbone = backbone or load_scorer(settings)
    if settings.lora and not hasattr(backbone.model, "peft_config"):
        add_adapters(backbone, arm.seed)
    return fine_tune(
        ChoiceTask(backbone),
        encode(backbone, arm.train, settings),
        settings.recipe,
        seed=arm.seed,
        hardware=choose(settings.device, settings.precision),
        scratch=scratch,
        label=label,
        workers=workers,
    )


def _help_predict(
    folder: Path, items: Sequence[Prompt], settings: ScorerConfig, workers: processes.ProcessGroup
) -> None:
    from whyfor.rationales.score.model import load_scorer, predict

    hardware, backbone = choose(settings.device, settings.precision), load_scorer(settings, folder)
    workers.gathered(predict(backbone, workers.share(items), settings, hardware, "Predicting"))
