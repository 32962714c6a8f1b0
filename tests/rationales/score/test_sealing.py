from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whyfor
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.rationales.audit.naming import answer_spans, named_choices, naming_accuracy
from whyfor.rationales.score.controls import shuffled
from whyfor.rationales.score.sealer import Sealer

CHOICES = ("an owl", "field mouse", "New York City", "at home", "bookstore")
ROW = Example("1", "What hunts quietly at night?", CHOICES, "an owl", "", "1")
seal = Sealer(Corpus("rows", None, [], {})).without_mentions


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
        ("An owl hunts quietly at night.", "___ hunts quietly at night."),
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


@pytest.mark.parametrize(
    ("question", "choices", "rationale", "sealed"),
    [
        ("What does water do?", ("water freezes", "fire burns"), "Cold water is dense.", None),
        (
            "What does water do?",
            ("water freezes", "fire burns"),
            "Cold water freezes.",
            "Cold ___.",
        ),
        (
            "Is Mars or Venus hot?",
            ("Planet Mars", "Planet Venus"),
            "Venus has air.",
            "___ has air.",
        ),
    ],
)
def test_the_questions_words_stay_unless_they_name_a_choice(question, choices, rationale, sealed):
    row = replace(ROW, question=question, choices=choices, rationale=rationale)
    assert seal(row) == (sealed or rationale)


@pytest.mark.parametrize(
    ("asked", "rationale", "sealed"),
    [
        ({"question": "Who needs vitamin C?"}, "Vitamin C heals skin.", "Vitamin C heals skin."),
        (
            {"question": "Who has 2 cars?"},
            "Owning 2 cars suggests 2.",
            "Owning 2 cars suggests ___.",
        ),
        (
            {"question": "Who? (b) field mouse"},
            "Fur suggests (b) field mouse.",
            "Fur suggests ___.",
        ),
        ({"context": "A mouse ran by."}, "Fur suggests the mouse.", "Fur suggests ___."),
    ],
)
def test_a_letter_or_number_of_the_question_stays_but_no_word_of_a_passage(
    asked, rationale, sealed
):
    assert seal(replace(ROW, **asked, rationale=rationale)) == sealed


def test_a_fact_keeps_its_no_and_its_numbers_where_the_labels_are_yes_and_no():
    texts = ["Seals have no ears and 2 flippers.", "No, seals swim.", "Seals swim, so no."]
    rows = [
        {"question": f"Can seal {n} hear?", "answer": ("yes", "no")[n % 2], "rationale": text}
        for n, text in enumerate(texts)
    ]
    sealed = [row.sealed for row in whyfor.convert(rows, sealed=True, encoder="never loaded")]
    assert sealed == [texts[0], "___, seals swim.", "Seals swim, so ___."]


@pytest.fixture
def encoded(monkeypatch):
    """The texts given to an encoder under which some words lie near "an owl", by these cosines."""
    near_owl, seen = {"an owl": 1, "hooter": 0.9, "feathers": 0.4, "hunts": 0.9}, []

    def vector(text):
        if text in near_owl:
            return [near_owl[text], (1 - near_owl[text] ** 2) ** 0.5, 0, 0]
        is_on_topic = "night" in text
        return [0, 0, is_on_topic, 0] if is_on_topic or text in CHOICES else [0, 0, 0, 1]

    def encoder(*_):
        return lambda texts: seen.extend(texts) or np.array(list(map(vector, texts)), dtype=float)

    monkeypatch.setattr("whyfor.models.sentence_encoder.SentenceEncoder", encoder)
    return seen


@pytest.mark.parametrize(
    ("rationale", "sealed"),
    [
        ("Soft feathers suit the night.", "Soft feathers suit the night."),
        ("Think of feathers.", "Think of ___."),
        ("A hooter hunts by night.", "A ___ hunts by night."),
        ("What hunts at night? Think of feathers.", "What hunts at night? Think of ___."),
    ],
)
def test_a_word_goes_if_it_is_nearer_a_choice_than_its_text_is_to_the_question(
    encoded, tiny, rationale, sealed
):
    rows = [replace(ROW, rationale=rationale, answer=choice) for choice in CHOICES]
    sealer = Sealer(Corpus("rows", None, [], {}), tiny("roberta"))
    assert set(sealer.seal(rows)) == {sealed}
    encoded.clear()
    assert set(Sealer(Corpus("rows", None, [], {}), tiny("roberta")).seal(rows)) == {sealed}
    assert encoded == []


@pytest.mark.slow
def test_the_real_encoder_hides_a_synonym_and_keeps_a_fact():
    asked = {
        "question": "What keeps milk fresh?",
        "choices": ["fridge", "oven"],
        "answer": "fridge",
    }
    texts = ["Think of an icebox or a cooler.", "Milk stays fresh where bacteria grow slowly."]
    # Rows that all have the same choices would have fixed labels, which need no encoder.
    other = {"question": "Which is wet?", "choices": ["sea", "sand"], "answer": "sea"}
    data = [asked | {"rationale": text} for text in texts] + [other | {"rationale": "Waves."}]
    rows = whyfor.convert(data, sealed=True)
    assert not {"icebox", "cooler"} & set(rows[0].sealed.strip(".").split())
    assert rows[1].sealed == texts[1]
