import json

import pytest
from tiny import FILLER, FRUITS, guessing_game

import whyfor
from whyfor.scoring.controls import verdict

#: A fact about each fruit, from which a model can learn to tell it.
FACTS = dict(zip(FRUITS, FILLER, strict=False))


def game(count):
    return [row | {"reason": f"it is {FACTS[row['answer']]}"} for row in guessing_game(count)]


@pytest.mark.slow
def test_a_reason_helps_and_a_giveaway_leaks(tiny, trainings):
    rows = [
        row
        | {"question": "which is it"}
        | {k: f"{row[k].split()[-1]} " * 4 for k in ("reason", "tells")}
        for row in game(600)
    ]
    options = {"model": tiny("t5"), "epochs": 3, "learning_rate": 4e-3, "precision": "fp32"}
    result = whyfor.compare(
        rows, rationale=["reason", "tells"], controls=True, group="id", **options
    )
    reason, tells = result.columns.values()
    assert (reason["verdict"], tells["verdict"]) == ("helps", "leaks")
    assert tells["sealed"]["value"] == 0
    assert (
        reason["controls"]["naming_accuracy"]["value"],
        tells["controls"]["naming_accuracy"]["value"],
    ) == pytest.approx((1 / 3, 1))
    assert tells["controls"]["information"]["low"] > 0
    assert [d["better"] for d in result.differences if d["measure"] == "sealed"] == ["reason"]
    assert trainings.count("Baseline") == trainings.count("bare answer") == 1
    assert {row["effect"] for row in result.per_row["tells"]} <= {"leaked", "no change", "hurt"}


def around(value, margin=0.03):
    return {"value": value, "low": value - margin, "high": value + margin}


@pytest.mark.parametrize(
    ("sealed", "leak", "expected"),
    [
        (around(0.2), around(0), "helps"),
        (around(0.04), around(0.5), "leaks"),
        (around(0.2), around(0.2), "helps and leaks"),
        (around(0), around(-0.1), "no effect"),
        (around(0.04), around(0), "inconclusive"),
        (around(0.2, 0.3), around(0), "inconclusive"),
    ],
)
def test_the_verdicts_rule(sealed, leak, expected):
    assert verdict(sealed, leak) == expected


def test_too_few_rows_are_inconclusive(tiny):
    result = whyfor.score(game(30), rationale="tells", controls=True, model=tiny("t5"))
    assert result.verdict == "inconclusive"
    assert "a verdict needs 100 rows" in str(result)


def test_saved_scores_compare_unless_their_signatures_differ(cli, tiny, tmp_path):
    for name, column, epochs in (("a", "tells", 1), ("b", "noise", 1), ("c", "noise", 2)):
        result = whyfor.score(game(30), rationale=column, model=tiny("t5"), epochs=epochs)
        result.save(tmp_path / f"{name}.json")
    run = cli("compare", tmp_path / "a.json", tmp_path / "b.json", "--json")
    document = json.loads(run.out)
    (difference,) = document["differences"]
    scores = [document["columns"][name]["treu"]["value"] for name in "ab"]
    assert difference["value"] == pytest.approx(scores[0] - scores[1])
    assert "cannot tell apart" in cli("compare", tmp_path / "a.json", tmp_path / "b.json").out

    refused = cli("compare", tmp_path / "a.json", tmp_path / "c.json")
    assert refused.code == 2
    assert "they differ in epochs (1 and 2)" in refused.err


def test_a_wrong_column_is_refused_before_any_training(tiny, trainings):
    with pytest.raises(whyfor.InputError, match=r"no column 'why'.*'noise'"):
        whyfor.compare(game(30), rationale=["tells", "why"], model=tiny("t5"))
    assert trainings == []
