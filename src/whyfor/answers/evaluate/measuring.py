"""Test a model on rows that it has not seen, whether it answers with text or with nodes."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from whyfor.answers.answer import Answer
from whyfor.answers.answer_index import AnswerIndex, question_hash
from whyfor.answers.evaluate.figures import (
    AnswerMetrics,
    Cutoff,
    EvaluatedRow,
    EvaluationRowCounts,
    GroupMetrics,
    OtherModelMetrics,
    PathMetrics,
    TroubleCounts,
)
from whyfor.answers.evaluate.metrics.gold_paths import gold_links, gold_path_metrics
from whyfor.answers.evaluate.metrics.paths import PathJudge
from whyfor.answers.evaluate.metrics.texts import (
    KINDS,
    RANGE,
    BartScore,
    BertScore,
    aggregate,
    rouge,
)
from whyfor.answers.evaluate.predictors import Predictor, Worded, writing_metrics
from whyfor.answers.evaluate.result import CAUSES, RIVALS, Evaluation
from whyfor.answers.plans.finder import PlanFinder
from whyfor.answers.plans.marks import NodePair, is_exact, is_hit, set_f1
from whyfor.answers.plans.planner import VERSION
from whyfor.answers.plans.training import node_pairs
from whyfor.answers.views.citations import prose
from whyfor.core.cache import Entry, fingerprint
from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate, estimate_from, rows_by_name
from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.named import usual_rows
from whyfor.data.split_names import roles_of
from whyfor.data.splits import draw, train_and_eval
from whyfor.models.sources import warn_of_unknown_tokens
from whyfor.version import __version__

_ROWS_AN_ENTRY = 500
#: A row of the result keeps this many answers. Its scores are those of them all.
_ANSWERS_KEPT = 100
_CONFIDENCES = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95)

Judges = Mapping[str, BertScore | BartScore]
#: For each metric, the score of each row.
Scores = Mapping[str, np.ndarray]
#: Given the rows' groups and their scores, it gives the means. Given two sets of scores, it gives
#: the paired differences.
Summary = Callable[..., AnswerMetrics]


def unseen_rows(
    corpus: Corpus, trained_on: Iterable[Collection[str]], count: int | None
) -> tuple[list[Example], EvaluationRowCounts]:
    """Rows that no model trained on. `trained_on` has the hashes of each one's questions."""
    trained = set().union(*trained_on)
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
    drawn = draw(fresh, count, 0)
    return drawn, EvaluationRowCounts(eval=len(drawn), trained_on=left_out, dropped=corpus.dropped)


class Contestant(NamedTuple):
    """A model under test, with its answer to each row and their scores."""

    name: str
    signature: str
    said: list[str]
    scores: Scores


def summed_up(
    pairs: Sequence[Example],
    rows: list[EvaluatedRow],
    contestants: Sequence[Contestant],
    summary: Summary,
    baselines: Mapping[str, Scores] | None = None,
) -> Evaluation:
    """The figures of the first contestant, whose `rows` these are, beside those of any second."""
    own, other = contestants[0], next(iter(contestants[1:]), None)
    everyone = list(range(len(pairs)))

    def figures(scores: Scores, places: list[int], minus: Scores | None = None) -> AnswerMetrics:
        sides = [
            {k: v[places] for k, v in each.items()} for each in (scores, minus) if each is not None
        ]
        return summary([pairs[place].group for place in places], *sides)

    def compared(places: list[int]) -> AnswerMetrics:
        return figures(own.scores, places).replace(
            baselines={k: figures(v, places) for k, v in baselines.items()}
            if baselines
            else ABSENT,
            differences=figures(own.scores, places, other.scores) if other else ABSENT,
        )

    asked = fingerprint([(pair.question, row.gold) for pair, row in zip(pairs, rows, strict=True)])
    signature = f"{own.signature}|eval:{len(pairs)}@{asked[:7]}|version:{__version__}"
    found = Evaluation(model=own.name, **compared(everyone), signature=signature, per_row=rows)
    if other:
        theirs = figures(other.scores, everyone)
        found.against = OtherModelMetrics(model=other.name, **theirs, signature=other.signature)
        for row, text in zip(rows, other.said, strict=True):
            row.against = text
    if any(pair.by for pair in pairs):
        found.by = {}
        for name, places in rows_by_name([pair.by for pair in pairs]).items():
            # One question would give intervals of no width.
            has_several = len({pairs[place].group for place in places}) > 1
            found.by[name] = GroupMetrics(
                rows=len(places), **compared(places) if has_several else {}
            )
    unknown = sum(row.unknown_tokens for row in rows)
    warn_of_unknown_tokens(unknown, "questions")
    found.counts = TroubleCounts(
        empty_answers=sum(not said for said in own.said),
        no_paths=sum(not row.paths for row in rows),
        cut_questions=sum(row.truncated for row in rows),
        unknown_tokens=unknown,
    )
    return found


