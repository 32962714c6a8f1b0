"""What a model's own files may not decide: to fetch code, and how to decode."""

import json
import shutil

import pytest
import torch
import transformers

from whyfor import InputError
from whyfor.models.backbones import Backbone
from whyfor.models.decoders import Decoder
from whyfor.models.kernels import options_without_kernels
from whyfor.models.pretrained import pretrained
from whyfor.models.sources import ModelSource

pytestmark = pytest.mark.usefixtures("offline")
KINDS = {"flan": "ForSeq2SeqLM", "bart": "ForSeq2SeqLM", "gpt2": "ForCausalLM"}
KINDS |= {"chat": "ForCausalLM", "roberta": "", "nli": "ForSequenceClassification"}


@pytest.fixture
def stating(tiny, tmp_path):
    def copy(family, name, **settings):
        file = shutil.copytree(tiny(family), tmp_path / family) / name
        file.write_text(json.dumps(json.loads(file.read_text()) | settings))
        return ModelSource.in_folder(file.parent)

    return copy


@pytest.mark.parametrize("family", KINDS)
def test_training_on_a_gpu_looks_for_no_kernel(family, tiny, monkeypatch):
    kind = getattr(transformers, f"AutoModel{KINDS[family]}")
    model, _ = pretrained(kind, ModelSource.in_folder(tiny(family)), "--model")
    monkeypatch.setattr(type(model), "device", torch.device("cuda"))
    monkeypatch.setattr("transformers.modeling_utils.kernelize", lambda *_, **__: pytest.fail())
    assert model.train().training


@pytest.mark.parametrize("stated", ["lab/own-attention", "flash_attention_2"])
def test_attention_from_the_hub_is_passed_over(stated, stating):
    model = Decoder.load(stating("chat", "config.json", attn_implementation=stated)).model
    assert model.config._attn_implementation == "sdpa"


def test_attention_that_is_built_in_is_kept(stating):
    model = Decoder.load(stating("chat", "config.json", attn_implementation="eager")).model
    assert model.config._attn_implementation == "eager"


def test_a_quantized_model_needs_no_kernel_or_is_refused(stating):
    source = stating("chat", "config.json", quantization_config={"quant_method": "mxfp4"})
    assert options_without_kernels(source, "--model")["quantization_config"].dequantize
    with pytest.raises(InputError, match="fetches code"):
        Decoder.load(stating("gpt2", "config.json", quantization_config={"quant_method": "eetq"}))


def test_a_quantization_stated_for_the_text_model_counts_too(stating):
    text = {"quantization_config": {"quant_method": "eetq"}}
    with pytest.raises(InputError, match="fetches code"):
        options_without_kernels(stating("chat", "config.json", text_config=text), "--model")


def test_a_quantization_whose_library_is_missing_gets_a_message(stating):
    stated = {"quant_method": "bitsandbytes", "load_in_4bit": True}
    with pytest.raises(InputError, match=r"Cannot load the model.*bitsandbytes"):
        Decoder.load(stating("chat", "config.json", quantization_config=stated))


@pytest.mark.parametrize("beams", [1, 2])
@pytest.mark.parametrize("family", ["bart", "t5"])
@torch.no_grad()
def test_an_answer_has_as_many_tokens_as_were_asked_for(family, beams, stating):
    forced = {"forced_bos_token_id": 0, "forced_eos_token_id": 2 if family == "bart" else 1}
    model = Backbone.load(stating(family, "generation_config.json", **forced))
    opening, memory = model.words.opening, model.encode([[7, 8, 9, 2], [9, 2]])
    for count in (1, 5):
        for ids in model.generate(memory, count, shortest=count, beams=beams, no_repeat=1):
            assert ids[: len(opening)] == opening and len(ids) == len(opening) + count
            assert not {0, model.words.end} & set(ids[len(opening) :])
    assert model.model.generation_config.forced_bos_token_id == 0  # it may be the user's


def test_bart_writes_up_to_its_window(tiny):
    model = Backbone.load(tiny("bart"))
    model.longest_input = 6
    assert len(model.generate(model.encode([[7, 2]]), 50, shortest=50)[0]) == 5


def test_a_decoder_is_not_kept_from_a_token(stating, tiny):
    (free,) = Decoder.load(tiny("gpt2")).generate([[7, 8, 9]], 4)
    settings = {"suppress_tokens": free, "forced_eos_token_id": 2}
    source = stating("gpt2", "generation_config.json", **settings)
    assert Decoder.load(source).generate([[7, 8, 9]], 4) == [free]
