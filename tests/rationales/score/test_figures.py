import numpy as np
import pytest

from whyfor.data.examples import Example
from whyfor.rationales.score.outcomes import Outcome, Sample
from whyfor.rationales.score.records import BB, BI, IB, II
from whyfor.rationales.score.treu import simulatability, treu, treu_figures
from whyfor.text.checking.choices import choice_written

# BB, IB, II, Simulatability, TREU: T5-base, then BART-base.
TABLE_3 = [
    (0.572, 0.746, 0.989, 0.174, 0.591),
    (0.608, 0.610, 0.803, 0.002, 0.197),
    (0.695, 0.645, 0.878, -0.05, 0.133),
    (0.907, 0.676, 0.981, -0.231, -0.157),
    (0.88, 0.527, 0.949, -0.353, -0.284),
    (0.428, 0.438, 0.901, 0.010, 0.483),
    (0.443, 0.449, 0.700, 0.006, 0.263),
    (0.512, 0.486, 0.790, -0.026, 0.252),
    (0.888, 0.658, 0.978, -0.23, -0.14),
    (0.812, 0.596, 0.864, -0.216, -0.164),
]


@pytest.mark.parametrize(("bb", "ib", "ii", "expected_simulatability", "expected_treu"), TABLE_3)
def test_the_papers_table_3(bb, ib, ii, expected_simulatability, expected_treu):
    assert simulatability(bb, ib) == pytest.approx(expected_simulatability)
    assert treu(bb, ib, ii) == pytest.approx(expected_treu)


def test_class_scores_sum_to_the_total():
    labels = ("yes", "no")
    rows = [
        Example(str(n), "q", labels, a, "r", str(n)) for n, a in enumerate(["yes"] * 3 + ["no"])
    ]
    right = {BB: [1, 0, 0, 1], IB: [1, 1, 0, 0], II: [1, 1, 1, 1], BI: [0, 0, 0, 1]}
    outcomes = {k: Outcome([], np.array([v], dtype=float), np.zeros(0)) for k, v in right.items()}
    figures = treu_figures(Sample({0: rows}, rows), outcomes, labels)
    assert figures["accuracy"] == {BB: 0.5, IB: 0.5, II: 1.0, BI: 0.25}
    assert {k: e["value"] for k, e in figures["by_class"].items()} == {"yes": 1, "no": -1}
    assert figures["class_rows"] == {"yes": 3, "no": 1}
    assert figures["treu"]["value"] == (3 * 1 + 1 * -1) / 4
    assert figures["ceiling"] == 1


def test_a_repeated_gold_choice_is_right_in_either_place():
    row = Example("1", "q", ("a", "b", "a"), "a", "r", "1")
    output = {"chosen": 2, "log_probs": np.log([0.3, 0.1, 0.3]).tolist()}
    outcome = Outcome.of([row], [{"rows": [output]}])
    assert outcome.right.tolist() == [[1]]
    assert np.exp(outcome.log_prob) == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("text", "index"),
    [("New  York.", 0), ("us", 2), ("US", 1), ("-1", 4), ("1.", 3), ("york", None), ("", None)],
)
def test_generated_text_is_matched_to_a_choice(text, index):
    assert choice_written(text, ["new york", "US", "us", "1", "-1"]) == index
