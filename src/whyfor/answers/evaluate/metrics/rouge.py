"""ROUGE F1 with stemming, and R, which sums up its three kinds."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace

import numpy as np
import regex

from whyfor.core.cache import Entry

KINDS = ("rouge1", "rouge2", "rougeL")
#: Of a score as it is reported.
RANGE = (0, 100)
#: A character of a script that has no spaces, or a word of any other but Latin.
_OTHER_SCRIPTS = regex.compile(
    r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?:(?![\p{Latin}\p{Han}])\p{L}\p{M}*)+)"
)


def rouge(answers: Sequence[str], golds: Sequence[str]) -> np.ndarray:
    """`[rows, KINDS]`, from 0 to 1."""

    def compute() -> list[list[float]]:
        from rouge_score.rouge_scorer import RougeScorer
        from rouge_score.tokenizers import DefaultTokenizer

        # Left to make its own tokenizer, the scorer logs, and so installs a root handler.
        english = DefaultTokenizer(use_stemmer=True)
        tokenizer = SimpleNamespace(tokenize=lambda text: _tokens(text, english.tokenize))
        scorer = RougeScorer(KINDS, tokenizer=tokenizer)
        scores = map(scorer.score, golds, answers)
        return [[float(score[kind].fmeasure) for kind in KINDS] for score in scores]

    return np.array(Entry.of("rouge", 2, answers=answers, golds=golds).value(compute))


def _tokens(text: str, english: Callable[[str], list[str]]) -> list[str]:
    """`rouge-score` reads only a to z and digits, so other scripts would all score 0."""
    parts = _OTHER_SCRIPTS.split(text.lower())
    if 4 * len("".join(parts[1::2])) < len(text):  # English with a Greek letter scores as ever
        return english(text)
    return [token for n, part in enumerate(parts) for token in ([part] if n % 2 else english(part))]


def aggregate(means: np.ndarray) -> np.ndarray:
    """R of mean ROUGE scores from 0 to 1, which lie along the last axis."""
    return means.mean(-1) / (1 + means.var(-1))
