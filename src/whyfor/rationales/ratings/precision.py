"""The lowest score above which the ratings promise a given share of good rows.

This is Learn then Test (Angelopoulos et al. 2021). Cuts are tested from strict to lenient, and a
run of tests stops at its first failure. Four runs start at different cuts, each with a risk of
1.25%. So the chance that any cut passes wrongly is at most 5%.
"""

import math
from dataclasses import dataclass

import numpy as np

_RUNS, _RISK = 4, 0.0125
_CUTS_A_RUN = 12
#: More unrated rows are counted as this many, which widens a bound a little.
_MANY = 20_000


@dataclass(frozen=True)
class Cut:
    score: float
    #: The rated rows from that score up, and how many of them are good.
    rated: int
    good: int
    bound: float


def fewest_good(target: float) -> int:
    """It takes so many good rows, with no bad one among them, to promise the target."""
    return math.ceil(math.log(_RISK) / math.log(target))


def lowest_cut(
    scores: np.ndarray, good: np.ndarray, questions: np.ndarray, unrated: np.ndarray, target: float
) -> tuple[Cut | None, float]:
    """Return the cut, if there is one, and the highest bound of any cut that was tested.

    `unrated` are the scores of the rows to be kept or dropped.
    """
    if not len(scores):
        return None, 0.0
    ranked, passed, best = np.sort(scores)[::-1], [], 0.0
    sizes = np.geomspace(min(fewest_good(target), len(scores)), len(scores), _RUNS * _CUTS_A_RUN)
    bars = ranked[sizes.round().astype(int) - 1]
    for start in range(0, len(bars), _CUTS_A_RUN):
        for bar in bars[start:]:
            kept = scores >= bar
            bound = lower_bound(good[kept], questions[kept], int((unrated >= bar).sum()))
            best = max(best, bound)
            if bound < target:
                break
            passed.append(Cut(float(bar), int(kept.sum()), int(good[kept].sum()), bound))
    return min(passed, key=lambda cut: cut.score, default=None), best


def lower_bound(good: np.ndarray, questions: np.ndarray, unrated: int) -> float:
    """Widen Clopper and Pearson's bound for rows that share a question, and few unrated rows."""
    from scipy.special import betaincinv
    from scipy.stats import betabinom

    if not good.any():
        return 0.0
    effect = _design_effect(good, questions)
    hits, misses = good.sum() / effect, (~good).sum() / effect + 1
    bound = float(betaincinv(hits, misses, _RISK))
    if not (count := min(math.ceil(unrated / effect), _MANY)):
        return bound
    below = betabinom.pmf(np.arange(count + 1), count, hits, misses).cumsum()
    return min(bound, int(np.searchsorted(below, _RISK)) / count)


def _design_effect(good: np.ndarray, questions: np.ndarray) -> float:
    """Return how many rows tell as much as one independent row would."""
    if good.all():  # nothing shows how alike a question's rows are, so they count as one
        return len(good) / len(np.unique(questions))
    residuals = good - good.mean()
    return max(1.0, (np.bincount(questions, residuals) ** 2).sum() / (residuals**2).sum())
