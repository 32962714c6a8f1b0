"""Measure a model's answers and paths, and write down all that was found as one record."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

import numpy as np

from whyfor.answers.answer_index import AnswerIndex, question_hash
from whyfor.answers.evaluate.metrics.gold_paths import gold_links, gold_path_metrics
from whyfor.answers.evaluate.metrics.models import BartScore, BertScore
from whyfor.answers.evaluate.metrics.paths import PathJudge
from whyfor.answers.evaluate.metrics.rouge import KINDS, RANGE, aggregate, rouge
from whyfor.answers.evaluate.predictors import Predictor, Worded, writing_metrics
from whyfor.answers.evaluate.result import (
    AnswerMetrics,
    EvaluatedRow,
    Evaluation,
    EvaluationRowCounts,
    GroupMetrics,
    OtherModelMetrics,
    PathMetrics,
    TroubleCounts,
)
from whyfor.answers.views.citations import prose
from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate_from, rows_by_name
from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.named import usual_rows
from whyfor.data.split_names import roles_of
from whyfor.data.splits import draw, train_and_eval
from whyfor.models.hardware import Hardware
from whyfor.models.sources import warn_of_unknown_tokens
from whyfor.version import __version__

Judges = Mapping[str, BertScore | BartScore]


class Trained(Protocol):
    #: The hashes of a model's training questions.
    @property
    def trained_on(self) -> Collection[str]: ...


def unseen_rows(
    corpus: Corpus, predictors: Sequence[Trained], count: int | None
) -> tuple[list[Example], int]:
    """Rows that none of the models trained on, and how many were left out for that."""
    trained = set().union(*(predictor.trained_on for predictor in predictors))
    train, rows = train_and_eval(corpus, 0, fewest=(0, 0))
    left_out = 0
    if not roles_of(corpus.splits):
        # A file that the models were trained from keeps its held-out rows. Any other is all test.
        hashes = [question_hash(pair.question) for pair in train]
        if trained and trained <= set(hashes) and rows:
            left_out = sum(each in trained for each in hashes)
        else:
            rows = corpus.rows
    fresh = [pair for pair in rows if question_hash(pair.question) not in trained]
    if not fresh:
        raise InputError(
            f"The model was trained on all {len(rows):,} rows of {corpus.name} that it would be "
            "tested on. Give questions that it has not seen."
        )
    if left_out := left_out + len(rows) - len(fresh):
        log.info("Rows that a model was trained on, left out: %s.", f"{left_out:,}")
    count = count or usual_rows(corpus.named, "test", len(fresh), "--eval-rows")
    return draw(fresh, count, 0), left_out


def evaluation(
    corpus: Corpus,
    predictors: Sequence[Predictor],
    count: int | None,
    metrics: Sequence[str],
    judges: Judges,
    hardware: Callable[[], Hardware],
    with_gold_paths: bool = False,
) -> Evaluation:
    """The second predictor, if there is one, is the model to compare the first with."""
    pairs, left_out = unseen_rows(corpus, predictors, count)
    golds, groups = [pair.answer for pair in pairs], [pair.group for pair in pairs]
    graph = predictors[0].finder.graph
    if with_gold_paths and not graph:
        raise InputError("This model walks no graph, so it has no paths.", option="gold_path")
    gold_paths = gold_links(graph, pairs) if graph and with_gold_paths else None
    answers = [predictor.answers(pairs) for predictor in predictors]
    said = [[prose(found) for found in each] for each in answers]
    marks = [_marks(each, golds, "rouge" in metrics, judges, hardware) for each in said]
    scores = [each for each, _ in marks]
    rows = [
        EvaluatedRow(id=pair.id, gold=pair.answer, **found, scores=_row_scores(scores[0], index))
        for index, (pair, found) in enumerate(zip(pairs, answers[0], strict=True))
    ]
    model, compared = predictors[0], len(predictors) > 1
    counts = _counts(rows, marks[0][1], walks=bool(model.finder.hops))
    warn_of_unknown_tokens(counts.unknown_tokens, "questions")
    paths = _paths(model, corpus, pairs, rows) if "paths" in metrics and model.finder.hops else None
    if compared:
        for row, other in zip(rows, said[1], strict=True):
            row.against = other
    tested = f"{len(pairs)}@{fingerprint([(p.question, p.answer) for p in pairs])[:7]}"
    signatures = {"rouge": "f1|stemmed|rouge-score"} if "rouge" in metrics else {}
    return Evaluation(
        data=corpus.name,
        model=model.name,
        **_figures(scores[0], None, groups),
        rows=EvaluationRowCounts(eval=len(pairs), trained_on=left_out, dropped=corpus.dropped),
        counts=counts,
        paths=paths if "paths" in metrics else ABSENT,
        gold_path=gold_path_metrics(graph, gold_paths, rows, groups)
        if graph and gold_paths
        else ABSENT,
        writing=writing_metrics(rows, groups) if isinstance(model, Worded) else ABSENT,
        against=_other_model(predictors[1], scores[1], groups) if compared else ABSENT,
        differences=_figures(scores[0], scores[1], groups) if compared else ABSENT,
        by=_breakdown(pairs, scores) if any(pair.by for pair in pairs) else ABSENT,
        signature=f"{model.signature()}|eval:{tested}|version:{__version__}",
        signatures=signatures | {name: judge.signature() for name, judge in judges.items()},
        per_row=rows,
    )


def _other_model(
    predictor: Predictor, scores: Mapping[str, np.ndarray], groups: list[str]
) -> OtherModelMetrics:
    name, figures = predictor.name, _figures(scores, None, groups)
    return OtherModelMetrics(model=name, **figures, signature=predictor.signature())


def _marks(
    said: list[str],
    golds: list[str],
    with_rouge: bool,
    judges: Judges,
    hardware: Callable[[], Hardware],
) -> tuple[dict[str, np.ndarray], dict[str, int]]:
    """Each metric's score for each row, and how many rows each metric's model had to cut."""
    scores = dict(zip(KINDS, 100 * rouge(said, golds).T, strict=True)) if with_rouge else {}
    cut = {}
    for name, judge in judges.items():
        scores[name], too_long = judge(list(zip(said, golds, strict=True)), hardware).T
        cut[name] = int(too_long.sum())
    return scores, cut


def _row_scores(scores: Mapping[str, np.ndarray], index: int) -> dict[str, float]:
    return {name: round(float(column[index]), 4) for name, column in scores.items()}


def _figures(
    scores: Mapping[str, np.ndarray], minus: Mapping[str, np.ndarray] | None, groups: list[str]
) -> AnswerMetrics:
    sides = [scores, minus] if minus else [scores]

    def figure(names: Sequence[str], summary: Callable[[np.ndarray], np.ndarray]) -> Estimate:
        def statistic(sums: np.ndarray) -> np.ndarray:
            first, *second = map(summary, np.split(sums[:, 1:] / sums[:, :1], len(sides), axis=1))
            return first - sum(second)

        columns = [np.ones(len(groups)), *(side[name] for side in sides for name in names)]
        within = RANGE if names[0] in KINDS and not minus else None
        return estimate_from(statistic, np.stack(columns, axis=1), groups, within=within)

    figures = {name: figure([name], lambda means: means[:, 0]) for name in scores}
    if KINDS[0] in scores:
        r = figure(KINDS, lambda means: 100 * aggregate(means / 100))
        figures = {kind: figures[kind] for kind in KINDS} | {"r": r} | figures
    return AnswerMetrics.of(figures)


def _breakdown(
    pairs: Sequence[Example], scores: Sequence[Mapping[str, np.ndarray]]
) -> dict[str, GroupMetrics]:
    """The answer metrics for each value of `--by`. `scores` are those of each model."""
    found: dict[str, GroupMetrics] = {}
    for name, rows in rows_by_name([pair.by for pair in pairs]).items():
        groups = [pairs[row].group for row in rows]
        found[name] = GroupMetrics(rows=len(rows))
        if len(set(groups)) > 1:  # one would give intervals of no width
            own, *other = ({metric: each[metric][rows] for metric in each} for each in scores)
            found[name].update(_figures(own, None, groups))
            if other:
                found[name].differences = _figures(own, other[0], groups)
    return found


def _counts(rows: Sequence[EvaluatedRow], cut: dict[str, int], walks: bool) -> TroubleCounts:
    return TroubleCounts(
        empty_answers=sum(not prose(row) for row in rows),
        no_paths=sum(not row.paths for row in rows) if walks else None,
        cut_questions=sum(row.truncated for row in rows),
        unknown_tokens=sum(row.unknown_tokens for row in rows),
        cut_by_metric=cut,
        unread_by_rouge=sum(not any(c.isascii() and c.isalnum() for c in r.gold) for r in rows),
    )


def _paths(
    model: Predictor, corpus: Corpus, pairs: Sequence[Example], rows: list[EvaluatedRow]
) -> PathMetrics:
    """The path metrics. Each row gains its own `information`."""
    assert model.finder.graph and model.finder.answer_index
    answer_index = model.finder.answer_index
    if not answer_index.questions:  # a model from `attach` need not know its training answers
        train, _ = train_and_eval(corpus, 0, fewest=(0, 0))
        answer_index = AnswerIndex.of(
            model.finder.graph, [(pair.question, pair.answer) for pair in train]
        )
    judge = PathJudge(model.finder.graph, answer_index, model.finder.hops)
    walks = [judge.row(row, p.answer, p.question) for row, p in zip(rows, pairs, strict=True)]
    for row, walked in zip(rows, walks, strict=True):
        if walked.own:
            found = judge.information(walked.own, walked.gold) / len(walked.own)
            row.scores["information"] = round(found, 4)
        reached = {node for walk in walked.own for node in walk} & walked.gold
        row.gold_marks = [
            place[:2] for place in map(list, judge.mentions.places(row.gold, reached))
        ]
    steered = model.steered(pairs, [walked.random for walked in walks])
    return judge.figures(walks, rows, steered, [pair.group for pair in pairs])
