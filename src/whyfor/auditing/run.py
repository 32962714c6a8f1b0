"""`whyfor.audit`."""

from whyfor.auditing.inspection import inspect
from whyfor.auditing.length import length_limit
from whyfor.auditing.record import audit_of
from whyfor.auditing.result import Audit
from whyfor.auditing.settings import AuditSettings
from whyfor.core.settings import command
from whyfor.training.recording import recorded


@command(AuditSettings)
@recorded
def audit(settings: AuditSettings) -> Audit:
    """Find what is wrong with the rationales, over all splits, with no training.

    `data` is anything that `score` takes, or a pattern such as `shards/*.jsonl`.
    """
    limit = length_limit(settings.model, settings.max_length)
    return audit_of(inspect(settings.data, settings, limit))
