"""How well scores order rated rows, beside chance and length, and how far the raters agree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from whyfor.core.intervals import Estimate, estimate_from, interval
from whyfor.rationales.ratings.reading import Ratings
from whyfor.rationales.ratings.result import RaterAgreement, SignalAgreement

KEPT_SHARES = np.arange(1, 21) / 20
_DRAWS = 1000
_CELLS_AT_ONCE = 1_000_000
_PRECISION, _AUROC, _CORRELATION, _CHANCE = range(4)


@dataclass(frozen=True)
class RankingFigures:
    """Two scores of the same rows share their draws, so their difference is paired."""

    #: `[4, 1 + draws]`. The first column is of the rows as they are.
    table: np.ndarray
    questions: int

    @classmethod
    def of(cls, scores: np.ndarray, ratings: Ratings, questions: np.ndarray) -> "RankingFigures":
        """The rows must include good and bad ones. `questions` numbers each row's question."""
        _, members = np.unique(questions, return_inverse=True)
        by_score, by_grade = _Ties(scores), _Ties(ratings.grade)
        with np.errstate(divide="ignore", invalid="ignore"):  # a draw may lack one class
            parts = [_figures(w, by_score, by_grade, ratings.good) for w in _weights(members)]
        return cls(np.concatenate(parts, axis=1), int(members.max()) + 1)

    @property
    def average_precision(self) -> Estimate:
        return self._estimate(self.table[_PRECISION], 0)

    @property
    def auroc(self) -> Estimate:
        return self._estimate(self.table[_AUROC], 0)

    @property
    def correlation(self) -> Estimate:
        return self._estimate(self.table[_CORRELATION], -1)

    @property
    def over_chance(self) -> Estimate:
        return self._estimate(self.table[_PRECISION] - self.table[_CHANCE], -1)

    def minus(self, other: "RankingFigures") -> tuple[Estimate, Estimate, Estimate]:
        """Return the gains in average precision, in AUROC and in rank correlation."""
        gaps = self.table - other.table
        return (
            self._estimate(gaps[_PRECISION], -1),
            self._estimate(gaps[_AUROC], -1),
            self._estimate(gaps[_CORRELATION], -2),
        )

    def _estimate(self, figures: np.ndarray, least: float) -> Estimate:
        drawn = figures[np.isfinite(figures)]
        found = interval(figures[0], drawn, 0, self.questions, counted=False)
        found.low, found.high = max(found.low, least), min(found.high, max(1, -least))
        return found


class RatedScores:
    """Scores held against ratings. They are by name, hold `length`, and are NaN where missing."""

    def __init__(
        self, scores: Mapping[str, np.ndarray], ratings: Ratings, questions: np.ndarray
    ) -> None:
        self._ratings, self._questions = ratings, questions
        self._known: dict[tuple[str, bytes], RankingFigures | None] = {}
        self.scores = {"chance": np.zeros(len(questions)), "length": scores["length"]}
        #: The rival is the better of preferring short rows and preferring long ones.
        self.length = "length"
        short, long = (average_precision(way * scores["length"], ratings.good) for way in (1, -1))
        if long > short:
            self.length, self.scores["-length"] = "-length", -scores["length"]
        self.scores |= scores

    def agreement(self) -> dict[str, SignalAgreement]:
        return {name: self._agreement(name) for name in self.scores}

    def difference(self, first: str, second: str) -> tuple[Estimate, Estimate, Estimate] | None:
        """Compare two scores over the rows that both scored."""
        one, other = self._figures(first, second), self._figures(second, first)
        return one.minus(other) if one and other else None

    def _agreement(self, name: str) -> SignalAgreement:
        scores, found = self.scores[name], self._figures(name)
        has, gain = np.isfinite(scores), self.difference(name, self.length)
        good = self._ratings.good[has]
        curve = precision_when_keeping(scores[has], good, KEPT_SHARES) if found else np.empty(0)
        return SignalAgreement(
            scored=int(has.sum()),
            no_score=int((~has).sum()),
            average_precision=found.average_precision if found else None,
            auroc=found.auroc if found else None,
            correlation=found.correlation if found else None,
            over_chance=found.over_chance if found else None,
            over_length=gain[0] if gain else None,
            precision=curve.round(6).tolist(),
        )

    def _figures(self, name: str, beside: str = "chance") -> RankingFigures | None:
        rows = np.flatnonzero(np.isfinite(self.scores[name] + self.scores[beside]))
        if (key := (name, rows.tobytes())) not in self._known:
            ratings = self._ratings.of_rows(rows)
            self._known[key] = (
                RankingFigures.of(self.scores[name][rows], ratings, self._questions[rows])
                if ratings.good.any() and not ratings.good.all()
                else None
            )
        return self._known[key]


