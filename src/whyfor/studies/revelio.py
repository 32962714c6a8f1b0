"""The studies of the REVELIO paper: variants of one answerer, on the same test questions."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from whyfor.answers.answer_index import question_hash
from whyfor.answers.evaluate.measuring import Judges, text_evaluation
from whyfor.answers.evaluate.metrics.texts import KINDS, RANGE, aggregate, judges_of, rouge
from whyfor.answers.evaluate.predictors import OwnWords
from whyfor.answers.evaluate.result import NAMES
from whyfor.answers.settings import PRESETS, AnswererSettings, AskingOptions
from whyfor.answers.walk.finder import WalkFinder
from whyfor.answers.walk.training import TrainingRun, fitted, training_rows, untrained
from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.extras import installed
from whyfor.core.intervals import Estimate, estimate
from whyfor.core.options import one_of
from whyfor.core.records import Record
from whyfor.core.report.tables import counted
from whyfor.core.work import Work
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.named import ELI5_ROWS
from whyfor.data.splits import draw, train_and_eval
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose, keeping_freed_memory
from whyfor.models.sources import locate
from whyfor.models.training.settings import seeds_of
from whyfor.studies import papers
from whyfor.studies.claims import claim, mean_of, under
from whyfor.studies.result import Claim, StudyFindings, StudyTable
from whyfor.studies.run import StudyPlan, StudyRequest, by_name, dots, size_of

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
        options = AskingOptions(graph=self.run.graph, device=settings.device)
        finder = WalkFinder(folder / "model", options)
        # The cached model may have been trained for a run that decoded otherwise.
        finder.decoding, finder.with_context = settings.decoding, settings.with_context
        predictor = OwnWords(finder)
        numbered = [replace(pair, id=str(number)) for number, pair in enumerate(self.test)]
        splits = {"train": list(self.run.train), "test": numbered}
        corpus = Corpus(self.label, None, [*self.run.train, *numbered], splits)
        found = text_evaluation(corpus, [predictor], None, ["rouge"], self.judges, settings.device)
        rows = sorted(found.per_row, key=lambda row: int(row.id))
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


_VALIDATION_ROWS, _QUICK_TEST_ROWS = 200, 200
#: In ROUGE points: variants this close are level.
_LEVEL = 0.5


@dataclass(frozen=True)
class Design:
    #: Each variant's name, and what it sets.
    variants: Mapping[str, Mapping[str, Any]]
    #: Each claim is that the first variant beats the second, on `metric`.
    claims: Sequence[tuple[str, str]]
    metric: str
    #: Pairs of variants that are claimed to be level.
    level: Sequence[tuple[str, str]] = ()
    #: Whether each claim is also tested with both answers cut to the shorter one's words.
    at_equal_length: bool = False
    seeds: int | None = None


def revelio_main(request: StudyRequest) -> StudyPlan:
    paper = ("t5-base", "t5-large", "bart-base", "bart-large")
    models = request.models or (paper if request.preset == "paper" else ("t5-small", "bart-base"))
    design = Design({"plain": {"walk": False}, "walking": {}}, [("walking", "plain")], "rougeL")
    metrics = "rouge,bertscore,bartscore" if request.preset == "paper" else "rouge"
    return _plan(request, request.pairs("eli5", "aquamuse"), models, design, metrics)


def revelio_paths(request: StudyRequest) -> StudyPlan:
    if not request.data:
        raise InputError(
            "Give --data, questions whose answers tell a path, and its --graph. "
            "scripts/drugmechdb.py makes both from DrugMechDB."
        )
    variants = {"plain": {"walk": False}, "walking": {}}
    design = Design(variants, [("walking", "plain")], "rougeL", at_equal_length=True, seeds=3)
    models = request.models or ("t5-small", "bart-base")
    return _plan(request, request.pairs(), models, design, "rouge")


def revelio_layers(request: StudyRequest) -> StudyPlan:
    variants = {counted(n, "layer"): {"layers": n} for n in (1, 2, 3, 4)}
    beaten = [("2 layers", "1 layer"), ("2 layers", "4 layers")]
    design = Design(variants, beaten, "rougeL", level=[("2 layers", "3 layers")])
    return _plan(request, request.pairs("eli5"), [request.one_model()], design, "rouge")


def revelio_keywords(request: StudyRequest) -> StudyPlan:
    installed("yake", "yake")
    installed("keybert", "keybert")
    variants = {name: {"extractor": name.lower()} for name in ("RAKE", "YAKE", "KeyBERT")}
    design = Design(variants, [("RAKE", "YAKE"), ("RAKE", "KeyBERT")], "rouge2")
    return _plan(request, request.pairs("eli5"), [request.one_model()], design, "rouge")


@dataclass(frozen=True)
class _Variant:
    """A trial for each seed."""

    trials: Sequence[Trial]

    @cached_property
    def _found(self) -> list[TrialMarks]:
        found = [each for trial in self.trials if (each := trial.read())]
        return found if len(found) == len(self.trials) else []

    def scores(self, metric: str) -> np.ndarray | None:
        return np.array([each.scores[metric] for each in self._found]) if self._found else None

    def mean(self, metric: str) -> Estimate | None:
        return self.estimate(self.scores(metric), RANGE if metric in KINDS else None)

    def estimate(
        self, scores: np.ndarray | None, within: tuple[float, float] | None = None
    ) -> Estimate | None:
        """Return the mean of any scores on this variant's test rows."""
        groups = [pair.group for pair in self.trials[0].test]
        return None if scores is None else estimate(scores, groups, within, counted=False)

    def lead_at_equal_length(self, other: "_Variant") -> Estimate | None:
        """Return the lead in ROUGE-L with both answers cut alike, so that length is no gain."""
        if not (self._found and other._found):
            return None
        golds, gaps = [pair.answer for pair in self.trials[0].test], []
        for seed in zip(self._found, other._found, strict=True):
            own, theirs = ([text.split() for text in each.answers] for each in seed)
            lengths = list(map(min, map(len, own), map(len, theirs)))
            first, second = (
                rouge([" ".join(words[:n]) for words, n in zip(side, lengths, strict=True)], golds)
                for side in (own, theirs)
            )
            gaps.append(100 * (first - second)[:, KINDS.index("rougeL")])
        return self.estimate(np.array(gaps))

    def r(self) -> float | None:
        means = [np.mean([each.scores[k] for each in self._found] or 0) for k in KINDS]
        return float(100 * aggregate(np.array([means]) / 100)[0]) if self._found else None

    def minutes(self) -> float | None:
        seconds = [each.seconds for each in self._found]
        return float(np.mean(seconds)) / 60 if seconds else None


