import json
import random

import numpy as np
import pytest
from rated import rated_rows, tiny_models

import whyfor

WORDS = {"rating": "stars", "signal": "overlap"}


def unrated(rows):
    return [{key: cell for key, cell in row.items() if key != "stars"} for row in rows]


def share_good(result, rows):
    return np.mean([rows[row.position]["stars"] > 3 for row in result.per_row if row.kept])


def test_it_learns_a_taste_and_ranks_the_unrated(cli, write, tmp_path):
    rows = rated_rows(60, seed=1)
    data = write("all.json", json.dumps(unrated(rows)))
    ratings = ["--ratings", write("rated.json", json.dumps(rated_rows(200))), "--rating", "stars"]
    reports = [part for end in ("json", "html") for part in ("--report", tmp_path / f"r.{end}")]
    flags = ["--signal", "overlap", "--keep", 0.35, "--out", tmp_path / "kept.csv"]
    run = cli("select", data, *ratings, *flags, *reports)
    assert "beats chance and length" in " ".join(run.out.split())
    result = whyfor.load(tmp_path / "r.json")
    assert share_good(result, rows) == 1
    sizes, precisions = zip(*(point.values() for point in result.learning.curve), strict=True)
    assert sizes == (26, 50, 100, 200) and precisions[0] < precisions[-1]

    run = cli("select", data, *ratings, "--out", ratings[1])
    assert run.code == 2 and "replace the input" in run.err


def test_the_usual_signals_and_ratings_in_the_data_itself(tiny):
    rows = rated_rows(40) + unrated(rated_rows(10, seed=1))
    result = whyfor.select(rows, rating="stars", **tiny_models(tiny))
    assert (result.learning.ratings.rated, result.learning.ratings.missing) == (40, 10)
    assert "entailment" in result.signals and all(0 < row.score < 1 for row in result.per_row)


def test_it_says_where_the_raters_like_what_the_audit_drops():
    rows = rated_rows(60)
    for row in [row for row in rows if row["stars"] > 3][:8]:
        row["rationale"] = ""
    (warning,) = whyfor.validate(rows, rating="stars", signal="overlap,learned").warnings
    assert warning.startswith("8 of the") and "--ignore empty" in warning


def test_a_fault_that_is_ignored_costs_rated_chains_nothing():
    def chains(rows):
        loop = " So we go round the road again and again." * 4
        return [
            {
                "question": row["question"],
                "rationale": f"{row['rationale']}{loop * (row['stars'] > 3)}\nThe answer is 7.",
                "stars": row["stars"],
            }
            for row in rows
        ]

    rows, rated = chains(rated_rows(20, seed=1)), chains(rated_rows(60))
    strict, lenient = (
        whyfor.select(unrated(rows), ratings=rated, ignore=ignore, **WORDS)
        for ignore in ([], ["repetition"])
    )
    assert any("--ignore repetition" in warning for warning in strict.warnings)
    assert not any("--ignore repetition" in warning for warning in lenient.warnings)
    assert strict.learning.agreement["learned"].auroc.value < 0.1
    assert lenient.learning.agreement["learned"].auroc.value > 0.9


def test_a_question_that_was_rated_cannot_be_recognised():
    """Both rows of a question have one rating by lot, and a word that no other row has."""
    chance, rows = random.Random(0), rated_rows(200)
    for number, pair in enumerate(zip(rows[::2], rows[1::2], strict=True)):
        stars, name = chance.choice((1, 5)), " ".join(f"w{number}x{n}" for n in range(9))
        for row in pair:
            row |= {"stars": stars, "rationale": f"{row['rationale']} {name}"}
    result = whyfor.validate(rows[::2], ratings=rows, **WORDS)
    for found in (result.signals, result.learning.agreement):
        assert found["learned"].auroc.value < 0.65
    assert "not shown to beat chance" in " ".join(str(result).split())


def test_a_precision_target_keeps_what_the_ratings_support():
    rows, options = rated_rows(300, seed=1), {"rating": "stars", "signal": "reward"}
    strict, lenient = (
        whyfor.select(unrated(rows), ratings=rated_rows(500), precision_target=target, **options)
        for target in (0.85, 0.6)
    )
    assert share_good(strict, rows) >= 0.85 and share_good(lenient, rows) >= 0.6
    assert 100 < strict.rows.kept < lenient.rows.kept
    assert strict.rule.threshold == strict.learning.promise.threshold
    assert "At least 85% of the kept rows" in " ".join(str(strict).split())

    none = whyfor.select(rows[:20], ratings=rated_rows(60), precision_target=0.95, **options)
    assert (none.reasons, none.learning.promise.threshold) == ({"not_promised": 20}, None)
    assert "No rows can be promised at a precision of 0.95" in " ".join(str(none).split())


@pytest.mark.parametrize(
    "options, problem",
    [
        ({"ratings": []}, "--ratings needs --rating"),
        ({"precision_target": 0.9}, "rests on ratings"),
        ({"precision_target": 90, **WORDS}, "below 1"),
        ({"precision_target": 0.9, "keep": 0.5, **WORDS}, "Leave out --keep"),
        ({"ratings": [{"id": "r0-0", "stars": 4}], **WORDS}, "only their ids, join it"),
        (WORDS, "At least 10 good and 10 bad are needed"),
    ],
)
def test_what_learning_needs(options, problem):
    with pytest.raises(whyfor.InputError, match=problem):
        whyfor.select(rated_rows(12), **options)
