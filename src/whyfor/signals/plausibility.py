"""Nearness and entailment together, for where no ratings are at hand."""

import numpy as np

from whyfor.signals.blending import standing
from whyfor.signals.entailment import ENTAILMENT
from whyfor.signals.nearness import NEARNESS
from whyfor.signals.overlap import OVERLAP
from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal


def _measure(pool: Pool) -> Measured:
    # A label such as "neutral" is no claim that a rationale could entail.
    has_labels = pool.inspection.survey.sample.labels is not None
    near, other = pool.measured(NEARNESS), pool.measured(OVERLAP if has_labels else ENTAILMENT)
    has_reasons = np.array([bool(row.reasons) for row in pool.passages])
    return Measured(
        has_reasons * (standing(near.values) + standing(other.values)) / 2, cut=near.cut
    )


PLAUSIBILITY = Signal("plausibility", _measure)
