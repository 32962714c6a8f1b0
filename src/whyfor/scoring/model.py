"""A backbone that learns to answer multiple-choice questions, and answers them."""

import math
import string
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from whyfor.errors import WhyforError
from whyfor.scoring.arms import Item
from whyfor.scoring.settings import Settings
from whyfor.scoring.tokens import Encoded, encode, separator
from whyfor.training.backbones import Backbone
from whyfor.training.batches import map_in_passes
from whyfor.training.hardware import Hardware
from whyfor.training.loop import Task, tokens_a_pass


class Chooser(Task[Encoded]):
    def __init__(self, backbone: Backbone) -> None:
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
    backbone: Backbone, items: Sequence[Item], settings: Settings, hardware: Hardware, label: str
) -> list[dict[str, Any]]:
    """For each item: every choice's log-probability, and the index chosen (`None` for no match)."""
    encoded = encode(backbone, items, settings)
    sep, words = separator(backbone), backbone.words
    backbone.to(hardware.device)

    def answer(indices: list[int]) -> list[dict[str, Any]]:
        rows = [encoded[index] for index in indices]
        memory = backbone.encode([row.source for row in rows])
        flat = iter(backbone.log_probs(memory, [row.choices for row in rows]).tolist())
        outputs: list[dict[str, Any]] = []
        for row in rows:
            scores = [next(flat) for _ in row.choices]
            if not all(map(math.isfinite, scores)):
                raise WhyforError(f"{label}: the model gave NaN. Try a lower --learning-rate.")
            chosen = scores.index(max(scores))
            outputs.append(
                {"log_probs": scores, "chosen": chosen, "cut": row.cut, "unknown": row.unknown}
            )
        if settings.predict == "generate":
            # A self-rationalizing model has answered once it writes the separator. BART's also
            # opens every output, so there it is looked for afterwards.
            longest = max(settings.target_length, *(len(c) for r in rows for c in r.choices))
            written = backbone.generate(memory, longest, stops=[sep] if backbone.is_t5 else [])
            for index, row, output, ids in zip(indices, rows, outputs, written, strict=True):
                ids = ids[len(words.opening) :]
                output["text"] = words.decode(ids[: ids.index(sep)] if sep in ids else ids)
                # As the model is able to spell them: T5 has no braces, for one.
                spellings = [words.decode(choice) for choice in row.choices]
                output["chosen"] = match(output["text"], items[index].choices, spellings)
        return outputs

    def size(index: int) -> int:
        return len(encoded[index].source) + sum(map(len, encoded[index].choices))

    return map_in_passes(answer, range(len(items)), size, tokens_a_pass(hardware), hardware, label)


def match(text: str, *spellings: Sequence[str]) -> int | None:
    """The choice that was written: exactly, or else but for case, spacing and outer punctuation."""
    for normalise in (str.strip, _loosely):
        for choices in spellings:
            normalised = [normalise(choice) for choice in choices]
            if normalise(text) and normalise(text) in normalised:
                return normalised.index(normalise(text))
    return None


def _loosely(text: str) -> str:
    return "".join(text.casefold().split()).strip(string.punctuation.replace("-", ""))
