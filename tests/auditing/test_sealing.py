from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whyfor
from whyfor.auditing.naming import answer_spans, named_choices, naming_accuracy
from whyfor.auditing.sealing import Sealer
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.scoring.controls import shuffled

CHOICES = ("an owl", "field mouse", "New York City", "at home", "bookstore")
ROW = Example("1", "What hunts quietly at night?", CHOICES, "an owl", "", "1")
seal = Sealer(Corpus("rows", None, {}))


@pytest.mark.parametrize(
    "mention",
    [
        *("an owl", "a field mouse", "New York City", "at home", "the bookstore"),
        *("OWLS", "field mice", "new-york", "York", "book store", "bookstoer", "the owl's"),
        *("(a)", "B", "(c) New York City", "'home'", "**Owl**", "#4", "choice5", "iii", "2nd"),
    ],
)
def test_every_mention_of_any_choice_leaves_the_same_text(mention):
    row = replace(ROW, rationale=f"Feathers suggest {mention}, surely.")
    assert seal(row) == "Feathers suggest ___, surely."


@pytest.mark.parametrize(
    ("rationale", "sealed"),
    [
        ("A bird with soft wings makes no sound.", "A bird with soft wings makes no sound."),
        ("Owls are birds. So the answer is (a) an owl.", "___ is birds."),
        ("The answer is not the field mouse or the bookstore.", ""),
        ("An owl hunts quietly at night.", ""),
        ("If you wonder what hunts quietly at night, think owl.", ""),
        ("The third option has wings.", "The ___ option has wings."),
        ("It first finds two voles.", "It first finds two voles."),
        ("", ""),
    ],
)
def test_reasons_stay_and_giveaways_go(rationale, sealed):
    assert seal(replace(ROW, rationale=rationale)) == sealed


@pytest.mark.parametrize(
    ("choices", "mention"),
    [
        (("7", "12"), "twelve"),
        (("1000", "0.5"), "1,000"),
        (("1000", "0.5"), "0.50"),
        (("25", "140"), "twenty-five"),
        (("1000", "140"), "one thousand"),
        (("25 kg", "30 kg"), "twenty-five kg"),
        (("forty-two", "nine"), "42"),
        (("1/2", "3"), "0.5"),
        *((("t-shirt", "dog"), form) for form in ('"t-shirt"', "**t-shirt**", "(t-shirt)")),
        (("café", "dog"), "café's"),
        (("-5", "5"), "-5"),
        (("x > 3", "x < 3"), "x>3"),
        (("+", "%"), "%"),
        (("C++", "Go"), "c++"),
        (("5 kg", "6 kg"), "5kg"),
        (("café", "tea pot"), "cafe"),
        (("café", "tea pot"), "teapot"),
        (("in the box", "on the box"), "on"),
        (("salt, pepper, oil", "Mr. Smith"), "salt, oil"),
        (("salt, pepper, oil", "Mr. Smith"), "Mr. Smith"),
        (("猫", "北京2"), "北京2"),
    ],
)
def test_choices_with_numbers_symbols_small_words_or_other_scripts(choices, mention):
    row = replace(ROW, choices=choices, rationale=f"Arithmetic gives {mention}, plainly")
    assert seal(row) == "Arithmetic gives ___, plainly"


def test_an_everyday_word_names_a_label_only_when_announced():
    row = replace(ROW, choices=("yes", "no"), answer="no")
    assert not named_choices(replace(row, rationale="Cats have no wings."))
    assert named_choices(replace(row, rationale="Cats lack wings, so no.")) == {"no": 1}
    nli = replace(ROW, choices=("entailment", "contradiction"), rationale="One contradicts it.")
    assert named_choices(nli) == {"contradiction": 1}


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*CHOICES, "wings", ".", "(", "a", "\n"]) | st.text(max_size=4)))
def test_sealing_ignores_the_answer_and_leaves_no_choice(parts):
    row = replace(ROW, rationale=" ".join(parts))
    assert len({seal(replace(row, answer=choice)) for choice in CHOICES}) == 1
    assert not named_choices(replace(row, rationale=seal(row)))


def test_phrases_that_predict_a_fixed_label_are_hidden():
    cues = {"maybe": "not necessarily", "yes": "certainly"}
    rows = [
        {"question": f"is it thing{n}", "label": label, "rationale": f"word{n} {cue} matters"}
        for n in range(60)
        for label, cue in [list(cues.items())[n % 2]]
    ]
    assert [row["sealed"] for row in whyfor.convert(rows, sealed=True)[:2]] == [
        "word0 ___",
        "word1 ___",
    ]


def test_shuffling_keeps_the_class_and_leaves_the_group():
    rows = [
        replace(ROW, answer=CHOICES[n % 2], rationale=str(n), group=str(n // 6)) for n in range(60)
    ]
    donors = [rows[int(row.rationale)] for row in shuffled(rows, fixed_labels=False)]
    assert sorted(donors, key=lambda row: int(row.rationale)) == rows
    assert all(
        d.answer == r.answer and d.group != r.group for d, r in zip(donors, rows, strict=True)
    )


@pytest.mark.parametrize(
    ("rationale", "accuracy", "marked"),
    [
        ("Owls do, and no bowl does.", 1, ["Owls"]),
        ("The answer is (a).", 1, ["answer is (a)"]),
        ("The answer is a bird.", 1 / 5, []),
        ("Option B is right.", 0, []),
        ("An owl eats field mice.", 1 / 2, ["owl"]),
    ],
)
def test_naming(rationale, accuracy, marked):
    row = replace(ROW, rationale=rationale)
    assert naming_accuracy(row) == accuracy
    assert [rationale[start:end] for start, end in answer_spans(row)] == marked


def test_with_fixed_labels_a_repeated_hypothesis_is_no_reason():
    sentences = {
        "premise": "Two children in blue coats stand near a fence.",
        "hypothesis": "Boys play football.",
    }
    rows = [
        sentences | {"label": label, "rationale": text}
        for label, text in [
            ("entailment", "We know that boys play football."),
            ("neutral", "Children need not be boys."),
        ]
    ]
    assert [row["sealed"] for row in whyfor.convert(rows, sealed=True)] == [
        "",
        rows[1]["rationale"],
    ]
