"""One job of a REVELIO study: train an answerer, and mark its answers."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from whyfor.answers.evaluate.predictors import OwnWords
from whyfor.answers.evaluate.record import Judges, evaluation
from whyfor.answers.settings import AskingOptions
from whyfor.answers.walk.finder import WalkFinder
from whyfor.answers.walk.training import TrainingRun, untrained
from whyfor.core.cache import Entry
from whyfor.core.records import Record
from whyfor.core.work import Work
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.models.hardware import choose, keeping_freed_memory

_VERSION = 1
_TIMED_STEPS, _TIMED_ANSWERS = 2, 8


class TrialMarks(Record):
    #: Each metric's score for each test row, and each row's answer.
    scores: dict[str, list[float]]
    answers: list[str]
    #: How long the training took.
    seconds: float


@dataclass(frozen=True)
class Trial:
    label: str
    run: TrainingRun
    test: Sequence[Example]
    judges: Judges

    @cached_property
    def entry(self) -> Entry:
        return Entry.of(
            "trial",
            _VERSION,
            model=self.run.entry.key,
            rows=[(pair.question, pair.context, pair.answer) for pair in self.test],
            decoding=vars(self.run.settings.decoding),
            judges=[judge.signature() for judge in self.judges.values()],
        )

    def work(self, estimator: "TimeEstimator") -> Work:
        return Work(self.label, self._do, self.entry.is_whole, lambda: estimator.seconds(self))

    def read(self) -> TrialMarks | None:
        return TrialMarks.of(self.entry.read()) if self.entry.is_whole() else None

    def _do(self) -> None:
        self.entry.value(self._marks)

    def _marks(self) -> TrialMarks:
        folder, settings = self.run.cached(), self.run.settings
        exact = cache(lambda: choose(settings.device, "fp32"))
        options = AskingOptions(graph=self.run.graph, device=settings.device)
        finder = WalkFinder(folder / "model", options)
        # The cached model may have been trained for a run that decoded otherwise.
        finder.decoding, finder.with_context = settings.decoding, settings.with_context
        predictor = OwnWords(finder)
        numbered = [replace(pair, id=str(number)) for number, pair in enumerate(self.test)]
        splits = {"train": list(self.run.train), "test": numbered}
        corpus = Corpus(self.label, None, [*self.run.train, *numbered], splits)
        rows = evaluation(corpus, [predictor], None, ["rouge"], self.judges, exact).per_row
        rows.sort(key=lambda row: int(row.id))
        return TrialMarks(
            scores={name: [row.scores[name] for row in rows] for name in rows[0].scores},
            answers=[row.answer for row in rows],
            seconds=json.loads((folder / "seconds.json").read_bytes()),
        )


class TimeEstimator:
    """Times a few steps and answers, once for each backbone. Metrics' models are left out."""

    def __init__(self) -> None:
        self._rates: dict[str, tuple[float, float]] = {}

    def seconds(self, trial: Trial) -> float:
        run, model = trial.run, trial.run.settings.model.location
        if model not in self._rates:
            self._rates[model] = _seconds_a_row(run)
        training, answering = self._rates[model]
        rows = len(run.train) * run.settings.recipe.epochs
        return (not run.entry.folder.exists()) * training * rows + answering * len(trial.test)


def _seconds_a_row(run: TrainingRun) -> tuple[float, float]:
    from whyfor.answers.walk.asking import answer

    recipe = replace(run.settings.recipe, epochs=1)
    settings = replace(run.settings, recipe=recipe, keep_best_epoch=False)
    model = untrained(run.rows[: _TIMED_STEPS * recipe.batch_size], run.graph, settings)
    # An untrained model stops at once, so it is held to half of the longest answer.
    length = max(settings.decoding.max_tokens // 2, settings.decoding.min_tokens)
    decoding = replace(settings.decoding, min_tokens=length, max_tokens=length)
    questions = [question for question, _ in run.rows[:_TIMED_ANSWERS]]
    with keeping_freed_memory(), TemporaryDirectory() as scratch:
        for steps in (1, _TIMED_STEPS):
            few = TrainingRun(run.train[: steps * recipe.batch_size], [], run.graph, settings)
            _, training = few.fit(Path(scratch, str(steps)), model=model)
        started = time.monotonic()
        answer(model, questions, decoding, choose(settings.device, "fp32"))
    return training / len(few.train), (time.monotonic() - started) / len(questions)
