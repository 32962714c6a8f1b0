"""The signals that need no model."""

import math
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from whyfor.data.cells import MISSING, CellError, quoted
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.pool import Passage, Pool, Texts
from whyfor.text.checking.arithmetic import written_sums
from whyfor.text.words import STOP_WORDS, bases

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BUCKETS = 2**16
_TRUTH = {"true": "1", "false": "0"}


def length(rows: Texts) -> Measured:
    """Shorter is higher. It is the plainest rival of every other signal."""
    sizes = [len(row.rationale) for row in rows.whole()]
    return Measured(-np.log1p(sizes), has_direction=False)


def arithmetic(rows: Texts) -> Measured:
    """It is 1 where every sum that a chain writes out is right, and else 0."""
    wrong = [
        next((each.text for each in written_sums(row.rationale) if not each.is_right), None)
        for row in rows.whole()
    ]
    return Measured(np.array([float(not text) for text in wrong]), remarks={"wrong_sum": wrong})


def overlap(rows: Texts) -> Measured:
    """The share of a rationale's words that are its question's or answer's.

    Its details are the shares of the question's and of the answer's words that it has.
    """
    shares = np.array(list(map(_shares, rows.passages))).reshape(-1, 3)
    return Measured(shares[:, 0] * rows.has_reasons, shares[:, 1:], words=_words(rows.passages))


def _shares(row: Passage) -> tuple[float, float, float]:
    own, asked, answer = (
        set(bases(text)) - STOP_WORDS for text in (row.reasons, row.question, row.answer)
    )
    return (
        len(own & (asked | answer)) / max(len(own), 1),
        len(own & asked) / max(len(asked), 1),
        len(own & answer) / max(len(answer), 1),
    )


def _words(passages: Sequence[Passage]) -> "csr_array":
    """Return a sparse row of unit length for each: its words and pairs of words, hashed."""
    from scipy.sparse import csr_array  # `select --audit-only` does without SciPy

    buckets = []
    for row in passages:
        said = bases(row.reasons)
        terms = {*said, *map(" ".join, pairwise(said))}
        buckets.append([zlib.crc32(term.encode()) % _BUCKETS for term in sorted(terms)])
    sizes = np.array(list(map(len, buckets)))
    weights = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes)
    places = np.array([bucket for row in buckets for bucket in row], dtype=int)
    return csr_array((weights, places, np.r_[0, sizes.cumsum()]), (len(buckets), _BUCKETS))


def column(name: str) -> Callable[[Pool], Measured]:
    """Make a signal of a numeric column of the user's, such as a reward model's scores."""

    def measure(pool: Pool) -> Measured:
        columns = pool.columns("signal", [name])
        return Measured(np.array(pool.cells(columns, _number), dtype=float).reshape(-1))

    return measure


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
