import pickle
import re
from pathlib import Path

import pytest

from whyfor import InputError
from whyfor.data.columns import ColumnFinder, Columns
from whyfor.data.corpus import load_corpus
from whyfor.data.layout import find_layout
from whyfor.data.rows import RowReader
from whyfor.data.sources import open_source
from whyfor.rationales.audit.answer_check import check_answer, is_chain
from whyfor.text.checking.equality import is_accepted

QUESTION = "A shed has 4 racks of 9 pots. How many pots are there?"
WORK = "Every rack counts the same, and we multiply.\n"
METALS = ["tin", "zinc", "iron", "gold", "lead", "nickel", "cast iron", "brass", "steel", "silver"]


def read(ending, gold="36", question=QUESTION, choices=None, **flags):
    row = {"question": question, "answer": gold, "response": WORK + ending}
    flags |= {} if choices else {"answer_format": "open"}
    rows = [row | {"choices": choices} if choices else row]
    return load_corpus(rows, columns=Columns(**flags)).rows[0]


def outcome(*args, **keywords):
    return check_answer(read(*args, **keywords)).outcome


#: Each is tried with the right number in place of N, and with a wrong one.
ENDINGS = r"""
A: N
#### N
#### N\nHope that helps
#### N\nA recount ruled out 36 and 38.
#### N pots<|im_end|>
#### 2. Multiply\nSo there are N pots.
#### Final Answer\nN
### ✅ Final Answer\n\n**N**
## Answer\nWe counted them all. The shed holds N pots.
**Final Answer:**\nThe 36 shelves hold **N** in all.
**Final Answer:** The total is:\n\[\n4 \times 9 = N\n\]
**Answer:** 2 sheds hold **N** in all.
**Answer: N pots**
__Answer__: N
Answer - N
Ans. N
Answer = N
ANSWER: $N
The answer is $N.00.
The answer is: \(N\)
The answer to the question is N!
The answer should be N.
The answer is approximately N.
The answer is N pots on 4 racks.
The answer is N, not 38.
The answer is not 38, but N.
The answer is N (4 racks of 9).
The answer is N. I hope this helps! 😊
The answer is N.\nLet me know if you have 2 more questions
The answer is N. Check: 36 / 4 = 9
The answer is N. Wait, let me check: 4 * 9. Yes, that is right.
The answer is N. A common mistake is to answer 13.
The answer is 38. Wait, that's wrong. It should be N.
The answer is 38. Actually, it is N.
The answer is 38, no wait, N.
\boxed{38}\nOops, I made a mistake. The answer is N.
\boxed{38}\nHmm, no. Adding again, we get N.
Answer: Let us count. Each rack has 9. So there are N pots.
If the answer is 38, two are missing. So there are N pots.
\boxed{N\,\text{m}}
\boxed{N\text{ m}^2}
\boxed{N\,\mathrm{km/h}}
\boxed{\textbf{N}}
\boxed{\text{N pots}}
\boxed{\$N}
\boxed{N^\circ}
\boxed{x = N}
\boxed{0N}
$\boxed N$
\[\n\boxed{N}\n\]\n\nThis matches the 4 racks ✅
\boxed{N}, as I was asked to put it in \boxed{}.
<answer>N</answer>
<answer>\nWe have 4 racks. Together they hold N pots.\n</answer>
<final_answer>N pots</final_answer>
<|begin_of_box|>N<|end_of_box|>
{"reasoning": "the answer is 38 or so", "answer": N}
```json\n{"final_answer": "N pots", "confidence": 0.9}\n```
{'answer': 'N'}
N
**N**
Result: N
Therefore, the 4 racks hold N pots.
Therefore, there are N pots
So there are N pots in the 2 sheds.
The shed holds N pots on 4 racks.
After 3 days, N pots remain.
N is the answer.
36% of 100 is N.
He has 4 * 9 = <<4*9=N>>N pots
Thus the total is $4 \times 9 = N$.
So there are N pots.\nCheck: 36 / 4 = 9.
So there are N pots. To verify, we divide by 4. We get 9.
So there are N pots. That is a full shed.
So there are N pots.\n\nWould you like 3 more examples?
So there are N pots, since 4 * 9 = 36.
So the 20th rack makes it N pots.
It rose from 30 to N.
答案是N。
答：一共有N个花盆。
他用了36个，所以还剩Ｎ个。
答えはNです。
정답은 N입니다.
La respuesta es N.
La réponse est N.
Die Antwort lautet N.
Ответ: N
उत्तर N है।
Por lo tanto, hay N macetas.
Đáp số: N
Kết quả là N.
答案是N千克。
The answer is N K.
=> N
Answer:\n> N
The answer is N (4 * 9).
| Total | **N** |
\boxed{N \mathrm{~kg}}
\boxed{\textbf{(D) }N}
So $m+n=\boxed{N}$.\n\n~solver123
Answer: N\n\nGround truth: 36
So Mia, who is 12, has N pots.
So she has N pots left after giving away 12.
The answer is 38. But that counts two twice. So the total is N.
\boxed{38}\nHowever, since some broke, there are N pots.
The answer is N. However, if 2 broke, there would be 34.
"""


