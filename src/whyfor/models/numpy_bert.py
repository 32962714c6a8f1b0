"""A BERT or RoBERTa encoder, run in NumPy from the model's own weights.

Torch and Transformers take seconds to import, and a question takes milliseconds to encode. ONNX
Runtime would need a second copy of the weights, which a user's folder or stored model lacks.
"""

from contextlib import suppress

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from whyfor.models.sources import ModelSource

_TYPES = ("bert", "roberta", "xlm-roberta")
#: Of erfc, to within 1.5e-7: formula 7.1.26 of Abramowitz and Stegun, highest power first.
_ERFC_SCALE = 0.3275911
_ERFC_POLYNOMIAL = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


class NumpyBert:
    """Its last hidden states equal those of Transformers' own model, to rounding."""

    def __init__(self, source: ModelSource) -> None:
        config, stored = source.config(), load_file(source.folder / "model.safetensors")
        self._weights = {name: own.astype(np.float32, copy=False) for name, own in stored.items()}
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.hidden_size, self._epsilon = config["hidden_size"], config["layer_norm_eps"]
        self._first_position = 0 if source.family == "bert" else config["pad_token_id"] + 1

    @classmethod
    def of(cls, source: ModelSource) -> "NumpyBert | None":
        """`None` for a model that is of another design, or is saved in another way."""
        config = source.config()
        design = config.get("hidden_act"), config.get("position_embedding_type", "absolute")
        if source.family in _TYPES and design == ("gelu", "absolute"):
            # Transformers then reads the file, or says what is wrong with it.
            with suppress(OSError, KeyError, TypeError, SafetensorError):
                model = cls(source)
                if "embeddings.LayerNorm.weight" in model._weights:
                    return model
        return None

    def __call__(self, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """The last hidden states of a batch that is padded on the right."""
        words, positions, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        embedded = words[ids] + positions[self._first_position :][: ids.shape[1]] + types[0]
        states = self._normed("embeddings", embedded.reshape(ids.size, -1))
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attended(f"{layer}.attention.self", states, mask)
            states = self._added(f"{layer}.attention.output", states, attended)
            inner = _gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._added(f"{layer}.output", states, inner)
        return states.reshape(*ids.shape, -1)

    def _attended(self, name: str, states: np.ndarray, mask: np.ndarray) -> np.ndarray:
        shape = (*mask.shape, self._heads, -1)
        queries, keys, values = (
            self._linear(f"{name}.{part}", states).reshape(shape).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(2, 3) * keys.shape[3] ** -0.5
        scores = np.where(mask[:, None, None], scores, -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        shares /= shares.sum(-1, keepdims=True)
        return (shares @ values).swapaxes(1, 2).reshape(states.shape)

    def _added(self, name: str, states: np.ndarray, update: np.ndarray) -> np.ndarray:
        return self._normed(name, states + self._linear(f"{name}.dense", update))

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _normed(self, name: str, states: np.ndarray) -> np.ndarray:
        states = states - states.mean(1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(1, keepdims=True) + self._epsilon)
        states *= self._weights[f"{name}.LayerNorm.weight"]
        return states + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(inputs: np.ndarray) -> np.ndarray:
    """NumPy has no error function, and SciPy's takes longer to import than a question takes."""
    size = np.abs(inputs)
    step = 1 / (1 + _ERFC_SCALE * 0.5**0.5 * size)
    tail = 0.5 * _ERFC_POLYNOMIAL[0] * step
    for coefficient in _ERFC_POLYNOMIAL[1:]:
        tail += 0.5 * coefficient
        tail *= step
    # Beyond this the tail is nothing, and numbers too small for a float are slow.
    tail *= size * np.exp(-0.5 * np.square(size.clip(max=10)))
    return np.maximum(inputs, 0) - tail
