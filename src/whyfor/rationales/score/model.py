"""A backbone that learns to answer questions, and answers them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from whyfor.core.errors import WhyforError
from whyfor.models.backbones import Backbone, FixedStates
from whyfor.models.batches import map_in_passes
from whyfor.models.decoders import Decoder
from whyfor.models.hardware import Hardware
from whyfor.models.sources import DECODER
from whyfor.models.training.adapters import load_adapters, save_adapters
from whyfor.models.training.checkpoints import write_tensors
from whyfor.models.training.loop import Task, tokens_a_pass
from whyfor.rationales.score.arms import Prediction, Prompt
from whyfor.rationales.score.settings import ScorerConfig
from whyfor.rationales.score.tokens import (
    THEN_ANSWER,
    Encoded,
    Scorer,
    encode,
    longest_output,
    separator,
)
from whyfor.text.checking.choices import choice_written
from whyfor.text.checking.conclusions import conclusion

#: The weights that a fine-tune changed. The others are the published model's.
_TUNED = "tuned.safetensors"
#: The fixed states of each pass over one test, by the places of the pass's rows.
SharedStates = dict[tuple[int, ...], FixedStates]


def load_scorer(settings: ScorerConfig, tuned: Path | None = None) -> Scorer:
    """As published, or as `save_scorer` left it in `tuned`."""
    kind = Decoder if settings.model.family == DECODER else Backbone
    backbone = kind.load(settings.model)
    separator(backbone)  # A new token may grow the tables, so it comes before their weights.
    if isinstance(backbone, Backbone) and settings.blocks == "upper":
        backbone.fix_lower_half()
    if isinstance(backbone, Backbone) and settings.blocks == "top":
        backbone.fix_all_but_top()
    if tuned and settings.lora:
        load_adapters(backbone, tuned)
    elif tuned:
        with torch.no_grad():
            for name, weight in load_file(tuned / _TUNED).items():
                backbone.model.get_parameter(name).copy_(weight)
    return backbone


def save_scorer(backbone: Scorer, settings: ScorerConfig, folder: Path) -> None:
    if settings.lora:
        save_adapters(backbone, folder)
    else:
        weights = backbone.model.named_parameters()
        write_tensors({name: w for name, w in weights if w.requires_grad}, folder / _TUNED)


class ChoiceTask(Task[Encoded]):
    backbone: Any

    def __init__(self, backbone: Scorer) -> None:
        super().__init__()
        self.backbone = backbone

    def size(self, row: Encoded) -> int:
        return len(row.source) + len(row.target)

    def weight(self, row: Encoded) -> int:
        return len(row.target)

    def forward(self, rows: Sequence[Encoded]) -> Tensor:
        memory = self.backbone.encode([row.source for row in rows])
        return -self.backbone.log_probs(memory, [[row.target] for row in rows]).sum()


def predict(
    backbone: Scorer,
    items: Sequence[Prompt],
    settings: ScorerConfig,
    hardware: Hardware,
    label: str,
    shared: SharedStates | None = None,
) -> list[Prediction]:
    """For each item: every choice's log-probability, and the index chosen (`None` for no match).

    A model that thinks first writes its chain, and the choices are weighed after that.
    """
    encoded = encode(backbone, items, settings)
    sep, words = separator(backbone), backbone.words
    thinks = any(item.thinks for item in items)
    backbone.to(hardware.device)

    def write(memory: Any, rows: list[Encoded]) -> list[str]:
        longest = longest_output([c for row in rows for c in row.choices], thinks, settings)
        if isinstance(backbone, Decoder):
            longest = min(longest, backbone.longest_input - max(len(row.source) for row in rows))
        # A model has answered once it writes the separator. BART's also opens every output, so
        # there it is looked for afterwards.
        stops = [] if thinks or sep in words.opening else [sep]
        texts = []
        for ids in backbone.generate(memory, longest, stops=stops):
            ids = ids[len(words.opening) :]
            texts.append(words.decode(ids[: ids.index(sep)] if sep in ids and not thinks else ids))
        return texts

    def answer(indices: list[int]) -> list[Prediction]:
        rows = [encoded[index] for index in indices]
        sources = [row.source for row in rows]
        fixed = None if shared is None else shared.setdefault(tuple(indices), FixedStates())
        memory: Any = (
            sources if isinstance(backbone, Decoder) else backbone.encode(sources, fixed=fixed)
        )
        texts = write(memory, rows) if thinks or settings.predict == "generate" else []
        targets = [row.choices for row in rows]
        if thinks:
            parted = [_chain_and_answer(text) for text in texts]
            texts, (then,) = [said for _, said in parted], words.encode([THEN_ANSWER])
            start = len(words.opening)
            chains = words.encode([f" {chain}" for chain, _ in parted])
            targets = [
                [[*c[:start], *chain[: settings.target_length], *then, *c[start:]] for c in choices]
                for chain, choices in zip(chains, targets, strict=True)
            ]
        if isinstance(backbone, Decoder) or thinks:  # Each model writes a chain of its own.
            flat = iter(backbone.log_probs(memory, targets).tolist())
        else:
            flat = iter(backbone.log_probs(memory, targets, fixed).tolist())
        outputs: list[Prediction] = []
        for row in rows:
            scores = [next(flat) for _ in row.choices]
            if not all(map(math.isfinite, scores)):
                raise WhyforError(f"{label}: the model gave NaN. Try a lower --learning-rate.")
            chosen = scores.index(max(scores))
            outputs.append(
                {"log_probs": scores, "chosen": chosen, "cut": row.cut, "unknown": row.unknown}
            )
        if settings.predict == "generate":
            for index, row, output, text in zip(indices, rows, outputs, texts, strict=True):
                # As the model is able to spell them: T5 has no braces, for one.
                spellings = [words.decode(choice) for choice in row.choices]
                output["text"] = text
                output["chosen"] = choice_written(text, items[index].choices, spellings)
        return outputs

    def size(index: int) -> int:
        return len(encoded[index].source) + sum(map(len, encoded[index].choices))

    with backbone.rounded_weights(hardware.precision):
        budget = tokens_a_pass(hardware)
        return map_in_passes(answer, range(len(items)), size, budget, hardware, label)


def _chain_and_answer(text: str) -> tuple[str, str]:
    chain, parted, answer = f" {text}".rpartition(THEN_ANSWER)
    return (chain.strip(), answer.strip()) if parted else (text, conclusion(text))
