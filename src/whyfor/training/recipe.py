"""The settings of one fine-tune."""

from dataclasses import dataclass
from typing import Any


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

    def key(self) -> dict[str, Any]:
        """The settings that change the trained weights."""
        return {k: v for k, v in vars(self).items() if k != "gradient_checkpointing"}
