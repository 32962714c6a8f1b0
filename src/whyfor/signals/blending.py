"""Several signals as one score from 0 to 1."""

from collections.abc import Sequence

import numpy as np


def standing(values: np.ndarray) -> np.ndarray:
    """The share of the scored rows that each one beats. A tie counts half."""
    known = np.sort(values[np.isfinite(values)])
    beaten = np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")
    return np.where(np.isfinite(values), beaten / 2 / max(len(known), 1), np.nan)


def is_a_score(values: np.ndarray) -> bool:
    return not ((values < 0) | (values > 1)).any()


def blended(signals: Sequence[np.ndarray]) -> np.ndarray:
    """The mean standing. One signal from 0 to 1 stays as it is. A row that lacks any has none."""
    if len(signals) == 1 and is_a_score(signals[0]):
        return signals[0]
    return np.mean([standing(values) for values in signals], axis=0)
