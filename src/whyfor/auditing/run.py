"""`whyfor.audit`."""

from whyfor.auditing.chains import length_test
from whyfor.auditing.record import audit_corpus
from whyfor.auditing.result import Audit
from whyfor.auditing.settings import AuditSettings
from whyfor.core.settings import command
from whyfor.data.corpus import load_corpus
from whyfor.models.sources import locate
from whyfor.training.recording import recorded

_SHOWN_CHARACTERS = 2000


@command(AuditSettings)
@recorded
def audit(settings: AuditSettings) -> Audit:
    """Find what is wrong with the rationales, over all splits, with no training.

    `data` is anything that `score` takes.
    """
    model = locate(settings.model, families=None) if settings.model else None
    is_too_long = length_test(model, settings.max_length) if model else None
    corpus = load_corpus(
        settings.data,
        columns=settings.columns(),
        data_dir=settings.data_dir,
        abridge=_SHOWN_CHARACTERS,
    )
    return Audit.of(audit_corpus(corpus, is_too_long))
