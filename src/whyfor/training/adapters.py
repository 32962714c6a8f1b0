"""LoRA: small matrices that learn beside a model that does not."""

from pathlib import Path

import torch
from safetensors.torch import load_file

from whyfor.core.extras import require
from whyfor.models.pretrained import LanguageModel
from whyfor.training.checkpoints import write_tensors

_FILE = "adapters.safetensors"
_RANK, _ALPHA = 16, 32
#: Attention alone: T5's sparse feed-forward layer reads its weights directly.
_TARGETS = {"t5": ["q", "k", "v", "o"], "bart": ["q_proj", "k_proj", "v_proj", "out_proj"]}


def add_adapters(backbone: LanguageModel, seed: int) -> None:
    peft, family = require("peft", "lora"), backbone.model.config.model_type
    config = peft.LoraConfig(
        r=_RANK,
        lora_alpha=_ALPHA,
        target_modules=_TARGETS.get(family, "all-linear"),
        fan_in_fan_out=family == "gpt2",
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        peft.inject_adapter_in_model(config, backbone.model)


def save_adapters(backbone: LanguageModel, folder: Path) -> None:
    weights = backbone.model.named_parameters()
    write_tensors({name: weight for name, weight in weights if "lora_" in name}, folder / _FILE)


def load_adapters(backbone: LanguageModel, folder: Path) -> None:
    add_adapters(backbone, 0)
    backbone.model.load_state_dict(load_file(folder / _FILE), strict=False)
    backbone.eval()
