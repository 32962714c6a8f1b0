"""Measure a model that answers with nodes, beside two plain rivals."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from whyfor.answers.evaluate.node_report import RIVALS
from whyfor.answers.evaluate.record import unseen_rows
from whyfor.answers.evaluate.result import Cutoff
from whyfor.answers.plans.finder import PlanFinder
from whyfor.answers.plans.marks import NodePair, is_exact, is_hit, set_f1
from whyfor.answers.plans.planner import VERSION
from whyfor.answers.plans.training import node_pairs
from whyfor.core.cache import Entry, fingerprint
from whyfor.core.intervals import Estimate, estimate, rows_by_name
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.models.sources import warn_of_unknown_tokens
from whyfor.version import __version__

_ROWS_AN_ENTRY = 500
#: A row of the result keeps this many answers. Its scores are those of them all.
_ANSWERS_KEPT = 100
_CONFIDENCES = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95)

Scores = Mapping[str, np.ndarray]


def _marked(finder: PlanFinder, pairs: Sequence[Example]) -> list[dict[str, Any]]:
    """Each row's answer with its `scores`, and the scores of the `rivals`. They are cached."""
    graph = finder.graph

    def scores(answers: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
        return {
            "exact": float(is_exact(graph, answers, gold)),
            "hits_at_1": float(is_hit(graph, answers, gold)),
            "f1": round(set_f1(graph, answers, gold), 6),
            "abstained": float(not answers),
        }

    def mark(part: Sequence[NodePair]) -> list[dict[str, Any]]:
        answers = finder.answer([question for question, _ in part])
        return [
            {
                **found,
                "gold": " | ".join(gold),
                "answers": (found.answers or [])[:_ANSWERS_KEPT],
                "scores": scores(found.answers or [], gold),
                "rivals": {name: scores(own, gold) for name, own in finder.rivals(found).items()},
            }
            for (_, gold), found in zip(part, answers, strict=True)
        ]

    inputs = {"model": finder.signature(), "graph": graph.fingerprint}
    entry = partial(Entry.of, "marked-plans", VERSION, **inputs)
    return Entry.in_parts(entry, node_pairs(graph, pairs), _ROWS_AN_ENTRY, mark)


def _precision_by_share(rows: Sequence[Mapping[str, Any]]) -> list[Cutoff]:
    """What heeding only the answers of some confidence or more would give."""
    found = []
    for least in _CONFIDENCES:
        kept = [r["scores"]["exact"] for r in rows if r["answers"] and r["confidence"] >= least]
        if kept:
            share, precision = len(kept) / len(rows), float(np.mean(kept))
            found.append(Cutoff(confidence=least, answered=share, precision=precision))
    return found


def node_evaluation(
    corpus: Corpus, finders: Sequence[PlanFinder], count: int | None
) -> dict[str, Any]:
    """The second finder, if there is one, is the model to compare the first with."""
    pairs, left_out = unseen_rows(corpus, finders, count)
    rows, *others = (_marked(finder, pairs) for finder in finders)
    rivals = [row.pop("rivals") for row in rows]
    scores = {"own": _columns([row["scores"] for row in rows])}
    scores |= {name: _columns([each[name] for each in rivals]) for name in RIVALS}
    if others:
        scores["other"] = _columns([row["scores"] for row in others[0]])
    groups = np.array([pair.group for pair in pairs], object)

    def figures(places: Sequence[int]) -> dict[str, Any]:
        own = {name: {k: v[places] for k, v in each.items()} for name, each in scores.items()}
        found = _figures(own["own"], groups[places])
        found["baselines"] = {name: _figures(own[name], groups[places]) for name in RIVALS}
        if others:
            found["differences"] = {
                name: estimate(column - own["other"][name], list(groups[places]), (-1, 1))
                for name, column in own["own"].items()
            }
        return found

    answered = [row for row in rows if row["answers"]]
    record = {
        "data": corpus.name,
        "model": finders[0].name,
        **figures(list(range(len(rows)))),
        "mean_confidence": float(np.mean([r["confidence"] for r in answered]))
        if answered
        else None,
        "precision_by_share": _precision_by_share(rows),
        "abstentions": {
            why: sum(row["abstained"] == why for row in rows)
            for why in ("no_topic", "no_route", "missing_fact")
        },
        "rows": {"eval": len(pairs), "trained_on": left_out, "dropped": corpus.dropped},
        "counts": {
            "empty_answers": len(rows) - len(answered),
            "no_paths": sum(not row["paths"] for row in rows),
            "cut_questions": sum(row["truncated"] for row in rows),
            "unknown_tokens": (unknown := sum(row["unknown_tokens"] for row in rows)),
            "cut_by_metric": {},
            "unread_by_rouge": 0,
        },
    }
    warn_of_unknown_tokens(unknown, "questions")
    for finder, other in zip(finders[1:], others, strict=True):
        about = {"model": finder.name, "signature": finder.signature()}
        record["against"] = about | _figures(scores["other"], groups)
        for row, theirs in zip(rows, other, strict=True):
            row["against"] = theirs["answer"]
    if any(pair.by for pair in pairs):
        record["by"] = {
            # One question would give intervals of no width.
            name: {"rows": len(places)} | (figures(places) if len(set(groups[places])) > 1 else {})
            for name, places in rows_by_name([pair.by for pair in pairs]).items()
        }
    asked = fingerprint(
        [(pair.question, row["gold"]) for pair, row in zip(pairs, rows, strict=True)]
    )
    tested = f"{len(pairs)}@{asked[:7]}"
    return record | {
        "signature": f"{finders[0].signature()}|eval:{tested}|version:{__version__}",
        "signatures": {},
        "per_row": [{"id": pair.id, **row} for pair, row in zip(pairs, rows, strict=True)],
    }


def _columns(rows: Sequence[Mapping[str, float]]) -> Scores:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _figures(scores: Scores, groups: np.ndarray) -> dict[str, Any]:
    def mean(column: np.ndarray, among: np.ndarray) -> Estimate | None:
        return estimate(column[among], list(groups[among]), (0, 1)) if among.any() else None

    every = np.ones(len(groups), bool)
    found = {name: mean(column, every) for name, column in scores.items()}
    answered = scores["abstained"] == 0
    return found | {
        "exact_when_answering": mean(scores["exact"], answered),
        "accuracy_when_answering": mean(scores["hits_at_1"], answered),
    }
