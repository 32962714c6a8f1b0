"""Metrics of an answer's text: ROUGE, and those that need a model, through the cache.

The models run in fp32, so that no metric varies with --precision.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import regex

from whyfor.answers.evaluate.settings import MetricModelOptions
from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.options import PathName, one_of
from whyfor.core.progress import log
from whyfor.models.hardware import choose
from whyfor.models.sources import ModelSource, locate

KINDS = ("rouge1", "rouge2", "rougeL")
#: Of a score as it is reported.
RANGE = (0, 100)
#: A character of a script that has no spaces, or a word of any other but Latin.
_OTHER_SCRIPTS = regex.compile(
    r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?:(?![\p{Latin}\p{Han}])\p{L}\p{M}*)+)"
)


def rouge(answers: Sequence[str], golds: Sequence[str]) -> np.ndarray:
    """Return ROUGE's stemmed F1 as `[rows, KINDS]`, from 0 to 1."""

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


Pair = tuple[str, str]
#: Gives each pair of answer and gold answer its score, and whether either text was cut.
Scorer = Callable[[Sequence[Pair]], list[tuple[float, bool]]]

#: The layer that BERTScore's authors chose for a model, and its F1 on unrelated sentences.
_BERTSCORE_MODELS = {
    "microsoft/deberta-large-mnli": (18, 0.45173016),
    "FacebookAI/roberta-large": (17, 0.83122575),
    "FacebookAI/roberta-base": (10, 0.814463),
}
_ROWS_AN_ENTRY = 50


@dataclass(frozen=True)
class BertScore:
    source: ModelSource
    layer: int
    #: `None` where no baseline is published: the score is then not rescaled.
    baseline: float | None

    @classmethod
    def of(cls, model: PathName | None, layer: int | None) -> "BertScore":
        source = locate(model or next(iter(_BERTSCORE_MODELS)), "--bertscore-model", None)
        usual, baseline = _BERTSCORE_MODELS.get(source.name, (None, None))
        if not (chosen := layer or usual):
            raise InputError(
                f"No layer is known for BERTScore with {source.name}. Give --bertscore-layer, or "
                f"one of {', '.join(_BERTSCORE_MODELS)} as --bertscore-model."
            )
        return cls(source, chosen, baseline if chosen == usual else None)

    def signature(self) -> str:
        scale = "raw" if self.baseline is None else "rescaled"
        return f"{self.source.signature()}|layer:{self.layer}|idf|{scale}|length:512"

    def __call__(self, pairs: Sequence[Pair], device: str) -> np.ndarray:
        """Return `[rows, 2]`: each score, and whether a text was cut."""
        golds = [gold for _, gold in pairs]

        def load() -> Scorer:
            from whyfor.answers.evaluate.metrics.scorers import TokenMatcher

            return TokenMatcher(self.source, self.layer, golds, choose(device, "fp32"))

        found = _cached("bertscore", self.source, pairs, load, layer=self.layer, idf=golds)
        found[:, 0] = (found[:, 0] - (self.baseline or 0)) / (1 - (self.baseline or 0))
        return found


@dataclass(frozen=True)
class BartScore:
    source: ModelSource

    @classmethod
    def of(cls, model: PathName | None) -> "BartScore":
        return cls(locate(model or "facebook/bart-large-cnn", "--bartscore-model", ("bart",)))

    def signature(self) -> str:
        return f"{self.source.signature()}|f|length:1024"

    def __call__(self, pairs: Sequence[Pair], device: str) -> np.ndarray:
        def load() -> Scorer:
            from whyfor.answers.evaluate.metrics.scorers import likelihoods
            from whyfor.models.backbones import Backbone

            backbone = Backbone.load(self.source, "--bartscore-model")
            return partial(likelihoods, backbone, choose(device, "fp32"))

        return _cached("bartscore", self.source, pairs, load)


def judges_of(
    metrics: str | Sequence[str],
    models: MetricModelOptions,
    allowed: Sequence[str] = ("rouge", "bertscore", "bartscore", "paths"),
) -> tuple[list[str], dict[str, BertScore | BartScore]]:
    """The metrics' names, and a judge for each that needs a model."""
    names = metrics.split(",") if isinstance(metrics, str) else metrics
    wanted = [name.strip().lower() for name in names]
    for name in wanted or [""]:
        one_of("metrics", name, *allowed)
    judges: dict[str, BertScore | BartScore] = {}
    if "bertscore" in wanted:
        judges["bertscore"] = BertScore.of(models.bertscore_model, models.bertscore_layer)
    if "bartscore" in wanted:
        judges["bartscore"] = BartScore.of(models.bartscore_model)
    for option in models.given(MetricModelOptions):
        if (name := option.partition("_")[0]) not in wanted:
            log.warning("The --%s flags do nothing unless --metrics names it.", name)
    return wanted, judges


def _cached(
    step: str, source: ModelSource, pairs: Sequence[Pair], load: Callable[[], Scorer], **more: Any
) -> np.ndarray:
    scorer = cache(load)
    entry = partial(Entry.of, step, 1, model=source.revision(), **more)
    found = Entry.in_parts(entry, pairs, _ROWS_AN_ENTRY, lambda part: scorer()(part))
    return np.array(found, dtype=float)