@pytest.mark.parametrize("ending", ENDINGS.strip().splitlines())
def test_an_ending_is_read_whatever_its_number(ending):
    def ending_on(number):
        wide = number.translate(str.maketrans("367", "３６７"))
        text = ending.replace(r"\n", "\n").replace("Ｎ", wide)
        return text.replace("ANSWER", "@").replace("N", number).replace("@", "ANSWER")

    right, wrong = (check_answer(read(ending_on(number))) for number in ("36", "37"))
    assert (right.outcome, wrong.outcome) == ("right", "wrong")
    assert is_accepted(wrong.answer, ["37"])


@pytest.mark.parametrize(
    "said, gold",
    [
        ("1,250", "1250"),
        ("1 250", "1250"),
        (r"1{,}250", "1,250"),
        (r"\$1,\!250.50", "1250.5"),
        ("1,25,000", "125000"),
        ("1.25e3", "1250"),
        (r"1.25 \times 10^{3}", "1250"),
        ("$1.25 million", "1250000"),
        ("$1.25M", "1250000"),
        ("3 millones", "3000000"),
        ("minus seven", "-7"),
        ("负7", "-7"),
        ("one quarter", "0.25"),
        ("25k", "25000"),
        ("3万", "30000"),
        ("−7", "-7"),
        ("negative 7", "-7"),
        ("-$7", "-7"),
        ("7 1/2", "7.5"),
        ("7½ hours", "15/2"),
        (r"-7\frac{1}{2}", "-7.5"),
        ("7 and a half", "7.5"),
        ("45%", "0.45"),
        ("0.45", r"45\%"),
        ("45 percent", "45%"),
        ("0.5 or 1/2", "0.5"),
        ("thirty-six", "36"),
        ("٣٦", "36"),
        ("5 metres", "5 m"),
        ("11:45 AM", "11:45"),
        ("(3, -4)", "(3,-4)"),
        (r"\dfrac{\pi}{2}", r"\frac{\pi}{2}"),
        ("15√2", r"15\sqrt{2}"),
        (r"\frac{1}{\sqrt{2}}", r"\frac{\sqrt{2}}{2}"),
        ("2^{10}", "1024"),
        ("5 and 3", "5, 3"),
        ("x = 3 or x = 5", "3, 5"),
        ("y = 2x + 1", "y = 1 + 2x"),
    ],
)
@pytest.mark.parametrize("frame", ["The answer is {}.", r"\boxed{{{}}}", "So we get {}."])
def test_other_spellings_are_right(said, gold, frame):
    if (said, frame[0]) != ("(3, -4)", "S"):
        assert outcome(frame.format(said), gold) == "right"


