"""Measure a model that answers with nodes, beside two plain rivals."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress

import numpy as np

from whyfor.answers.answer import Answer
from whyfor.answers.evaluate.node_report import CAUSES, RIVALS
from whyfor.answers.evaluate.record import Contestant, Scores, summed_up, unseen_rows
from whyfor.answers.evaluate.result import AnswerMetrics, Cutoff, EvaluatedRow, Evaluation
from whyfor.answers.plans.finder import PlanFinder
from whyfor.answers.plans.marks import NodePair, is_exact, is_hit, set_f1
from whyfor.answers.plans.planner import VERSION
from whyfor.answers.plans.training import node_pairs
from whyfor.core.cache import Entry
from whyfor.core.intervals import Estimate, estimate
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example

_ROWS_AN_ENTRY = 500
#: A row of the result keeps this many answers. Its scores are those of them all.
_ANSWERS_KEPT = 100
_CONFIDENCES = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95)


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
