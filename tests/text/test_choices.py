import pytest

from whyfor.data.corpus import load_corpus
from whyfor.text.checking.choices import choice_written, choices_given

CHOICES = ["owl", "dog", "ice cream", "C", "yes", "0.5"]


def gold(answer, choices):
    row = {"question": "Which?", "choices": choices, "answer": answer, "rationale": "So."}
    return load_corpus([row]).rows[0].answer


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("the owl", "owl"),
        ("B) dog", "dog"),
        ("(b) the dog", "dog"),
        ("icecream", "ice cream"),
        ("**Ice Cream.**", "ice cream"),
        ("True", "yes"),
        ("1/2", "0.5"),
    ],
)
def test_a_gold_answer_an_output_and_a_conclusion_are_matched_alike(text, choice):
    assert gold(text, CHOICES) == choice
    assert CHOICES[choice_written(text, CHOICES)] == choice
    assert choices_given(text, CHOICES).places == [CHOICES.index(choice)]


@pytest.mark.parametrize("text", ["", "b", "A) dog", "C++", "-0.5", "dog, I think", "owls"])
def test_what_spells_out_no_choice(text):
    assert choice_written(text, CHOICES) is None


@pytest.mark.parametrize(
    "spellings",
    [
        ("friend's house", "friend’s house"),
        ('a "big" one', "a “big” one"),
        ("x-ray", "x–ray"),
        ("café", "cafe\u0301"),
    ],
)
def test_typography_makes_no_other_choice(spellings):
    for text, choice in (spellings, spellings[::-1]):
        assert gold(text, ["owl", choice]) == choice
        assert choice_written(text, ["owl", *spellings]) == 1 + spellings.index(text)


def test_a_loose_spelling_of_two_choices_is_neither():
    assert choice_written("dog", ["a dog", "the dog"]) is None
    assert choice_written("The dog", ["a dog", "the dog"]) == 1


def test_an_index_is_not_taken_for_a_number_in_words():
    assert gold("0", ["one", "zero"]) == "one"
