"""Rows laid end to end, so that no matrix product is spent on padding.

Only attention needs to know where a row ends. It pads for a moment, and unpads its output.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from whyfor.models.gpus import without_cudnn_attention

Tokens = Sequence[int]

#: Devices where a call for each row costs less than padding the rows would.
_ROW_BY_ROW_ON = ("cpu",)


class PackedRows:
    """Where each packed token lies in the padded `[rows, longest]` grid."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
        self.starts = np.cumsum([0, *lengths[:-1]])
        self.mask = torch.from_numpy(mask).to(device)
        self.slots = torch.from_numpy(np.flatnonzero(mask)).to(device)

    def pad(self, packed: Tensor) -> Tensor:
        grid = packed.new_zeros(self.mask.numel(), *packed.shape[1:])
        return grid.index_copy_(0, self.slots, packed).unflatten(0, tuple(self.mask.shape))

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.slots)


class Memory:
    """The encoder's output: `states` is `[tokens, width]`."""

    def __init__(self, states: Tensor, layout: PackedRows) -> None:
        self.states, self.layout, self.padded = states, layout, layout.pad(states)


class TargetTree:
    """Each row's targets as a prefix tree, so that shared beginnings are decoded once.

    Target `sequences[i]` has the token `following[i]` after the packed token `nodes[i]`.
    """

    def __init__(self, rows: Sequence[Sequence[Tokens]], start: int, device: torch.device) -> None:
        ids: list[int] = []
        depths: list[int] = []
        steps: list[tuple[int, int, int]] = []
        parents: list[list[int]] = []
        self.count = 0
        for targets in rows:
            first = len(ids)
            children: dict[tuple[int, int], int] = {}
            for target in targets:
                node, token = -1, start
                for depth, following in enumerate(target):
                    if (node, token) not in children:
                        children[node, token] = len(children)
                        ids.append(token)
                        depths.append(depth)
                    node, token = children[node, token], following
                    steps.append((first + node, following, self.count))
                self.count += 1
            parents.append([parent for parent, _ in children])

        self.layout = PackedRows([len(row) for row in parents], device)
        visible = np.tile(np.eye(max(self.layout.lengths), dtype=bool), (len(rows), 1, 1))
        for sees, row in zip(visible, parents, strict=True):
            for node, parent in enumerate(row[1:], start=1):
                sees[node] |= sees[parent]
        self.visible = torch.from_numpy(visible).to(device)
        self.ids = torch.tensor(ids, device=device)
        self.depths = torch.tensor(depths, device=device)
        self.nodes, self.following, self.sequences = torch.tensor(steps, device=device).T


def _attend(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, scale: float, dropout: float
) -> Tensor:
    if not (query.is_cpu and query.dtype == torch.bfloat16 and query.requires_grad):
        with without_cudnn_attention(query.is_cuda):  # a checkpointed block replays this call alone
            return F.scaled_dot_product_attention(query, key, value, bias, dropout, scale=scale)
    # There the fused kernel's backward pass takes over twice as long as the plain products.
    scores = (query if scale == 1 else query * scale) @ key.mT
    weights = (scores if bias is None else scores + bias).softmax(-1)
    return F.dropout(weights, dropout) @ value


@dataclass
class Attention:
    """Attention for one stack of blocks. Heads come and go as `[tokens, heads, width]`."""

    layout: PackedRows
    #: Added to the scores: relative positions, if any, and a decoder's view of its own past.
    bias: Tensor | None
    memory: Memory | None = None

    def __post_init__(self) -> None:
        # Worked out here and not on first use: a checkpointed block must replay the same steps.
        self._unpadded = self.memory is None and self.layout.mask.device.type in _ROW_BY_ROW_ON
        if self.memory is None and not self._unpadded:
            bias = 0.0 if self.bias is None else self.bias
            self.bias = torch.where(self.layout.mask[:, None, None], bias, -torch.inf)

    def within_rows(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, dropout: float
    ) -> Tensor:
        if self._unpadded:
            return self._row_by_row(query, key, value, scale, dropout)
        assert self.bias is not None
        bias = self.bias.to(query.dtype)
        return self._padded(query, key, value, self.layout, bias, scale, dropout)

    def to_memory(
        self, query: Tensor, keys: nn.Module, values: nn.Module, scale: float, dropout: float
    ) -> Tensor:
        assert self.memory is not None
        _, heads, width = query.shape
        few_queries = max(self.layout.lengths) < width // 2
        if few_queries and type(keys) is type(values) is nn.Linear:
            return self._without_projecting_memory(query, keys, values, scale, dropout)
        key, value = (f(self.memory.states).view(-1, heads, width) for f in (keys, values))
        mask = torch.where(self.memory.layout.mask[:, None, None], 0.0, -torch.inf).to(query.dtype)
        return self._padded(query, key, value, self.memory.layout, mask, scale, dropout)

    def _padded(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        source: PackedRows,
        mask: Tensor,
        scale: float,
        dropout: float,
    ) -> Tensor:
        query = self.layout.pad(query).transpose(1, 2)
        key, value = (source.pad(part).transpose(1, 2) for part in (key, value))
        mixed = _attend(query, key, value, mask, scale, dropout)
        return self.layout.unpad(mixed.transpose(1, 2))

    def _row_by_row(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, dropout: float
    ) -> Tensor:
        mixed = []
        split = (part.split(self.layout.lengths) for part in (query, key, value))
        for length, *row in zip(self.layout.lengths, *split, strict=True):
            q, k, v = (part[None].transpose(1, 2) for part in row)
            bias = None if self.bias is None else self.bias[..., :length, :length].to(q.dtype)
            heads = _attend(q, k, v, bias, scale, dropout)
            mixed.append(heads.transpose(1, 2).squeeze(0))
        return torch.cat(mixed)

    def _without_projecting_memory(
        self, query: Tensor, keys: nn.Linear, values: nn.Linear, scale: float, dropout: float
    ) -> Tensor:
        """q·(Kx) = (Kᵀq)·x: project a short answer's queries, and not the long prompt.

        The keys' bias shifts all of a query's scores alike, so softmax cancels it.
        """
        assert self.memory is not None
        _, heads, width = query.shape
        states = self.memory.padded
        reaching = torch.einsum("thw,hwd->thd", query * scale, keys.weight.view(heads, width, -1))
        scores = self.layout.pad(reaching).flatten(1, 2) @ states.mT
        weights = scores.masked_fill(~self.memory.layout.mask[:, None], -torch.inf).softmax(-1)
        weights = F.dropout(weights, dropout)
        mixed = self.layout.unpad((weights @ states).unflatten(1, (-1, heads)))
        mixed = torch.einsum("thd,hwd->thw", mixed, values.weight.view(heads, width, -1))
        if values.bias is None:
            return mixed
        # After dropout a query's weights no longer sum to 1.
        kept = self.layout.unpad(weights.sum(-1).unflatten(1, (-1, heads))) if dropout else None
        bias = values.bias.view(heads, width)
        return mixed + (bias if kept is None else kept[..., None] * bias)
