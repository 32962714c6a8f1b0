"""Run every finding's test over a corpus, with no training."""

from collections.abc import Callable

from whyfor.auditing.answer_check import is_chain
from whyfor.auditing.findings import FINDINGS
from whyfor.auditing.findings.finding import AuditedCorpus, AuditedRow
from whyfor.core.progress import tracked
from whyfor.data.corpus import Corpus, in_full
from whyfor.data.examples import Example, question_keys

_ROW_TESTS = [(kind, finding.in_row) for kind, finding in FINDINGS.items() if finding.in_row]


def findings_in(audited: AuditedRow) -> list[str]:
    """The kinds that one row shows by itself."""
    return [kind for kind, test in _ROW_TESTS if test(audited)]


def rows_by_finding(
    corpus: Corpus[Example], is_too_long: Callable[[Example], bool] | None = None
) -> tuple[dict[str, list[Example]], AuditedCorpus]:
    # A chain that gives no answer cannot be scored, but it is audited.
    rows = sorted([*corpus.rows, *corpus.unanswered], key=lambda row: row.position)
    concluding = sum(map(is_chain, rows)) / len(rows)
    found: dict[str, list[Example]] = {kind: [] for kind in FINDINGS}
    wordings = []
    for row, whole in zip(tracked(rows, "Auditing"), in_full(corpus, rows), strict=True):
        audited = AuditedRow(whole, concluding, bool(is_too_long and is_too_long(whole)))
        wordings.append(hash(tuple(audited.words)) if audited.words else 0)
        for kind in findings_in(audited):
            found[kind].append(row)
    everything = AuditedCorpus(corpus, rows, list(map(hash, question_keys(rows))), wordings)
    for kind, finding in FINDINGS.items():
        if finding.in_corpus:
            found[kind] = finding.in_corpus(everything)
    return found, everything
