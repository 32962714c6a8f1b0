"""The rows of one comparison, and how each setting fared on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.splits import draw, train_and_eval
from whyfor.scoring.settings import ScorerConfig
from whyfor.text.choices import choice_written


@dataclass(frozen=True)
class Sample:
    """Every seed is tested on the same rows, and draws its own rows to train on."""

    train: dict[int, list[Example]]
    eval: list[Example]

    @classmethod
    def of(cls, corpus: Corpus, settings: ScorerConfig) -> "Sample":
        train, held_out = train_and_eval(corpus, 0)
        drawn = {seed: draw(train, settings.train_rows, seed) for seed in settings.seeds}
        return cls(drawn, draw(held_out, settings.eval_rows, 0))


@dataclass(frozen=True)
class Outcome:
    """One setting's answers. Each is `[seeds, rows]`."""

    predicted: list[list[str]]
    right: np.ndarray
    #: The gold choice's log-probability among the row's different choices; an open answer's own.
    log_prob: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Example], seeds: Sequence[dict[str, Any]]) -> "Outcome":
        predicted, right, log_prob = [], [], []
        for seed in seeds:
            pairs = list(zip(rows, seed["rows"], strict=True))
            predicted.append([_chosen(r, output) or output.get("text", "") for r, output in pairs])
            right.append([_is_right(row, output) for row, output in pairs])
            log_prob.append([_gold_log_prob(row, output["log_probs"]) for row, output in pairs])
        return cls(predicted, np.array(right, dtype=float), np.array(log_prob))


def _chosen(row: Example, output: dict[str, Any]) -> str | None:
    place = output["chosen"]
    if place is None:  # a cached output may have been matched by a narrower rule
        place = choice_written(output.get("text", ""), row.choices)
    return row.choices[place] if row.choices and place is not None else None


def _is_right(row: Example, output: dict[str, Any]) -> bool:
    if row.choices:
        return _chosen(row, output) == row.answer
    return row.accepts(output.get("text", ""))


def _gold_log_prob(row: Example, scores: list[float]) -> float:
    if not row.choices:
        return scores[0]
    by_text = dict(zip(row.choices, scores, strict=True))
    return by_text[row.answer] - float(np.logaddexp.reduce(list(by_text.values())))
