"""One REVELIO layer: it weighs a node's neighbours, and turns a node into something to inject."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from whyfor.answering.neighbours import FEATURES

#: Adam moves a weight by about the learning rate a step. Without this gain, the few weights on
#: the features could not grow to matter within one epoch.
_FEATURE_GAIN = 20.0
_SIMILARITIES = 2


def unit_rms(vectors: Tensor) -> Tensor:
    return F.rms_norm(vectors.float(), vectors.shape[-1:], eps=1e-6)


class Hop(nn.Module):
    def __init__(self, width: int, relations: int, guided: bool) -> None:
        super().__init__()
        self.relation = nn.Linear(width, 2 * relations)  # each relation, in both directions
        self.query = nn.Linear(width, width, bias=False)
        self.inject = nn.Linear(width, width, bias=False)
        self.features = nn.Parameter(torch.zeros(FEATURES + _SIMILARITIES)) if guided else None
        # Node vectors are made of the backbone's own token embeddings, so it can read them as is.
        with torch.no_grad():
            self.inject.weight.copy_(torch.eye(width) / 2)
            self.query.weight.mul_(0.1)
            if self.features is not None:  # at first a step is as likely as it is promising
                self.features[0] = 1 / _FEATURE_GAIN

    def forward(
        self,
        relation_state: Tensor,
        node_state: Tensor,
        neighbours: Tensor,
        relations: Tensor,
        is_open: Tensor,
        features: Tensor | None = None,
    ) -> Tensor:
        """Log-probabilities `[walks, options]`: attention over neighbours times P(relation).

        A walk with no open option gets a row that means nothing, but is finite.
        """
        by_relation = self.relation(unit_rms(relation_state)).float().log_softmax(-1)
        average = -math.log(by_relation.shape[1])
        weights = torch.where(relations < 0, average, by_relation.gather(1, relations.clamp(min=0)))
        query = self.query(unit_rms(node_state)) / math.sqrt(node_state.shape[-1])
        scores = (neighbours @ query[:, :, None]).squeeze(-1).float()
        if self.features is not None and features is not None:
            scores = scores + _FEATURE_GAIN * (features * self.features).sum(-1)
        return (scores + weights).masked_fill(~is_open, -1e9).log_softmax(-1)

    def injection(self, node_state: Tensor, vector: Tensor) -> Tensor:
        """Sized to the state that it joins, since T5's states are far larger than BART's."""
        size = node_state.float().square().mean(-1, keepdim=True).sqrt()
        return (self.inject(vector) * size).to(node_state.dtype)
