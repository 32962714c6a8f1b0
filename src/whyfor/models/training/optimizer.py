"""AdamW with clipped gradients, in as few passes through memory as the CPU allows."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTS = ("exp_avg", "exp_avg_sq")


class ClippedAdamW(torch.optim.AdamW):
    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, weight_decay=0.0, fused=True)
        self.weights: list[Tensor] = [weight for group in groups for weight in group["params"]]

    def clip(self) -> float:
        """Have the next step take the gradient at no more than length 1, and give its length."""
        gradients = [weight.grad for weight in self.weights if weight.grad is not None]
        flat = (g.flatten() if g.is_contiguous() else g.mT.flatten() for g in gradients)
        length = torch.stack([part @ part for part in flat]).sum().sqrt()  # `norm` uses one core
        if length.is_cpu:  # the fused step divides as it goes, which spares a pass through memory
            self.grad_scale = length.clamp(min=1)
        else:
            torch.nn.utils.clip_grads_with_norm_(self.weights, 1.0, length)
        return float(length)

    def advance(self) -> None:
        """Take a step, and clear the gradients."""
        # The fused step would make a slow copy of each gradient that is stored by columns.
        by_columns = [w for w in self.weights if w.grad is not None and not w.is_contiguous()]
        self._transpose(by_columns)
        try:
            self.step()
        finally:
            self._transpose(by_columns)
        self.zero_grad()

    def _transpose(self, weights: Sequence[Tensor]) -> None:
        for weight in weights:
            assert weight.grad is not None
            weight.data, weight.grad = weight.data.mT, weight.grad.mT
            state = self.state[weight]
            state.update({name: state[name].mT for name in MOMENTS if name in state})
