"""Whether a rationale bears its answer out, by a model for natural language inference."""

import numpy as np

from whyfor.models.sources import ModelSource, class_number, entailed_class, locate
from whyfor.rationales.signals import settings
from whyfor.rationales.signals.cached import RowModel, outputs_of
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.passages import cut_among
from whyfor.rationales.signals.pool import Texts

_FLAG = "--entailment-model"
#: The model is far too sure of itself on such pairs. Untempered, most would score 0 or 1.
_TEMPERATURE = 4


def entailment(rows: Texts) -> Measured:
    source = locate(rows.options.entailment_model or settings.ENTAILMENT_MODEL, _FLAG, None)
    entailed, classes = entailed_class(source, _FLAG), len(source.config()["id2label"])
    pairs = [(row.reasons, row.claim) for row in rows.passages]
    found = outputs_of("inference", 2, source, _load, rows.options.device, pairs)
    log_chances = found[:, :classes].astype(float)
    # Most pairs are neutral, so the odds against contradiction say more than entailment alone.
    denied = class_number(source, "contradict")
    against = (
        np.delete(log_chances, entailed, 1).max(1) if denied is None else log_chances[:, denied]
    )
    odds = log_chances[:, entailed] - against
    return Measured(
        rows.has_reasons / (1 + np.exp(-odds / _TEMPERATURE)),
        details=log_chances,
        vectors=found[:, classes:],
        cut=cut_among(rows.passages),
        model=source.name,
    )


def _load(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.entailment import EntailmentModel

    return EntailmentModel(source, entailed_class(source, _FLAG), _FLAG, device).readings
