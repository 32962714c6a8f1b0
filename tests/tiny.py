"""Tiny random models, with real tokenizers of each family, and toy tasks for them."""

import hashlib
import random
import shutil
import string

import pytest

FRUITS = ["apple", "pear", "plum", "fig", "lime", "peach", "melon", "grape"]
FILLER = ["red", "old", "big", "wet", "new", "dry", "hot", "soft", "tall", "dark", "cold", "thin"]
WORDS = [*FRUITS, *FILLER, "explain", "choice", "because", "which", "is", "the", "answer", "it"]
WORDS += ["salt", "ice", "water", "ocean", "why", "does", "melt", "fish", "road", "what", "winter"]
TRIPLES = [
    ("salt", "UsedFor", "melt_ice"),
    ("salt", "AtLocation", "ocean"),
    ("salt", "RelatedTo", "ocean"),
    ("salt", "AtLocation", "ocean"),
    ("salt", "RelatedTo", "salt"),
    ("grape", "Antonym", "salt"),
    ("fish", "AtLocation", "ocean"),
    ("ocean", "MadeOf", "water"),
    ("ice", "MadeOf", "water"),
    ("ice", "AtLocation", "road"),
    ("winter", "Causes", "ice"),
    ("road", "HasProperty", "wet"),
    ("fig", "IsA", "plum"),
    *(("water", "RelatedTo", f"drop_{n}") for n in range(30)),
]


def t5_tokenizer():
    from transformers import T5Tokenizer

    characters = [c for c in string.printable if not c.isspace() and c not in "<{}"]
    pieces = [(token, 0.0) for token in ("<pad>", "</s>", "<unk>")] + [("▁", -2.0)]
    pieces += [(f"▁{word}", -1.0) for word in WORDS] + [(c, -5.0) for c in characters]
    return T5Tokenizer(vocab=pieces, extra_ids=0)


def bart_tokenizer():
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import BartTokenizer

    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    spelled = [f"Ġ{word}" for word in WORDS]
    merges = list({(w[:n], w[n]): None for w in spelled for n in range(1, len(w))})
    tokens += dict.fromkeys(a + b for a, b in merges)
    return BartTokenizer(vocab={token: n for n, token in enumerate(tokens)}, merges=merges)


CHAT_TEMPLATE = (
    "{% for turn in messages %}<s>{{ turn.role }}\n{{ turn.content }}<mask>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


def make_decoder(family):
    """`gpt2` has learnt positions; `chat` has rotary ones, and ends a turn with its own token."""
    import transformers

    tokenizer = bart_tokenizer()
    shared = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 2}
    if family == "gpt2":
        sizes = {"n_embd": 48, "n_layer": 2, "n_head": 2, "n_positions": 256}
        config = transformers.GPT2Config(**shared, **sizes, initializer_range=0.1)
    else:
        tokenizer.chat_template = CHAT_TEMPLATE
        sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
        config = transformers.LlamaConfig(
            **shared, **sizes, intermediate_size=96, initializer_range=0.1
        )
    return transformers.AutoModelForCausalLM.from_config(config), tokenizer


def make_model(family, folder):
    """`t5` has spare embedding rows; `flan` has none, a gated layer and its own output head."""
    import torch
    import transformers

    torch.manual_seed(0)
    if family in ("gpt2", "chat"):
        model, tokenizer = make_decoder(family)
    elif family in ("roberta", "nli"):
        tokenizer = bart_tokenizer()
        tokenizer.model_max_length = 64
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
        config = transformers.RobertaConfig(
            vocab_size=len(tokenizer), intermediate_size=64, **sizes
        )
        model = transformers.RobertaModel(config)
        if family == "nli":
            config.id2label = dict(enumerate(("contradiction", "entailment", "neutral")))
            model = transformers.RobertaForSequenceClassification(config)
    elif family == "bart":
        tokenizer = bart_tokenizer()
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 96}
        config = transformers.BartConfig(
            vocab_size=len(tokenizer),
            d_model=48,
            max_position_embeddings=256,
            init_std=0.1,
            **{f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()},
        )
        model = transformers.BartForConditionalGeneration(config)
        for name, weight in [*model.named_parameters(), *model.named_buffers()]:
            if name.endswith("bias"):  # zeros would hide a forgotten bias
                weight.data.normal_(std=0.05)
    else:
        tokenizer, flan = t5_tokenizer(), family == "flan"
        config = transformers.T5Config(
            vocab_size=len(tokenizer) + (0 if flan else 8),
            d_model=48,
            d_kv=24,
            d_ff=96,
            num_layers=2,
            num_heads=2,
            decoder_start_token_id=0,
            feed_forward_proj="gated-gelu" if flan else "relu",
            tie_word_embeddings=not flan,
        )
        model = transformers.T5ForConditionalGeneration(config)
        if flan:
            model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight) / 8)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def families(*quick, slow):
    """Parametrizes `family` for a test that trains for seconds: `make test` takes only some."""
    later = [pytest.param(family, marks=pytest.mark.slow) for family in slow]
    return pytest.mark.parametrize("family", [*quick, *later])


def stock(folder):
    """The model and tokenizer as Transformers alone loads them."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    model = AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")
    return model.eval(), AutoTokenizer.from_pretrained(folder)


def guessing_game(count, seed=0):
    """The question says nothing of the answer. `tells` names it, and `noise` is filler."""
    chance = random.Random(seed)
    rows = []
    for number in range(count):
        choices = chance.sample(FRUITS, 3)
        answer = chance.choice(choices)
        rows.append(
            {
                "id": f"q{number}",
                "question": f"which is {' '.join(chance.sample(FILLER, 4))}",
                "choices": choices,
                "answer": answer,
                "tells": f"it is {answer}",
                "noise": " ".join(chance.sample(FILLER, 3)),
            }
        )
    return rows


def hub_cache(cache, models):
    """Lay model folders out as the hub client leaves downloaded ones."""
    for name, folder in models.items():
        repository = cache / f"models--{name.replace('/', '--')}"
        commit = hashlib.sha1(name.encode()).hexdigest()
        shutil.copytree(folder, repository / "snapshots" / commit)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(commit)
