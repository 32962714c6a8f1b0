"""A ReLU feed-forward layer that skips its silent units.

In a trained T5 about 4% of the units fire for a token. Five of the six matrix products of a
training step involve only those, so they are done as weighted sums of rows. Nothing is
approximated.
"""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

#: Past this share of firing units, dense products are faster.
_MOST_FIRING = 0.25


class SparseFeedForward(nn.Module):
    """Stands in for `wo(dropout(relu(wi(x))))`, with the same parameters under the same names."""

    def __init__(self, wi: nn.Linear, wo: nn.Linear, dropout: nn.Dropout) -> None:
        super().__init__()
        self.wi, self.wo, self.dropout = wi, wo, dropout
        # Same shape and values, but each unit's weights now lie together in memory.
        wo.weight.data = wo.weight.data.T.contiguous().T

    def forward(self, states: Tensor) -> Tensor:
        flat = states.flatten(0, -2)
        plain_fp32 = flat.is_cpu and not torch.is_autocast_enabled("cpu")
        if not plain_fp32:
            # Not `self.wo(...)`, whose gradient would be copied into the other layout.
            return self.dropout(self.wi(states).relu_()) @ self.wo.weight.T
        dropout = self.dropout.p if self.training else 0.0
        return _FeedForward.apply(flat, self.wi.weight, self.wo.weight.T, dropout).view_as(states)


def _sum_rows(table: Tensor, rows: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    return F.embedding_bag(rows, table.detach(), starts, mode="sum", per_sample_weights=weights)


def _starts(sorted_ids: np.ndarray, count: int) -> Tensor:
    return torch.from_numpy(np.searchsorted(sorted_ids, np.arange(count)))


class _FeedForward(torch.autograd.Function):
    """Both weight matrices are `[units, width]`."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, inward: Tensor, outward: Tensor, dropout: float
    ) -> Tensor:
        before = states @ inward.T
        firing = np.flatnonzero(~(before.numpy() <= 0))  # so that NaN fires, and is seen
        ctx.dense = len(firing) > _MOST_FIRING * before.numel()
        ctx.gain = 1 / (1 - dropout) if dropout < 1 else 0.0
        if ctx.dense:
            levels = F.dropout(before.relu_(), dropout)
            ctx.save_for_backward(states, inward, outward, levels)
            return levels @ outward
        ctx.tokens, ctx.units = np.divmod(firing, len(inward))
        ctx.starts = _starts(ctx.tokens, len(states))
        # Dropping a silent unit changes nothing, so only those that fire are drawn.
        levels = F.dropout(torch.from_numpy(before.numpy().take(firing)), dropout)
        ctx.save_for_backward(states, inward, outward, levels)
        return _sum_rows(outward, torch.from_numpy(ctx.units), ctx.starts, levels)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        states, inward, outward, levels = ctx.saved_tensors
        grad, passing = grads[0].contiguous(), (levels > 0) * ctx.gain
        if ctx.dense:
            slopes = (grad @ outward.T) * passing
            return slopes @ inward, slopes.T @ states, levels.T @ grad, None

        units = torch.from_numpy(ctx.units)
        with torch.enable_grad():  # autograd has the kernel for one dot product a firing unit
            probe = levels.detach().requires_grad_()
            (slopes,) = torch.autograd.grad(
                _sum_rows(outward, units, ctx.starts, probe), probe, grad
            )
        slopes *= passing
        # In the narrowest type, numpy sorts by radix.
        by_unit = np.argsort(ctx.units.astype(np.min_scalar_type(len(inward))), kind="stable")
        tokens = torch.from_numpy(ctx.tokens[by_unit])
        starts = _starts(ctx.units[by_unit], len(inward))
        order = torch.from_numpy(by_unit)
        return (
            _sum_rows(inward, units, ctx.starts, slopes),
            _sum_rows(states, tokens, starts, slopes[order]),
            _sum_rows(grad, tokens, starts, levels[order]),
            None,
        )
