"""Faults of the file: its questions, choices and labels, and rows that are broken or repeated."""

from collections import Counter

from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings.finding import AuditedCorpus, AuditedRow, Finding


def _has_duplicate_choices(audited: AuditedRow) -> bool:
    choices = audited.row.choices
    return len(set(map(str.casefold, choices))) < len(choices)


DUPLICATE_CHOICES = Finding(
    kind="duplicate_choices",
    meaning="A choice is listed twice",
    advice="Replace or remove the repeated choice.",
    severity=25,
    shows="choices",
    in_row=_has_duplicate_choices,
)


BROKEN = Finding(
    kind="broken",
    meaning="The row cannot be read",
    advice="Mend it where it stands, or do without it.",
    severity=100,
    drops=True,
    counts_in_share=False,
    shows="question",
)

COPY = Finding(
    kind="copy",
    meaning="Another row has the same question and nearly the same rationale",
    advice="Keep one of them.",
    severity=5,
    drops=True,
    counts_in_share=False,
)

IN_BENCHMARK = Finding(
    kind="in_benchmark",
    meaning="The question is in a validation or test split, or in a benchmark of --against",
    advice="Drop it, or scores there will reward memory.",
    severity=98,
    drops=True,
    in_tests=False,
    counts_in_share=False,
    shows="question",
)

NEAR_BENCHMARK = Finding(
    kind="near_benchmark",
    meaning="The question is a few words away from a test question",
    advice="Read these: each is a reworded leak, or another question from the same template.",
    severity=35,
    ranks_down=True,
    in_tests=False,
    shows="question",
)

SHARED_QUESTION = Finding(
    kind="shared_question",
    meaning="The question is also in an earlier split",
    advice="Keep each question in one split, or scores will reward memory.",
    severity=20,
    shows="question",
)


def _in_an_oversized_class(audited: AuditedCorpus) -> list[RowFacts]:
    """The commonest class's rows, if it has over 1.4 times an even share, and not by chance."""
    if not (rows := [row for row in audited.rows if row.choices and row.label]):
        return []
    ((commonest, count),) = Counter(row.label for row in rows).most_common(1)
    even = sum(1 / len(row.choices) for row in rows)
    if count <= max(1.4 * even, even + 3 * (even * (1 - even / len(rows))) ** 0.5):
        return []
    return [row for row in rows if row.label == commonest]


LABEL_IMBALANCE = Finding(
    kind="label_imbalance",
    meaning="One class, or one place among the choices, is the answer far too often",
    advice="Read the class scores and not just the total. Shuffle choices, or rebalance labels.",
    severity=0,
    shows="answer",
    in_corpus=_in_an_oversized_class,
)
