"""What whyfor needs to know of a family of models. No family imports torch until a model runs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    from torch import Tensor, nn


class Family(Protocol):
    #: For an encoder-decoder, the `model_type` of its config.json.
    name: str
    #: As a message names it: "a T5".
    title: str
    #: Short names for models of the hub.
    short_names: ClassVar[dict[str, str]] = {}
    #: Whether those may be read from PyTorch's own format, in which alone some were published.
    predates_safetensors: bool = False
    #: Of the fast presets.
    learning_rate: float = 5e-5
    #: Whether its config states how many tokens it can read.
    has_window: bool = True

    def adapter_options(self, model: Any) -> dict[str, Any]:
        """For peft's `LoraConfig`."""


class EncoderDecoder(Family, Protocol):
    """How `Backbone` runs a stock model's parts on packed rows, which are `[tokens, width]`.

    A `stack` is the model's encoder or its decoder.
    """

    #: The names of an attention layer's query, key, value and output projections.
    projections: tuple[str, str, str, str]

    def adapter_options(self, model: Any) -> dict[str, Any]:
        # Attention alone: a sparse feed-forward layer reads its weights directly.
        return {"target_modules": list(self.projections)}

    def blocks(self, stack: Any) -> nn.ModuleList: ...

    def embed(self, stack: Any, ids: Tensor, positions: Tensor) -> Tensor:
        """What enters the first block."""

    def logits(self, model: Any, states: Tensor) -> Tensor: ...

    def finish(self, stack: Any, states: Tensor) -> Tensor:
        """What follows the last block."""
        return states

    def position_bias(self, stack: Any, length: int) -> Tensor | None:
        """Relative positions, as `[heads, length, length]`, to add to attention's scores."""
        return None

    def block_options(self, stand_in: Tensor) -> dict[str, Any]:
        """Further keywords for a block. Our attention holds the real biases."""
        return {}

    def block_states(self, output: Any) -> Tensor:
        return output

    def separator(self, tokenizer: Any) -> int | None:
        """A token that parts a question from its rationale. With `None`, `<sep>` is added."""
        return None

    def prepare(self, model: Any) -> None:
        """Speed up a model that whyfor loaded.

        Its parameters must keep their names and their order, by which checkpoints store them.
        """
        return

    def grow(self, model: Any, size: int) -> None:
        """Grow what has a value for each token, beside the token and output tables."""
        return
