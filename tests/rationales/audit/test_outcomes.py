"""Every row is right, wrong or unchecked: by its gold answer, or by a vote."""

import json

import pytest

import whyfor

WAYS = ["Multiplying it out gives", "Adding bag after bag, we reach", "A quick count comes to"]


def chain(number, ending, answer=None, way=0):
    row = {"question": f"How many apples are in {number} bags of twelve?"}
    row |= {"response": f"{WAYS[way % 3]} {number} * 12 {'in all ' * (way // 3) * 9}.\n{ending}"}
    return row if answer is None else row | {"answer": answer}


def fates(rows, **options):
    return [row.reason for row in whyfor.select(rows, audit_only=True, **options).per_row]


GOLD = [chain(2, "#### 24", 24), chain(3, "A: 35", 36), chain(4, "and then we", 48)]


def test_the_summary_counts_all_three_and_warns_of_unchecked_rows(caplog):
    result = whyfor.select(GOLD, audit_only=True)
    counts = {"right": 1, "wrong": 1, "unchecked": 1}
    assert result.answers == {"kind": "chains", "checked_by": "gold", **counts}
    assert [row.outcome for row in result.per_row] == list(counts)
    assert "1 right, 1 wrong, 1 unchecked" in " ".join(repr(result).split())
    assert "1 of 3 chains are unchecked" in caplog.text and "and then we'" in result.warnings[0]


@pytest.mark.parametrize(
    "options, expected",
    [
        ({}, [None, "wrong_conclusion", "no_conclusion"]),
        ({"keep_unchecked": True}, [None, "wrong_conclusion", None]),
        ({"kind": "rationales"}, [None, "wrong_conclusion", None]),
        ({"ignore": "wrong_conclusion"}, [None, None, "no_conclusion"]),
        ({"ignore": ["wrong_conclusion", "no_conclusion"]}, [None] * 3),
    ],
)
def test_flags_keep_rows_and_the_audit_previews_it(options, expected):
    assert fates(GOLD, **options) == expected
    preview = whyfor.audit(GOLD, **options).select
    assert preview.reasons == {reason: 1 for reason in expected if reason}


def test_endings_that_cannot_be_read_never_pass_until_a_pattern_reads_them():
    rows = [chain(n, f"OUT[{n * 12 + n % 2}] (checked", n * 12) for n in range(2, 6)]
    assert None not in fates(rows)
    assert fates(rows, answer_pattern=r"OUT\[(\d+)\]") == [None, "wrong_conclusion"] * 2


def test_plain_rationales_stay_unless_they_are_called_chains():
    rows = [
        {"question": f"What {does}?", "choices": ["cat", "hen"], "answer": "cat", "rationale": why}
        for does, why in [("purrs", "Felines vibrate the larynx"), ("hunts", "Claws grip prey")]
    ]
    assert whyfor.audit(rows).answers.kind == "rationales"
    assert fates(rows) == [None, None] and fates(rows, kind="chains") == ["no_conclusion"] * 2


def sampled(*questions):
    return [
        chain(number, f"#### {answer}", way=way)
        for number, answers in enumerate(questions, 2)
        for way, answer in enumerate(answers)
    ]


@pytest.mark.parametrize(
    "answers, bar, expected",
    [
        ([24, 24, 25], None, [None, None, "wrong_conclusion"]),
        ([24, 25], None, ["no_agreement"] * 2),
        ([24, 24, 25, 25], None, ["no_agreement"] * 4),
        ([24], None, ["no_agreement"]),
        ([24, 24, 25], 0.75, ["no_agreement"] * 3),
        ([24, 24, 25], 3, ["no_agreement"] * 3),
        ([24, 24, 24, 25], 0.75, [None] * 3 + ["wrong_conclusion"]),
    ],
)
def test_a_vote(answers, bar, expected):
    assert fates(sampled(answers, [36] * 3), min_agreement=bar) == expected + [None] * 3


@pytest.mark.parametrize(
    "answer, rationale",
    [
        ({"answer": "the river"}, "Mills need running water. So builders chose wet ground."),
        ({"answer": 1932}, "The mill opened three years after the crash of 1929."),
        ({"answer": 1932}, "The mill opened in the year of the great flood."),
    ],
)
def test_a_fact_is_not_dropped_as_an_unchecked_chain(answer, rationale):
    rows = [{"question": f"What of mill {n}?", "rationale": rationale} | answer for n in range(8)]
    assert whyfor.select(rows, audit_only=True).rows.kept == 8


def test_copies_of_a_wrong_chain_do_not_outvote_the_others():
    rows = sampled([24, 24, 25])
    assert fates([*rows, rows[2], rows[2]]) == [None, None] + ["wrong_conclusion"] * 3


@pytest.mark.parametrize("bar", [None, 0.5])
def test_one_chain_a_question_is_unchecked_and_stays(bar):
    result = whyfor.select(sampled([24], [36], [48]), audit_only=True, min_agreement=bar)
    assert (result.rows.kept, result.answers.unchecked, result.answers.checked_by) == (3, 3, None)
    assert "no answer was checked" in result.warnings[0]


def test_a_gold_column_that_nearly_all_chains_contradict_is_doubted():
    rows = [chain(n, f"#### {n * 12}") | {"label": n % 4 - 1} for n in range(2, 12)]
    assert "'label', so it may be the wrong column" in whyfor.audit(rows).warnings[0]
    assert fates(rows, answer="none") == [None] * 10


def test_fail_above_spares_a_chain_that_names_its_answer(cli, tmp_path):
    file = tmp_path / "chains.json"
    file.write_text(json.dumps([chain(n, f"#### {n * 12}", n * 12) for n in range(2, 6)]))
    assert cli("audit", file, "--fail-above", 0).code == 0
    assert cli("audit", file, "--fail-above", "names_answer=0.5").code == 1


def test_max_length_drops_long_rows_even_where_a_share_is_kept():
    rows = [chain(2, "#### 24", 24), chain(3, "#### 36", 36, way=3)]
    assert fates(rows, max_length=25) == fates(rows, max_length=25, keep=1) == [None, "too_long"]
    assert whyfor.audit(rows, max_length=25).select.reasons == {"too_long": 1}


def test_rows_that_lose_a_draw_are_dropped_by_lot():
    rows = [chain(n, f"#### {n * 12}", n * 12) for n in range(2, 6)]
    assert whyfor.select(rows, audit_only=True, keep=0.5).reasons == {"by_lot": 2}


@pytest.mark.parametrize(
    "options", [{"ignore": "nothing"}, {"min_agreement": 1.5}, {"answer_pattern": "(a"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(whyfor.InputError, match=next(iter(options)).replace("_", "-")):
        whyfor.audit(GOLD, **options)
