"""Scores of each method open, compare with their like, and refuse to compare with another's.

Each is a tiny model's `score(controls=True)` on `stored/1/rows.json`, the first by commit 63da8b1.
"""

import json
from collections import Counter
from pathlib import Path

import pytest

import whyfor

STORED = Path(__file__).parent / "stored"
FIRST, SECOND, THIRD = (STORED / f"{method}-verdict/score.json" for method in (1, 2, 3))


@pytest.mark.parametrize(("path", "method"), [(FIRST, 1), (SECOND, 2), (THIRD, 3)])
def test_a_score_opens_and_compares_with_its_like(path, method):
    score = whyfor.load(path)
    assert score.controls.method_version == method
    assert ("leave out how seeds vary" in score._page()) == (method == 1)
    assert (score.chance, score.chance_is) == (pytest.approx(1 / 3), "guessing")
    helped = [row.help[0] for row in score.per_row]
    assert sum(helped) / len(helped) == pytest.approx(score.sealed.value, abs=1e-3)
    both = whyfor.compare({"a": score, "b": score}, controls=True)
    assert [(pair.measure, pair.value) for pair in both.differences] == [("treu", 0), ("sealed", 0)]


def test_two_methods_do_not_compare():
    reasons = r"the prompt \(1 and 2\).*method of the controls \(1 and 2\).*different methods"
    with pytest.raises(whyfor.InputError, match=reasons):
        whyfor.compare([FIRST, SECOND])


def test_a_score_of_the_second_method_opens_with_its_standings():
    score = whyfor.load(SECOND)
    assert Counter(row.standing for row in score.per_row) == score.controls.standings
    assert all(f"whose standing is {name}" in score._page() for name in score.controls.standings)


def test_a_figure_that_was_stored_as_withheld_opens_as_null(write):
    stored = json.loads(SECOND.read_bytes()) | {"sealed": {"value": 0, "low": -2, "high": 2}}
    stored["controls"]["withheld"] = "The labels are fixed."
    assert whyfor.load(write("old.json", json.dumps(stored))).sealed is None
