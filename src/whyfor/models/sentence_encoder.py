"""Short texts as unit vectors, whose products say how alike they are in meaning."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor

from whyfor.core.errors import InputError
from whyfor.models.batches import passes
from whyfor.models.pretrained import load_encoder
from whyfor.models.sources import ModelSource, hub_file

_LONGEST, _TOKENS_A_PASS = 256, 1024
#: Our thresholds were set under this model. It takes the mean, has no prefix and needs no centring.
_REFERENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
#: A model is centred if its unrelated texts have a higher mean cosine. MiniLM's have 0.09.
_CENTRED = 0.12
#: E5 was trained with this prefix, which only its model card states.
_E5, _E5_PREFIX = re.compile(r"(?:^|[-_])e5[-_](?:small|base|large)", re.I), "query:"

#: Each takes the states and the mask of a batch that is padded on the right.
_POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mean": lambda states, mask: (states * mask[..., None]).sum(1),
    "cls": lambda states, _: states[:, 0],
    "max": lambda states, mask: states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1),
    "lasttoken": lambda states, mask: states[range(len(states)), mask.sum(1) - 1],
}


class SentenceEncoder:
    """Encodes texts with the pooling and the prefix that the model was trained with.

    Under E5 any two texts have a cosine of about 0.75. So the direction that unrelated texts
    share is taken out: they then lie near 0 under every model, and one threshold serves all.
    """

    def __init__(self, source: ModelSource, flag: str, device: str) -> None:
        self._model, self._tokenizer = load_encoder(source, flag)
        self._tokenizer.truncation_side = "left"  # a question usually stands at the end
        self._model.to(device)
        self._pool, self._prefix = _POOLINGS["mean"], ""
        self._centre: np.ndarray | None = None
        if source.name != _REFERENCE_MODEL:
            self._pool, self._prefix = _pooling_of(source, flag), _prefix_of(source)
            unrelated = Path(__file__).with_name("unrelated_texts.txt").read_text("utf-8")
            centre = self(unrelated.splitlines()).mean(0)
            self._centre = centre if centre @ centre > _CENTRED else None

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        # The prefix is added after the text is cut, or a long text would lose it.
        prefix = self._tokenizer.encode(self._prefix, add_special_tokens=False)
        rows = self._tokenizer(
            [f" {text}" if prefix else text for text in texts],
            truncation=True,
            max_length=min(_LONGEST, self._tokenizer.model_max_length) - len(prefix),
            split_special_tokens=True,
        )["input_ids"]
        rows = [[first, *prefix, *rest] for first, *rest in rows]
        vectors = torch.empty(len(rows), self._model.config.hidden_size)
        by_length = sorted(range(len(rows)), key=lambda number: len(rows[number]))
        for batch in passes(by_length, lambda number: len(rows[number]), _TOKENS_A_PASS):
            ids = [torch.tensor(rows[number], device=self._model.device) for number in batch]
            pad = torch.nn.utils.rnn.pad_sequence
            mask = pad([torch.ones_like(row) for row in ids], batch_first=True)
            states = self._model(pad(ids, True, self._tokenizer.pad_token_id), mask)[0]
            vectors[batch] = torch.nn.functional.normalize(self._pool(states, mask)).cpu()
        if self._centre is not None:
            vectors = torch.nn.functional.normalize(vectors - torch.from_numpy(self._centre))
        return vectors.numpy()


def _pooling_of(source: ModelSource, flag: str) -> Callable[[Tensor, Tensor], Tensor]:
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
    if source.commit and try_to_load_from_cache(source.name, name, revision=source.commit) is None:
        with suppress(InputError):  # most models have no such file
            hub_file(source.name, name, revision=source.commit)
    return source.stated(name)
