"""Loading a pretrained model, and what every kind of them shares."""

import copy
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn

from whyfor.core.errors import InputError
from whyfor.core.extras import how_to_download, why_no_model
from whyfor.core.files import naming_failures, open_up
from whyfor.core.progress import log
from whyfor.models.families.family import Family
from whyfor.models.kernels import no_attention_from_the_hub, options_without_kernels
from whyfor.models.randomness import own_random_state
from whyfor.models.sources import ModelSource, has_tokenizer, window_of

#: Else Transformers asks a service to convert an old release, and downloads the weights twice.
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"
#: Two threads would each put back the other's settings.
_settings_lock = threading.RLock()


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """No dropout inside the block; afterwards the model is as it was."""
    training = [module for module in model.modules() if module.training]
    for module in training:
        module.training = False
    try:
        yield
    finally:
        for module in training:
            module.training = True


def _is_news(record: logging.LogRecord) -> bool:
    """Flan-T5 has an output table of its own, and Transformers says so at every load."""
    return "so we will NOT tie them" not in record.getMessage()


@contextmanager
def _quietly() -> Iterator[None]:
    """No progress bar and no conversion in the block. Both are settings of the whole process."""
    with _settings_lock:
        is_unset = _NO_CONVERSION not in os.environ
        os.environ.setdefault(_NO_CONVERSION, "1")
        hook = transformers.logging.set_tqdm_hook(
            lambda bar, arguments, options: bar(*arguments, **options | {"disable": True})
        )
        loader = logging.getLogger("transformers.modeling_utils")
        loader.addFilter(_is_news)
        try:
            yield
        finally:
            loader.removeFilter(_is_news)
            transformers.logging.set_tqdm_hook(hook)
            if is_unset:
                del os.environ[_NO_CONVERSION]


@_quietly()
@no_attention_from_the_hub()
@own_random_state()  # weights that the files lack are drawn
def pretrained(kind: Any, source: ModelSource, flag: str) -> tuple[Any, Any]:
    """A model of one of Transformers' Auto classes, in fp32, and its tokenizer."""
    options = options_without_kernels(source, flag)
    where: dict[str, Any] = {"trust_remote_code": False}
    name = str(source.folder)  # by name, even a cached model waits minutes for an absent network
    if fetching := bool(source.commit and not source.is_downloaded()):
        name, where["revision"] = source.location, source.commit
        log.info("Downloading %s%s from the Hugging Face Hub, once.", name, _download_size(source))
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        if not has_tokenizer(source.folder):  # offline, Transformers makes an empty one
            raise OSError("its tokenizer is missing.")
        where["use_safetensors"] = source.safetensors_only or None
        return kind.from_pretrained(name, **where, **options, dtype=torch.float32), tokenizer
    except Exception as error:
        failed = f"Cannot load the model {source.name}, which {flag} chooses"
        if fetching and (reason := why_no_model(error, source.name)):
            raise InputError(f"{failed}. {reason}") from error
        if not isinstance(error, OSError | ValueError | ImportError | SafetensorError):
            raise
        cause = str(error).strip().partition("\n")[0]
        advice = f" {how_to_download(source.name)}" if source.commit else ""
        raise InputError(f"{failed}: {cause}{advice}") from error


def _download_size(source: ModelSource) -> str:
    """In brackets, or nothing where the weights are in several files or the hub does not say."""
    import huggingface_hub as hub

    with suppress(Exception):  # If the hub is at fault, the download says so.
        address = hub.hf_hub_url(source.location, "model.safetensors", revision=source.commit)
        return f" ({(hub.get_hf_file_metadata(address).size or 0) / 1e6:,.0f} MB)"
    return ""


@_quietly()
def load_encoder(source: ModelSource, flag: str) -> tuple[Any, Any]:
    """A BERT-like model without its head, and its tokenizer."""
    level = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would list the head's weights as unused
    try:
        model, tokenizer = pretrained(transformers.AutoModel, source, flag)
    finally:
        transformers.logging.set_verbosity(level)
    if model.config.is_encoder_decoder or tokenizer.cls_token is None:
        raise InputError(
            f"{source.name} is no BERT-like encoder. Give {flag} one, such as roberta-base."
        )
    return model.eval(), tokenizer


class LanguageModel(nn.Module):
    """A model with its tokenizer. The model can still be called in the usual way."""

    family: Family

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.longest_input = window_of(model.config.get_text_config().to_dict())
        self.checkpointing = False

    @_quietly()
    def save(self, folder: Path) -> None:
        with naming_failures(folder, Exception):  # the tokenizers library raises just that
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        for file in folder.glob("*.safetensors"):
            open_up(file)

    @property
    def device(self) -> torch.device:
        return self.embeddings.device

    @property
    def embeddings(self) -> Tensor:
        return self.model.get_input_embeddings().weight

    def freeze_tables(self) -> None:
        """Hold the token, position and output tables fixed."""
        for module in self.model.modules():
            if isinstance(module, nn.Embedding) or module is self.model.get_output_embeddings():
                module.requires_grad_(False)

    @contextmanager
    def rounded_weights(self, precision: str) -> Iterator[None]:
        """Round the large fixed weights once for the block. Autocast would do so in every pass."""
        layers: list[Any] = self._layers_to_round() if precision == "bf16" else []
        exact = {layer: layer.weight for layer in layers if not layer.weight.requires_grad}
        try:
            for layer, weight in exact.items():
                layer.weight = nn.Parameter(weight.bfloat16(), requires_grad=False)
            yield
        finally:
            for layer, weight in exact.items():
                layer.weight = weight

    def _layers_to_round(self) -> list[nn.Module]:
        return [self.model.get_output_embeddings()]


def without_stored_decoding(model: Any) -> Any:
    """A stand-in with the same weights. The model may be the user's, and shared among threads."""
    from transformers import GenerationConfig

    stand_in = copy.copy(model)
    stand_in.generation_config = GenerationConfig()
    return stand_in
