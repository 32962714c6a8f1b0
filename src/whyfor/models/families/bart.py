"""BART: learnt positions, a norm before the first block, and a bias on the logits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from whyfor.models.families.family import EncoderDecoder

if TYPE_CHECKING:
    from torch import Tensor, nn


class Bart(EncoderDecoder):
    name, title = "bart", "a BART"
    short_names: ClassVar = {
        f"bart-{s}": f"facebook/bart-{s}" for s in ("base", "large", "large-cnn")
    }
    predates_safetensors = True
    projections = ("q_proj", "k_proj", "v_proj", "out_proj")

    def blocks(self, stack: Any) -> nn.ModuleList:
        return stack.layers

    def embed(self, stack: Any, ids: Tensor, positions: Tensor) -> Tensor:
        from torch.nn.functional import dropout

        states = stack.embed_tokens(ids) + stack.embed_positions(None, position_ids=positions)[0]
        return dropout(stack.layernorm_embedding(states), stack.dropout, stack.training)

    def logits(self, model: Any, states: Tensor) -> Tensor:
        return model.lm_head(states) + model.final_logits_bias

    def separator(self, tokenizer: Any) -> int | None:
        return tokenizer.bos_token_id

    def grow(self, model: Any, size: int) -> None:
        from torch.nn.functional import pad

        bias = model.final_logits_bias
        model.final_logits_bias = pad(bias, (0, size - bias.shape[1]))