@pytest.mark.parametrize(
    "said",
    [
        *("12 or 13", "13 or 12", "either 12 or 13", "12, or maybe 13", "12 pots or 13 pots"),
        *("between 12 and 13", "12 to 13", "12-13", "12, 13", "12 1/2", "12½", "12 and a half"),
        *("12.5", "12,000", "-12", "12/5", "12:45", "12√2", r"12\pi", "12 pi", "12x", "12^2"),
        *("12²", "12 - 2i", "12 squared", "12 hours and 20 minutes", "12 hours 20 minutes"),
        *("not 12", "more than 12", "13 rather than 12", "112", "1.12"),
        *("12 million", "12k", "$12M", "12万", "12 Millionen", "12 тысяч", "12 dozen", "> 12"),
        *("half of 12", "twice 12", "the square root of 12", "12 plus 5", "12 point 5", "минус 12"),
        *("12, which is impossible", "12 if it rains, and 13 otherwise"),
    ],
)
@pytest.mark.parametrize("frame", ["The answer is {}.", r"\boxed{{{}}}", "So we get {}."])
def test_a_hedge_or_a_longer_number_never_matches_its_part(said, frame):
    assert outcome(frame.format(said), "12") != "right"


@pytest.mark.parametrize(
    "ending, gold",
    [
        (r"\boxed{12} or \boxed{13}", "13"),
        (r"$\boxed{12}$ or 13.", "12"),
        ("The answer is 12. Or maybe 13.", "12"),
        ("Answer: 12; alternatively 13.", "12"),
        (r"\boxed{5!}", "5"),
        (r"\boxed{5 \text{ cm}}", "5 m"),
        ("The answer is 0.45%.", "45%"),
    ],
)
def test_near_misses_are_wrong(ending, gold):
    assert outcome(ending, gold) == "wrong"


@pytest.mark.parametrize(
    "ending, reason",
    [
        ("We multiply 36 by", "no_conclusion"),
        ("So the total is 36 +", "no_conclusion"),
        ("The answer is 36. Wait, let me che", "no_conclusion"),
        ("The answer is 36. Wait, that's wrong.", "no_conclusion"),
        ("The answer is not 36.", "no_conclusion"),
        ("Could it be 36?", "no_conclusion"),
        ("So it does not have 36 pots.", "no_conclusion"),
        ("The answer is over 36.", "no_conclusion"),
        ("Step 3: divide by 36.", "no_conclusion"),
        ("So it cannot be determined, even with 36 pots.", "no_conclusion"),
        ("<think>The answer is 36.</think>I am sorry, I can't help with that.", "no_conclusion"),
        ("Let me try 36 again.", "no_conclusion"),
        ("It goes on. " * 200 + "So x = 36", "no_conclusion"),
        ("Ann holds 36 pots while Bo carries 20 pots.", "unclear_conclusion"),
    ],
)
def test_what_cannot_be_told_is_unchecked(ending, reason):
    check = check_answer(read(ending))
    assert (check.outcome, check.reason, check.answer) == ("unchecked", reason, "")


@pytest.mark.parametrize(
    "ending, gold, question, expected",
    [
        ("So it is 1.25 million.", "1.25", "How many millions live there?", "right"),
        ("So it is 1.25 million.", "1.25", "How many live there?", "wrong"),
        ("So it takes 90 minutes, or 1.5 hours.", "1.5", "How many hours is it?", "right"),
        ("So it takes 90 minutes, or 1.5 hours.", "90", "How many hours is it?", "wrong"),
        ("So it takes 90 minutes, or 1.5 hours.", "90", "How long is it?", "unchecked"),
        ("It is tempting to say yes, but no.", "yes", "Does it float?", "unchecked"),
        ("The answer is C++.", "C", "Which language?", "unchecked"),
    ],
)
def test_the_question_says_what_a_bare_gold_answer_means(ending, gold, question, expected):
    assert outcome(ending, gold, question) == expected


def test_a_decimal_comma_is_read_by_the_language():
    asked = "Wie viele Töpfe sind es?"
    assert outcome("Die Antwort ist 1.250,5.", "1250.5", asked) == "right"
    assert outcome("Die Antwort ist 1.250.", "1250", asked) == "right"
    assert outcome("The answer is 1.250.", "1250") == "unchecked"


