from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, spearmanr

from whyfor.core.errors import InputError
from whyfor.data.cells import CellError
from whyfor.rationales.ratings.agreement import (
    RankingFigures,
    precision_when_keeping,
    rater_agreement,
)
from whyfor.rationales.ratings.learning import Features, cross_predict, folds_of
from whyfor.rationales.ratings.precision import fewest_good, lower_bound, lowest_cut
from whyfor.rationales.ratings.reading import ratings_of, stated_scale, votes_in
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.plain import length
from whyfor.rationales.signals.pool import Texts
from whyfor.rationales.signals.settings import SignalOptions


def read(cells, good=None, out_of=None, scale=None, column="stars"):
    votes = [votes_in(cell, column) for cell in cells]
    return ratings_of(votes, good, out_of, stated_scale(scale, [column]))


@pytest.mark.parametrize(
    "cells, good, wanted, line",
    [
        (["Yes", " no", "TRUE", "👎"], None, [1, 0, 1, 0], "yes"),
        (["1", "0"], None, [1, 0], "1 or more"),
        (["1", "3 stars", "4/5", "★★★★★", "★★☆☆☆"], None, [0, 0, 1, 1, 0], "4 or more"),
        (["2", "4", "5"], None, [0, 1, 1], "4 or more"),
        (["1.4", "3.95", "4.0", "4.8"], None, [0, 0, 1, 1], "4 or more"),
        (["1", "3", "5"], "3+", [0, 1, 1], "3 or more"),
        (["2/2", "2/3", "3 of 4", "0/2"], None, [1, 0, 1, 0], "0.75 or more"),
        (["Yes.", "y", "TRUE", "1", "no"], "yes", [1, 1, 1, 1, 0], "yes"),
        (["yes", "maybe", "no"], "yes", [1, 0, 0], "yes"),
        (["0", "2", "3"], None, [0, 0, 1], "3 or more"),
        (["1/10", "4/10", "5/10", "8"], None, [0, 0, 0, 1], "8 or more"),
        (["80%", "0.8", "20%", "0.3", "1"], None, [1, 1, 0, 0, 1], "0.75 or more"),
        (["80%", "70", "20%"], None, [1, 0, 0], "75 or more"),
        (["60%", "0.6", "0.5"], "60%", [1, 1, 0], "0.6 or more"),
        (["1", "2", "5", "7", "9", "10"], None, [0, 0, 0, 0, 1, 1], "8 or more"),
        (["-2", "0", "1", "2"], None, [0, 0, 1, 1], "1 or more"),
        (["0", "1", "2", "5", "9"], "<1", [1, 0, 0, 0, 0], "under 1"),
        (["0", "2", "3"], 2, [0, 1, 1], "2 or more"),
        (["-1", "0", "3"], "<0", [1, 0, 0], "under 0"),
        (["Fine", "poor", "great"], "fine, great", [1, 0, 1], "fine, great"),
        (["[5, 4]", ["5", "", "1"]], None, [1, 0], "4 or more"),
        ([["y", "y", "n"], ["y", "y", "y"]], None, [0, 1], "yes from 75% of the raters"),
    ],
)
def test_ratings_as_people_write_them(cells, good, wanted, line):
    found = read(cells, good)
    assert (found.good.tolist(), found.line) == (wanted, line)
    assert found.grade[found.good].min() > found.grade[~found.good].max()


@pytest.mark.parametrize(
    "cell",
    [
        *("4,5,3", "4, 5, 3", "4;5;;3", "4|5|3", "[4 5 3]", "[4. 5. nan 3.]", "(4, 5, 3)"),
        "4 - Good; Very good (5); 3: fair",
        "{'ann': 4, 'bo': 5, 'cy': 3}",
        [{"rater": 11, "Stars": 4}, {"user": "bo", "value": 5}, {"rating": 3}],
    ],
)
def test_several_ratings_in_one_cell(cell):
    assert votes_in(cell, "stars") == [4, 5, 3]


@pytest.mark.parametrize("cell", ["", "N/A", "nan", "-", [], "[]", "[null]", "[NaN]"])
def test_a_missing_rating_is_no_zero(cell):
    assert votes_in(cell, "stars") == []


@pytest.mark.parametrize(
    "cells, options, problem",
    [
        (["4,5"], {}, "no rating"),
        ([[{"rater": 11, "mark": 4}]], {}, "records with the fields 'rater', 'mark'"),
        (["4", "skip"], {}, "leave a cell empty"),
        (["2/3", "2/2", "1"], {}, "different totals"),
        (["yes", "maybe"], {}, "no yes or no: 'maybe'"),
        (["yes", "4"], {}, "mix numbers and words"),
        (["fine", "poor"], {"good": "fnie"}, "No rating is 'fnie'"),
        ([*"12345", *["99"] * 6], {}, r"1 to 5, but for 99 \(6 times\)"),
        ([*"12345", "9"], {"good": 4}, "but for 9 "),
        ([*"12345", "-1"], {}, "but for -1 "),
        ([*"0123", "-99"], {}, "but for -99 "),
        ([*"01", "98", "99"], {}, "but for 98 .*, 99 "),
        (["4/5", "7"], {}, "but for 7 "),
        (["80%", "0.8", "70"], {}, "different totals"),
        (["4"], {"scale": "ten"}, "such as 1-10"),
        (["4"], {"out_of": 3}, "count from 0 to 3"),
    ],
)
def test_an_unclear_rating_is_refused(cells, options, problem):
    with pytest.raises((InputError, CellError), match=problem):
        read(cells, **options)


