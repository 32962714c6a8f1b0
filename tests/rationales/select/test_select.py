import json
import random
from dataclasses import replace

import pytest
from tiny import FILLER, FRUITS

import whyfor
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import Example
from whyfor.rationales.audit.inspection import inspect
from whyfor.rationales.audit.settings import CurationOptions
from whyfor.rationales.score.settings import ScorerSettings
from whyfor.rationales.select import verification
from whyfor.rationales.select.rule import Graded, Rule
from whyfor.rationales.signals import usefulness
from whyfor.rationales.signals.measured import ScoreParts
from whyfor.rationales.signals.usefulness import fits

FAST = {"precision": "fp32", "target_length": 12}
TUNED = FAST | {"signal": "usefulness"}


def conversation(question, reply):
    turns = [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
    return turns if reply else turns[:1]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_audit_alone_writes_both_files_with_every_column(cli, tmp_path, trainings):
    replies = {
        None: "Doubling 21 gives 42. #### 42",
        "wrong_conclusion": "Doubling 21 gives 43. #### 43",
        "no_conclusion": "Doubling 21 gives",
        "unclosed_think": "<think>Doubling 21 gives 42.",
        "no_assistant_turn": "",
    }
    rows = [
        {"messages": conversation("Twice 21?", reply), "answer": 42, "meta": {"t": 0.7}}
        for reply in replies.values()
    ]
    rows.append({**rows[0], "answer": None})
    data, out = tmp_path / "chains.jsonl", tmp_path / "kept.jsonl"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))

    run = cli("select", data, "--audit-only", "--out", out, "--report", tmp_path / "r.json")
    assert run.code == 0 and "Kept 1 of 6 rows" in run.out and not trainings
    assert lines(out) == rows[:1]
    assert lines(tmp_path / "kept.dropped.jsonl") == [
        row | {"whyfor_reason": reason, "whyfor_score": 0}
        for row, reason in zip(rows[1:], [*list(replies)[1:], "no_answer"], strict=True)
    ]
    assert "--ignore wrong_conclusion" in whyfor.load(tmp_path / "r.json")._page()


@pytest.mark.parametrize("name, out", [("a.jsonl", "a.jsonl"), ("a.dropped.jsonl", "a.jsonl")])
def test_neither_file_replaces_the_input(name, out, cli, tmp_path):
    (tmp_path / name).write_text("mine")
    run = cli("select", tmp_path / name, "--out", tmp_path / out, "--audit-only")
    assert run.code == 2 and "replace the input" in run.err
    assert (tmp_path / name).read_text() == "mine"


