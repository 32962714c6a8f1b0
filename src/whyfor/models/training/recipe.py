"""The settings of one fine-tune."""

from dataclasses import field
from typing import Any

from whyfor.models.training.settings import RecipeOptions


class Recipe(RecipeOptions):
    """AdamW with no weight decay, a rate that falls linearly to zero, gradients clipped to 1."""

    learning_rate: float = field(kw_only=False)
    epochs: int = field(default=1, kw_only=False)
    batch_size: int = field(default=16, kw_only=False)
    dropout: bool = False
    #: Whether the token and position tables learn. They are a quarter of T5-small's weights,
    #: and a short run moves them by under a thousandth of their size.
    train_tables: bool = False
    gradient_checkpointing: bool = False
    #: The share of the steps over which the rate rises. Adam's first steps are the most erratic.
    warmup_share: float = 0.0

    def key(self) -> dict[str, Any]:
        """All that changes the trained weights."""
        return {name: v for name, v in vars(self).items() if name != "gradient_checkpointing"}
