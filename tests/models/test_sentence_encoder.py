import json
import shutil

import numpy as np
import pytest
import transformers

from whyfor.answers.meaning import Meaning
from whyfor.core.errors import InputError
from whyfor.models import sentence_encoder
from whyfor.models.sources import locate

TEXTS = ["why does ice melt", "salt", "which fish is the big old red fish"]


def encoder_with(tiny, folder, pooling, prompts=None):
    shutil.copytree(tiny("roberta"), folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    return sentence_encoder.SentenceEncoder(locate(folder, families=None), "--encoder", "cpu")


@pytest.mark.parametrize(
    ("name", "pooling", "prompts", "prefix", "pool"),
    [
        ("bge", {"pooling_mode_cls_token": True}, {"query": "find"}, "", lambda s: s[0]),
        ("last", {"pooling_mode": "lasttoken"}, None, "", lambda s: s[-1]),
        ("max", {"pooling_mode": "max"}, {"query": "q", "document": "d"}, "q", lambda s: s.amax(0)),
        ("e5-small", {"pooling_mode_mean_tokens": True}, None, "query:", lambda s: s.mean(0)),
    ],
)
def test_a_models_pooling_and_prefix_are_honoured(
    tiny, tmp_path, monkeypatch, name, pooling, prompts, prefix, pool
):
    monkeypatch.setattr(sentence_encoder, "_CENTRED", 2)
    found = encoder_with(tiny, tmp_path / name, pooling, prompts)(TEXTS)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("roberta"))
    model = transformers.AutoModel.from_pretrained(tiny("roberta"))
    for text, vector in zip(TEXTS, found, strict=True):
        inputs = tokenizer(f"{prefix} {text}".strip(), return_tensors="pt")
        alone = pool(model(**inputs)[0][0]).detach().numpy()
        assert vector == pytest.approx(alone / np.linalg.norm(alone), abs=1e-5)


def test_unrelated_texts_lie_near_zero(tiny, tmp_path):
    vectors = encoder_with(tiny, tmp_path / "first", {"pooling_mode": "cls"})(TEXTS)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)].mean() < 0.5  # uncentred, it is over 0.99


def test_an_unknown_pooling_is_refused(tiny, tmp_path):
    with pytest.raises(InputError, match=r"pools its tokens by weightedmean. Give --encoder"):
        encoder_with(tiny, tmp_path / "odd", {"pooling_mode_weightedmean_tokens": True})


@pytest.mark.slow
def test_one_threshold_serves_e5_too():
    facts = [("tax", "IsA", "payment"), ("sea", "HasA", "salt")]
    tax, salt = Meaning("intfloat/e5-small-v2", "cpu").relevance("Why is the sea salty?", facts)
    assert tax < 0.2 and salt > 0.5


def bert_folder(tiny, folder, **design):
    """A tiny BERT whose weights are large, so that a slip in any step would show."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("roberta"))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), intermediate_size=64, initializer_range=0.4, **sizes, **design
    )
    transformers.set_seed(0)
    model = transformers.BertModel(config)
    for name, weight in model.named_parameters():
        if "bias" in name or "LayerNorm" in name:
            weight.data.normal_(0.5, 0.3)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("design", "needs_torch"), [(None, False), ({}, False), ({"hidden_act": "relu"}, True)]
)
def test_a_quick_start_gives_the_same_vectors(tiny, tmp_path, monkeypatch, design, needs_torch):
    monkeypatch.setattr(sentence_encoder, "_CENTRED", 2)
    folder = tiny("roberta") if design is None else bert_folder(tiny, tmp_path, **design)
    texts, source = [*TEXTS, "", "ice </s> " * 200], locate(folder, families=None)
    quick = sentence_encoder.SentenceEncoder(source, "--encoder", "auto", quick_start=True)
    usual = sentence_encoder.SentenceEncoder(source, "--encoder", "cpu")
    assert quick(texts) == pytest.approx(usual(texts), abs=1e-5)
    assert ("_torch_model" in vars(quick)) == needs_torch


def test_damaged_weights_are_named_on_a_quick_start(tiny, tmp_path):
    folder = shutil.copytree(tiny("roberta"), tmp_path / "cut")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="Cannot load the model cut, which --relevance-model"):
        Meaning(folder, "auto").vectors(TEXTS)
