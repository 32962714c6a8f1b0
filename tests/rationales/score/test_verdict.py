"""Verdicts on a stand-in for the models, whose chance of the gold answer each test chooses."""

import html
import json
import math
import random
import re
import shlex
import zlib

import numpy as np
import pytest
from tiny import guessing_game

import whyfor
from whyfor.core.files import uploads_folder
from whyfor.core.intervals import Estimate
from whyfor.data.examples import Example
from whyfor.rationales.score.fine_tunes import Outputs
from whyfor.rationales.score.outcomes import Outcome, Sample
from whyfor.rationales.score.records import CANNOT_DO_TASK, Controls
from whyfor.rationales.score.verdict import Effects, verdict_of
from whyfor.web.settings import ServeSettings


def around(value, margin=0.03):
    return Estimate(value=value, low=value - margin, high=value + margin)


@pytest.mark.parametrize(
    ("sealed", "leak", "others", "expected"),
    [
        (around(0.2), around(0), {}, "helps"),
        (around(0.04), around(0.5), {}, "leaks"),
        (around(0.04), around(0.5), {"help_margin": 0.03}, "helps and leaks"),
        (around(0), around(-0.1), {}, "no effect"),
        (around(0), around(0), {"uses_hint": False}, "inconclusive"),
        (None, around(0), {}, "inconclusive"),
        (None, around(0.3), {}, "leaks"),
        (around(0.04), around(0), {}, "inconclusive"),
        (around(0.2, 0.3), around(0), {}, "inconclusive"),
        (around(0.2), around(0), {"enough_rows": False}, "inconclusive"),
    ],
)
def test_the_verdicts_rule(sealed, leak, others, expected):
    usual = {"leak": leak, "help_margin": 0.05, "enough_rows": True, "uses_hint": True}
    assert verdict_of(sealed, Controls.of(usual | others)) == expected


@pytest.fixture
def answering(monkeypatch):
    """`answering(chance)`: the gold answer gets `chance(setting)`, give or take `noise`.

    The model takes a hint unless it is told not to, and no word is near a choice.
    """
    monkeypatch.setattr(
        "whyfor.rationales.score.sealer.Sealer._stand_ins", lambda _, r: [set()] * len(r)
    )

    def set_up(chance, noise=0.02, takes_hint=True):
        def output(name, item, seed):
            luck = random.Random(zlib.crc32(f"{item.id} {name} {seed}".encode()))
            gold = chance(name) + luck.uniform(-noise, noise)
            gold = 0.99 if takes_hint and name.startswith("bare answer") else gold
            others = (1 - gold) / max(len(item.choices) - 1, 1)
            shares = [math.log(gold if c == item.answer else others) for c in item.choices]
            chosen = shares.index(max(shares))
            written = {"text": item.answer if gold > 0.5 else "", "cut": False, "unknown": False}
            return {"log_probs": shares, "chosen": chosen, **written}

        def run(arms, _settings):
            tests = {}
            for arm in arms:
                for name, items in arm.tests.items():
                    rows = [output(name, item, arm.seed) for item in items]
                    tests.setdefault(name, []).append({"rows": rows, "train_cut": 0})
            return Outputs("fp32", "0" * 7, tests)

        monkeypatch.setattr("whyfor.rationales.score.run.run", run)

    return set_up


def rows_with(rationale, count=1000):
    rows = guessing_game(count)
    return [
        row | {"question": f"which is topic{n}", "rationale": rationale(n)}
        for n, row in enumerate(rows)
    ]


def reason(n):
    return f"topic{n} needs first{n} for second{n} and third{n}"


def own_text_helps(name):
    return 0.7 if name in ("sealed|sealed", "infusion|infusion") else 0.4


def said(result):
    return " ".join(str(result).split())


def test_the_output_leads_with_the_verdict_and_is_short(answering, tiny):
    answering(own_text_helps)
    result = whyfor.score(rows_with(reason), controls=True, model=tiny("t5"))
    assert (result.verdict, result.sealed.value) == ("helps", pytest.approx(0.3, abs=0.01))
    lines = str(result).splitlines()
    assert lines[0] == "These rationales help, and no leak is shown."
    assert "chance (guessing) 0.333" in said(result) and "Next: " in said(result)
    assert len(lines) < 20


@pytest.mark.parametrize("better", ["baseline|baseline", "shuffled|shuffled"])
def test_help_must_beat_both_no_text_and_another_rows(answering, tiny, better):
    answering(lambda name: 0.7 if name == better else own_text_helps(name))
    result = whyfor.score(rows_with(reason), controls=True, model=tiny("t5"))
    assert result.sealed.value == pytest.approx(0, abs=0.01)
    assert "helps" not in result.verdict