def game(count):
    """Two rows ask each question."""
    chance, rows = random.Random(0), []
    for _ in range(count // 2):
        words, choices = chance.sample(FILLER, 4), chance.sample(FRUITS, 3)
        asked = {"question": f"which is {' '.join(words)}", "choices": choices}
        rows += [
            asked | {"answer": choices[0], "rationale": f"{thing} is {words[-1]} {words[0]}."}
            for thing in ("salt water", "winter road")
        ]
        chance.shuffle(choices)
    return rows


@pytest.fixture
def plans(monkeypatch):
    monkeypatch.setattr(verification, "_reason_not_to_train", lambda *_: "")
    seen = []
    for module in (usefulness, verification):

        def run(arms, settings, real=module.run):
            seen.append(arms)
            return real(arms, settings)

        monkeypatch.setattr(module, "run", run)
    return seen


def test_no_row_is_judged_or_tested_by_a_model_that_trained_on_its_question(tiny, plans):
    result = whyfor.select(game(60), model=tiny("t5"), keep=0.5, verify=True, **TUNED)
    judges, (kept, drawn, everything) = plans
    for arm in (*judges, kept, drawn, everything):
        asked = {item.stem for items in arm.tests.values() for item in items}
        assert asked and not asked & {item.stem for item in arm.train}
    tested = {item.id for item in kept.tests["kept"]}
    assert not tested & {item.id for arm in judges for item in arm.train}
    assert not any(item.writes for item in kept.tests["kept"])
    assert len(kept.train) == len(drawn.train) == len(everything.train) // 2
    assert kept.train != drawn.train
    assert result.rows == {"kept": 30, "dropped": 30, "untouched": 0}


def test_giving_the_answer_away_adds_nothing_to_a_score(tiny):
    rows = game(40)
    told = [
        row | {"rationale": f"{row['rationale']} The answer is {row['answer']}."} for row in rows
    ]
    plain, telling = (whyfor.select(r, model=tiny("t5"), **TUNED).per_row for r in (rows, told))
    assert [row["score"] for row in plain] == [row["score"] for row in telling]
    assert len({row["score"] for row in plain}) > 10


def test_rows_to_test_on_are_not_ranked_and_need_no_rationale(tmp_path):
    rows = [row | {"split": "train" if n < 10 else "test"} for n, row in enumerate(game(14))]
    rows[0]["rationale"] = rows[-1]["rationale"] = ""
    whyfor.select(rows, audit_only=True, out=tmp_path / "kept.jsonl", best_per_question=True)
    kept = lines(tmp_path / "kept.jsonl")
    assert kept[-4:] == rows[-4:] and rows[0] not in kept


@pytest.mark.parametrize(
    "rule, reasons",
    [
        (Rule(), {4: "empty", 5: "empty"}),
        (Rule(keep=1), {4: "empty", 5: "empty"}),
        (Rule(doubts={"misleads"}), {3: "misleads", 4: "empty", 5: "empty"}),
        (Rule(keep=0.5), {2: "off_topic", 4: "empty", 5: "empty"}),
        (
            Rule(threshold=0.6),
            {0: "low_score", 2: "off_topic", 3: "misleads", 4: "empty", 5: "empty"},
        ),
        (
            Rule(best_per_question=True),
            {0: "not_the_best", 2: "not_the_best", 4: "empty", 5: "empty"},
        ),
    ],
)
def test_each_rule(rule, reasons):
    parts = [ScoreParts(*each) for each in ((1, 0, 0), (1, 0.4, 0), (0.1, 0, 0), (1, 0, 0.7))]
    graded = [
        Graded(row, None, parts[n].score, parts[n]) if n < 4 else Graded(row, "empty", 0, None)
        for n, row in enumerate(inspect(game(6), CurationOptions()).rows)
    ]
    assert rule.dropped(graded) == reasons


@pytest.mark.slow
@pytest.mark.parametrize("family, keeps_clean", [("gpt2", True), ("gpt2", False), ("bart", True)])
def test_verify_says_whether_a_selection_helped(family, keeps_clean, tiny):
    """The question's first word decides the answer, and most training rows teach it wrongly."""
    chance, rows = random.Random(0), []
    for n in range(420):
        kind, is_clean = n % 2, n >= 300 or n % 10 < 3
        answer = FRUITS[kind if is_clean else 1 - kind]
        question = " ".join([("salt", "ice")[kind], *chance.sample(FILLER, 4)])
        rows.append({"question": question, "answer": answer, "rationale": f"it is {answer}"})
    corpus = load_corpus(rows, columns=Columns(answer_format="open"))
    settings = ScorerSettings(model=tiny(family), epochs=10, learning_rate=3e-3, **FAST).config(
        corpus
    )
    dropped = {n for n in range(300) if (n % 10 >= 3) == keeps_clean}
    found = verification.verify(corpus.rows[:300], dropped, corpus.rows[300:], settings)
    assert found["verdict"] == ("helped" if keeps_clean else "this model cannot do the task")
    assert (found["accuracy"]["kept"]["value"] > 0.9) == keeps_clean


def test_verify_teaches_a_chains_own_answer_and_asks_no_training_question(tiny, plans):
    rows = [
        {"question": f"q{n % 14}", "answer": 50, "rationale": f"Add {n} more. #### {50 + n % 2}"}
        | {"split": "train" if n < 10 else "test"}
        for n in range(16)
    ]
    result = whyfor.select(rows, audit_only=True, verify=True, model=tiny("t5"), **FAST)
    ((kept, _, everything),) = plans
    assert {item.answer for item in kept.train} == {"50"}
    assert {item.answer for item in everything.train} == {"50", "51"}
    assert result.verification["rows"]["also_in_training"] == 2
    assert {item.stem for item in kept.tests["kept"]} == {f"explain: q{n}" for n in range(10, 14)}


@pytest.mark.parametrize("about", ["why is {0} red", "为什么{0}是红的"])
def test_another_rows_rationale_does_not_fit(about):
    things = [a + b for a in ("苹", "香", "西", "葡", "草") for b in ("果", "蕉", "瓜", "萄")]
    own = [Example("", about.format(t), (), "", f"{t} grows in sun", t) for t in things]
    swapped = [replace(row, rationale=own[n - 1].rationale) for n, row in enumerate(own)]
    good, bad = fits(own[2:], swapped[2:], [own[1], swapped[1]])
    assert good > 0.7 > 0.3 > bad


@pytest.mark.parametrize("keep, verdict", [(1, "nothing to compare"), (0.5, "too few rows")])
def test_verify_trains_nothing_where_it_could_tell_nothing(keep, verdict, tiny, trainings):
    result = whyfor.select(game(60), model=tiny("t5"), audit_only=True, verify=True, keep=keep)
    assert (result.verification.verdict, trainings) == (verdict, [])
    assert verdict in " ".join(repr(result).split()) and result._page()


@pytest.mark.parametrize(
    "lowest, gain, verdict",
    [
        (0.0, (0, 0), "this model cannot do the task"),
        (0.2, (0.01, 0.2), "this model cannot do the task"),
        (0.5, (0.01, 0.2), "helped"),
        (0.5, (-0.2, -0.01), "hurt"),
        (0.5, (-0.02, 0.12), "cannot tell"),
        (0.5, (-0.02, 0.03), "no clear difference"),
    ],
)
def test_a_verdict_says_only_what_the_intervals_show(lowest, gain, verdict):
    accuracy = {"kept": {"low": lowest}, "random": {"low": 0}}
    assert verification.verdict(accuracy, {"low": gain[0], "high": gain[1]}, 0.25) == verdict


def test_a_broken_row_shifts_no_score(tiny):
    rows = game(40)
    clean, mixed = (
        whyfor.select(each, model=tiny("t5"), **TUNED).per_row for each in (rows, ["?", *rows])
    )
    assert [row.score for row in mixed] == [0, *(row.score for row in clean)]
