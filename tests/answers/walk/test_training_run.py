import pytest

from whyfor.answers.settings import AnswererSettings
from whyfor.answers.walk.training import training_rows
from whyfor.data.corpus import load_pairs
from whyfor.data.splits import train_and_eval


@pytest.mark.parametrize("splits", [["train"], ["train", "validation"], ["train", "test"]])
def test_rows_that_choose_a_setting_are_neither_trained_on_nor_scored(splits, tiny):
    rows = [
        {"question": f"why {split} {n // 2}", "answer": "ice", "split": split}
        for split in splits
        for n in range(60)
    ]
    corpus = load_pairs(rows)
    train, choosing = training_rows(
        corpus, AnswererSettings(model=tiny("t5")).config(), 200, choosing=True
    )
    others = {pair.question for pair in (*train, *train_and_eval(corpus, 0)[1])}
    assert choosing and not others & {pair.question for pair in choosing}
