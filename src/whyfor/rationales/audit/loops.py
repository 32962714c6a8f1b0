"""Which chains of thought go round in a loop."""

import numpy as np

from whyfor.text.hashed_words import HashedWords, doubled, repeats_in
from whyfor.text.words import RUN_TOGETHER

#: A loop is the same words three times in a row, or as often as it takes to fill this many.
_LOOP_WORDS = 24
#: So in a text that loops, at least this many words have come before.
FEWEST_REPEATS = _LOOP_WORDS * 2 // 3
#: And in any loop, this many words in a row come again.
_GRAM = 16
#: Sound algebra repeats a term a few times.
_FORMULA_REPEATS = 8
_LATEX = {"frac", "sqrt", "left", "right", "cdot", "times", "text", "sin", "cos", "log"}


def looping(words: HashedWords) -> set[int]:
    """Return the places of the texts that loop."""
    earlier, later = repeats_in(doubled(doubled(words.runs, 4), 8))
    texts = np.searchsorted(words.bounds, earlier, "right") - 1
    gaps = (texts << 32 | later - earlier)[later < words.bounds[texts + 1]]
    gaps, counts = np.unique(gaps, return_counts=True)
    # Three rounds of a loop repeat about twice as many grams as one round has words.
    likely = gaps[counts >= gaps % 2**32 - _GRAM // 2].tolist()
    periods = (divmod(gap, 2**32) for gap in likely)
    return {text for text, period in periods if _loops(words, words.spans[text], period)}


def _loops(words: HashedWords, span: slice, period: int) -> bool:
    hashes = words.hashes[span]
    breaks = np.flatnonzero(np.concatenate([[True], hashes[period:] != hashes[:-period], [True]]))
    longest = np.diff(breaks).argmax()
    start, length = span.start + breaks[longest], breaks[longest + 1] - breaks[longest] + period - 1
    if length < max(3 * period, _LOOP_WORDS):
        return False
    # A row of zeros in a matrix is no loop.
    spelled = set(filter(str.isalpha, words.spelled(start, start + period)))
    if any(len(word) > 2 for word in spelled - _LATEX):
        return True
    if any(map(RUN_TOGETHER.search, spelled)):  # A word there is about two characters.
        return length >= 2 * _LOOP_WORDS
    return bool(spelled) and length >= _FORMULA_REPEATS * period