@pytest.mark.parametrize(
    "ending",
    [
        *("Answer {L}", "ANSWER:{L}", "Ans - {L}", "Answer: **{L}**", "Correct option: {L}", "{L}"),
        *("The answer is {L} as it bends.", "The answer is {L} because I bent it.", "({L})"),
        *("The answer is {L}. Note that B is a trap.", "Answer: {L}. {text}", "So it is {text}."),
        *(r"\boxed{{\text{{({L})}}}}", "Hence, option {L}", "Option {L} is correct."),
        *("The answer is ({L}), not (B).", "It is not zinc but {text}.", "答案是{L}。", "故选{L}"),
        *("Zinc is wrong, so the best metal is {text}.", '{{"answer": "{L}"}}', "#### {L}"),
        *("The answer is B. Wait, no. It is {L}.", "{L}) {text}"),
    ],
)
@pytest.mark.parametrize("letter", "ACGI")
def test_a_choice_is_read_by_its_letter_or_text(ending, letter):
    text = METALS[ord(letter) - ord("A")]
    said = ending.format(L=letter, text=text)
    assert outcome(said, text, "Which metal?", METALS) == "right"
    assert outcome(said, "zinc", "Which metal?", METALS) == "wrong"


@pytest.mark.parametrize(
    "said", ["(A) or (B)", "A and C", "A, B", "A/B", "tin or zinc", "(A) tin or (B) zinc", "not A"]
)
def test_two_choices_are_not_one(said):
    assert outcome(f"The answer is {said}.", "tin", "Which metal?", METALS) != "right"


@pytest.mark.parametrize(
    "ending",
    [
        *("Option C is incorrect.", "We can rule out C.", "The answer is anything but C."),
        *("So C is unlikely.", "So C can be eliminated.", "(B) zinc rusts.\n(C) iron"),
        "Answer: C\n\nHowever, on reflection B is better.",
    ],
)
def test_a_choice_that_is_only_named_is_not_chosen(ending):
    assert outcome(ending, "iron", "Which metal?", METALS) != "right"


@pytest.mark.parametrize("listing", ["\n(A) tin\n(B) zinc", "\nA. tin\nB. zinc", " a) tin b) zinc"])
@pytest.mark.parametrize("gold", ["(B)", "B", "zinc"])
def test_options_inside_the_question(listing, gold):
    said = ["(B)", "B", "zinc", "(B) zinc", "(A)", "tin"]
    found = [outcome(f"The answer is {each}.", gold, f"Which metal?{listing}") for each in said]
    assert found == ["right"] * 4 + ["wrong"] * 2


@pytest.mark.parametrize("others", [[], ["none of these"]])
def test_choices_that_are_numbers_go_by_value(others):
    said = ["So there are 36 pots.", "Answer B", "The answer is 36 1/2.", "The answer is -36."]
    found = [outcome(each, "36", choices=["13", "36", *others]) for each in said]
    assert found == ["right", "right", "wrong", "wrong"]


@pytest.mark.parametrize("golds", [["3", "5"], ["yes", "yes"], ["72", "2x", "72", "2x"]])
def test_the_few_answers_of_a_few_chains_are_no_labels(golds):
    rows = [
        {"question": f"q{n}", "answer": gold, "response": f"{WORK}So we get {gold}."}
        for n, gold in enumerate(golds)
    ]
    assert [row.choices for row in load_corpus(rows).rows] == [()] * len(golds)


@pytest.mark.parametrize(
    "cells",
    [
        {"gt": 36, "completion": WORK + "A: 37"},
        {
            "deepseek_reasoning": WORK,
            "deepseek_solution": r"So \boxed{37}.",
            "ground_truth_solution": r"Adding gives $\boxed{36}$.",
        },
    ],
)
def test_other_names_of_the_gold_column(cells):
    (row,) = load_corpus([{"problem": QUESTION} | cells]).rows
    assert (row.answer, check_answer(row).outcome) == ("36", "wrong")


@pytest.mark.parametrize(
    "ending, expected",
    [
        ("So the state is Virginia.", "right"),
        ("The answer is Virginia, in the east.", "right"),
        ("So the state is West Virginia.", "unchecked"),
        ("The answer is Virginia or Ohio.", "wrong"),
        ("So it is Ohio, not Virginia.", "wrong"),
        ("Virginia is older, but the state is Ohio.", "wrong"),
        ("The answer is Ohio, which is west of Virginia.", "wrong"),
        ("Although many say Virginia, the state is Ohio.", "wrong"),
        ("The answer is unknown.", "unchecked"),
    ],
)
def test_an_answer_in_words(ending, expected):
    assert outcome(ending, "Virginia", "Which state?") == expected