def _plan(
    request: StudyRequest,
    corpora: dict[str, Corpus],
    given: Sequence[Any],
    design: Design,
    metrics: str,
) -> StudyPlan:
    one_of("preset", request.preset, *PRESETS)
    preset = "paper" if request.preset == "paper" else "guided"
    options = request.settings
    if options.graph is None:
        raise InputError(
            "Give --graph, a folder from `whyfor graph build`. The paper's is made by: "
            "whyfor graph build conceptnet --out conceptnet-graph"
        )
    graph = Graph.open(options.graph)
    _, judges = judges_of(options.metrics or metrics, options, ("rouge", "bertscore", "bartscore"))
    usual = "t5-base" if preset == "paper" else "t5-small"
    models = by_name((locate(model or usual).short_name, model) for model in given)

    flags = dict(request.flags)
    asked = flags.pop("seeds", design.seeds)
    seeds = [None] if asked is None else seeds_of(asked)
    variants: dict[tuple[str, str, str], _Variant] = {}
    for name, corpus in corpora.items():
        train_rows, validation_rows, test_rows = _sizes(corpus, preset)
        sized: dict[str, Any] = {"train_rows": train_rows, "eval_rows": test_rows} | flags
        test = _unseen(corpus, sized.pop("eval_rows"))
        for model, source in models.items():
            for variant, sets in design.variants.items():
                trials = []
                for seed in seeds:
                    settings = AnswererSettings(
                        preset=preset, model=source, seed=seed, **sized, **sets
                    ).config()
                    rows = training_rows(
                        corpus, settings, validation_rows, settings.keep_best_epoch
                    )
                    settings = fitted(settings, graph, rows[0])
                    run = TrainingRun(*rows, graph if settings.walk else None, settings)
                    label = f"{name}, {model}: {variant}, seed {settings.seed}"
                    trials.append(Trial(label, run, test, judges))
                variants[name, model, variant] = _Variant(trials)

    everyone = [trial for each in variants.values() for trial in each.trials]
    estimator = TimeEstimator()
    sizes = [
        (len(t.run.train), len(t.test), t.run.settings.recipe.epochs, len(seeds)) for t in everyone
    ]
    return StudyPlan(
        [trial.work(estimator) for trial in everyone],
        f"{', '.join(models)}; {size_of(sizes, preset)}",
        partial(_findings, variants, corpora, design, [*KINDS, *judges]),
    )


