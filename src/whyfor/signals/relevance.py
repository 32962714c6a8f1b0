"""Was a rationale written for its question? The words that they share say so.

A fine-tuned T5-small, asked the same, told swapped rationales apart less well.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from whyfor.data.examples import Example
from whyfor.text.wording import bases

#: Holds the slope finite where own and swapped rationales never overlap.
_PENALTY = 0.1


def fits(
    own: Sequence[Example], swapped: Sequence[Example], judged: Sequence[Example]
) -> list[float]:
    """For each judged row, the chance that it is like the `own` rows and not the `swapped`."""
    holders = Counter(
        word for row in own for word in {*_words(row.question), *_words(row.rationale)}
    )

    def overlap(row: Example) -> float:
        """The root of their cosine, under idf weights."""
        asked, said = _words(row.question), _words(row.rationale)
        shared, first, second = (
            math.fsum(math.log((len(own) + 2) / (holders[word] + 1)) ** 2 for word in words)
            for words in (asked & said, asked, said)
        )
        return (shared / math.sqrt(first * second)) ** 0.5 if shared else 0.0

    seen = np.array([[1, overlap(row)] for row in (*own, *swapped)])
    line = _logistic(seen, np.arange(len(seen)) < len(own))
    return [1 / (1 + math.exp(-line @ (1, overlap(row)))) for row in judged]


def _words(text: str) -> set[str]:
    """In a script without spaces, pairs of characters stand in for them."""
    words = set(bases(text))
    unspaced = [word for word in words if max(word, default="") >= "\u0e00"]
    return words | {word[n : n + 2] for word in unspaced for n in range(len(word) - 1)}


def _logistic(inputs: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """A logistic regression's weights: where the penalised likelihood is level."""
    from scipy.optimize import fsolve
    from scipy.special import expit

    def slope(line: np.ndarray) -> np.ndarray:
        return inputs.T @ (outcomes - expit(inputs @ line)) - _PENALTY * line

    return fsolve(slope, np.zeros(inputs.shape[1]))
