"""Logistic regression from signals to ratings. No model scores a question that it saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyfor.rationales.signals.measured import Measured

FOLDS = 10
#: Every weight has a standard normal prior. These scales say how much each kind of input may
#: count before the ratings are seen: a single number, all embeddings together, and all words.
_NUMBER, _VECTORS, _WORDS = 0.2, 0.9, 0.8
#: A signal is taken to point the right way, until the ratings say otherwise.
_TRUST = 0.1
_WIDEST = 5


@dataclass(frozen=True)
class Features:
    dense: np.ndarray
    #: A sparse table, which may have no columns.
    words: Any
    #: The log-odds that are expected before any rating is seen.
    prior: np.ndarray

    @classmethod
    def of(cls, *files: Sequence[Measured]) -> "Features":
        """Each file has the same signals. The rows of all are put on the scale of the first."""
        from scipy import sparse

        first, total = len(files[0][0].values), sum(len(each[0].values) for each in files)

        def standard(part: str) -> list[np.ndarray]:
            found = ([getattr(m, part) for m in signal] for signal in zip(*files, strict=True))
            return [_standard(np.concatenate(own), first) for own in found if own[0] is not None]

        values, vectors = standard("values"), standard("vectors")
        unscored = [
            np.isnan([v for m in each for v in m.values]) for each in zip(*files, strict=True)
        ]
        width = sum(block.shape[1] for block in vectors)
        blocks = [_NUMBER * block for block in (*values, *standard("details"))]
        blocks += [np.array(unscored, dtype=np.float32).T]
        blocks += [_VECTORS / width**0.5 * block for block in vectors]
        tables = [
            sparse.vstack([m.words for m in each])
            for each in zip(*files, strict=True)
            if each[0].words is not None
        ]
        words = sparse.hstack(tables, "csr") if tables else sparse.csr_array((total, 0))
        trust = [_TRUST if each.has_direction else 0 for each in files[0]]
        return cls(np.hstack(blocks), _WORDS * words, np.hstack(values) @ trust)


def _standard(table: np.ndarray, first: int) -> np.ndarray:
    """Standardise by the `first` rows. A missing value stands at their mean."""
    table = table.reshape(len(table), -1)
    known = np.ma.masked_invalid(table[:first])
    mean, spread = known.mean(0).filled(0), known.std(0).filled(0)
    scaled = (table - mean) / np.where(spread > 1e-9, spread, np.inf)
    return np.nan_to_num(scaled).clip(-_WIDEST, _WIDEST).astype(np.float32)


def folds_of(questions: np.ndarray, rated: int) -> np.ndarray:
    """Return each row's fold. The first `rated` rows have ratings, and are spread evenly."""
    order = np.r_[np.unique(questions[:rated]), np.setdiff1d(questions, questions[:rated])]
    place = np.empty(questions.max() + 1, dtype=int)
    place[order] = np.arange(len(order))
    return place[questions] % FOLDS


def cross_predict(
    features: Features, grades: np.ndarray, folds: np.ndarray, taught: np.ndarray | None = None
) -> np.ndarray:
    """Predict each row's grade. `grades` are those of the first rows; `taught` picks among them.

    Unrated rows have folds too. So their scores are made just as those of the rated rows are,
    and what holds for the one holds for the other.
    """
    rated = len(grades)
    scores = np.empty(len(folds))
    for fold in np.unique(folds):
        others = (folds[:rated] != fold) & (True if taught is None else taught)
        scores[folds == fold] = _predict(
            features, np.flatnonzero(others), grades, np.flatnonzero(folds == fold)
        )
    return scores


def _predict(
    features: Features, taught: np.ndarray, grades: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import expit, logit

    seen = np.unique(features.words[taught].indices)
    dense, words, wanted = features.dense[taught], features.words[taught][:, seen], grades[taught]
    split, usual = dense.shape[1], logit((wanted.sum() + 1) / (len(wanted) + 2))

    def log_odds(line: np.ndarray, dense: np.ndarray, words: Any, rows: np.ndarray) -> np.ndarray:
        own = dense @ line[:split].astype(np.float32) + words @ line[split:-1]
        return own + features.prior[rows] + usual + line[-1]

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = log_odds(line, dense, words, taught)
        errors = expit(odds) - wanted
        slope = np.r_[errors.astype(np.float32) @ dense, errors @ words, errors.sum()]
        return (np.logaddexp(0, odds) - wanted * odds).sum() + line @ line / 2, slope + line

    start = np.zeros(split + len(seen) + 1)
    line = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    return expit(log_odds(line, features.dense[asked], features.words[asked][:, seen], asked))