@pytest.mark.parametrize("controls", [False, True])
def test_a_model_at_chance_gives_no_finding_and_names_a_stronger_one(answering, tiny, controls):
    answering(lambda name: 0.25, noise=0.2)
    result = whyfor.score(rows_with(reason), controls=controls, model=tiny("t5"))
    assert (result.verdict, result.next_run.model) == (CANNOT_DO_TASK, "flan-t5-base")
    assert "--model flan-t5-base" in result.next_run.command
    both = whyfor.compare({"a": result, "b": result})
    assert {(pair.better, pair.needs) for pair in both.differences} == {(None, "a stronger model")}
    for each in (result, both):
        assert said(each).startswith("This model cannot do the task")
        assert "TREU" not in str(each) and "0.333" in str(each)
        assert result.next_run.command in str(each)


def test_to_copy_the_end_of_a_worked_sum_is_not_to_do_the_task(answering, tiny):
    answering(lambda name: 0.9 if name.startswith("infusion") else 0.28, noise=0.09)
    sums, told = (
        whyfor.score(rows_with(text), controls=True, model=tiny("t5"))
        for text in (lambda n: f"{n} + 7 = {n + 7}", reason)
    )
    assert (sums.verdict, told.verdict) == (CANNOT_DO_TASK, "leaks")
    assert re.search("--model Qwen.* --lora", sums.next_run.command)


@pytest.mark.parametrize(
    ("unaided", "advice"), [(0.5, "a stronger model"), (0.7, "a weaker --model")]
)
def test_no_effect_needs_a_model_that_takes_a_hint(answering, tiny, unaided, advice):
    answering(lambda name: unaided, noise=0.29, takes_hint=False)
    result = whyfor.score(rows_with(reason), controls=True, model=tiny("t5"))
    assert result.verdict == "inconclusive" and advice in said(result)


@pytest.mark.parametrize("fixed_labels", [False, True])
def test_chance_is_the_commonest_answer_where_that_beats_guessing(answering, tiny, fixed_labels):
    answering(own_text_helps)
    rows = labelled() if fixed_labels else rows_with(reason)
    rows = [row | {"answer": row["choices"][n % 5 == 0]} for n, row in enumerate(rows)]
    result = whyfor.score(rows[:200], eval=rows[200:], model=tiny("t5"))
    assert (result.chance, result.chance_is) == (0.8, "commonest answer")


def test_sealed_text_that_misleads_is_no_leak(answering, tiny):
    answering(lambda name: 0.2 if name in ("sealed|sealed", "shuffled|shuffled") else 0.5)
    result = whyfor.score(rows_with(reason), controls=True, model=tiny("t5"))
    assert (result.verdict, result.controls.leak.value) == ("no effect", pytest.approx(0, abs=0.01))


def test_a_small_gain_is_not_called_none(answering, tiny):
    answering(lambda name: 0.63 if name in ("sealed|sealed", "infusion|infusion") else 0.6)
    result = whyfor.score(rows_with(reason), controls=True, model=tiny("t5"))
    assert result.verdict == "no effect" and "too little to count" in said(result)


@pytest.mark.parametrize(
    ("sealed", "advice"),
    [(0.5, "Ask for reasons"), (0.525, "too little to count"), (0.555, "cannot tell whether")],
)
def test_a_leak_condemns_no_text_that_may_also_help(answering, tiny, sealed, advice):
    gold = {"infusion|infusion": 0.8, "sealed|sealed": sealed}
    answering(lambda name: gold.get(name, 0.5), noise=0.19 if sealed == 0.555 else 0.02)
    rows = 100 if sealed == 0.555 else None
    result = whyfor.score(rows_with(reason), controls=True, model=tiny("t5"), eval_rows=rows)
    assert result.verdict == "leaks" and advice in said(result), result.sealed
    assert ("next_run" in result) == (sealed == 0.555)


def test_a_comparison_names_the_column_that_is_beyond_the_model(answering, tiny):
    def scored(told):
        answering(lambda name: told if name == "infusion|infusion" else 0.25)
        return whyfor.score(rows_with(reason), model=tiny("t5"))

    both = whyfor.compare({"facts": scored(0.25), "answers": scored(0.9)})
    assert "With facts this model cannot do the task" in said(both)


def labelled(count=1000):
    labels = ["yes", "no"]
    return [
        row | {"choices": labels, "answer": labels[n % 2]}
        for n, row in enumerate(rows_with(reason, count))
    ]


