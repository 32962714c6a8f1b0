"""ROUGE F1 with stemming, and R, which sums up its three kinds."""

from collections.abc import Sequence

import numpy as np

from whyfor.core.cache import Entry

KINDS = ("rouge1", "rouge2", "rougeL")
#: Of a score as it is reported.
RANGE = (0, 100)


def rouge(answers: Sequence[str], golds: Sequence[str]) -> np.ndarray:
    """`[rows, KINDS]`, from 0 to 1."""

    def compute() -> list[list[float]]:
        from rouge_score.rouge_scorer import RougeScorer
        from rouge_score.tokenizers import DefaultTokenizer

        # Left to make its own tokenizer, the scorer logs, and so installs a root handler.
        scorer = RougeScorer(KINDS, tokenizer=DefaultTokenizer(use_stemmer=True))
        scores = map(scorer.score, golds, answers)
        return [[float(score[kind].fmeasure) for kind in KINDS] for score in scores]

    return np.array(Entry.of("rouge", 1, answers=answers, golds=golds).value(compute))


def aggregate(means: np.ndarray) -> np.ndarray:
    """R of mean ROUGE scores from 0 to 1, which lie along the last axis."""
    return means.mean(-1) / (1 + means.var(-1))
