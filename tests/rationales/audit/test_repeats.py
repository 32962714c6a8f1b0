"""Copies, and questions that a benchmark or another split asks."""

import json
import random

import pytest

import whyfor
from whyfor.text.hashed_words import HashedWords
from whyfor.text.overlap import QuestionIndex, same_question

QUESTION = "A tray holds 6 buns, and the baker fills 7 trays before dawn. How many buns are there?"
STEPS = (
    "Every tray has the same number of buns, so we multiply the buns on one tray by the count of "
    "trays that the baker filled, which is 6 * 7."
)
ROW = {"id": "first", "question": QUESTION, "rationale": f"{STEPS}\n#### 42", "answer": 42}


def dropped(rows, **options):
    result = whyfor.select(rows, audit_only=True, **options)
    return {row.id: (row.reason, row.match) for row in result.per_row if row.reason}


@pytest.mark.parametrize(
    "change, is_copy",
    [
        ({}, True),
        ({"question": QUESTION.upper(), "rationale": ROW["rationale"].replace(" ", "  ")}, True),
        ({"question": f"Problem 12: {QUESTION}"}, True),
        ({"rationale": ROW["rationale"].replace("same", "equal")}, True),
        ({"rationale": f"Let us think about this. {ROW['rationale']}"}, True),
        ({"rationale": "Seven sixes: 6, 12, 18, 24, 30, 36 and one more.\n#### 42"}, False),
        ({"question": QUESTION.replace("6", "3").replace("7", "14")}, False),
        ({"question": "What is the product of six and seven?"}, False),
    ],
)
def test_a_copy_names_its_original(change, is_copy):
    rows = [ROW, ROW | change | {"id": "second"}]
    assert dropped(rows) == ({"second": ("copy", "first")} if is_copy else {})
    assert not dropped(rows, ignore="copy")


@pytest.mark.parametrize(
    "letters, gap", [("abcdefghijklmnop", " "), ("苹果香蕉西瓜葡萄草莓水", "")]
)
def test_long_chains_are_compared_by_minhash(letters, gap):
    chance = random.Random(0)
    words, others = (["".join(chance.choices(letters, k=5)) for _ in range(900)] for _ in "ab")
    edited = ["then" if place % 40 == 0 else word for place, word in enumerate(words)]
    texts = {"first": words, "edited": edited, "same start": words[:300] + others[300:]}
    rows = [ROW | {"id": id, "rationale": f"{gap.join(t)}\n#### 42"} for id, t in texts.items()]
    assert dropped(rows) == {"edited": ("copy", "first")}


def test_of_copies_the_first_sound_one_stays():
    longer = ROW | {"id": "longer", "rationale": f"Let us think about this. {ROW['rationale']}"}
    assert dropped([longer, ROW], max_length=52) == {"longer": ("too_long", None)}


TEMPLATE = "Read the question with care, think it through, and reply with one word and no more. "
KNOWN = [QUESTION, "What do bees make?", "What is 2 + 3?", "小王有四十元，花了二十元，还剩几元？"]


@pytest.mark.parametrize("wrapped", ["", TEMPLATE])
@pytest.mark.parametrize(
    "asked, place",
    [
        (QUESTION.upper().replace(" ", " \n"), 0),
        (f"Solve this in 3 steps.\n\nQuestion: {QUESTION}\nAnswer:", 0),
        (QUESTION.replace("baker", "cook"), None),
        ("WHAT DO BEES MAKE", 1),
        ("what is 2+3", 2),
        ("请回答：小王有四十元，花了二十元，还剩几元？", 3),
        (QUESTION.replace("7", "8"), None),
        ("What do bees make their hives from?", None),
        ("What is 2 * 3?", None),
        ("What is 2 + 3 + 4?", None),
        (f"{TEMPLATE}Where do otters sleep?", None),
        ("Why?", None),
    ],
)
def test_a_question_is_found_however_it_is_dressed(asked, place, wrapped):
    index = QuestionIndex(wrapped + known for known in KNOWN)
    assert index.matches(asked)[0] == ([] if place is None else [place])


@pytest.mark.parametrize(
    "one, other",
    [
        ("A shop sells 1,200 pens. How many is half?", "A shop sells 1200 pens. How many is half?"),
        ("What is eleven times twenty-five?", "What is 11 times 25?"),
        (r"Let $y=\dfrac{x+1}{2}$ for $x\neq 2$.", r"Let \( y = \frac{x + 1}{2} \) for x ≠ 2."),
        (r"Find $f\left(5\right) \cdot \frac12$.", "Find f(5) * 1/2."),
        (r"What is $2 \times 3^{2}$?", "What is 2 × 3²?"),
        ("Is it a well-known song? (A) yes (B) no", "Is it a well known song?\nA. yes\nB. no"),
        ("Name the largest planet.", "<|user|>Please name the largest planet<|end|>"),
        (QUESTION, QUESTION.replace("the baker", "some baker")),
    ],
)
def test_a_respelled_question_is_the_same(one, other):
    assert same_question(one, other) and same_question(other, one)


