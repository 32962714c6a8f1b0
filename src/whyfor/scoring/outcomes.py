"""The rows of one comparison, and how each setting fared on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.splits import draw, train_and_eval
from whyfor.scoring.settings import Settings


@dataclass(frozen=True)
class Sample:
    """Every seed is tested on the same rows, and draws its own rows to train on."""

    train: dict[int, list[Example]]
    eval: list[Example]

    @classmethod
    def of(cls, corpus: Corpus, settings: Settings) -> "Sample":
        train, held_out = train_and_eval(corpus, 0)
        drawn = {seed: draw(train, settings.train_rows, seed) for seed in settings.seeds}
        return cls(drawn, draw(held_out, settings.eval_rows, 0))


@dataclass(frozen=True)
class Outcome:
    """One setting's answers. Each is `[seeds, rows]`."""

    predicted: list[list[str]]
    right: np.ndarray
    #: The gold choice's log-probability among the row's different choices.
    log_prob: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Example], seeds: Sequence[dict[str, Any]]) -> "Outcome":
        predicted, right, log_prob = [], [], []
        for seed in seeds:
            pairs = list(zip(rows, seed["rows"], strict=True))
            chosen = [None if o["chosen"] is None else r.choices[o["chosen"]] for r, o in pairs]
            predicted.append(
                [c or o.get("text", "") for c, (_, o) in zip(chosen, pairs, strict=True)]
            )
            right.append([c == row.answer for c, row in zip(chosen, rows, strict=True)])
            log_prob.append([_gold_log_prob(row, output["log_probs"]) for row, output in pairs])
        return cls(predicted, np.array(right, dtype=float), np.array(log_prob))


def _gold_log_prob(row: Example, scores: list[float]) -> float:
    by_text = dict(zip(row.choices, scores, strict=True))
    return by_text[row.answer] - float(np.logaddexp.reduce(list(by_text.values())))
