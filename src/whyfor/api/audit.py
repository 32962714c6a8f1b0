"""`whyfor.audit`."""

from typing import Any, Unpack

from whyfor.api.keywords import ColumnKeywords, Path, separate
from whyfor.api.recording import recorded
from whyfor.data.corpus import load_corpus
from whyfor.report.audit import Audit
from whyfor.scoring.audit import audit_corpus


@recorded
def audit(
    data: Any,
    *,
    rationale: str | None = None,
    data_dir: Path | None = None,
    **keywords: Unpack[ColumnKeywords],
) -> Audit:
    """Find what is wrong with the rationales, over all splits, with no training.

    `data` is anything that `score` takes, and the other keywords name its columns.
    """
    columns, _ = separate(keywords, ColumnKeywords, rationale)
    return Audit(audit_corpus(load_corpus(data, columns=columns, data_dir=data_dir)))
