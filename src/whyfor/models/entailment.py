"""Whether one text follows from another, by a model trained on natural language inference."""

from collections.abc import Sequence

import torch
import transformers

from whyfor.models.batches import passes
from whyfor.models.pretrained import pretrained
from whyfor.models.sources import ModelSource

_LONGEST, _CHARACTERS_A_PASS = 256, 4000


class EntailmentModel:
    def __init__(self, source: ModelSource, entailed: int, flag: str, device: str) -> None:
        self._entailed = entailed
        kind = transformers.AutoModelForSequenceClassification
        self._model, self._tokenizer = pretrained(kind, source, flag)
        self._model.eval().to(device)

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each premise and hypothesis, the probability that the first entails the second."""
        sizes = [len(premise) + len(hypothesis) for premise, hypothesis in pairs]
        found: dict[int, float] = {}
        by_length = sorted(range(len(pairs)), key=sizes.__getitem__)
        for batch in passes(by_length, sizes.__getitem__, _CHARACTERS_A_PASS):
            inputs = self._tokenizer(
                [pairs[number][0] for number in batch],
                [pairs[number][1] for number in batch],
                padding=True,
                truncation=True,
                max_length=min(_LONGEST, self._tokenizer.model_max_length),
                split_special_tokens=True,
                return_tensors="pt",
            )
            chances = self._model(**inputs.to(self._model.device)).logits.softmax(1)
            found.update(zip(batch, chances[:, self._entailed].tolist(), strict=True))
        return [found[number] for number in range(len(pairs))]
