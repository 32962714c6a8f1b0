"""Whether the sums that a chain writes out are right."""

import numpy as np

from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal
from whyfor.text.arithmetic import written_sums


def _measure(pool: Pool) -> Measured:
    wrong = [
        next((each.text for each in written_sums(row.rationale) if not each.is_right), None)
        for row in pool.whole()
    ]
    return Measured(np.array([float(not text) for text in wrong]), remarks={"wrong_sum": wrong})


ARITHMETIC = Signal("arithmetic", _measure)
