import numpy as np
import pytest
from scipy import stats

from whyfor.core.intervals import estimate, mean_of_two_strata, t_quantile

VALUES = np.random.default_rng(0).normal(0.1, 1, 400)


def width(found):
    return found["high"] - found["low"]


def test_independent_rows_give_the_textbook_interval():
    found, (low, high) = estimate(VALUES), stats.ttest_1samp(VALUES, 0).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=0.01)


def test_copies_within_a_group_add_no_certainty():
    copies, groups = np.repeat(VALUES, 4), np.repeat(np.arange(400), 4).tolist()
    assert estimate(copies, groups) == pytest.approx(estimate(VALUES))
    assert width(estimate(copies)) == pytest.approx(width(estimate(VALUES)) / 2, rel=0.1)


def test_seeds_alone_give_a_t_interval():
    scores = np.array([0.569, 0.480, 0.570])
    found = estimate(np.repeat(scores[:, None], 3000, axis=1))
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected), abs=1e-4)


def test_no_sample_gives_certainty_or_an_impossible_bound():
    assert estimate(np.zeros(100)) == {"value": 0, "low": -0.03, "high": 0.03}
    assert estimate([0, 1], ["one", "one"], (-2, 2)) == {"value": 0.5, "low": -2, "high": 2}


@pytest.mark.parametrize("freedom", [2, 7, 8, 30, 1000])
def test_t_quantiles(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-3)


def test_las_weighs_its_strata_alike():
    gains, leaking = np.array([[1.0, 1, 1, 0, -1, 0]]), np.array([[1.0, 1, 1, 1, 0, 0]])
    assert mean_of_two_strata(gains, leaking, range(6))["value"] == (3 / 4 - 1 / 2) / 2
    assert mean_of_two_strata(gains, np.ones((1, 6)), range(6))["value"] == pytest.approx(1 / 3)


def test_expected_variance_widens_one_seed_and_gives_way_to_many():
    steady = np.zeros((1, 3000))
    one = estimate(steady, expected_variance=0.05**2, counted=False)
    assert one["high"] == pytest.approx(stats.t.ppf(0.975, 8) * 0.05, abs=1e-3)
    assert (
        estimate(steady.repeat(25, 0), expected_variance=0.05**2, counted=False)["high"]
        < one["high"] / 10
    )
    wild = steady + np.array([[-0.3], [0.0], [0.3]])
    assert width(estimate(wild, expected_variance=0.05**2)) > 2 * width(
        estimate(0 * wild, expected_variance=0.05**2)
    )