def test_a_stated_scale_holds_whatever_ratings_were_given():
    for cells in (["1/10", "4/10", "5/10"], ["★☆☆☆☆", "★★★☆☆"]):
        assert not read(cells).good.any()
    for stated in ({"scale": "1-10"}, {"column": "Quality (1 to 10)"}, {"column": "n_out_of_10"}):
        assert read([*"12345", "9"], **stated).good.tolist() == [0, 0, 0, 0, 0, 1]


def test_the_figures_are_the_usual_ones_with_ties():
    chance = np.random.default_rng(0)
    stars = chance.integers(1, 6, 80)
    scores, ratings = (stars + chance.normal(0, 2, 80)).round(), read(map(str, stars))
    found, good = RankingFigures.of(scores, ratings, np.arange(80)), stars > 3
    pairs = mannwhitneyu(scores[good], scores[~good]).statistic / good.sum() / (~good).sum()
    precision = np.mean([good[scores >= score].mean() for score in scores[good]])
    assert found.auroc.value == pytest.approx(pairs)
    assert found.average_precision.value == pytest.approx(precision)
    assert found.correlation.value == pytest.approx(spearmanr(scores, stars).statistic)
    assert found.minus(found)[0] == {"value": 0, "low": 0, "high": 0}

    five = np.repeat(np.arange(80), 5)
    copies = RankingFigures.of(scores[five], ratings.of_rows(five), five)
    assert copies.auroc == pytest.approx(found.auroc), "rows of one question narrow nothing"


def test_the_order_of_tied_rows_does_not_count():
    kept = precision_when_keeping(np.zeros(4), np.array([1, 1, 0, 0]), np.array([0.25, 1]))
    assert kept.tolist() == [0.5, 0.5]


def test_alpha_is_krippendorffs():
    """His worked example with four observers and missing values, whose interval alpha is .849."""
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"
    votes = [list(map(float, unit)) for unit in units.split()]
    found = rater_agreement(votes, np.arange(12))
    assert (found.rows, round(found.alpha.value, 3)) == (11, 0.849)
    assert rater_agreement([[1.0], [0.0]], np.arange(2)) is None


def test_a_rating_never_reaches_the_score_of_its_own_question():
    chance = np.random.default_rng(0)
    rated, unrated = (
        [Measured(chance.normal(size=n), vectors=chance.normal(size=(n, 9)))] for n in (60, 30)
    )
    features, grades = Features.of(rated, unrated), chance.random(60)
    questions = np.r_[np.arange(60) // 2, np.arange(30) + 20]
    folds = folds_of(questions, 60)
    before = cross_predict(features, grades, folds)
    after = cross_predict(features, np.where(questions[:60] == 25, 1 - grades, grades), folds)
    assert (before == after)[questions == 25].tolist() == [True] * 3
    assert (before != after).mean() > 0.8


def test_before_any_rating_short_rows_are_not_preferred():
    rows = [SimpleNamespace(rationale="so " * n) for n in (1, 5, 20)]
    shortness = length(Texts(rows, SignalOptions()))
    assert not Features.of([shortness]).prior.any()
    assert np.diff(Features.of([shortness, Measured(np.arange(3.0))]).prior).min() > 0


def test_the_fewest_rows_that_can_promise_a_precision():
    count = fewest_good(0.9)
    bounds = [lower_bound(np.ones(n, bool), np.arange(n), 0) for n in (count - 1, count)]
    assert bounds[0] < 0.9 <= bounds[1]
    assert lower_bound(np.ones(count, bool), np.arange(count) // 4, 0) < 0.7


def test_a_promised_precision_holds_in_nine_trials_of_ten():
    chance, reached = np.random.default_rng(0), []

    def sample(questions):
        """The four rows of a question are much alike."""
        scores = np.repeat(chance.normal(size=questions), 4) + chance.normal(0, 0.3, 4 * questions)
        luck = np.repeat(chance.normal(size=questions), 4) + chance.normal(0, 0.3, 4 * questions)
        return scores, 1.5 * scores + luck > 0

    for _ in range(40):
        (scores, good), (rest, truth) = sample(200), sample(200)
        if cut := lowest_cut(scores, good, np.arange(800) // 4, rest, 0.8)[0]:
            reached.append(truth[rest >= cut.score].mean())
    assert len(reached) > 30 and np.mean(np.array(reached) >= 0.8) >= 0.9
    assert np.mean(reached) < 0.93, "it keeps as many as it can"