@pytest.mark.parametrize("wrapped", ["", TEMPLATE * 3])
@pytest.mark.parametrize(
    "one, other",
    [
        ("The kettle leaks.", "Lovely warm socks."),
        ("Find f'(2) where f(x) is x cubed.", "Find f(2) where f(x) is x cubed."),
        (
            "The cook told Jo that his shift had ended.",
            "The cook told Jo that their shift had ended.",
        ),
        ("Which of these is a mammal?", "Which of these is not a mammal?"),
        ("Welches Tier kann fliegen?", "Welches Tier kann nicht fliegen?"),
        ("哪种动物会飞？", "哪种动物不会飞？"),
        ("The cup did not fit, as it was too big.", "The cup did not fit, as it was too small."),
        ("All owls hunt. Does Hoot hunt?", "Some owls hunt. Does Hoot hunt?"),
        ("Name the king after Henry VII.", "Name the king after Henry VIII."),
        ("What is eleven doubled?", "What is twelve doubled?"),
        ("What is (2 + 3) * 4?", "What is 2 + 3 * 4?"),
        ("Close these: { } ( [", "Close these: ( ) ( ["),
        ("Close these: ( { ( )", "Close these: { ( ( )"),
        ("What is 3²?", "What is 32?"),
        ("What is 5!?", "What is 5?"),
        ("Expand 2a + b.", "Expand 2 + b."),
        ("Ann gave Bo a hat. Who has it?", "Bo gave Ann a hat. Who has it?"),
    ],
)
def test_a_minimal_pair_is_two_questions(one, other, wrapped):
    assert not same_question(wrapped + one, wrapped + other)
    assert QuestionIndex([wrapped + one]).matches(wrapped + other)[0] == []


def test_two_instructions_may_wrap_one_question():
    known = [QUESTION.replace("7", count) for count in "789"]
    index = QuestionIndex(TEMPLATE + question for question in known)
    assert index.matches(f"Work this out. {known[1]}")[0] == [1]


def test_a_reworded_test_question_is_a_doubt():
    options = {
        "against": [{"question": QUESTION.replace("A tray", "Each tray").replace("there", "made")}]
    }
    assert whyfor.select([ROW], audit_only=True, **options).doubts == {"near_benchmark": 1}
    assert dropped([ROW], drop="near_benchmark", **options) == {"first": ("near_benchmark", "1")}


@pytest.mark.parametrize("column", ["context", "image"])
def test_a_passage_is_part_of_its_question(column):
    rows = [ROW | {"id": text, column: text} for text in ("The mill.png", "The farm.png")]
    assert not dropped(rows)
    assert list(dropped(rows, against=rows[:1])) == ["The mill.png"]
    assert not dropped([rows[0] | {"split": "train"}, rows[1] | {"split": "test"}])
    unanswered = [
        {"question": QUESTION, column: text, "rationale": f"{steps}\n#### {said}"}
        for text, said in (("The mill.png", 42), ("The mill.png", 42), ("The farm.png", 9))
        for steps in (f"{STEPS} {text}", "Count them in sixes.")
    ]
    assert whyfor.audit(unanswered).answers.wrong == 0


def test_another_question_on_a_test_passage_is_no_leak():
    passage = "The day was {}, and the baker filled every tray before dawn."
    known = [{"context": passage.format(w), "question": "Who?"} for w in ("wet", "dry", "cold")]
    assert not dropped([ROW | known[0] | {"question": "How many?"}], against=known)
    assert dropped([ROW | known[0]], against=known)


def test_long_questions_may_differ_in_their_middle():
    padding = " ".join(f"Line {number} is blank." for number in range(200))
    asked = (f"{padding} The {who} bakes. {padding} {QUESTION}" for who in ("miller", "farmer"))
    assert not dropped([ROW | {"question": question} for question in asked])


def test_against_names_the_benchmarks_row(cli, tmp_path):
    data, test, out = (tmp_path / name for name in ("data.json", "test.csv", "kept.jsonl"))
    other = ROW | {"id": "clean", "question": "What is the product of six and seven?"}
    data.write_text(json.dumps([ROW, other]))
    test.write_text(f'id,problem\nt1,What do bees make?\nt2,"{QUESTION.lower()}"\n')
    assert cli("select", data, "--audit-only", "--against", test, "--out", out).code == 0
    gone = json.loads((tmp_path / "kept.dropped.jsonl").read_text())
    assert (gone["id"], gone["whyfor_reason"]) == ("first", "in_benchmark")
    assert (gone["whyfor_match"], gone["whyfor_match_at"]) == ("t2", f"{test}, line 3")
    assert "replace the input" in cli("select", data, "--against", test, "--out", test).err


def test_a_stock_question_is_told_apart_by_its_choices():
    def row(number):
        choices = [f"pigs fly {number} miles", f"birds fly {number} miles"]
        asked = {"question": "Which of these makes no sense?", "choices": choices}
        return asked | {
            "id": str(number),
            "answer": choices[0],
            "rationale": f"No wing{number} fits.",
        }

    assert list(dropped([row(3), row(50)], against=list(map(row, range(12))))) == ["3"]


def test_test_rows_are_held_against_training_rows_in_the_same_way():
    test = ROW | {"id": "tested", "question": f"Question:  {QUESTION.upper()}", "split": "test"}
    findings = whyfor.audit([ROW | {"split": "train"}, test]).findings
    (shared,) = (finding for finding in findings if finding.kind == "shared_question")
    assert (shared.ids, shared.matches) == (["tested"], ["first"])


@pytest.mark.parametrize(
    "text, words",
    [
        ("", []),
        ("It's 3.5, INCOMPREHENSIBLE!", ["it", "s", "3", "5", "incomprehensible"]),
        ("Привет, МИР", ["привет", "мир"]),
        ("苹果 ok", ["苹", "果", "ok"]),
    ],
)
def test_words_are_hashed_by_their_spelling(text, words):
    hashed = HashedWords(["漢 before", text, *words])
    own, *each = hashed.spans[1:]
    assert hashed.spelled(own.start, own.stop) == words
    assert list(hashed.hashes[own]) == [hashed.hashes[span].item() for span in each]
    assert len(set(hashed.hashes[own])) == len(words)
