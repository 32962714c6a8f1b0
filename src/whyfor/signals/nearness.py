"""How near a rationale is in meaning to its question and answer."""

from collections.abc import Sequence

import numpy as np

from whyfor.models.sources import ModelSource, locate
from whyfor.signals.cached import RowModel, outputs_of
from whyfor.signals.passages import cut_among
from whyfor.signals.pool import Pool
from whyfor.signals.settings import NEARNESS_MODEL
from whyfor.signals.signal import Measured, Signal

_FLAG = "--nearness-model"


def _measure(pool: Pool) -> Measured:
    source = locate(pool.options.nearness_model or NEARNESS_MODEL, _FLAG, None)
    inputs = [(row.reasons, row.claim, row.answer) for row in pool.passages]
    found = outputs_of("nearness", 1, source, _load, pool.options.device, inputs)
    has_reasons = np.array([bool(row.reasons) for row in pool.passages])
    return Measured(
        found[:, 0].clip(0, 1) * has_reasons,
        details=found[:, 1:2],
        vectors=found[:, 2:],
        cut=cut_among(pool.passages),
        model=source.name,
    )


def _load(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.sentence_encoder import SentenceEncoder

    encode = SentenceEncoder(source, _FLAG, device)

    def outputs(rows: Sequence[tuple[str, str, str]]) -> np.ndarray:
        """The cosines with the claim and with the answer alone, and the rationale's vector."""
        texts = list(dict.fromkeys(text for row in rows for text in row))
        vector = dict(zip(texts, encode(texts), strict=True))
        return np.array(
            [[vector[own] @ vector[a], vector[own] @ vector[b], *vector[own]] for own, a, b in rows]
        )

    return outputs


NEARNESS = Signal("nearness", _measure)