def test_fixed_labels_get_no_figure_that_reads_as_harm(answering, tiny, tmp_path):
    answering(lambda name: {"infusion|infusion": 0.9, "shuffled|shuffled": 0.8}.get(name, 0.6))
    result = whyfor.score(labelled(), controls=True, model=tiny("t5"))
    assert (result.verdict, result.sealed) == ("leaks", None)
    assert result.to_dict()["sealed"] is None
    assert "help withheld" in said(result)
    assert result.controls.withheld in said(result)
    both = whyfor.compare({"a": result, "b": result})
    assert [pair.measure for pair in both.differences] == ["treu"]
    for each in (result, both):
        each.save(tmp_path / "report.html")
        assert "-2.000" not in (tmp_path / "report.html").read_text() + str(each)


def test_a_lean_toward_one_label_widens_no_interval():
    rows = [
        Example(str(n), "q", ("yes", "no"), ("yes", "no")[n % 2], "", str(n)) for n in range(200)
    ]
    leaning = {"shuffled|shuffled": [0.1, 0.9], "sealed|sealed": [0.6, 0.6]}
    names = ("baseline|baseline", "infusion|infusion", "bare answer|bare answer", *leaning)
    chances = {name: np.tile(leaning.get(name, [0.4, 0.4]), (1, 100)) for name in names}
    outcomes = {name: Outcome([], each > 0.5, np.log(each)) for name, each in chances.items()}
    assert Effects.of(Sample({0: rows}, rows), outcomes, True).help == pytest.approx(0.1)


def test_facts_that_lean_a_little_toward_their_label_still_help(answering, tiny):
    gains = {"sealed|sealed": 0.07, "infusion|infusion": 0.07, "shuffled|shuffled": 0.035}
    answering(lambda name: 0.6 + gains.get(name, 0))
    result = whyfor.score(labelled(), controls=True, model=tiny("t5"))
    assert (result.verdict, result.sealed.value) == ("helps", pytest.approx(0.07, abs=0.01))


def test_fixed_labels_can_still_show_help(answering, tiny):
    answering(own_text_helps)
    result = whyfor.score(labelled(), controls=True, model=tiny("t5"))
    assert (result.verdict, result.controls.withheld) == ("helps", None)


@pytest.mark.parametrize("flags", [("--eval-rows", 120), ("--train-rows", 20, "--eval-rows", 20)])
def test_inconclusive_gives_a_command_that_settles_it(answering, tiny, cli, write, flags):
    answering(lambda name: 0.5, noise=0.3 if flags[1] == 120 else 0.02)
    file = write("my rows.jsonl", "\n".join(map(json.dumps, rows_with(reason, 3000))))
    asked = ("score", file, "--controls", "--model", tiny("t5"), "--seeds", "7,", *flags)
    first = json.loads(cli(*asked, "--json").out)
    assert first["verdict"] == "inconclusive", (first["sealed"], first["controls"]["leak"])
    advice = first["next_run"]
    assert (first["verdict"], advice["minutes"]) == ("inconclusive", 1)
    assert advice["command"] in cli(*asked).out
    second = json.loads(cli(*shlex.split(advice["command"])[1:], "--json").out)
    assert second["verdict"] == "no effect"
    assert (second["rows"]["eval"], len(second["seeds"])) == (advice["eval_rows"], advice["seeds"])
    assert second["seeds"][0] == 7


@pytest.mark.parametrize(("borrowed", "verdict"), [(0.7, "no effect"), (0.9, "inconclusive")])
def test_fixed_labels_have_no_effect_only_beside_a_fair_control(answering, tiny, borrowed, verdict):
    answering(lambda name: borrowed if name == "shuffled|shuffled" else 0.7)
    result = whyfor.score(labelled(), controls=True, model=tiny("t5"))
    assert (result.verdict, result.sealed is None) == (verdict, verdict == "inconclusive")


def test_too_small_a_run_is_told_only_what_it_lacks(answering, tiny):
    answering(own_text_helps)
    rows = [row | {"topic": f"t{n % 20}"} for n, row in enumerate(rows_with(reason))]
    few_scored, few_taught, few_groups = (
        whyfor.score(rows, controls=True, model=tiny("t5"), **options)
        for options in (
            {"train_rows": 150, "eval_rows": 20},
            {"train_rows": 20},
            {"eval_rows": 120, "group": "topic"},
        )
    )
    assert (few_scored.next_run.train_rows, few_scored.next_run.eval_rows) == (150, 200)
    assert "A run with 800 training rows" in said(few_taught)
    assert "what is cached" not in str(few_taught)
    assert "next_run" not in few_groups


