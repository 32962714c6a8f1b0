"""The settings of one fine-tune."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from whyfor.core.errors import InputError

Settings = TypeVar("Settings", bound=Any)

_MOST_SEEDS = 30


@dataclass(frozen=True)
class Recipe:
    """AdamW with no weight decay, a rate that falls linearly to zero, gradients clipped to 1."""

    learning_rate: float
    epochs: int = 1
    batch_size: int = 16
    dropout: bool = False
    #: Whether the token and position tables learn. They are a quarter of T5-small's weights,
    #: and a short run moves them by under a thousandth of their size.
    train_tables: bool = False
    gradient_checkpointing: bool = False

    def __post_init__(self) -> None:
        at_least(1, epochs=self.epochs, batch_size=self.batch_size)
        if not 0 < self.learning_rate < math.inf:
            raise InputError(f"--learning-rate must be above 0, not {self.learning_rate}.")

    def key(self) -> dict[str, Any]:
        """The settings that change the trained weights."""
        return {k: v for k, v in vars(self).items() if k != "gradient_checkpointing"}


def with_overrides(settings: Settings, **overrides: Any) -> Settings:
    """A wing's settings with each value that is not `None` set, there or in their `recipe`."""
    given = {name: value for name, value in overrides.items() if value is not None}
    in_recipe = {f.name: given.pop(f.name) for f in fields(Recipe) if f.name in given}
    return replace(settings, recipe=replace(settings.recipe, **in_recipe), **given)


def one_of(flag: str, value: object, *allowed: str) -> None:
    if value not in allowed:
        raise InputError(f"--{flag} is one of {', '.join(allowed)}; not {value!r}.")


def at_least(least: int, **counts: int | None) -> None:
    """Check whole-number settings, each named as its flag. `None` passes."""
    for name, count in counts.items():
        if count is not None and (not isinstance(count, int) or count < least):
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} must be a whole number, {least} or more, not {count!r}.")


def seeds_of(seeds: int | Sequence[int]) -> tuple[int, ...]:
    if isinstance(seeds, int) and seeds > _MOST_SEEDS:
        raise InputError(
            f"--seeds is a count, up to {_MOST_SEEDS}. For the one seed {seeds}, write {seeds}, "
            f"with its comma, or [{seeds}] in Python."
        )
    chosen = tuple(range(seeds) if isinstance(seeds, int) else seeds)
    valid = all(isinstance(seed, int) and 0 <= seed < 2**32 for seed in chosen)
    if not chosen or not valid or len(set(chosen)) < len(chosen):
        raise InputError("--seeds is a count, such as 3, or different seeds, such as 7,8,9.")
    return chosen
