"""`whyfor.audit`."""

from typing import Any, Unpack

from whyfor.auditing.chains import length_test
from whyfor.auditing.record import audit_corpus
from whyfor.auditing.result import Audit
from whyfor.core.errors import InputError
from whyfor.data.corpus import load_corpus
from whyfor.models.sources import locate
from whyfor.training.keywords import ColumnKeywords, Path, separate
from whyfor.training.recipe import at_least
from whyfor.training.recording import recorded

_SHOWN_CHARACTERS = 2000


@recorded
def audit(
    data: Any,
    *,
    rationale: str | None = None,
    model: Path | None = None,
    max_length: int | None = None,
    data_dir: Path | None = None,
    **keywords: Unpack[ColumnKeywords],
) -> Audit:
    """Find what is wrong with the rationales, over all splits, with no training.

    `data` is anything that `score` takes. With a `model`, rows too long for its window, or for
    `max_length` tokens, are found too. The other keywords name columns.
    """
    columns, _ = separate(keywords, ColumnKeywords, rationale)
    at_least(1, max_length=max_length)
    if max_length and not model:
        raise InputError("--max-length counts a model's tokens. Name that model with --model.")
    is_too_long = length_test(locate(model, families=None), max_length) if model else None
    corpus = load_corpus(data, columns=columns, data_dir=data_dir, abridge=_SHOWN_CHARACTERS)
    return Audit.of(audit_corpus(corpus, is_too_long))
