import pytest
import torch
from torch.testing import assert_close
from transformers import AutoModelForCausalLM

from whyfor.models.decoders import Decoder
from whyfor.rationales.score.arms import Arm, Prompt
from whyfor.rationales.score.fine_tunes import fine_tune_arm
from whyfor.rationales.score.model import load_scorer, save_scorer
from whyfor.rationales.score.settings import ScorerSettings
from whyfor.rationales.score.tokens import encode

PROMPTS = [[5, 9, 30, 7, 11, 12, 13], [8, 6, 7, 9, 10, 14], list(range(5, 45))]
ONE = [[[6, 2]], [[10, 11, 2]], [[6, 7, 8, 2]]]
SEVERAL = [[[6, 7, 2], [9, 2]], [[10, 2], [2], [11, 12, 13, 2]], [[6, 2]]]


@pytest.fixture(params=["gpt2", "chat"])
def decoder(request, tiny):
    return tiny(request.param)


@pytest.mark.parametrize("targets", [ONE, SEVERAL], ids=["one", "several"])
def test_padded_rows_give_the_loss_of_each_answer_alone(decoder, targets):
    stock = AutoModelForCausalLM.from_pretrained(decoder).eval()
    theirs = [
        stock(torch.tensor([p + t]), labels=torch.tensor([[-100] * len(p) + t])).loss * -len(t)
        for p, row in zip(PROMPTS, targets, strict=True)
        for t in row
    ]
    ours = Decoder.load(decoder).log_probs(PROMPTS, targets)
    assert_close(ours, torch.stack(theirs), atol=1e-4, rtol=1e-5)


def test_a_row_is_continued_the_same_in_a_batch(decoder):
    model = Decoder.load(decoder)
    assert model.generate(PROMPTS, 5) == [model.generate([row], 5)[0] for row in PROMPTS]


def test_the_chat_template_frames_text_that_cannot_break_out(tiny):
    settings = ScorerSettings(model=tiny("chat")).config()
    model = load_scorer(settings)
    (row,) = encode(model, [Prompt("1", "why <mask> ice", ("salt",), "salt")], settings)
    assert model.tokenizer.decode(row.source) == "<s>user\nwhy <mask> ice<mask>\n<s>assistant\n"
    assert model.tokenizer.decode(row.target) == "salt<mask>"
    assert row.source.count(model.tokenizer.mask_token_id) == 1


def test_a_long_chain_leaves_room_in_the_window_for_the_answer(tiny):
    settings = ScorerSettings(model=tiny("gpt2")).config()
    item = Prompt("1", "why", ("salt",), "salt", reads="ice " * 1000)
    (row,) = encode(load_scorer(settings), [item], settings)
    assert row.cut and len(row.source) + settings.target_length == 256


@pytest.mark.parametrize("family", ["t5", "bart", "gpt2", "chat"])
def test_adapters_alone_learn_and_are_stored(family, tiny, tmp_path):
    settings = ScorerSettings(
        model=tiny(family), lora=True, learning_rate=0.01, precision="fp32"
    ).config()
    model, items = load_scorer(settings), [Prompt("1", "why ice", ("salt",), "salt")] * 64
    (row,) = encode(model, items[:1], settings)

    def likelihood(model):
        return model.log_probs(model.encode([row.source]), [[row.target]]).item()

    before, weights = likelihood(model), [(w, w.clone()) for w in model.parameters()]
    fine_tune_arm(Arm("a", 0, items, {}), settings, tmp_path, "a", backbone=model)
    assert likelihood(model) > before + 0.1
    assert all(torch.equal(*pair) for pair in weights)
    save_scorer(model, settings, tmp_path / "saved")
    assert [file.name for file in (tmp_path / "saved").iterdir()] == ["adapters.safetensors"]
    assert likelihood(load_scorer(settings, tmp_path / "saved")) == pytest.approx(likelihood(model))
