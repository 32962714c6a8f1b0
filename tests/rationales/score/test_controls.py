import json

import pytest
from tiny import guessing_game

import whyfor
from whyfor.samples.demo import SAMPLES


@pytest.mark.slow
def test_with_the_default_model_facts_help_and_praise_only_leaks():
    facts, praise = (
        whyfor.score(SAMPLES / f"synthetic_{name}.csv", controls=True)
        for name in ("facts", "praise")
    )
    assert facts.model == "google/flan-t5-base"
    assert ("helps" in facts.verdict, praise.verdict) == (True, "leaks")
    assert facts.sealed.value > 0.1 > abs(praise.sealed.value)
    assert [pair.better for pair in whyfor.compare([facts, praise]).differences][-1] == "score 1"


def test_the_controls_read_what_convert_shows(tiny):
    rows = [row | {"rationale": f"{row['noise']} {row['tells']}"} for row in guessing_game(30)]
    encoder = {"encoder": tiny("roberta")}
    result = whyfor.score(rows, controls=True, model=tiny("flan"), **encoder)
    shown = {row.id: row.sealed for row in whyfor.convert(rows, sealed=True, **encoder)}
    assert all(row.sealed == shown[row.id] != row.rationale for row in result.per_row)
    assert "|blocks:top|prompt:3|controls:3|encoder:" in result.signature


def test_too_few_rows_are_inconclusive(tiny):
    result = whyfor.score(guessing_game(30), rationale="tells", controls=True, model=tiny("t5"))
    assert result.verdict == "inconclusive"
    assert "a verdict needs 100 rows" in str(result)


def test_saved_scores_compare_unless_their_signatures_differ(cli, tiny, tmp_path):
    for name, column, epochs in (("a", "tells", 1), ("b", "noise", 1), ("c", "noise", 2)):
        result = whyfor.score(guessing_game(30), rationale=column, model=tiny("t5"), epochs=epochs)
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
        whyfor.compare(guessing_game(30), rationale=["tells", "why"], model=tiny("t5"))
    assert trainings == []