@pytest.mark.parametrize(
    "said, gold, question, expected",
    [
        ("Paris Hilton", "Paris", "Which city?", "unchecked"),
        ("**Virginia Woolf**", "Virginia", "Which state?", "unchecked"),
        ("Paris Hilton", ["Paris", "Paris Hilton"], "Which heiress?", "right"),
        ("Paris, Texas", "Paris", "Which city?", "unchecked"),
        ("the Nile River", "Nile", "Which river flows through Cairo?", "right"),
        ("the Gulf of Mexico", "Mexico", "Which country?", "unchecked"),
        ("Trinidad and Tobago", "Trinidad", "Which island?", "unchecked"),
        ("carbon dioxide", "carbon", "What is graphite made of?", "unchecked"),
        ("12 Monkeys", "12 Angry Men", "Which film?", "wrong"),
    ],
)
def test_a_longer_name_may_be_another(said, gold, question, expected):
    assert outcome(f"The answer is {said}.", gold, question) == expected


THOUGHTS = "Four times nine. The answer is 36."


@pytest.mark.parametrize(
    "cells",
    [
        lambda reply: {"response": f"<think>{THOUGHTS}</think>\n{reply}"},
        lambda reply: {"reasoning": THOUGHTS, "response": reply},
        lambda reply: {
            "messages": [
                {"role": "user", "content": QUESTION},
                {"role": "assistant", "reasoning_content": THOUGHTS, "content": reply},
            ]
        },
    ],
)
@pytest.mark.parametrize("pattern", [None, r"is (\d+)"])
def test_thoughts_need_a_reply_unless_the_file_keeps_none(cells, pattern):
    def reasons(*replies):
        rows = [{"question": QUESTION, "answer": 36} | cells(reply) for reply in replies]
        corpus = load_corpus(rows, columns=Columns(answer_format="open", answer_pattern=pattern))
        return [check_answer(row).reason for row in corpus.rows]

    assert reasons("", "It is 36.", "<|im_end|>") == ["no_conclusion", "", "no_conclusion"]
    assert reasons("", "") == ["", ""]


@pytest.mark.parametrize("pattern", [r"=>\s*(\S+)", r"(?<==> )\d+", r"(=>) (?P<answer>\d+)"])
def test_the_users_pattern_replaces_ours(pattern):
    endings = ["=> 5\n=> 36 The answer is 5.", "=> 5", "The answer is 36."]
    found = [outcome(ending, answer_pattern=pattern) for ending in endings]
    assert found == ["right", "wrong", "unchecked"]


@pytest.mark.parametrize(
    "pattern, message",
    [("(", "no regular expression"), ("(a)(b)", "2 groups"), (r"(a|aa)+$", "takes over")],
)
def test_a_bad_pattern_is_refused(pattern, message):
    with pytest.raises(InputError, match=message):
        read("a" * 80 + "!", answer_pattern=pattern)


def test_a_chain_is_told_from_a_plain_rationale():
    chains = ["#### 36", "So it is tin.", "We get 4 * 9 = 36 and then", "It holds 36 pots."]
    assert all(is_chain(read(ending)) for ending in chains)
    plain = ["Tin is soft.", "tin melts at 232 degrees"]
    assert not any(is_chain(read(ending, "tin", choices=METALS)) for ending in plain)


def test_a_reader_goes_to_another_process_without_its_table(monkeypatch):
    rows = [{"question": "q", "choices": "tin|zinc", "answer": "tin", "response": "Answer: A"}]
    ((_, table),) = open_source(rows, None, "rationales").tables
    reader = RowReader(table, "all", find_layout(ColumnFinder(table), Columns(), True))
    draft = pickle.loads(pickle.dumps(reader))(1, rows[0])
    assert (draft.choices, draft.concluded) == (("tin", "zinc"), "A")
    monkeypatch.setattr(type(table), "rows", None)  # with later batches, it is not read again
    assert pickle.loads(pickle.dumps(reader))(1, rows[0]) == draft


