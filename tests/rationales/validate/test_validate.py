import json
import random

import pytest
from rated import rated_rows, tiny_models

import whyfor


def test_it_tells_a_good_signal_from_noise(cli, write, tmp_path):
    chance = random.Random(1)
    rows = [row | {"noise": chance.random()} for row in rated_rows(120)]
    rows[0]["stars"], rows[1]["stars"] = "", "n/a"
    rows[2] |= {"stars": 5, "reward": -9, "rationale": "<img src=x> \x1b[2J is so very odd"}
    data = write("rows.jsonl", "\n".join([*map(json.dumps, rows), "{broken"]))
    outs = [part for end in ("json", "html", "csv") for part in ("--out", tmp_path / f"v.{end}")]
    run = cli("validate", data, "--rating", "Stars", "--signal", "noise,reward", *outs)
    assert "Only reward beats both chance and length" in run.out
    assert "With no rating: 2. Not readable: 1." in run.out and "\x1b" not in run.out

    result = whyfor.load(tmp_path / "v.json")
    assert {"chance", "length"} < set(result.signals)
    assert result.signals["chance"].average_precision.value == pytest.approx(
        sum(row["stars"] > 3 for row in rows[2:]) / 118
    )
    assert result.signals["noise"].over_chance.low < 0 < result.signals["reward"].over_length.low
    gap = result.differences[0]
    assert (gap.first, gap.second) == ("reward", "noise") and gap.auroc.low > 0.2
    assert result.disagreements[0].id == rows[2]["id"]
    page = (tmp_path / "v.html").read_text()
    assert "share of the rows that are kept" in page and "<img" not in page
    assert len((tmp_path / "v.csv").read_text().splitlines()) == 1 + len(result.to_pandas()) == 119


def test_the_page_marks_the_answer():
    rows = [row | {"rationale": f"Salt {row['answer']} melts ice."} for row in rated_rows(30)]
    page = whyfor.validate(rows, rating="stars", signal="reward")._report().page_rows()
    assert page["rows"][0]["cells"][3]["pieces"] == ["Salt ", rows[0]["answer"], " melts ice."]


def test_the_rival_prefers_long_rows_where_the_raters_do():
    rows = [r | {"rationale": r["rationale"] + " So wet." * r["stars"] * 3} for r in rated_rows(40)]
    result = whyfor.validate(rows, rating="stars", signal="reward")
    assert result.signals["-length"].auroc.value == 1
    said = " ".join(str(result).split())
    assert "No signal is shown to beat length" in said and "preferring long rows 1.000" in said


def test_raters_in_columns_lists_rows_or_counts_are_read_alike():
    chance, rows = random.Random(0), rated_rows(40)
    votes = [[int((r["stars"] > 3) != (chance.random() < 0.2)) for _ in "abc"] for r in rows]
    both = list(zip(rows, votes, strict=True))
    layouts = [
        ([r | dict(zip("xyz", v, strict=True)) for r, v in both], {"rating": "x,y,z"}),
        ([r | {"ok": v} for r, v in both], {"rating": "ok"}),
        ([r | {"ok": sum(v)} for r, v in both], {"rating": "ok", "out_of": 3}),
        (
            [r | {"ok": v[n], "who": n} for n in range(3) for r, v in both],
            {"rating": "ok", "rater": "who"},
        ),
    ]
    first, *others = (whyfor.validate(data, signal="reward", **how) for data, how in layouts)
    assert first.raters.most_raters == 3 and 0.2 < first.raters.alpha.value < 0.7
    assert "Two raters of a row agree" in str(first)
    for other in others:
        assert (other.raters, other.signals) == (first.raters, first.signals)
        assert not other.warnings
    unnamed = whyfor.validate(layouts[-1][0], rating="ok", signal="reward")
    assert (unnamed.raters, unnamed.signals) == (first.raters, first.signals)


def test_a_stock_question_is_told_apart_by_its_choices():
    rows = [
        row | {"question": "Which is odd?", "choices": [row["answer"], f"stone {n // 2}"]}
        for n, row in enumerate(rated_rows(40))
    ]
    assert whyfor.validate(rows, rating="stars", signal="reward").ratings.questions == 20


