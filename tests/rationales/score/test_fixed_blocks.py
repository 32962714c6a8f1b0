from dataclasses import replace

import pytest
import torch
from tiny import guessing_game

from whyfor.data.corpus import load_corpus
from whyfor.models.families.t5 import T5
from whyfor.rationales.score import fine_tunes
from whyfor.rationales.score.fine_tunes import run
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.settings import ScorerSettings
from whyfor.rationales.score.treu import treu_arms


@pytest.fixture
def predictions(tiny, tmp_path_factory, monkeypatch):
    """Of a cold run with two seeds, and how many began at the encoder's and the decoder's foot."""
    corpus = load_corpus([row | {"rationale": row["tells"]} for row in guessing_game(30)])
    options = {"model": tiny("t5"), "seeds": 2, "learning_rate": 1e-2, "precision": "fp32"}
    settings, embed, passes = ScorerSettings(**options, device="cpu").config(corpus), T5.embed, []

    def counting(family, stack, *arguments):
        passes.extend([] if torch.is_grad_enabled() else [stack.is_decoder])
        return embed(family, stack, *arguments)

    def cold(blocks):
        monkeypatch.setenv("WHYFOR_HOME", str(tmp_path_factory.mktemp("home")))
        changed = replace(settings, blocks=blocks)
        passes.clear()
        tests = run(list(treu_arms(Sample.of(corpus, changed))), changed).tests
        return tests, (passes.count(False), passes.count(True))

    monkeypatch.setattr(T5, "embed", counting)
    return cold


@pytest.mark.parametrize(("blocks", "passes"), [("upper", (2, 8)), ("top", (2, 2))])
def test_four_models_share_their_fixed_blocks_and_predict_the_same(
    predictions, monkeypatch, blocks, passes
):
    shared, made = predictions(blocks)
    assert made == passes
    assert shared["baseline|baseline"] != shared["baseline|infusion"]
    monkeypatch.setattr(fine_tunes, "_MOST_KEPT", 0)
    assert predictions(blocks) == (shared, (8, 8))


def test_blocks_that_learn_are_not_shared(predictions):
    assert predictions("all")[1] == (8, 8)
