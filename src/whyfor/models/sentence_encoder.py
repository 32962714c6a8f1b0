"""Short texts as unit vectors, whose products say how alike they are in meaning."""

from collections.abc import Sequence

import numpy as np
import torch

from whyfor.models.batches import passes
from whyfor.models.pretrained import load_encoder
from whyfor.models.sources import ModelSource

_LONGEST, _TOKENS_A_PASS = 256, 1024


class SentenceEncoder:
    """The mean of an encoder's last states, as Sentence Transformers pools MiniLM's."""

    def __init__(self, source: ModelSource, flag: str, device: str) -> None:
        self._model, self._tokenizer = load_encoder(source, flag)
        self._tokenizer.truncation_side = "left"  # a question usually stands at the end
        self._model.to(device)

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        longest = min(_LONGEST, self._tokenizer.model_max_length)
        rows = self._tokenizer(
            list(texts), truncation=True, max_length=longest, split_special_tokens=True
        )["input_ids"]
        vectors = np.empty((len(rows), self._model.config.hidden_size), dtype=np.float32)
        by_length = sorted(range(len(rows)), key=lambda number: len(rows[number]))
        for batch in passes(by_length, lambda number: len(rows[number]), _TOKENS_A_PASS):
            ids = [torch.tensor(rows[number], device=self._model.device) for number in batch]
            pad = torch.nn.utils.rnn.pad_sequence
            mask = pad([torch.ones_like(row) for row in ids], batch_first=True)
            states = self._model(pad(ids, True, self._tokenizer.pad_token_id), mask)[0]
            vectors[batch] = torch.nn.functional.normalize((states * mask[..., None]).sum(1)).cpu()
        return vectors
