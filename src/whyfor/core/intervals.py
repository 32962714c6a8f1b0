"""95% intervals for a mean over rows, and over seeds where there are several."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from whyfor.core.records import Record

_RESAMPLES = 2000
_DRAWS_AT_ONCE = 2_000_000
_Z = 1.959964
#: What is known beforehand of how seeds vary counts for as much as this many more seeds.
_SEEDS_OF_EXPERIENCE = 8


class Estimate(Record):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def estimate(
    values: ArrayLike,
    groups: Sequence[object] | None = None,
    within: tuple[float, float] | None = None,
    counted: bool = True,
    expected_variance: float | None = None,
) -> Estimate:
    """The mean of `values`, which are `[rows]` or `[seeds, rows]`.

    For a paired comparison, pass the differences. Rows of one group are drawn together.
    `within` is the range that the mean can take, and `counted` is as in `estimate_from`.
    `expected_variance` is the variance to expect of one seed's mean, before any seed is seen.
    """
    table = np.atleast_2d(np.asarray(values, dtype=float))
    members = group_numbers(groups, table.shape[1])
    sizes = np.bincount(members)
    sums = np.stack([np.bincount(members, weights=seed) for seed in table])
    means = resampled_sums(np.stack([sums.mean(0), sizes], axis=1))
    value = float(table.mean())
    margin = _seed_margin(_seed_variance(sums, sizes), len(sums), expected_variance)
    found = interval(value, means[:, 0] / means[:, 1], margin, len(sizes), counted)
    return _within(found, within)


def estimate_from(
    statistic: Callable[[np.ndarray], np.ndarray],
    columns: np.ndarray,
    groups: Sequence[object],
    counted: bool = False,
    within: tuple[float, float] | None = None,
) -> Estimate:
    """A `statistic` of the sums of `[rows, columns]`. It is given `[draws, columns]`.

    `counted` says that it is a share of events, and so may be more than was seen.
    """
    members = group_numbers(groups, len(columns))
    per_group = np.stack([np.bincount(members, weights=column) for column in columns.T], axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):  # a draw may have nothing to divide by
        drawn = statistic(resampled_sums(per_group))
    value = float(statistic(per_group.sum(0)[None])[0])
    return _within(interval(value, drawn[np.isfinite(drawn)], 0, len(per_group), counted), within)


def _within(found: Estimate, limits: tuple[float, float] | None) -> Estimate:
    if limits:
        found.low, found.high = max(found.low, limits[0]), min(found.high, limits[1])
    return found


def group_numbers(groups: Sequence[object] | None, rows: int) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(g, len(numbers)) for g in groups or range(rows)])


def rows_by_name(names: Sequence[str]) -> dict[str, list[int]]:
    """Group the rows by their names, for a breakdown. The names are sorted."""
    members: dict[str, list[int]] = {name: [] for name in sorted(set(names))}
    for index, name in enumerate(names):
        members[name].append(index)
    return members


def resampled_sums(per_group: np.ndarray) -> np.ndarray:
    """Column sums of `[groups, statistics]` under each bootstrap draw of the groups."""
    count = len(per_group)
    random = np.random.RandomState(0)  # its stream is fixed across NumPy versions
    chunk = max(1, _DRAWS_AT_ONCE // count)
    sums = []
    for start in range(0, _RESAMPLES, chunk):
        drawn = random.randint(count, size=(min(chunk, _RESAMPLES - start), count))
        sums.append(np.stack([column[drawn].sum(1) for column in per_group.T], axis=1))
    return np.concatenate(sums)


def interval(
    value: float, resampled: np.ndarray, seed_margin: float, groups: int, counted: bool = True
) -> Estimate:
    """The bootstrap's percentiles and the seeds' margin, added in quadrature on each side."""
    low, high = np.quantile(resampled, [0.025, 0.975])
    # The bootstrap is too narrow on few groups, by as much as z falls short of t.
    widen = t_quantile(groups - 1) / _Z * np.sqrt(groups / (groups - 1)) if groups > 1 else 1
    # Nor can it draw what was never seen: the rule of three bounds how often that may happen.
    gaps = (max(widen * gap, 3 * counted / groups) for gap in (value - low, high - value))
    below, above = (np.hypot(gap, seed_margin) for gap in gaps)
    value, low, high = (round(float(x), 12) + 0.0 for x in (value, value - below, value + above))
    return Estimate(value=value, low=low, high=high)


def t_quantile(freedom: int) -> float:
    if freedom >= 8:  # Fisher's expansion is good to three places, and spares loading SciPy
        return _Z + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def _seed_variance(sums: np.ndarray, sizes: np.ndarray) -> float:
    """Return the variance of the seeds' means, less the rows' noise that the bootstrap counts."""
    seeds = len(sums)
    if seeds == 1:
        return 0.0
    means = sums.sum(1) / sizes.sum()
    residuals = sums - sums.mean(0) - np.outer(means - means.mean(), sizes)
    counted = (residuals**2).sum() / (seeds - 1) / sizes.sum() ** 2
    return max(float(means.var(ddof=1) - counted), 0)


def _seed_margin(variance: float, seeds: int, expected_variance: float | None) -> float:
    """A t interval on the seeds' means. Their variance is pooled with the one expected, if any."""
    freedom = seeds - 1
    if expected_variance is not None:
        pooled = freedom * variance + _SEEDS_OF_EXPERIENCE * expected_variance
        freedom += _SEEDS_OF_EXPERIENCE
        variance = pooled / freedom
    return t_quantile(freedom) * float(np.sqrt(variance / seeds)) if freedom else 0.0


def mean_of_two_strata(
    values: np.ndarray,
    inside: np.ndarray,
    groups: Sequence[object],
    expected_variance: float | None = None,
) -> Estimate:
    """The unweighted mean of two means: over the rows `inside` (1), and over the others (0).

    Both arrays are `[seeds, rows]`. An empty stratum is left out.
    """

    def mean(sums: np.ndarray) -> np.ndarray:
        totals, counts = sums[..., :2], sums[..., 2:]
        return (totals / np.where(counts > 0, counts, 1)).sum(-1) / (counts > 0).sum(-1)

    members = group_numbers(groups, values.shape[1])
    columns = (values * inside, values * (1 - inside), inside, 1 - inside)
    per_group = np.stack([np.bincount(members, weights=c.mean(0)) for c in columns], axis=1)
    by_seed = mean(np.stack([column.sum(1) for column in columns], axis=1))
    seeds = len(by_seed)
    margin = _seed_margin(by_seed.var(ddof=1) if seeds > 1 else 0.0, seeds, expected_variance)
    value = float(mean(per_group.sum(0)))
    return interval(value, mean(resampled_sums(per_group)), margin, len(per_group))


def share(count: int, total: int) -> Estimate:
    """Return a share with Wilson's interval, which holds up for few rows and near 0 or 1."""
    from scipy.stats import binomtest  # slow to load, and only votes need it

    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Estimate(value=count / total, low=float(low), high=float(high))
