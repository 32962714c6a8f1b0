"""A numeric column of the user's, such as a reward model's scores."""

import math
from typing import Any

import numpy as np

from whyfor.data.cells import MISSING, CellError, quoted
from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal

_TRUTH = {"true": "1", "false": "0"}


def column_signal(name: str) -> Signal:
    def measure(pool: Pool) -> Measured:
        columns = pool.columns("signal", [name])
        return Measured(np.array(pool.cells(columns, _number), dtype=float).reshape(-1))

    return Signal(name, measure)


def _number(cell: Any, column: str) -> float:
    if (text := str(cell).strip().lower()) in MISSING:
        return math.nan
    try:
        if math.isfinite(number := float(_TRUTH.get(text, text))):
            return number
    except ValueError:
        pass
    raise CellError(
        f"{column!r} is {quoted([str(cell)])}, and --signal takes a column of numbers such as "
        "0.75. Mend it, or leave the cell empty"
    )
