"""`whyfor.score`."""

from typing import Any, Unpack

from whyfor.data.corpus import load_corpus
from whyfor.scoring.record import score_corpus, submit
from whyfor.scoring.result import Score
from whyfor.scoring.settings import resolve
from whyfor.training.keywords import Path, ScoreKeywords, separate, take_executor
from whyfor.training.recording import recorded


@recorded
def score(
    data: Any,
    *,
    eval: Any = None,
    rationale: str | None = None,
    controls: bool = False,
    self_rationalization: bool = False,
    data_dir: Path | None = None,
    **keywords: Unpack[ScoreKeywords],
) -> Score:
    """Fine-tune with and without the rationales, and measure how much they help (TREU).

    `data` is a path, a name, a hub data set, a list of dicts, a frame or a `Dataset`. With
    `controls`, it also tells help from leaked answers. The other
    keywords are the flags of `whyfor score`, such as `model`, `preset`, `seeds` and `answer`.
    """
    columns, overrides = separate(keywords, ScoreKeywords, rationale)
    executor = take_executor(overrides)
    corpus = load_corpus(data, eval=eval, columns=columns, data_dir=data_dir)
    settings = resolve(corpus, **overrides)
    settings = submit({corpus.name: corpus}, settings, executor, controls, self_rationalization)
    return score_corpus(
        corpus, settings, controls=controls, self_rationalization=self_rationalization
    )
