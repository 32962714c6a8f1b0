"""Decoding settings that are stored with a model, such as forced tokens. None of them applies."""

import copy
from typing import Any


def without_stored_decoding(model: Any) -> Any:
    """A stand-in with the same weights. The model may be the user's, and shared among threads."""
    from transformers import GenerationConfig

    stand_in = copy.copy(model)
    stand_in.generation_config = GenerationConfig()
    return stand_in