@pytest.mark.parametrize(
    "ending",
    ["#### 36 or more", "The answer is 36 pots or fewer.", r"\boxed{36 \text{ or more}}"],
)
def test_an_open_range_is_no_answer(ending):
    assert outcome(ending) == "unchecked"


def test_an_open_range_may_describe_the_answer():
    assert outcome("So 36 pots hold 2 or more plants.") == "right"


@pytest.mark.parametrize("mark", ["(3)", "[12]"])
def test_a_footnote_makes_no_chain_of_a_plain_rationale(mark):
    assert not is_chain(read(f"Magnets pull on it. {mark}", "iron", "Which rusts?", METALS))


def kinds_in_the_manual():
    page = (Path(__file__).parents[3] / "docs" / "conclusions.md").read_text(encoding="utf-8")
    for line in page.partition("| --- |")[2].partition("\n\n")[0].splitlines()[1:]:
        (gold,), *cells = (re.findall("`(.+?)`", cell) for cell in line.split(" | ")[1:])
        for expected, answers in zip(("right", "wrong", "unchecked"), cells, strict=True):
            yield from ((gold, answer, expected) for answer in answers)


@pytest.mark.parametrize("gold, said, expected", list(kinds_in_the_manual()))
def test_the_manuals_table_of_kinds_holds(gold, said, expected):
    assert outcome(f"The answer is {said}.", gold, "What is it?") == expected


@pytest.mark.parametrize(
    "ending, gold, question, expected",
    [
        ("So the answer is ] ).", "] )", "Close: ( [", "right"),
        ("So the answer is ] ) ).", "] )", "Close: ( [", "wrong"),
        ("The answer is <.", "<", "Which sign?", "right"),
        (r"So it takes $\boxed{3}$ days.", "3", "How many weeks?", "wrong"),
        ("So it takes **21** days in all.", "3", "How many weeks?", "right"),
        ("So the line is y = 7.", "x = 7", "Which line?", "wrong"),
        ("So the vertex is at (2, -3).", "(2, -3)", "Where?", "right"),
        (r"\boxed{m + n = 36}", "36", "Find $m+n$.", "right"),
        (r"So it is $9\pi \approx 28.27$.", r"9\pi", "What is the area?", "right"),
        ("So the argument is not deductively valid.", "valid", "Is it valid?", "wrong"),
        ("Therefore, plants release oxygen.", "oxygen", "What do plants release?", "right"),
        ("So the capital of France is Paris.", "France", "France or Spain?", "unchecked"),
        ("The answer is fig, pear, plum.", "pear, plum", "Sort them.", "unchecked"),
        ("The answer is seven eleven.", "eleven seven", "Sort them.", "wrong"),
        ("The answer is (A) zinc.", "zinc", "Which?\n(A) tin\n(B) zinc", "unchecked"),
        ("The answer is (C).", "elk", "Q: a) x b) y\nQ: (A) cat (B) owl (C) elk", "right"),
    ],
)
def test_an_answer_is_read_whole(ending, gold, question, expected):
    assert outcome(ending, gold, question) == expected


@pytest.mark.parametrize(
    "said, gold, choices, expected",
    [
        ("carbon dioxide", "carbon", ["carbon", "iron"], "unchecked"),
        ("TT", "tt", ["TT", "Tt", "tt"], "wrong"),
        ("O+, as it is common", "O-", ["O-", "O+"], "wrong"),
        ("(B)", "0.5", ["0.5", "1/2"], "right"),
    ],
)
def test_a_choice_is_read_whole(said, gold, choices, expected):
    assert outcome(f"The answer is {said}.", gold, "Which?", choices) == expected


@pytest.mark.parametrize(
    "listing, expected",
    [("\n(A) tin\n(B) iron\n(C) zinc", ["wrong", "right", "wrong"]), ("", ["unchecked"] * 3)],
)
def test_choices_beside_the_gold_answer_have_only_the_questions_letters(listing, expected):
    row = {"Question": f"Which rusts?{listing}", "Correct Answer": "iron"}
    row |= {"Incorrect Answer 1": "zinc", "Incorrect Answer 2": "tin"}
    rows = load_corpus([row | {"rationale": f"The answer is ({key})."} for key in "ABC"]).rows
    assert [check_answer(row).outcome for row in rows] == expected


