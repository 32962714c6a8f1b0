"""Everything that decides a trained answerer, and the presets that fill it in."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from whyfor.core.errors import InputError
from whyfor.models.sources import ModelSource, locate
from whyfor.training.recipe import Recipe, at_least, one_of, with_overrides

#: `quick`, the default of `score` and `study`, is another name for `guided`.
PRESETS = ("guided", "quick", "paper")
#: After which of 12 encoder blocks each hop is made. Two after 3 and 7 are the paper's.
_DEPTHS_OF_TWELVE = {1: (3,), 2: (3, 7), 3: (3, 6, 9), 4: (2, 5, 7, 10)}


@dataclass(frozen=True)
class Walk:
    layers: int = 2
    #: Encoder blocks, counted from 1. Without them, the layers go at the paper's relative depths.
    depths: Sequence[int] | None = None
    #: Whether answers guide the hops in training, and only the chosen node is injected.
    guided: bool = True
    extractor: str = "rake"
    max_keywords: int = 5
    exact: bool = False
    #: The hub cap: a hop chooses among this many of a node's most promising edges.
    max_neighbours: int = 64

    def __post_init__(self) -> None:
        at_least(1, max_keywords=self.max_keywords, max_neighbours=self.max_neighbours)
        one_of("extractor", self.extractor, "rake", "yake", "keybert")
        count = self.layers if self.depths is None else len(self.depths)
        if count not in _DEPTHS_OF_TWELVE:
            raise InputError(f"A walk has 1 to 4 layers, not {count}.")

    def placed(self, blocks: int) -> list[int]:
        if self.depths is None:
            return [max(1, int(d * blocks / 12 + 0.5)) for d in _DEPTHS_OF_TWELVE[self.layers]]
        if not all(1 <= depth <= blocks for depth in self.depths):
            raise InputError(f"--depths must lie from 1 to {blocks}, this model's encoder blocks.")
        return sorted(self.depths)


@dataclass(frozen=True)
class Decoding:
    beams: int = 1
    min_tokens: int = 0
    max_tokens: int = 140
    #: No run of this many tokens is written twice; 0 allows any.
    no_repeat: int = 3

    def __post_init__(self) -> None:
        at_least(1, beams=self.beams, max_tokens=self.max_tokens)
        at_least(0, min_tokens=self.min_tokens, no_repeat=self.no_repeat)


@dataclass(frozen=True)
class Lengths:
    question: int = 256
    answer: int = 140


@dataclass(frozen=True)
class AnswererConfig:
    model: ModelSource
    recipe: Recipe
    #: `None` for the plain backbone.
    walk: Walk | None
    decoding: Decoding
    walk_learning_rate: float = 1e-3
    max_length: int = Lengths.question
    target_length: int = Lengths.answer
    train_rows: int | None = None
    seed: int = 0
    #: Whether a question's body (ELI5's `selftext`) follows its title.
    with_context: bool = False
    keep_best_epoch: bool = False
    device: str = "auto"
    precision: str = "auto"

    def __post_init__(self) -> None:
        at_least(8, max_length=self.max_length, target_length=self.target_length)
        at_least(1, train_rows=self.train_rows)
        at_least(0, seed=self.seed)
        if not self.walk_learning_rate > 0:
            raise InputError("--walk-learning-rate must be above 0.")


def resolve(
    *,
    preset: str = "guided",
    model: str | os.PathLike[str] | None = None,
    walk: bool = True,
    **overrides: Any,
) -> AnswererConfig:
    """A preset, with each override that is not `None`."""
    one_of("preset", preset, *PRESETS)
    source = locate(model or ("t5-base" if preset == "paper" else "t5-small"))
    if preset != "paper":
        recipe = Recipe(learning_rate=3e-4 if source.family == "t5" else 5e-5)
        settings = AnswererConfig(source, recipe, Walk(), Decoding())
    else:
        settings = AnswererConfig(
            source,
            Recipe(3e-5, 5, 8, dropout=True, train_tables=True, gradient_checkpointing=True),
            Walk(guided=False, exact=True, max_neighbours=256),
            Decoding(beams=3, min_tokens=50, no_repeat=4),
            walk_learning_rate=1e-6,
            max_length=512,
            target_length=256,
            seed=42,
            with_context=True,
            keep_best_epoch=True,
        )
    assert settings.walk
    of_walk = {k: overrides.pop(k) for k in vars(settings.walk) if k in overrides}
    of_walk = {name: value for name, value in of_walk.items() if value is not None}
    if {"layers", "depths"} <= set(of_walk) and of_walk["layers"] != len(of_walk["depths"]):
        raise InputError("--depths must name one encoder block for each of the --layers.")
    checked = replace(settings.walk, **of_walk)
    return with_overrides(replace(settings, walk=checked if walk else None), **overrides)
