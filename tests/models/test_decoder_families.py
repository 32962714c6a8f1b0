"""Decoders that are not plain transformers, or whose files mislead."""

import json
import runpy

import pytest
import torch
import transformers
from tiny import bart_tokenizer, guessing_game
from torch.testing import assert_close

import whyfor
from whyfor import InputError
from whyfor.models.chat.protocol import Request
from whyfor.models.chat.run import Message, generate, open_generator
from whyfor.models.decoders import _PLAIN_TYPES, Decoder
from whyfor.models.sources import SCORERS, locate
from whyfor.models.surprisal import SurprisalModel
from whyfor.rationales.score.arms import Prompt
from whyfor.rationales.score.model import load_scorer, save_scorer
from whyfor.rationales.score.settings import ScorerSettings
from whyfor.rationales.score.tokens import encode

pytestmark = pytest.mark.usefixtures("offline")
CHATML = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{{ turn.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
IM_END = len(bart_tokenizer()) + 1
SMALL = {"vocab_size": IM_END + 1, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
SMALL |= {"hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.2}
HEADS = SMALL | {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16}
HEADS |= {"intermediate_size": 48}
EYES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "patch_size": 4}
EYES |= {"num_attention_heads": 2, "image_size": 8}
LINEAR = {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 2}
LINEAR |= {"linear_num_value_heads": 2, "linear_key_head_dim": 8, "linear_value_head_dim": 8}
CONFIGS = {
    "mamba": SMALL,
    "recurrent_gemma": HEADS | {"num_hidden_layers": 3, "w_init_variance_scale": 1.0},
    "gemma3": {"text_config": HEADS | {"sliding_window": 8}, "vision_config": EYES},
    "qwen3_5": {
        "text_config": HEADS | LINEAR,
        "vision_config": {"depth": 1, "hidden_size": 16, "num_heads": 2, "out_hidden_size": 32},
    },
    "mistral3": {"text_config": HEADS, "vision_config": EYES},
    "rwkv": SMALL,
    "bert": HEADS,
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3"), HEADS),
    "gpt2": SMALL | {"num_attention_heads": 2},
    "mpt": SMALL | {"num_attention_heads": 2},
    "gpt_neo": SMALL | {"num_heads": 2, "attention_types": [[["local"], 2]], "window_size": 32},
    "granite": HEADS | {"logits_scaling": 4.0},
}
CONFIGS["gemma3"]["mm_tokens_per_image"] = 4
SUPPORTED = ["mamba", "recurrent_gemma", "gemma3", "qwen3_5", "mistral3"]
PROMPTS = [[5, 9, 30, 7, 11, 12, 13, 40], [8, 6, 7, 9, 10, 14, 15], list(range(5, 25))]
TARGETS = [[[6, 7, 2], [9, 2]], [[10, 2], [2], [11, 12, 13, 2]], [[6, 2]]]


def saved(family, folder, template=None, eos="</s>", ends=None):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **CONFIGS[family])
    sees = "vision_config" in CONFIGS[family]
    kind = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    model, tokenizer = kind.from_config(config).eval(), bart_tokenizer()
    tokenizer.add_tokens(["<|im_start|>", "<|im_end|>"], special_tokens=True)
    tokenizer.chat_template, tokenizer.eos_token = template, eos
    model.generation_config.eos_token_id = ends or 2
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def greedy(model, ids, count):
    ids = list(ids)
    for _ in range(count):
        ids.append(int(model(torch.tensor([ids]), use_cache=False).logits[0, -1].argmax()))
    return ids[-count:]


@pytest.mark.parametrize("family", SUPPORTED)
@torch.no_grad()
def test_rows_together_give_what_the_stock_model_gives_each_alone(family, tmp_path):
    stock = saved(family, tmp_path)
    model = Decoder.load(locate(tmp_path, families=SCORERS))

    def alone(prompt, target):
        logits = stock(torch.tensor([prompt + target]), use_cache=False).logits[0]
        return logits[len(prompt) - 1 :].log_softmax(1)[range(len(target)), target].sum()

    theirs = [alone(p, target) for p, row in zip(PROMPTS, TARGETS, strict=True) for target in row]
    assert_close(model.log_probs(PROMPTS, TARGETS), torch.stack(theirs), atol=1e-4, rtol=0)
    assert model.generate(PROMPTS, 3) == [greedy(stock, prompt, 3) for prompt in PROMPTS]


@pytest.mark.slow
@pytest.mark.parametrize("lora", [False, True])
@pytest.mark.parametrize("family", SUPPORTED)
def test_a_family_is_fine_tuned_stored_and_scored_again(family, lora, tmp_path, trainings):
    saved(family, tmp_path)
    options = {"model": tmp_path, "rationale": "tells", "lora": lora, "precision": "fp32"}
    for predict in ("rank", "generate"):
        found = whyfor.score(guessing_game(12), predict=predict, target_length=8, **options)
        assert found.rows["eval"] == 2
    assert len(trainings) == 2


@pytest.mark.parametrize(
    "family", ["mamba", "recurrent_gemma", "gemma3", "qwen3_5", "mpt", "gpt_neo"]
)
@torch.no_grad()
def test_a_family_writes_replies(family, tmp_path):
    stock = saved(family, tmp_path, CHATML, eos="<|im_end|>")
    writer = open_generator(tmp_path, flag="--writer", device="cpu")
    prompts = [[Message("user", text)] for text in ("why does ice melt", "why")]
    replies, model = generate(writer, prompts, Request(3)), writer._model
    wanted = [model.words.decode(greedy(stock, model.token_ids(p), 3)) for p in prompts]
    assert [reply.text for reply in replies] == wanted


@pytest.mark.parametrize("family", ["granite", "recurrent_gemma", "mistral3"])
@torch.no_grad()
def test_surprisal_heeds_how_a_family_makes_its_logits(family, tmp_path):
    stock = saved(family, tmp_path)
    pairs = [("why does ice", " melt in salt water"), ("what", " fish")]
    found = SurprisalModel(locate(tmp_path, families=None), "", "cpu")(pairs)
    for (lead, text), nats in zip(pairs, found, strict=True):
        a, b = bart_tokenizer().encode(lead), bart_tokenizer().encode(text)[1:-1]
        logits = stock(torch.tensor([a + b]), use_cache=False).logits[0, len(a) - 1 :]
        assert -nats == pytest.approx(logits.log_softmax(1)[range(len(b)), b].numpy(), abs=1e-4)


def test_gpt_neo_looks_for_no_kernel_as_it_is_imported(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("kernels.get_kernel", lambda name, **_: asked.append(name))
    saved("gpt_neo", tmp_path)
    asked.clear()
    load = transformers.AutoModelForCausalLM.from_pretrained
    module = transformers.models.gpt_neo.modeling_gpt_neo

    def import_and_load(*arguments, **options):
        runpy.run_path(module.__file__, run_name=module.__name__)
        return load(*arguments, **options)

    for version in (2, 3, 4):
        getattr(transformers.utils, f"is_flash_attn_{version}_available").cache_clear()
    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", import_and_load)
    Decoder.load(tmp_path)
    assert not asked
    assert transformers.utils.is_flash_attn_2_available(kernels_fallback_ok=True)  # the caller may
    transformers.utils.is_flash_attn_2_available.cache_clear()


@pytest.mark.parametrize(
    ("family", "message"), [("rwkv", "fetches code"), ("bert", "depends on later ones")]
)
def test_a_family_that_would_be_wrong_is_refused_before_training(
    family, message, tmp_path, trainings
):
    saved(family, tmp_path)
    with pytest.raises(InputError, match=message):
        whyfor.score(guessing_game(12), rationale="tells", model=tmp_path)
    assert trainings == []


@pytest.mark.parametrize("family", _PLAIN_TYPES)
def test_a_plain_transformer_needs_no_trial_of_its_shortcuts(family, tmp_path, monkeypatch):
    saved(family, tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(Decoder, "_shortcuts")
        model = Decoder.load(tmp_path)
    assert model._shortcuts() == (model._skips_padding, model._shares_prompts) == (True, True)


def test_an_encoder_decoder_that_sees_is_no_decoder(write):
    config = {"model_type": "x", "architectures": ["XForConditionalGeneration"], "text_config": {}}
    write("x/model.safetensors", "")
    write("x/tokenizer.json", "")
    folder = write("x/config.json", json.dumps(config | {"is_encoder_decoder": True})).parent
    assert locate(folder, families=None).family == "x"


@pytest.mark.parametrize(
    ("stated", "is_base"),
    [({}, True), ({"eos": "<|im_end|>"}, False), ({"ends": [IM_END, 2]}, False)],
)
@pytest.mark.parametrize("in_jinja_file", [True, False])
def test_a_base_models_answers_end_on_the_token_that_it_learnt(
    stated, is_base, in_jinja_file, tmp_path
):
    saved("llama", folder := tmp_path / "model", CHATML, **stated)
    if not in_jinja_file:
        (folder / "chat_template.jinja").unlink()
        file = folder / "tokenizer_config.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"chat_template": CHATML}))
    settings, item = ScorerSettings(model=folder).config(), Prompt("1", "why", ("salt",), "salt")
    save_scorer(load_scorer(settings), settings, tmp_path / "tuned")
    for model in (load_scorer(settings), load_scorer(settings, tmp_path / "tuned")):
        (row,) = encode(model, [item], settings)
        chat = "<|im_start|>user\nwhy<|im_end|>\n<|im_start|>assistant\nsalt<|im_end|>"
        text = model.tokenizer.decode(row.source + row.target)
        assert text == ("<s>why\nAnswer: salt</s>" if is_base else chat)
