"""What a signal gives: a number for each row, by which better rationales should rank higher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class ScoreParts(NamedTuple):
    """The three parts of `select`'s score, whichever models judge them."""

    #: How surely the rationale gives a reason that bears on this question.
    fit: float
    #: How far it bears the answer out, up to 1.
    help: float
    #: How surely it argues for a wrong choice.
    misleads: float

    @property
    def score(self) -> float:
        return self.fit * (1 - self.misleads) * (1 + self.help) / 2

    @property
    def weaknesses(self) -> list[str]:
        """Name the parts that cost over half of the score, the worst first."""
        costs = {"off_topic": 1 - self.fit, "misleads": self.misleads}
        return sorted((kind for kind in costs if costs[kind] > 0.5), key=lambda kind: -costs[kind])


@dataclass(frozen=True)
class Measured:
    #: One for each row, and NaN for a row that has no score.
    values: np.ndarray
    #: `[rows, any]`: further numbers that the work gave, for learning from ratings.
    details: np.ndarray | None = None
    #: `[rows, many]`: the same for an embedding, no part of which means much by itself.
    vectors: np.ndarray | None = None
    #: The same for a sparse table, whose rows have unit length.
    words: "csr_array | None" = None
    #: By their key in the record: what to tell of each row, such as its first wrong step.
    remarks: Mapping[str, Sequence[str | int | None]] = field(default_factory=dict)
    #: For each row, where the values are made of them. None for a row that could not be judged.
    parts: Sequence[ScoreParts | None] = ()
    #: Whether higher is better for every rater. If not, learning assumes no direction.
    has_direction: bool = True
    #: The rows that were too long to be read whole.
    cut: list[int] = field(default_factory=list)
    #: The model that measured it, with its version.
    model: str | None = None

    def of_rows(self, places: list[int]) -> "Measured":
        """Return what the learner reads, for these rows in this order."""
        details, vectors, words = (
            None if table is None else table[places]
            for table in (self.details, self.vectors, self.words)
        )
        return Measured(
            self.values[places], details, vectors, words, has_direction=self.has_direction
        )


def values_of(measured: Mapping[str, Measured], row: int) -> dict[str, float | None]:
    """Return one row's value for each signal, as JSON holds it."""
    values = {name: float(each.values[row]) for name, each in measured.items()}
    return {name: None if np.isnan(value) else value for name, value in values.items()}


def remarks_on(measured: Mapping[str, Measured], row: int) -> dict[str, Any]:
    return {key: said[row] for each in measured.values() for key, said in each.remarks.items()}


def percentile_ranks(values: np.ndarray) -> np.ndarray:
    """Return the share of the scored rows that each one beats. A tie counts half."""
    from scipy.stats import rankdata

    return (rankdata(values, nan_policy="omit") - 0.5) / max(np.isfinite(values).sum(), 1)


def blended(signals: Sequence[np.ndarray]) -> np.ndarray:
    """Return the mean percentile rank. One signal from 0 to 1 stays as it is."""
    if len(signals) == 1 and not ((signals[0] < 0) | (signals[0] > 1)).any():
        return signals[0]
    return np.mean([percentile_ranks(values) for values in signals], axis=0)
