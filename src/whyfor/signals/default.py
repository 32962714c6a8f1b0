"""What `select` ranks by, unless it is told otherwise."""

from dataclasses import replace

from whyfor.signals.plausibility import PLAUSIBILITY
from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal


def _measure(pool: Pool) -> Measured:
    found = pool.measured(PLAUSIBILITY)
    return replace(found, values=found.values * pool.weights)


DEFAULT = Signal("select", _measure)
