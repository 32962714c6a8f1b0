"""How likely a language model finds a rationale, once it has read the question and the answer."""

from collections.abc import Sequence

import numpy as np

from whyfor.models.sources import DECODER, ModelSource, locate
from whyfor.rationales.signals import settings
from whyfor.rationales.signals.cached import RowModel, outputs_of
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.passages import cut_among
from whyfor.rationales.signals.pool import Texts

_FLAG = "--fluency-model"


def fluency(rows: Texts) -> Measured:
    source = locate(rows.options.fluency_model or settings.FLUENCY_MODEL, _FLAG, (DECODER,))
    pairs = [(row.lead_in, f" {row.reasons}\n") for row in rows.passages]
    mean, most, total = outputs_of("fluency", 1, source, _load, rows.options.device, pairs).T
    return Measured(
        -np.where(rows.has_reasons, mean, mean.max() + 1).astype(float),
        details=np.column_stack([most, np.log1p(total)]),
        cut=cut_among(rows.passages),
        model=source.name,
    )


def _load(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.surprisal import SurprisalModel

    surprisals = SurprisalModel(source, _FLAG, device)

    def outputs(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return np.array([[nats.mean(), nats.max(), nats.sum()] for nats in surprisals(pairs)])

    return outputs
