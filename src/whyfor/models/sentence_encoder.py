"""Short texts as unit vectors, whose products say how alike they are in meaning."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import numpy as np
from tokenizers import Tokenizer

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.models.numpy_bert import NumpyBert
from whyfor.models.sources import ModelSource, hub_file

_LONGEST = 256
#: NumPy is quickest while a pass fits the processor's cache.
_TOKENS_A_PASS, _TOKENS_A_NUMPY_PASS = 1024, 256
#: A call of more tokens takes longer than torch takes to load, which has threads and GPUs.
_MOST_NUMPY_TOKENS = 50_000
#: Our thresholds were set under this model. It takes the mean, has no prefix and needs no centring.
_REFERENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_REFERENCE_FILES = ("tokenizer_config.json", "tokenizer.json", "model.safetensors")
#: A model is centred if its unrelated texts have a higher mean cosine. MiniLM's have 0.09.
_CENTRED = 0.12
#: E5 was trained with this prefix, which only its model card states.
_E5, _E5_PREFIX = re.compile(r"(?:^|[-_])e5[-_](?:small|base|large)", re.I), "query:"

#: It takes a batch that is padded on the right, and its mask.
BatchFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]

_POOLINGS: dict[str, BatchFunction] = {
    "mean": lambda states, mask: (states * mask[..., None]).sum(1),
    "cls": lambda states, _: states[:, 0],
    "max": lambda states, mask: np.where(mask[..., None], states, -np.inf).max(1),
    "lasttoken": lambda states, mask: states[range(len(states)), mask.sum(1) - 1],
}


class SentenceEncoder:
    """Encodes texts with the pooling and the prefix that the model was trained with.

    Under E5 any two texts have a cosine of about 0.75. So the direction that unrelated texts
    share is taken out: they then lie near 0 under every model, and one threshold serves all.

    With `quick_start`, torch is loaded only for a model, a device or a call that needs it.
    """

    def __init__(
        self, source: ModelSource, flag: str, device: str, quick_start: bool = False
    ) -> None:
        self._source, self._flag, self._device = source, flag, device
        self._numpy_model = None
        if quick_start and device in ("auto", "cpu"):
            self._numpy_model = _numpy_model_of(source, flag)
        self._pool, prefix = _POOLINGS["mean"], ""
        if source.name != _REFERENCE_MODEL:
            self._pool, prefix = _pooling_of(source, flag), _prefix_of(source)
        self._tokenizer, longest = self._load_tokenizer()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # so a user's "[SEP]" stays text
        self._prefix = self._tokenizer.encode(prefix, add_special_tokens=False).ids
        # A question usually stands at the end of its text.
        self._tokenizer.enable_truncation(
            min(_LONGEST, longest) - len(self._prefix), direction="left"
        )
        self._centre: np.ndarray | None = None
        if source.name != _REFERENCE_MODEL:
            unrelated = Path(__file__).with_name("unrelated_texts.txt").read_text("utf-8")
            centre = self(unrelated.splitlines()).mean(0)
            self._centre = centre if centre @ centre > _CENTRED else None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        # The prefix is added after the text is cut, or a long text would lose it.
        spaced = [f" {text}" if self._prefix else text for text in texts]
        encoded = (each.ids for each in self._tokenizer.encode_batch_fast(spaced))
        rows = [[first, *self._prefix, *rest] for first, *rest in encoded]
        if self._numpy_model and sum(map(len, rows)) <= _MOST_NUMPY_TOKENS:
            vectors = self._pooled(rows, self._numpy_model, _TOKENS_A_NUMPY_PASS)
        else:
            vectors = self._pooled(rows, self._torch_states, _TOKENS_A_PASS)
        return vectors if self._centre is None else _unit(vectors - self._centre)

    def _pooled(self, rows: list[list[int]], model: BatchFunction, budget: int) -> np.ndarray:
        vectors = np.empty((len(rows), self._width), np.float32)
        for numbers, ids, mask in _batches(rows, budget):
            vectors[numbers] = self._pool(model(ids, mask), mask)
        return _unit(vectors)

    @cached_property
    def _width(self) -> int:
        return (self._numpy_model or self._torch_model[0].config).hidden_size

    def _load_tokenizer(self) -> tuple[Tokenizer, int]:
        """The tokenizer, and the most tokens that the model reads."""
        if self._numpy_model:
            with suppress(Exception):  # The library raises just that. Transformers says more.
                stated = self._source.stated("tokenizer_config.json")
                file = str(self._source.folder / "tokenizer.json")
                return Tokenizer.from_file(file), stated.get("model_max_length", _LONGEST)
        tokenizer = self._torch_model[1]
        return tokenizer.backend_tokenizer, tokenizer.model_max_length

    @cached_property
    def _torch_model(self) -> tuple[Any, Any]:
        """The model on its device, and its tokenizer."""
        from whyfor.models.hardware import choose
        from whyfor.models.pretrained import load_encoder

        model, tokenizer = load_encoder(self._source, self._flag)
        return model.to(choose(self._device, "fp32").device), tokenizer

    def _torch_states(self, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        import torch

        model, tokenizer = self._torch_model
        inputs = np.where(mask, ids, tokenizer.pad_token_id), mask.astype(np.int64)
        with torch.inference_mode():
            states = model(*(torch.from_numpy(each).to(model.device) for each in inputs))[0]
        return states.cpu().numpy()


def _numpy_model_of(source: ModelSource, flag: str) -> NumpyBert | None:
    """Transformers downloads any other model, since it knows which files each needs."""
    if source.name == _REFERENCE_MODEL and not source.is_downloaded():
        log.info("Downloading %s (91 MB) from the Hugging Face Hub, once.", source.name)
        for name in _REFERENCE_FILES:
            hub_file(source.name, name, flag, source.commit)
    return NumpyBert.of(source)


def _batches(
    rows: list[list[int]], budget: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Rows of like length, up to `budget` tokens when padded: their numbers, ids and mask."""
    lengths = np.array([len(row) for row in rows], np.int64)
    waiting = np.argsort(-lengths, kind="stable")
    while len(waiting):
        longest = lengths[waiting[0]]
        numbers, waiting = np.split(waiting, [max(1, budget // longest)])
        mask = np.arange(longest) < lengths[numbers, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = [token for number in numbers for token in rows[number]]
        yield numbers, ids, mask


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def _pooling_of(source: ModelSource, flag: str) -> BatchFunction:
    """Sentence Transformers once saved a switch for each mode, and now saves the mode's name."""
    stated = _settings(source, "1_Pooling/config.json")
    switched = [
        name.split("_")[2] for name, on in stated.items() if name.startswith("pooling_mode_") and on
    ]
    mode = stated.get("pooling_mode") or "+".join(switched) or "mean"
    if str(mode) not in _POOLINGS:
        raise InputError(
            f"{source.name} pools its tokens by {mode}. Give {flag} a model that pools by one of "
            f"{', '.join(_POOLINGS)}."
        )
    return _POOLINGS[mode]


def _prefix_of(source: ModelSource) -> str:
    """Texts are compared as equals. A prefix that is for search queries alone is left out."""
    stated = _settings(source, "config_sentence_transformers.json")
    prompts = stated.get("prompts") or {}
    marks_both_sides = prompts.get("document") or prompts.get("passage")
    for name in (stated.get("default_prompt_name"), "STS", "query" if marks_both_sides else None):
        if prompts.get(name):
            return prompts[name].rstrip()
    return _E5_PREFIX if _E5.search(source.short_name) else ""


def _settings(source: ModelSource, name: str) -> dict[str, Any]:
    """Transformers downloads none of these files, so the hub is asked once for each."""
    commit = source.commit
    if commit and hub.try_to_load_from_cache(source.name, name, revision=commit) is None:
        with suppress(InputError):  # most models have no such file
            hub_file(source.name, name, revision=commit)
    return source.stated(name)
