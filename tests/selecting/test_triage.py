from tiny import guessing_game

from whyfor.data.corpus import load_corpus
from whyfor.scoring.result import BB, II
from whyfor.selecting.triage import worst_first


def test_rows_that_hurt_come_first_and_a_changed_row_loses_its_score():
    rows = [row | {"rationale": f"some {row['noise']} kind"} for row in guessing_game(6)]
    rows[4]["rationale"] = ""

    def scored(row, effect, gain):
        settings = {BB: {"log_prob": [-2.0]}, II: {"log_prob": [gain - 2]}}
        return row | {"effect": effect, "settings": settings}

    scores = [
        scored(rows[0], "helped", 1),
        scored(rows[1] | {"rationale": "since rewritten"}, "hurt", -9),
        scored(rows[2], "hurt", -1),
        scored(rows[3], "leaked", 2),
        scored(rows[5], "hurt", -3),
    ]
    order = worst_first(load_corpus(rows), {4: ["empty"]}, scores)
    assert [each.row.id for each in order] == ["q5", "q2", "q4", "q3", "q1", "q0"]
    assert [each.gain for each in order] == [-3, -1, None, 2, None, 1]
