"""Attention for decoding a padded batch on a CPU.

Under a mask, Transformers copies the cached keys and values once for each head that shares them,
at every token. Here those heads go in as further queries, and nothing is copied.
"""

from typing import Any

import torch.nn.functional as F
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "whyfor_grouped_sdpa"


def share_keys(model: Any) -> None:
    if model.device.type == "cpu" and model.config._attn_implementation == "sdpa":
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, sdpa_mask)
        model.set_attn_implementation(_NAME)


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    rows, heads, length, width = query.shape
    if length > 1 or mask is None or mask.shape[1] > 1:
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    grouped = query.reshape(rows, key.shape[1], -1, width)
    found = F.scaled_dot_product_attention(grouped, key, value, mask, scale=options.get("scaling"))
    return found.reshape(rows, 1, heads, -1), None
