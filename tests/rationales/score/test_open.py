import random

import pytest
from tiny import FILLER, FRUITS, families

import whyfor
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.rationales.score.sealer import Sealer

FAST = {"epochs": 6, "learning_rate": 3e-3, "precision": "fp32", "target_length": 8}


def open_game(count):
    chance = random.Random(0)
    answers = [chance.choice(FRUITS) for _ in range(count)]
    return [
        {
            "question": f"which is {' '.join(chance.sample(FILLER, 4))}",
            "answer": [answer, "any fruit"],
            "rationale": f"it is {answer}",
        }
        for answer in answers
    ]


@families("t5", slow=["gpt2", "chat"])
def test_a_model_learns_to_write_the_answer_that_a_rationale_gives(family, tiny):
    result = whyfor.score(open_game(300), model=tiny(family), **FAST)
    assert result.accuracy["infusion|infusion"] > 0.9 > 0.4 > result.accuracy["baseline|baseline"]
    assert "predict:generate" in result.signature and "unmatched" not in result.to_dict()
    assert "by the answer's place" not in str(result) and "<html" in result._page()


def test_sealing_takes_that_help_away(tiny):
    result = whyfor.score(open_game(40), model=tiny("gpt2"), controls=True, lora=True, **FAST)
    assert {row["sealed"] for row in result.per_row} == {""}
    assert "lora:on" in result.signature


def test_open_answers_cannot_be_ranked(tiny):
    with pytest.raises(whyfor.InputError, match="nothing to rank"):
        whyfor.score(open_game(20), model=tiny("t5"), predict="rank")


def row_of(chain, answer, **more):
    return {"question": "How many are left?", "answer": answer, "rationale": chain, **more}


@pytest.mark.parametrize(
    "answer, chain, sealed",
    [
        ("1000", "Rent is $1,000.00 monthly, or one thousand.", "Rent is ___ monthly, or ___."),
        ("0.5", r"Halving gives 1/2 or \frac{2}{4}.", "Halving gives ___ or ___."),
        ("7", "3 + 4 = 7\n#### 7", "3 + 4 = ___"),
        ("7", r"3 + 5 = 8. The answer is \boxed{8}.", "3 + 5 = ___."),
        ("60", "20乘以3得到60支笔", "20乘以3得到 ___ 支笔"),
        ("24", "12*2 = 24 clips, not 240.", "12*2 = ___ clips, not 240."),
        (["New York", "NYC"], "Disco grew in nyc. The answer is New York.", "Disco grew in ___."),
    ],
)
def test_an_open_answer_is_sealed_in_all_its_spellings(answer, chain, sealed):
    corpus = load_corpus([row_of(chain, answer)], columns=Columns(answer_format="open"))
    assert Sealer(corpus).without_mentions(corpus.rows[0]) == sealed


def kinds_of(row, **options):
    others = [{**row, "question": f"q{n}", "rationale": f"So {n}. #### 1"} for n in range(9)]
    options |= {} if "choices" in row else {"answer_format": "open"}
    findings = whyfor.audit([row, *others], **options).findings
    wanted = ("wrong_conclusion", "no_conclusion", "repetition", "too_long")
    return [f["kind"] for f in findings if "1" in f["ids"] and f["kind"] in wanted]


CHOICES = {"choices": ["new york", "new york city", "rome"]}
LOOP = "Wait, let me check the sum of both numbers again. "


