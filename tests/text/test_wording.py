import tracemalloc
from itertools import product

import pytest

from whyfor.data.examples import Example
from whyfor.rationales.audit.naming import named_choices
from whyfor.text.giveaways import KINSHIP_MARKS, akin
from whyfor.text.sealing import mark_mentions
from whyfor.text.words import typed_words, words


def test_labels_and_rationales_keep_the_same_words_whole():
    text = "C++, C# and S&P don't cost 3.5 or 1,000"
    whole = ["C++", "C#", "and", "S&P", "don't", "cost", "3.5", "or", "1,000"]
    assert [word[0] for word in typed_words(text)] == whole
    assert [word.text for word in words(text)] == whole


@pytest.mark.parametrize("choice", ["C", "C++", "C#"])
def test_a_language_is_not_taken_for_its_relative(choice):
    row = Example("1", "Which?", ("C", "C++", "C#"), "C", f"{choice} has pointers.", "1")
    assert list(named_choices(row)) == [choice]


def sealed(*row):
    return mark_mentions(*row).sealed()


def test_a_missing_space_hides_no_choice_from_sealing():
    text = sealed("Feathers suggest owl.It flies", "Which?", ["owl", "dog"])
    assert text == "Feathers suggest ___.It flies"


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("garden", "gadren", True),
        ("garden", "gorden", True),
        ("garden", "grden", True),
        ("garden", "gordon", False),
        ("house", "horse", False),
    ],
)
def test_one_slip_is_allowed_in_a_longer_word(one, other, alike):
    assert akin(one, other) == alike


def test_sealing_a_long_word_takes_memory_in_proportion():
    word, choices = "abcdefg" * 6000, ["mouse", "horse"]
    sealed("Loads the dictionary.", "Which?", choices)
    tracemalloc.start()
    try:
        text = sealed(f"A mouse squeaks {word}.", "Which?", choices)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert text == f"___ squeaks {word}."
    assert peak < 100 * len(word)


def test_sealing_hides_a_choice_with_its_symbols():
    assert sealed("C++ has classes.", "Which?", ["C++", "Java"]) == "___ has classes."


@pytest.mark.parametrize("word", ["moth", "plant", "walnut", "kingdoms", "mice", "running"])
def test_words_that_are_akin_share_a_mark(word):
    shorter = [word[:n] + word[n + 1 :] for n in range(len(word))]
    edits = [f"{w[:n]}z{w[n:]}" for w, n in product([word, *shorter], range(len(word) + 1))]
    kin = [
        w for w in [*shorter, *edits, f"un{word}", f"{word}pot", "mouse", "run"] if akin(word, w)
    ]
    assert kin and all(KINSHIP_MARKS[word] & KINSHIP_MARKS[other] for other in kin)
