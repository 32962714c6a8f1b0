"""Everything that decides a score, and the presets that fill it in."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.extras import installed
from whyfor.data.corpus import Corpus
from whyfor.models.sources import SCORERS, ModelSource, locate
from whyfor.training.recipe import Recipe, at_least, one_of, seeds_of, with_overrides


@dataclass(frozen=True)
class ScorerConfig:
    model: ModelSource
    recipe: Recipe
    train_rows: int | None
    eval_rows: int | None
    seeds: tuple[int, ...]
    predict: str = "rank"
    max_length: int = 512
    target_length: int = 64
    truncate: str = "middle"
    device: str = "auto"
    precision: str = "auto"
    lora: bool = False

    def __post_init__(self) -> None:
        at_least(2, train_rows=self.train_rows, eval_rows=self.eval_rows)
        at_least(8, max_length=self.max_length, target_length=self.target_length)
        one_of("predict", self.predict, "rank", "generate")
        one_of("truncate", self.truncate, "middle", "end")


def resolve(
    corpus: Corpus | None = None,
    /,
    *,
    preset: str = "quick",
    model: str | os.PathLike[str] | None = None,
    seeds: int | Sequence[int] | None = None,
    lora: bool = False,
    **overrides: Any,
) -> ScorerConfig:
    """A preset, with each override that is not `None`."""
    one_of("preset", preset, "quick", "standard", "paper")
    source = locate(model or ("t5-small" if preset == "quick" else "t5-base"), families=SCORERS)
    if lora:
        installed("peft", "lora")
    if corpus and corpus.is_open:
        if overrides.get("predict") == "rank":
            raise InputError(
                f"--predict rank picks among choices, and {corpus.name} has open answers: there "
                "is nothing to rank. Leave it out, or name the choices with --choices."
            )
        overrides["predict"] = overrides.get("predict") or "generate"
    # Adapters start from nothing, and need longer steps.
    scale = 5 if lora else 1
    fast = Recipe(learning_rate=scale * (3e-4 if source.family == "t5" else 5e-5))
    epochs = 2 if corpus and corpus.named == "esnli" else 12
    paper = Recipe(scale * 5e-5, epochs, 1, dropout=True, train_tables=not lora)
    settings = {
        "quick": ScorerConfig(source, fast, train_rows=1000, eval_rows=1000, seeds=(0,)),
        "standard": ScorerConfig(source, replace(fast, epochs=2), 10_000, 10_000, seeds=(0, 1, 2)),
        "paper": ScorerConfig(source, paper, None, None, seeds=(0,), predict="generate"),
    }[preset]
    chosen = None if seeds is None else seeds_of(seeds)
    return with_overrides(settings, seeds=chosen, lora=lora, **overrides)