@pytest.mark.parametrize(
    "row, kinds",
    [
        (row_of("So the answer is $1,000.", "1000"), []),
        (row_of("The answer is 3 + 4 = 7 apples.", "7"), []),
        (row_of("She has 7 apples left.", "7"), []),
        (row_of("The answer is Paris, the capital.", "paris"), []),
        (row_of("7 is close. #### 8", "7"), ["wrong_conclusion"]),
        (row_of(r"\boxed{7\sqrt{2}}", "7"), ["wrong_conclusion"]),
        (row_of("We add 7 and then", "7"), ["no_conclusion"]),
        (row_of("We add them up.", "7"), ["no_conclusion"]),
        (row_of(f"First add. {LOOP * 3}#### 7", "7"), ["repetition"]),
        (row_of(f"First add. {LOOP * 300}Wait", "7"), ["no_conclusion", "repetition"]),
        (row_of(" ".join(f"{LOOP}It is {n}." for n in range(8)) + " #### 7", "7"), []),
        (row_of("So the answer is (c) Rome.", "rome", **CHOICES), []),
        (row_of("So the answer is C.", "rome", **CHOICES), []),
        (row_of("So the answer is a big city.", "rome", **CHOICES), ["no_conclusion"]),
        (row_of("The answer is B because it is big.", "rome", **CHOICES), ["wrong_conclusion"]),
        (row_of("The answer is C, the old one.", "rome", **CHOICES), []),
        (row_of("The answer is rome or new york.", "rome", **CHOICES), ["wrong_conclusion"]),
        (row_of("So the answer is probably going to", "7"), ["no_conclusion"]),
        (row_of("<think>7</think>I cannot solve this.", "7"), ["no_conclusion"]),
        (row_of("<think>x</think>所以答案是64。", "63"), ["wrong_conclusion"]),
        (row_of("So the answer is (a).", "rome", **CHOICES), ["wrong_conclusion"]),
        (row_of("The answer is New York City here.", "new york", **CHOICES), ["wrong_conclusion"]),
    ],
)
def test_the_audit_of_a_chain(row, kinds):
    assert kinds_of(row) == kinds


@pytest.mark.parametrize(
    "gold, right, wrong",
    [
        ("3", r"\boxed{3\,\text{cm}^2}", r"\boxed{3+2i}"),
        ("3", r"\boxed{3\ \text{dollars}}", r"\boxed{(3, 4)}"),
        ("3", r"\boxed{2}. Wait. So the answer is 3.", r"\boxed{\pi}"),
        ("(3,4)", r"\boxed{(3, 4)}", r"\boxed{(-3,4)}"),
        ("x-1", r"\boxed{x - 1}", r"\boxed{-x-1}"),
        ("10000", r"\boxed{10,\!000}", r"\boxed{1,\!000}"),
        ("0.5", r"\boxed{\frac12}", r"\boxed{\frac13}"),
        ("1500000", "The answer is $1.5 million.", "The answer is 1.5 billion."),
        ("5", "The answer is 5 days in 40.", "The answer is 40 dollars for the 5 days."),
        ("12", "The answer is 12, since 12 - 5 = 7.", "The answer is 7, since 7 + 5 = 12."),
        ("St. Louis", "The answer is St. Louis.", "The answer is Lyon, not St. Louis."),
    ],
)
def test_a_right_conclusion_is_told_from_a_near_one(gold, right, wrong):
    assert (kinds_of(row_of(right, gold)), kinds_of(row_of(wrong, gold))) == (
        [],
        ["wrong_conclusion"],
    )


def test_peoples_rationales_need_no_conclusion():
    rows = [row_of(f"ice melts in {word} weather", "rome", **CHOICES) for word in FILLER]
    assert "no_conclusion" not in [finding["kind"] for finding in whyfor.audit(rows).findings]


@pytest.mark.parametrize("words, limit, is_long", [(150, None, 0), (900, None, 1), (150, 99, 1)])
def test_too_long_is_by_the_models_own_tokens_of_the_whole_chain(words, limit, is_long, tiny):
    chain = " ".join(random.Random(0).choices(FILLER, k=words)) + " #### 7"
    assert kinds_of(row_of(chain, "7"), model=tiny("gpt2"), max_length=limit) == is_long * [
        "too_long"
    ]


def test_a_loop_is_found_in_the_middle_of_an_abridged_chain():
    filler = " ".join(random.Random(0).choices(FILLER, k=2000))
    assert kinds_of(row_of(f"{filler} {LOOP * 4} {filler} #### 7", "7")) == ["repetition"]