def _sizes(corpus: Corpus, preset: str) -> tuple[int | None, int, int | None]:
    """The most training, validation and test rows. A download of ELI5 is far more than it used."""
    train, validation, test = (
        ELI5_ROWS if corpus.named == "eli5" else (None, _VALIDATION_ROWS, None)
    )
    return train, validation, test if preset == "paper" else _QUICK_TEST_ROWS


def _unseen(corpus: Corpus, count: int | None) -> list[Example]:
    """Test rows that no seed can have drawn for training."""
    train, test = train_and_eval(corpus, 0, fewest=(2, 2))
    trained = {question_hash(pair.question) for pair in train}
    fresh = [pair for pair in test if question_hash(pair.question) not in trained]
    if len(fresh) < 2:
        raise InputError(f"The test questions of {corpus.name} are all in its training rows.")
    return draw(fresh, count, 0)


def _findings(
    variants: dict[tuple[str, str, str], _Variant],
    corpora: dict[str, Corpus],
    design: Design,
    metrics: Sequence[str],
) -> StudyFindings:
    rows, times, points = [], [], []
    for (name, model, variant), found in variants.items():
        printed = papers.ABLATIONS.get(variant, {}) if corpora[name].named == "eli5" else {}
        who = {"data": name, "model": model, "variant": variant}
        figures = {NAMES[metric]: found.mean(metric) for metric in metrics}
        theirs = {f"paper's {NAMES[metric]}": value for metric, value in printed.items()}
        rows.append({**who, **figures, "R": found.r(), **theirs})
        times.append({**who, "minutes": found.minutes()})
        shown = figures[NAMES[design.metric]], printed.get(design.metric)
        points.append((f"{name}, {model}, {variant}", *shown))
    note = "The paper's figures, where we have them, are for T5-base under its own recipe."
    return StudyFindings(
        tables={
            "results": StudyTable(
                title="Answers", rows=rows, note=note, unsigned=[NAMES[m] for m in metrics]
            )
        },
        times=StudyTable(
            title="Training time", rows=times, note="On whichever machine did the job."
        ),
        figure=dots(NAMES[design.metric], points),
        claims=list(_claims(variants, design, metrics)),
    )


def _claims(
    variants: dict[tuple[str, str, str], _Variant], design: Design, metrics: Sequence[str]
) -> Iterator[Claim]:
    names, models = (list(dict.fromkeys(key[part] for key in variants)) for part in (0, 1))

    def lead(name: str, over: Sequence[str], pair: Sequence[str], metric: str) -> Estimate | None:
        """Return the paired lead on one data set, averaged `over` those models."""
        scores = [variants[name, m, variant].scores(metric) for variant in pair for m in over]
        if len(whole := [each for each in scores if each is not None]) < len(scores):
            return None
        gaps = np.subtract(*np.split(np.array(whole), 2))
        return variants[name, over[0], pair[0]].estimate(gaps.mean(0))

    if len(names) * len(models) > 1:
        for pair, metric in product(design.claims, metrics):
            text = f"Overall: {' beats '.join(pair)} on {NAMES[metric]}"
            yield claim(text, mean_of([lead(name, models, pair, metric) for name in names]))
    measure = NAMES[design.metric]
    for name, model in product(names, models):
        for pair in design.claims:
            text = f"{name}, {model}: {' beats '.join(pair)} on {measure}"
            yield claim(text, lead(name, [model], pair, design.metric))
            if design.at_equal_length:
                first, second = (variants[name, model, variant] for variant in pair)
                yield claim(f"{text}, at equal length", first.lead_at_equal_length(second))
        for pair in design.level:
            leads = (lead(name, [model], way, design.metric) for way in (pair, pair[::-1]))
            text = f"{name}, {model}: {' and '.join(pair)} are within {_LEVEL} {measure}"
            yield claim(text, *(under(_LEVEL, each) for each in leads))