def text_evaluation(
    corpus: Corpus,
    predictors: Sequence[Predictor],
    count: int | None,
    metrics: Sequence[str],
    judges: Judges,
    device: str,
    with_gold_paths: bool = False,
) -> Evaluation:
    """The second predictor, if there is one, is the model to compare the first with."""
    pairs, counts = unseen_rows(corpus, [each.trained_on for each in predictors], count)
    golds, groups = [pair.answer for pair in pairs], [pair.group for pair in pairs]
    graph = predictors[0].finder.graph
    if with_gold_paths and not graph:
        raise InputError("This model walks no graph, so it has no paths.", option="gold_path")
    gold_paths = gold_links(graph, pairs) if graph and with_gold_paths else None
    answers = [predictor.answers(pairs) for predictor in predictors]
    contestants, cuts = [], []
    for predictor, found in zip(predictors, answers, strict=True):
        said = list(map(prose, found))
        scores, cut = _marks(said, golds, "rouge" in metrics, judges, device)
        contestants.append(Contestant(predictor.name, predictor.signature(), said, scores))
        cuts.append(cut)
    rows = [
        EvaluatedRow(id=p.id, gold=p.answer, **found, scores=_row_scores(contestants[0].scores, n))
        for n, (p, found) in enumerate(zip(pairs, answers[0], strict=True))
    ]
    model, result = predictors[0], summed_up(pairs, rows, contestants, _text_figures)
    result.data, result.rows = corpus.name, counts
    result.counts.cut_by_metric = cuts[0]
    result.counts.unread_by_rouge = sum(not re.search("[A-Za-z0-9]", gold) for gold in golds)
    if not model.finder.hops:
        result.counts.no_paths = None
    if "paths" in metrics:
        result.paths = _paths(model, corpus, pairs, rows) if model.finder.hops else None
    if graph and gold_paths:
        result.gold_path = gold_path_metrics(graph, gold_paths, rows, groups)
    if isinstance(model, Worded):
        result.writing = writing_metrics(rows, groups)
    if "rouge" in metrics:
        result.signatures["rouge"] = "f1|stemmed|rouge-score"
    result.signatures |= {name: judge.signature() for name, judge in judges.items()}
    return result


def _marks(
    said: list[str], golds: list[str], with_rouge: bool, judges: Judges, device: str
) -> tuple[dict[str, np.ndarray], dict[str, int]]:
    """Each metric's score for each row, and how many rows each metric's model had to cut."""
    scores = dict(zip(KINDS, 100 * rouge(said, golds).T, strict=True)) if with_rouge else {}
    cut = {}
    for name, judge in judges.items():
        scores[name], too_long = judge(list(zip(said, golds, strict=True)), device).T
        cut[name] = int(too_long.sum())
    return scores, cut


def _row_scores(scores: Scores, index: int) -> dict[str, float]:
    return {name: round(float(column[index]), 4) for name, column in scores.items()}