def test_numbers_as_a_spreadsheet_of_another_locale_saves_them(write):
    stars = ["4,5", "1", "\uff15", "2.5E+00"] * 3
    lines = [f"Why {n}?;a{n};It rains on day {n}.;{s};\u2212{n},25" for n, s in enumerate(stars)]
    data = write("rated.csv", "\n".join(["question;answer;rationale;stars;reward", *lines]))
    rows = whyfor.validate(data, rating="stars", signal="reward").per_row[:4]
    assert [row.rating for row in rows] == [4.5, 1, 5, 2.5]
    assert [row.signals["reward"] for row in rows] == [-0.25, -1.25, -2.25, -3.25]


def test_ratings_called_label_are_not_taken_for_the_answer():
    rows = [
        {"problem": f"Twice {n}?", "label": n % 2 - 1}
        | {"steps": [f"2 * {n} = {2 * n + n % 2}", f"So \\boxed{{{2 * n}}}."]}
        for n in range(10, 30)
    ]
    result = whyfor.validate(rows, rating="label", good="<0", signal="arithmetic")
    assert result.signals["arithmetic"].auroc.value == 1
    assert {row.answer for row in result.per_row} == {""}


def test_by_default_it_tests_ours_and_what_select_gives(tiny):
    rows, options = rated_rows(24), tiny_models(tiny)
    rows[3]["rationale"], rows[4]["rationale"] = "", rows[4]["answer"]
    result = whyfor.validate(rows, rating="stars", **options)
    assert {"overlap", "nearness", "entailment", "fluency", "select"} < set(result.signals)
    selected = whyfor.select(rows, **options).per_row
    assert [row.signals["select"] for row in result.per_row] == [row.score for row in selected]


@pytest.mark.parametrize(
    "stars, options, problem",
    [
        ([5] * 20, {}, "All 20 ratings .* are the same. At least 5 good and 5 bad"),
        ([5] * 2 + [1] * 18, {}, "Rate 3 more good"),
        ([1, 5] * 9 + [99], {}, "run from 1 to 5, but for 99"),
        ([""] * 20, {}, "No row .* has a rating"),
        ([1, 5] * 4, {"good": 9}, "5 more good"),
        ([1, 5] * 10, {"group": "same"}, "about 1 question"),
        ([1, 5] * 7, {"signal": "learned"}, "At least 10 good and 10 bad"),
        ([1, 5] * 10, {"signal": "stars"}, "cannot be a --signal too"),
        ([1, 5] * 10, {"rating": "grade"}, "no column 'grade', which --rating names"),
        ([1, "4,5"] * 10, {}, "row 2: 'stars' is '4,5'"),
    ],
)
def test_ratings_that_cannot_tell_are_refused(stars, options, problem):
    rows = [r | {"stars": s, "same": 1} for r, s in zip(rated_rows(20), stars, strict=False)]
    with pytest.raises(whyfor.InputError, match=problem):
        whyfor.validate(rows, **{"rating": "stars", "signal": "reward"} | options)


def test_the_select_signal_drops_long_rows_as_select_does(tiny):
    rows = rated_rows(30)
    rows[0]["rationale"] += " " + " ".join(f"word{n}" for n in range(40))
    options = {"rating": "stars", "signal": "select", "nearness_model": tiny("roberta")}
    first, limited = (whyfor.validate(rows, **options, max_length=n) for n in (None, 40))
    assert first.per_row[0].signals["select"] > 0 == limited.per_row[0].signals["select"]


def test_each_training_flag_reaches_the_usefulness_signal(tiny, monkeypatch):
    def run(_, config):
        raise LookupError(config)

    monkeypatch.setattr("whyfor.rationales.signals.usefulness.run", run)
    sizes = {
        "train_rows": 9,
        "truncate": "end",
        "max_length": 70,
        "target_length": 20,
        "lora": True,
    }
    recipe = {"learning_rate": 0.01, "epochs": 3, "batch_size": 5}
    options = {"model": tiny("t5"), "preset": "paper", "seeds": [7], **sizes, **recipe}
    with pytest.raises(LookupError) as stop:
        whyfor.validate(rated_rows(30), rating="stars", signal="usefulness", **options)
    config = stop.value.args[0]
    assert vars(config).items() >= sizes.items() and vars(config.recipe).items() >= recipe.items()
    assert (config.seeds, config.recipe.dropout) == ((7,), True)
