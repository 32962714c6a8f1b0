"""LoRA: small matrices that learn beside a model that does not."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor

from whyfor.core.errors import WhyforError
from whyfor.core.extras import require
from whyfor.models.pretrained import LanguageModel
from whyfor.models.randomness import own_random_state
from whyfor.models.training.checkpoints import write_tensors

_FILE = "adapters.safetensors"
_RANK, _ALPHA = 16, 32


def add_adapters(backbone: LanguageModel, seed: int) -> None:
    peft, options = require("peft", "lora"), backbone.family.adapter_options(backbone.model)
    config = peft.LoraConfig(r=_RANK, lora_alpha=_ALPHA, **options)
    with own_random_state(seed=seed):
        peft.inject_adapter_in_model(config, backbone.model)


def save_adapters(backbone: LanguageModel, folder: Path) -> None:
    write_tensors(_adapter_weights(backbone), folder / _FILE)


def load_adapters(backbone: LanguageModel, folder: Path) -> None:
    add_adapters(backbone, 0)
    stored = load_file(folder / _FILE)
    # peft passes over a key that is missing or unknown.
    found, wanted = (
        {(key, weight.shape) for key, weight in weights.items()}
        for weights in (stored, _adapter_weights(backbone))
    )
    if found != wanted:
        raise WhyforError(
            f"The adapters in {folder} do not fit this model: they differ at "
            f"{min(found ^ wanted)[0]}. Delete that folder, and they are trained again."
        )
    require("peft", "lora").set_peft_model_state_dict(backbone.model, stored)
    backbone.eval()


def _adapter_weights(backbone: LanguageModel) -> dict[str, Tensor]:
    peft = require("peft", "lora")
    return peft.get_peft_model_state_dict(backbone.model, save_embedding_layers=False)