def _text_figures(groups: list[str], scores: Scores, minus: Scores | None = None) -> AnswerMetrics:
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
            [start, end] for start, end, _ in judge.mentions.places(row.gold, reached)
        ]
    steered = model.steered(pairs, [walked.random for walked in walks])
    return judge.figures(walks, rows, steered, [pair.group for pair in pairs])


def _marked(finder: PlanFinder, pairs: Sequence[Example]) -> list[EvaluatedRow]:
    """Each row's answer and scores, through the cache. It also has its `rival_scores`."""
    graph = finder.graph

    def scores(answers: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
        return {
            "exact": float(is_exact(graph, answers, gold)),
            "hits_at_1": float(is_hit(graph, answers, gold)),
            "f1": round(set_f1(graph, answers, gold), 6),
            "abstained": float(not answers),
        }

    def mark(part: Sequence[NodePair]) -> list[Answer]:
        answers = finder.answer([question for question, _ in part])
        return [
            found.replace(
                gold=" | ".join(gold),
                answers=(found.answers or [])[:_ANSWERS_KEPT],
                scores=scores(found.answers or [], gold),
                rival_scores={k: scores(own, gold) for k, own in finder.rivals(found).items()},
            )
            for (_, gold), found in zip(part, answers, strict=True)
        ]

    inputs = {"model": finder.signature(), "graph": graph.fingerprint}
    entry = partial(Entry.of, "marked-answers", VERSION, **inputs)
    marked = Entry.in_parts(entry, node_pairs(graph, pairs), _ROWS_AN_ENTRY, mark)
    return [EvaluatedRow(id=pair.id, **row) for pair, row in zip(pairs, marked, strict=True)]


def _precision_by_share(rows: Sequence[EvaluatedRow]) -> list[Cutoff]:
    """What heeding only the answers of some confidence or more would give."""
    found = []
    for least in _CONFIDENCES:
        kept = [r.scores["exact"] for r in rows if r.answers and r.confidence >= least]
        if kept:
            share, precision = len(kept) / len(rows), float(np.mean(kept))
            found.append(Cutoff(confidence=least, answered=share, precision=precision))
    return found


def node_evaluation(corpus: Corpus, finders: Sequence[PlanFinder], count: int | None) -> Evaluation:
    """The second finder, if there is one, is the model to compare the first with."""
    pairs, counts = unseen_rows(corpus, [finder.trained_on for finder in finders], count)
    marked = [_marked(finder, pairs) for finder in finders]
    contestants = [
        Contestant(
            finder.name,
            finder.signature(),
            [row.answer for row in own],
            _columns([row.scores for row in own]),
        )
        for finder, own in zip(finders, marked, strict=True)
    ]
    rows, rivals = marked[0], [row.pop("rival_scores") for row in marked[0]]
    baselines = {name: _columns([each[name] for each in rivals]) for name in RIVALS}
    result = summed_up(pairs, rows, contestants, _node_figures, baselines)
    confidences = [row.confidence for row in rows if row.answers]
    result.data, result.rows = corpus.name, counts
    result.counts.empty_answers = len(rows) - len(confidences)
    result.mean_confidence = float(np.mean(confidences)) if confidences else None
    result.precision_by_share = _precision_by_share(rows)
    result.abstentions = {why: sum(row.abstained == why for row in rows) for why in CAUSES}
    return result


def _columns(rows: Sequence[Mapping[str, float]]) -> Scores:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _node_figures(groups: list[str], scores: Scores, minus: Scores | None = None) -> AnswerMetrics:
    if minus:
        return AnswerMetrics.of(
            {k: estimate(scores[k] - minus[k], groups, (-1, 1)) for k in scores}
        )
    answered = scores["abstained"] == 0

    def when_answering(metric: str) -> Estimate | None:
        among = list(compress(groups, answered))
        return estimate(scores[metric][answered], among, (0, 1)) if among else None

    return AnswerMetrics.of({k: estimate(v, groups, (0, 1)) for k, v in scores.items()}).replace(
        exact_when_answering=when_answering("exact"),
        accuracy_when_answering=when_answering("hits_at_1"),
    )
