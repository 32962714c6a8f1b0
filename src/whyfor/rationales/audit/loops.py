"""Whether a chain of thought goes round in a loop."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

#: A loop is the same words three times in a row, or as often as it takes to fill this many.
_LOOP_WORDS = 24
#: So in any loop, this many words in a row come again. A power of two.
_GRAM = 16
#: Sound algebra repeats a term a few times.
_FORMULA_REPEATS = 8
_LATEX = {"frac", "sqrt", "left", "leave", "right", "cdot", "time", "text", "sin", "cos", "log"}
_PERIODS_TRIED = 3


def loops(words: Sequence[str]) -> bool:
    """Two thirds of a loop repeat what came before, which rules out most short texts."""
    if len(words) < _LOOP_WORDS or len(words) - len(set(pairwise(words))) < _LOOP_WORDS * 2 // 3:
        return False
    return has_loop(words, np.fromiter(map(hash, words), np.int64, len(words)))


def has_loop(words: Sequence[str], ids: np.ndarray) -> bool:
    """`ids` has a hash for each word."""
    if len(ids) < _LOOP_WORDS:
        return False
    grams, width = ids, 1
    while width < _GRAM:
        grams, width = grams[:-width] * (1_000_003 + 2 * width) + grams[width:], 2 * width
    # With its place in the low bits, a plain sort does the work of a far slower stable one.
    bits = len(grams).bit_length()
    ordered = np.sort(grams << bits | np.arange(len(grams)))
    gaps = np.diff(ordered)[np.diff(ordered >> bits) == 0]
    periods, counts = np.unique(gaps, return_counts=True)
    for period in periods[np.argsort(-counts / periods, kind="stable")[:_PERIODS_TRIED]].tolist():
        breaks = np.flatnonzero(np.r_[True, ids[period:] != ids[: len(ids) - period], True])
        longest = int(np.diff(breaks).argmax())
        start, end = breaks[longest], breaks[longest + 1] - 1 + period
        if end - start >= max(3 * period, _LOOP_WORDS):
            # A row of zeros in a matrix is no loop.
            spelled = set(filter(str.isalpha, words[start : start + period]))
            is_prose = any(len(word) > 2 for word in spelled - _LATEX)
            if is_prose or (spelled and end - start >= _FORMULA_REPEATS * period):
                return True
    return False
