"""T5 and Flan-T5: relative positions, and a norm after the last block."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar

from whyfor.models.families.family import EncoderDecoder

if TYPE_CHECKING:
    from torch import Tensor, nn


class T5(EncoderDecoder):
    name, title = "t5", "a T5"
    short_names: ClassVar = {
        **{f"t5-{s}": f"google-t5/t5-{s}" for s in ("small", "base", "large", "3b", "11b")},
        **{f"flan-t5-{s}": f"google/flan-t5-{s}" for s in ("small", "base", "large", "xl", "xxl")},
    }
    predates_safetensors = True
    learning_rate = 3e-4
    has_window = False
    projections = ("q", "k", "v", "o")

    def blocks(self, stack: Any) -> nn.ModuleList:
        return stack.block

    def embed(self, stack: Any, ids: Tensor, positions: Tensor) -> Tensor:
        return stack.dropout(stack.embed_tokens(ids))

    def finish(self, stack: Any, states: Tensor) -> Tensor:
        return stack.dropout(stack.final_layer_norm(states))

    def logits(self, model: Any, states: Tensor) -> Tensor:
        scale = model.config.d_model**-0.5 if model.config.scale_decoder_outputs else 1.0
        return model.lm_head(states * scale)

    def position_bias(self, stack: Any, length: int) -> Tensor:
        return stack.block[0].layer[0].SelfAttention.compute_bias(length, length)[0]

    def block_options(self, stand_in: Tensor) -> dict[str, Any]:
        return {"position_bias": stand_in, "encoder_decoder_position_bias": stand_in}

    def block_states(self, output: Any) -> Tensor:
        return output[0]

    def prepare(self, model: Any) -> None:
        from whyfor.models.sparse import SparseFeedForward

        if model.config.feed_forward_proj == "relu":
            for block in chain(model.encoder.block, model.decoder.block):
                layer = block.layer[-1]
                dense = layer.DenseReluDense
                layer.DenseReluDense = SparseFeedForward(dense.wi, dense.wo, dense.dropout)
