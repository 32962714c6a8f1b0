"""Fit weights to questions whose answers are known, but whose plans are not."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

_STEPS = 150
_Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Choices:
    """The features of each plan that was found for a question, and whether it gave the answer."""

    features: Sequence[Sequence[str]]
    right: Sequence[bool]


def fit_ranking(
    questions: Sequence[Choices], prior: Mapping[str, float], pull: Callable[[str], float]
) -> dict[str, float]:
    """Raise the summed chance of each question's right plans. `pull` holds a weight to `prior`."""
    questions = [own for own in questions if any(own.right) and not all(own.right)]
    if not questions:
        return dict(prior)
    sizes = [len(own.right) for own in questions]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    right = np.concatenate([own.right for own in questions])

    def chances(scores: np.ndarray) -> tuple[np.ndarray, float]:
        tops = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - tops[owner])
        totals = np.add.reduceat(odds, starts)
        return odds / totals[owner], float((np.log(totals) + tops).sum())

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        (every, total), (good, total_good) = chances(scores), chances(np.where(right, scores, -1e9))
        return total - total_good, every - good

    return _fitted([row for own in questions for row in own.features], loss, prior, pull)


def fit_confidence(
    signs: Sequence[Sequence[str]],
    right: Sequence[bool],
    prior: Mapping[str, float],
    pull: Callable[[str], float],
) -> dict[str, float]:
    """A logistic regression of whether an answer was right."""
    labels = np.array(right, float)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        return float((np.logaddexp(0, scores) - labels * scores).sum()), expit(scores) - labels

    return _fitted(signs, loss, prior, pull) if signs else dict(prior)


def _fitted(
    rows: Sequence[Sequence[str]],
    loss: _Loss,
    prior: Mapping[str, float],
    pull: Callable[[str], float],
) -> dict[str, float]:
    """A feature whose pull is infinite keeps its prior weight."""
    numbers = {name: n for n, name in enumerate(Counter(name for row in rows for name in row))}
    columns = np.fromiter((numbers[name] for row in rows for name in row), np.int32)
    offsets = np.cumsum([0, *map(len, rows)])
    table = csr_array((np.ones(len(columns)), columns, offsets), (len(rows), len(numbers)))
    start = np.array([prior.get(name, 0.0) for name in numbers])
    # The search is over scaled changes, so that every one has the same penalty.
    scale = np.array([pull(name) for name in numbers]) ** -0.5

    def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(table @ (start + scale * change))
        return value + change @ change / 2, scale * (slope @ table) + change

    options = {"maxiter": _STEPS, "ftol": 1e-6}
    best = minimize(objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    fitted = dict(prior) | dict(zip(numbers, (start + scale * best.x).tolist(), strict=True))
    return {name: round(weight, 2) for name, weight in fitted.items() if abs(weight) >= 0.02}