def test_a_small_file_is_told_how_much_more_it_needs(answering, tiny):
    answering(lambda name: 0.53 if name == "sealed|sealed" else 0.5, noise=0.46)
    result = whyfor.score(rows_with(reason, 500), controls=True, model=tiny("t5"), seeds=3)
    assert (result.verdict, "next_run" in result) == ("inconclusive", False)
    assert re.search(r"about [\d,]+ evaluation rows and \d+ seeds", " ".join(str(result).split()))


def test_an_effect_at_the_margin_is_not_promised_a_verdict(answering, tiny):
    answering(lambda name: 0.649 if name == "infusion|infusion" else 0.6)
    one, three = (
        whyfor.score(rows_with(reason), controls=True, model=tiny("t5"), seeds=seeds)
        for seeds in (1, 3)
    )
    assert (one.next_run.should_settle, one.next_run.seeds) == (False, 3)
    assert (three.verdict, "next_run" in three) == ("inconclusive", False)
    assert "so near its margin" in said(three)


def test_a_gap_within_the_spread_of_seeds_names_no_winner(answering, tiny):
    def scored(gain):
        answering(lambda name: 0.34 + gain * (name == "infusion|infusion"), noise=0.2)
        return whyfor.score(rows_with(reason, 5000), model=tiny("t5"))

    base = scored(0)
    near, far = (whyfor.compare([scored(gain), base]).differences[0] for gain in (0.03, 0.2))
    assert (near.better, near.needs, far.better) == (None, "seeds", "score 1")
    assert near.seeds_needed > 1


def test_a_group_that_runs_through_both_splits_still_leaves_rows_to_score(answering, tiny):
    answering(own_text_helps)
    rows = [row | {"writer": f"w{n % 3}"} for n, row in enumerate(rows_with(reason, 40))]
    again = rows[0] | {"id": "again"}
    result = whyfor.score(rows[:30], eval=[*rows[30:], again], group="writer", model=tiny("t5"))
    assert (result.rows.eval, result.rows.also_in_training) == (10, 1)
    assert any("--group" in warning for warning in result.warnings)


def test_rows_whose_question_is_trained_on_are_left_out_and_counted(answering, tiny):
    answering(own_text_helps)
    rows = rows_with(reason, 40)
    again = [row | {"id": "again", "question": row["question"].upper()} for row in rows[:1]]
    result = whyfor.score(rows[:30], eval=rows[30:] + again, model=tiny("t5"))
    assert (result.rows.eval, result.rows.also_in_training) == (10, 1)
    assert "again" not in {row.id for row in result.per_row}
    assert "1 row with a training row's question left out" in str(result)
    with pytest.raises(whyfor.InputError, match="10 of the 10 rows to score share a question"):
        whyfor.score(rows[:30], eval=rows[:10], model=tiny("t5"))


@pytest.mark.parametrize("kind", ["generate", "open", "groups"])
def test_controls_that_are_asked_fewer_rows_reach_every_export(answering, tiny, tmp_path, kind):
    answering(own_text_helps)
    rows = [row | {"pair": f"p{n // 2}"} for n, row in enumerate(rows_with(reason, 530))]
    options = {"generate": {"predict": "generate"}, "groups": {"group": "pair", "seeds": 2}}
    if kind == "open":
        rows = [{key: row[key] for key in ("question", "rationale")} for row in rows]
        rows = [row | {"answer": f"name{n}"} for n, row in enumerate(rows)]
    result = whyfor.score(
        rows[:100], eval=rows[100:], controls=True, model=tiny("t5"), **options.get(kind, {})
    )
    assert result.verdict == "helps"
    for each in (result, whyfor.compare({"a": result, "b": result})):
        assert len(each.to_pandas()) == 430
        for suffix in ("html", "csv", "json"):
            each.save(tmp_path / f"result.{suffix}")
        assert str(whyfor.load(tmp_path / "result.json")) == str(each)


def test_the_page_shows_the_next_run(answering, tiny):
    from fastapi.testclient import TestClient

    from whyfor.web.guard import Access
    from whyfor.web.server import create_app

    client = TestClient(create_app(ServeSettings(), Access()), base_url="http://127.0.0.1")
    rows = rows_with(reason)
    id = client.post("/api/uploads?name=rows.json", json=rows).json()["id"]
    answering(lambda name: 0.5, noise=0.3)
    file = uploads_folder() / id / "rows.json"
    score = whyfor.score(file, controls=True, model=tiny("t5"), eval_rows=20)

    (run,) = client.get("/api/runs").json()
    report = html.unescape(client.get(f"/runs/{run['id']}/report").text)
    assert score.next_run.command in report
    assert '<p class="caveat">Next: A run with' in report
    assert "A run with" not in run["verdict"]
