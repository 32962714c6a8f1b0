"""Whether a rationale gives a reason on its topic, favours no wrong choice, and helps.

Each is a small logistic model over cosines and shares of words. `benchmarks/ranking.py` fits their
weights. Length is no input, since some raters like short rationales and others long ones.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from whyfor.rationales.signals.measured import Measured, ScoreParts
from whyfor.rationales.signals.plain import overlap
from whyfor.rationales.signals.pool import Passage, Pool, Texts
from whyfor.rationales.signals.pretrained import COSINES, nearness
from whyfor.text.sentences import sentences
from whyfor.text.words import NEGATION

WEIGHTS = Path(__file__).with_name("plausibility.json")

#: For each model, its `bias` and the weight of each feature.
Weights = Mapping[str, Mapping[str, float]]
Features = Mapping[str, np.ndarray]

_CONTRAST = "unlike|rather than|instead of"
#: People often put no space or capital after a full stop.
_CLAUSE = re.compile(
    rf"(?=\b(?:but|while|whereas|and not|{_CONTRAST})\b)|;|(?<=[a-z]{{3}})\.", re.I
)
_RULES_OUT = re.compile(
    rf"{NEGATION.pattern}|\b(?:irrelevant|incorrect|wrong|unlikely|unrelated|{_CONTRAST})\b", re.I
)
#: A word counts as if it had also been seen this often, in every label alike.
_SMOOTHING = 10
#: A rationale misleads until its own label is this many times as likely as by lot.
_CLEAR = 2


def plausibility(pool: Pool) -> Measured:
    has_labels = pool.inspection.survey.labels is not None
    weights = json.loads(WEIGHTS.read_bytes())
    table = parts_of(features_of(pool, has_labels), weights, has_labels)
    parts = [ScoreParts(*row) for row in table.tolist()]
    near = pool.measured(nearness)
    values = np.array([each.score for each in parts])
    return Measured(values, parts=parts, cut=near.cut, model=near.model)


def default(pool: Pool) -> Measured:
    """The score that `select` gives: plausibility, less what the audit takes from it."""
    found = pool.measured(plausibility)
    return replace(found, values=found.values * pool.weights)


def features_of(rows: Texts, has_labels: bool) -> Features:
    near, shared = rows.measured(nearness), rows.measured(overlap)
    assert near.details is not None and shared.details is not None
    found = dict(zip(COSINES, near.details.T, strict=True)) | {
        "has_reasons": rows.has_reasons,
        "own_words_shared": shared.values,
        "question_words_used": shared.details[:, 0],
        "answer_words_used": shared.details[:, 1],
    }
    if has_labels:
        return found | {"other_label": _worded_like_another_label(rows.passages, shared.words)}
    return found | {"opens_on_rival": np.array(list(map(_opens_on_a_rival, rows.passages)))}


def parts_of(features: Features, weights: Weights, has_labels: bool) -> np.ndarray:
    """Return `fit`, `help` and `misleads` for each row."""
    from scipy.special import expit

    def chance(model: str) -> np.ndarray:
        own = weights[model]
        return expit(
            own["bias"] + sum(own[name] * features[name] for name in own if name != "bias")
        )

    def passes(model: str) -> np.ndarray:
        """A fault counts only where it is likelier than not."""
        return np.minimum(1, 2 * chance(model))

    fit = passes("on_topic") * passes("substance") * features["has_reasons"]
    # A label such as "neutral" is nothing that a rationale could be near to.
    if has_labels:
        return np.column_stack([fit, chance("helps_label"), features["other_label"]])
    return np.column_stack([fit, chance("helps"), 1 - passes("right_choice")])


def _opens_on_a_rival(row: Passage) -> bool:
    """Go by the first clause that names any choice. Later ones mostly rule the others out."""
    for clause in (each for said in sentences(row.reasons) for each in _CLAUSE.split(said)):
        if named := row.choices_in(clause):
            return row.answer not in named and not _RULES_OUT.search(clause)
    return False


def _worded_like_another_label(passages: Sequence[Passage], words: Any) -> np.ndarray:
    """Go by naive Bayes on the other questions' rationales. It is a half at most."""
    from scipy.special import softmax

    _, labels = np.unique([row.answer for row in passages], return_inverse=True)
    _, questions = np.unique([hash((r.question, r.answer)) for r in passages], return_inverse=True)
    rows, terms = (each.astype(int) for each in words.nonzero())
    _, pairs = np.unique(questions[rows] * words.shape[1] + terms, return_inverse=True)
    own = np.bincount(pairs)[pairs]
    total, evidence = np.bincount(terms)[terms] - own, []
    for label, share in enumerate(np.bincount(labels) / len(labels)):
        has = labels[rows] == label
        seen = np.bincount(terms, has)[terms] - own * has
        odds = np.log((seen / share + _SMOOTHING) / (total + _SMOOTHING))
        evidence.append(np.bincount(rows, odds, len(labels)))
    sizes = np.bincount(rows, minlength=len(labels)).clip(1)  # words are far from independent
    chances = softmax(np.array(evidence) / np.sqrt(sizes), axis=0)[labels, np.arange(len(labels))]
    return (1 - chances * len(evidence) / _CLEAR).clip(0) / 2
