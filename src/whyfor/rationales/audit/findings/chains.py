"""Faults of a chain of thought."""

from functools import partial

import numpy as np

from whyfor.rationales.audit.answer_check import UNCHECKED
from whyfor.rationales.audit.findings.finding import Finding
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

WRONG_CONCLUSION = Finding(
    kind="wrong_conclusion",
    meaning="The chain ends on a wrong or outvoted answer",
    advice="Drop it. If most chains for a question do, check its gold answer.",
    severity=70,
    drops=True,
    shows="ending_and_gold",
)

NO_CONCLUSION = Finding(
    kind="no_conclusion",
    meaning="The chain is cut off, or ends on no answer",
    advice="Drop it, or sample it again with a higher limit on tokens.",
    severity=75,
    drops=True,
    unchecked=True,
    shows="ending",
)

_unchecked = partial(Finding, severity=65, drops=True, unchecked=True, shows="ending_and_gold")

UNCLEAR_CONCLUSION = _unchecked(
    kind="unclear_conclusion",
    meaning=UNCHECKED["unclear_conclusion"],
    advice="Read these. If they end in a form of your own, give it with --answer-pattern.",
)

TIMEOUT = _unchecked(kind="timeout", meaning=UNCHECKED["timeout"], advice="Compare them by eye.")

NO_AGREEMENT = _unchecked(
    kind="no_agreement",
    meaning="The question's chains tie, or too few of them agree",
    advice="Sample more chains for it, or lower --min-agreement.",
    shows="ending",
)

NO_ANSWER = _unchecked(
    kind="no_answer",
    meaning="The row has no answer",
    advice="Fill it in, or drop the row.",
    severity=97,
    in_tests=False,
    counts_in_share=False,
    shows="question",
)


REPETITION = Finding(
    kind="repetition",
    meaning="The chain loops",
    advice="Drop it, or sample it again at a higher temperature.",
    severity=80,
    drops=True,
    shows="ending",
    in_row=lambda audited: audited.loops,
)

TOO_LONG = Finding(
    kind="too_long",
    meaning="The question and rationale are too long",
    advice="Training would cut them. Drop or shorten them, or choose a longer window.",
    severity=10,
    drops=True,
    counts_in_share=False,
    in_row=lambda audited: audited.is_too_long,
)

UNCLOSED_THINK = Finding(
    kind="unclosed_think",
    meaning="A <think> block is never closed",
    advice="It was cut off. Drop it.",
    severity=95,
    drops=True,
    shows="ending",
    in_row=lambda audited: audited.row.flaw == "unclosed_think",
)

NO_ASSISTANT_TURN = Finding(
    kind="no_assistant_turn",
    meaning="The conversation has no assistant turn",
    advice="Add the reply, or drop it.",
    severity=100,
    drops=True,
    in_tests=False,
    shows="question",
    in_row=lambda audited: audited.row.flaw == "no_assistant_turn",
)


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
