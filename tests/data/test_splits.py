import pytest

from whyfor.core.errors import InputError
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.data.split_names import roles_of
from whyfor.data.splits import draw, train_and_eval


def rows(count, question=lambda n: f"q{n}", **more):
    return [
        {"question": question(n), "choices": [f"x{n}", "y"], "answer": "y", "reason": "r", **more}
        for n in range(count)
    ]


def test_draws_are_pinned_and_nested():
    assert draw(range(10), 4, seed=0) == [3, 7, 5, 2]
    assert draw(range(10), None, seed=0)[:4] == [3, 7, 5, 2]
    assert draw(range(10), 4, seed=1) != [3, 7, 5, 2]


@pytest.mark.parametrize("seed", range(5))
def test_neither_a_question_nor_a_group_straddles(seed):
    data = rows(120, lambda n: f"q{n // 2}?" if n % 2 else f"Q{n // 2}")
    data = [row | {"batch": n // 3} for n, row in enumerate(data)]
    train, scored = train_and_eval(load_corpus(data, columns=Columns(group="batch")), seed)
    assert (len(train), len(scored)) == (96, 24)
    for key in (lambda row: row.group, lambda row: row.question.lower().rstrip("?")):
        assert not set(map(key, train)) & set(map(key, scored))


def test_a_stock_question_is_told_apart_by_its_choices():
    train, scored = train_and_eval(load_corpus(rows(20, lambda n: "Which is odd?")), 0)
    assert (len(train), len({row.group for row in scored})) == (16, 4)


def test_test_comes_before_validation():
    data = rows(9, split="train") + rows(3, split="dev")
    assert len(train_and_eval(load_corpus(data), 0)[1]) == 3
    assert len(train_and_eval(load_corpus(data + rows(4, split="test")), 0)[1]) == 4


def test_too_few_rows():
    with pytest.raises(InputError, match="too few rows: 4 to train on and 1 to score"):
        train_and_eval(load_corpus(rows(5)), 0)


@pytest.mark.parametrize(
    ("splits", "roles"),
    [
        ("test validation train", ("train", "test", "validation")),
        ("train test", ("train", "test", None)),
        ("train validation", ("train", "validation", None)),
        ("validation test", ("validation", "test", None)),
        ("test", None),
        ("all", None),
    ],
)
def test_what_each_split_is_for(splits, roles):
    assert roles_of(splits.split()) == roles
