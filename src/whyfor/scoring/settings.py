"""Everything that decides a score, and the presets that fill it in."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from whyfor.training.models import ModelSource, locate
from whyfor.training.recipe import Recipe, at_least, one_of, seeds_of, with_overrides


@dataclass(frozen=True)
class Settings:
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

    def __post_init__(self) -> None:
        at_least(2, train_rows=self.train_rows, eval_rows=self.eval_rows)
        at_least(8, max_length=self.max_length, target_length=self.target_length)
        one_of("predict", self.predict, "rank", "generate")
        one_of("truncate", self.truncate, "middle", "end")


def resolve(
    named: str | None = None,
    /,
    *,
    preset: str = "quick",
    model: str | os.PathLike[str] | None = None,
    seeds: int | Sequence[int] | None = None,
    **overrides: Any,
) -> Settings:
    """A preset, with each override that is not `None`. `named` is the named data set, if any."""
    one_of("preset", preset, "quick", "standard", "paper")
    source = locate(model or ("t5-small" if preset == "quick" else "t5-base"))
    fast = Recipe(learning_rate=3e-4 if source.family == "t5" else 5e-5)
    paper = Recipe(5e-5, 2 if named == "esnli" else 12, 1, dropout=True, train_tables=True)
    settings = {
        "quick": Settings(source, fast, train_rows=1000, eval_rows=1000, seeds=(0,)),
        "standard": Settings(source, replace(fast, epochs=2), 10_000, 10_000, seeds=(0, 1, 2)),
        "paper": Settings(source, paper, None, None, seeds=(0,), predict="generate"),
    }[preset]
    return with_overrides(settings, seeds=None if seeds is None else seeds_of(seeds), **overrides)
