"""BERTScore's idf-weighted F1 (Zhang et al. 2020), before rescaling, and BARTScore-F (Yuan et
al. 2021): how likely each of two texts is, given the other. Importing this loads torch.
"""

import math
from collections import Counter
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from whyfor.core.errors import InputError
from whyfor.models.backbones import Backbone
from whyfor.models.batches import map_in_passes
from whyfor.models.hardware import Hardware
from whyfor.models.pretrained import load_encoder
from whyfor.models.sources import ModelSource
from whyfor.models.training.loop import tokens_a_pass
from whyfor.models.vocabulary import Vocabulary

_BERT_LONGEST = 512


class TokenMatcher:
    def __init__(
        self, source: ModelSource, layer: int, golds: Sequence[str], hardware: Hardware
    ) -> None:
        model, tokenizer = load_encoder(source, "--bertscore-model")
        if layer > model.config.num_hidden_layers:
            raise InputError(
                f"--bertscore-layer is {layer}, and {source.name} has "
                f"{model.config.num_hidden_layers} layers."
            )
        self._model, self._layer, self._hardware = model.to(hardware.device), layer, hardware
        self._words, self._padding = Vocabulary(tokenizer), tokenizer.pad_token_id
        self._room = min(_BERT_LONGEST, tokenizer.model_max_length) - len(self._words.enclose([]))
        # The published baselines were made with a space before the text for RoBERTa alone.
        self._lead = " " if model.config.model_type == "roberta" else ""
        self._golds = len(golds)
        self._held = Counter(token for gold in golds for token in set(self._ids(gold)[0]))

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, bool]]:
        rows = [self._ids(text) for pair in pairs for text in pair]
        texts, hardware = [ids for ids, _ in rows], self._hardware
        states = map_in_passes(
            self._embed, texts, len, tokens_a_pass(hardware), hardware, "BERTScore"
        )
        return [
            (self._f1(texts[n : n + 2], states[n] @ states[n + 1].T), rows[n][1] or rows[n + 1][1])
            for n in range(0, len(rows), 2)
        ]

    def _ids(self, text: str) -> tuple[list[int], bool]:
        (ids,) = self._words.encode([self._lead + text.strip() if text.strip() else ""])
        return self._words.enclose(ids[: self._room]), len(ids) > self._room

    def _embed(self, rows: list[list[int]]) -> list[Tensor]:
        lengths = torch.tensor([len(row) for row in rows])
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, self._padding)
        mask = (torch.arange(ids.shape[1]) < lengths[:, None]).long()
        device = self._hardware.device
        output = self._model(ids.to(device), mask.to(device), output_hidden_states=True)
        states = F.normalize(output.hidden_states[self._layer].float(), dim=-1).cpu()
        return [row[:length] for row, length in zip(states, lengths, strict=True)]

    def _f1(self, texts: list[list[int]], cosines: Tensor) -> float:
        if min(map(len, texts)) == len(self._words.enclose([])):
            return 0.0
        precision, recall = (
            float(self._weights(ids) @ best)
            for ids, best in zip(texts, (cosines.amax(1), cosines.amax(0)), strict=True)
        )
        return 2 * precision * recall / (precision + recall) if precision + recall else 0.0

    def _weights(self, ids: list[int]) -> Tensor:
        idf = torch.tensor([math.log((self._golds + 1) / (self._held[i] + 1)) for i in ids])
        if not idf.any():  # every gold answer holds every word, as when there is only one
            idf[len(self._words.opening) : -1] = 1
        return idf / idf.sum()


_BART_LONGEST = 1024

Texts = tuple[list[int], list[int]]


def likelihoods(
    backbone: Backbone, hardware: Hardware, pairs: Sequence[tuple[str, str]]
) -> list[tuple[float, bool]]:
    words = backbone.to(hardware.device).words
    room = min(_BART_LONGEST, backbone.longest_input) - len(words.enclose([]))
    whole = [words.encode(pair) for pair in pairs]
    rows = [(words.enclose(answer[:room]), words.enclose(gold[:room])) for answer, gold in whole]

    def compute(batch: list[Texts]) -> list[float]:
        both = [*batch, *((gold, answer) for answer, gold in batch)]
        memory = backbone.encode([source for source, _ in both])
        sums = backbone.log_probs(memory, [[target] for _, target in both]).tolist()
        means = [total / len(target) for total, (_, target) in zip(sums, both, strict=True)]
        return [(a + b) / 2 for a, b in zip(means, means[len(batch) :], strict=False)]

    def size(row: Texts) -> int:
        return 2 * sum(map(len, row))

    scores = map_in_passes(compute, rows, size, tokens_a_pass(hardware), hardware, "BARTScore")
    return [(score, max(map(len, ids)) > room) for score, ids in zip(scores, whole, strict=True)]
