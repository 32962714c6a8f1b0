import pytest
from scipy.stats import binomtest

from whyfor.core.intervals import share
from whyfor.web.judging import panel_figures


def test_a_panel_worked_out_separately():
    votes = ["www", "wwl", "wtl", "lll", "ttw"]
    names = {"w": "win", "t": "tie", "l": "loss"}
    found = panel_figures([[names[vote] for vote in each] for each in votes])
    assert [o["count"] for o in found["outcomes"].values()] == [2, 2, 1]
    assert found["no_majority"] == 1
    observed, by_chance = (1 + 1 / 3 + 0 + 1 + 1 / 3) / 5, (7**2 + 3**2 + 5**2) / 15**2
    assert found["agreement"]["value"] == pytest.approx(observed)
    assert found["kappa"]["value"] == pytest.approx((observed - by_chance) / (1 - by_chance))
    assert -1 <= found["kappa"]["low"] < found["kappa"]["value"] < found["kappa"]["high"] <= 1


def test_a_foregone_tie_is_counted_and_lifts_no_agreement():
    found = panel_figures([["win", "loss"], ["win", "win"]], [["tie", "tie"]])
    assert (found["judged"], found["votes"], found["outcomes"]["tie"]["count"]) == (3, 6, 2)
    assert found["agreement"]["value"] == 0.5


@pytest.mark.parametrize("votes", [[], [["win"], [], ["loss"]]])
def test_agreement_needs_two_judges_of_one_question(votes):
    found = panel_figures(votes)
    assert found["agreement"] is None and found["kappa"] is None


@pytest.mark.parametrize("count", [0, 7, 40])
def test_a_share_has_wilsons_interval(count):
    found, reference = share(count, 40), binomtest(count, 40).proportion_ci(method="wilson")
    assert (found["low"], found["high"]) == pytest.approx(tuple(reference), abs=1e-6)
