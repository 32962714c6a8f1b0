"""What the audit looks for. To add a finding, declare it in a file here, and list it below."""

from whyfor.rationales.audit.findings import chains, content, dataset
from whyfor.rationales.audit.findings.finding import Finding

#: By kind, in the order of the report.
FINDINGS: dict[str, Finding] = {
    finding.kind: finding
    for finding in (
        content.NAMES_ANSWER,
        content.NAMES_WRONG_CHOICE,
        content.BOILERPLATE,
        content.EMPTY,
        content.NO_REASON,
        content.SHORT,
        content.RESTATES_QUESTION,
        chains.WRONG_CONCLUSION,
        chains.NO_CONCLUSION,
        chains.UNCLEAR_CONCLUSION,
        chains.TIMEOUT,
        chains.NO_AGREEMENT,
        chains.NO_ANSWER,
        chains.REPETITION,
        chains.TOO_LONG,
        chains.UNCLOSED_THINK,
        chains.NO_ASSISTANT_TURN,
        dataset.BROKEN,
        dataset.COPY,
        dataset.IN_BENCHMARK,
        dataset.NEAR_BENCHMARK,
        dataset.DUPLICATE_CHOICES,
        dataset.SHARED_QUESTION,
        dataset.LABEL_IMBALANCE,
        content.NEGATION,
    )
}
#: Kinds that describe the data, and are no fault of a row.
DESCRIPTIVE = tuple(kind for kind, finding in FINDINGS.items() if not finding.severity)
WORST_FIRST = sorted(FINDINGS.values(), key=lambda finding: -finding.severity)