def average_precision(scores: np.ndarray, good: np.ndarray) -> float:
    ties = _Ties(scores)
    return float(_average_precision(ties.sums(good[None] * 1.0), ties.sizes[None])[0])


def precision_when_keeping(scores: np.ndarray, good: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the share of good rows among the best. Tied rows are taken in equal parts."""
    ties, kept = _Ties(scores), np.maximum(shares * len(scores), 1)
    hits = ties.sums(good[None] * 1.0)[0]
    return np.interp(kept, np.r_[0, ties.sizes.cumsum()], np.r_[0, hits.cumsum()]) / kept


class _Ties:
    """The rows in runs of equal value, the highest first.

    SciPy's ranks take no weights. With these, one sort serves every bootstrap draw.
    """

    def __init__(self, values: np.ndarray) -> None:
        _, self.run, self.sizes = np.unique(-values, return_inverse=True, return_counts=True)
        self._order = np.argsort(self.run, kind="stable")

    def sums(self, weights: np.ndarray) -> np.ndarray:
        return np.add.reduceat(weights[:, self._order], self.sizes.cumsum() - self.sizes, axis=1)

    def centred_ranks(self, weights: np.ndarray) -> np.ndarray:
        sizes = self.sums(weights)
        return (sizes.cumsum(1) - (sizes + sizes.sum(1, keepdims=True)) / 2)[:, self.run]


def _weights(members: np.ndarray) -> Iterator[np.ndarray]:
    """Yield how often each row is drawn, a few draws at a time."""
    yield np.ones((1, len(members)))
    count, random = members.max() + 1, np.random.RandomState(0)
    chunk = max(1, _CELLS_AT_ONCE // len(members))
    for start in range(0, _DRAWS, chunk):
        drawn = random.randint(count, size=(min(chunk, _DRAWS - start), count))
        yield np.stack([np.bincount(row, minlength=count) for row in drawn])[:, members] * 1.0


def _figures(weights: np.ndarray, scores: _Ties, grades: _Ties, good: np.ndarray) -> np.ndarray:
    hits, sizes = scores.sums(weights * good), scores.sums(weights)
    misses = sizes - hits
    auroc = (misses * (hits.cumsum(1) - hits / 2)).sum(1) / hits.sum(1) / misses.sum(1)
    first, second = scores.centred_ranks(weights), grades.centred_ranks(weights)
    spread = np.sqrt((weights * first**2).sum(1) * (weights * second**2).sum(1))
    correlation = (weights * first * second).sum(1) / np.where(spread > 0, spread, 1)
    chance = hits.sum(1) / sizes.sum(1)
    return np.stack([_average_precision(hits, sizes), auroc, correlation, chance])


def _average_precision(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return (hits * hits.cumsum(1) / np.maximum(sizes.cumsum(1), 1)).sum(1) / hits.sum(1)


def rater_agreement(votes: list[list[float]], questions: np.ndarray) -> RaterAgreement | None:
    """Compare the raters of a row. It is None if hardly any has two, or all ratings are alike."""
    rows = [n for n, row in enumerate(votes) if len(row) > 1]
    groups = questions[rows].tolist()
    if len(set(groups)) < 2 or len({vote for n in rows for vote in votes[n]}) < 2:
        return None
    columns = np.array([_sums(np.array(votes[n])) for n in rows])
    return RaterAgreement(
        rows=len(rows),
        most_raters=max(map(len, votes)),
        same_rating=estimate_from(lambda s: s[:, 5] / s[:, 4], columns, groups, True, (0, 1)),
        alpha=estimate_from(_alpha, columns, groups, within=(-1, 1)),
    )


def _sums(votes: np.ndarray) -> list[float]:
    count = len(votes)
    alike = ((votes[:, None] == votes).sum() - count) / (count * (count - 1))
    return [count, votes.sum(), (votes**2).sum(), count * votes.var(ddof=1), 1, alike]


def _alpha(sums: np.ndarray) -> np.ndarray:
    """Krippendorff's alpha, for intervals, is 1 - the variance within a row over that in all."""
    count, total, squares, within = sums.T[:4]
    return 1 - (within / count) / ((squares - total**2 / count) / (count - 1))