def test_a_file_may_mix_letters_verdicts_and_words():
    golds = ["(A)", "(B)", "Yes", "False", "valid"] * 6
    rows = [
        {"question": f"q{n}", "answer": gold, "response": f"So the answer is {said}."}
        for n, gold in enumerate(golds)
        for said in (gold, "(C)")
    ]
    right = [check_answer(row).outcome == "right" for row in load_corpus(rows).rows]
    assert right == [True, False] * len(golds)


def test_a_semicolon_files_gold_answers_have_decimal_commas(tmp_path):
    pairs = [("2,5", "2.5"), ("2,5", "25"), ("3,125", "25/8"), ("3,125", "3125"), ("2.600", "2600")]
    lines = [f"q{n};{gold};The answer is {said}." for n, (gold, said) in enumerate(pairs)]
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(["question;answer;rationale", *lines, "q;#REF!;The answer is 1."]))
    found = [check_answer(row).outcome for row in load_corpus(path).rows]
    assert found == ["right", "wrong", "right", "unchecked", "right"]


SPEED, SORT = "What is the speed in km/h?", "Sort these words: pear fig a and"
SEVERAL = "Select all that apply.\nA. tin\nB. oak\nC. zinc"


@pytest.mark.parametrize(
    "question, gold, right, other",
    [
        (SPEED, "72", r"$\boxed{20}$ m/s", r"$\boxed{72}$ m/s"),
        (SPEED, "72", r"\boxed{72}\,\text{km/h}", r"\boxed{72} miles per hour"),
        (SPEED, "72", "The answer is 72 (km/h).", "The answer is 72 (m/s)."),
        ("What is the area?", "12 cm^2", r"$\boxed{12}$ cm²", r"$\boxed{12}$ m²"),
        (QUESTION, "36", r"- \boxed{36}", r"-\boxed{36}"),
        (QUESTION, "36", r"4 \times 9 = \boxed{36}", r"\boxed{36} \times 10^3"),
        (QUESTION, "36", r"\boxed{36} is correct.", r"\boxed{36} is incorrect; it is 20."),
        (QUESTION, "36", "She needs at least 36 pots.", "The answer is at least 36."),
        (QUESTION, "36", "The answer is a total of 36.", "The answer is a multiple of 36."),
        ("How cold is it?", "-5", "It is 5 °C below zero.", "It is 5 °C."),
        ("When?", "3:45 PM", r"\boxed{3{:}45\text{ PM}}", "It is 3:45 in the morning."),
        (SORT, "fig pear", "Answer:\n\n1. fig\n2. pear", "Answer:\n\n1. pear\n2. fig"),
        (SORT, "fig pear", "In order:\n\nfig pear", "In order:\n\npear fig"),
        (SORT, "a and fig", "So the answer is a and fig.", "So the answer is and a fig."),
        (SORT, "a fig pear", "So it is a, fig, and pear.", "So it is fig, pear."),
        ("Close < (", ") >", "It takes:\n```\n) >\n```", "It takes:\n```\n> )\n```"),
        ("f()?", "[1, 2]", "It returns `[1, 2]`.", "The answer is ['1', '2']."),
        ("f()?", "['a', 'b']", 'The answer is ["a", "b"].', "The answer is ['a ', 'b']."),
        ("f()?", "'Hi there'", 'The answer is "Hi there".', "The answer is 'hi there'."),
        ("Who?", "Monet", "So Manet was taught by Monet.", "So it is by Manet after Monet."),
        ("Which gas?", "oxygen", "Answer: oxygen (a gas)", "Answer: argon (oxygen is used up)"),
        (SEVERAL, "AC", "The answer is C and A.", "The answer is A, B."),
        (SEVERAL, "A", "So it is (A).", "So it might be (A), but I cannot tell."),
    ],
)
def test_what_stands_around_an_answer_is_read(question, gold, right, other):
    assert outcome(right, gold, question) == "right"
    assert outcome(other, gold, question) != "right"


def test_a_denial_of_another_word_is_not_called_wrong():
    assert outcome("So the argument is not valid.", "invalid", "Is it sound?") == "unchecked"
