"""What `select` ranks by, unless it is told otherwise."""

from dataclasses import replace

from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal
from whyfor.signals.usefulness import USEFULNESS


def _measure(pool: Pool) -> Measured:
    useful = pool.measured(USEFULNESS)
    return replace(useful, values=useful.values * ~pool.is_faulty)


DEFAULT = Signal("select", _measure)
