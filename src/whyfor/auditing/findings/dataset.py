"""Faults of the questions, choices and labels, whatever the rationales say."""

from collections import Counter

from whyfor.auditing.findings.finding import AuditedCorpus, AuditedRow, Finding
from whyfor.data.examples import Example, class_of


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


def _in_an_earlier_split(audited: AuditedCorpus) -> list[Example]:
    if len(audited.corpus.splits) < 2:
        return []
    question_of = dict(zip(map(id, audited.rows), audited.questions, strict=True))
    earlier: set[int] = set()
    shared = []
    for members in audited.corpus.splits.values():
        shared += [row for row in members if question_of[id(row)] in earlier]
        earlier.update(question_of[id(row)] for row in members)
    return shared


SHARED_QUESTION = Finding(
    kind="shared_question",
    meaning="The question is also in an earlier split",
    advice="Keep each question in one split, or scores will reward memory.",
    severity=20,
    shows="question",
    in_corpus=_in_an_earlier_split,
)


def _in_an_oversized_class(audited: AuditedCorpus) -> list[Example]:
    """The commonest class's rows, if it has over 1.4 times an even share, and not by chance."""
    corpus, fixed_labels = audited.corpus, bool(audited.corpus.labels)
    if corpus.is_open:
        return []
    classes = Counter(class_of(row, fixed_labels) for row in audited.rows)
    ((commonest, count),) = classes.most_common(1)
    even = sum(1 / len(row.choices) for row in corpus.rows)
    if count <= max(1.4 * even, even + 3 * (even * (1 - even / len(corpus.rows))) ** 0.5):
        return []
    return [row for row in corpus.rows if class_of(row, fixed_labels) == commonest]


LABEL_IMBALANCE = Finding(
    kind="label_imbalance",
    meaning="One class, or one place among the choices, is the answer far too often",
    advice="Read the class scores and not just the total. Shuffle choices, or rebalance labels.",
    severity=0,
    shows="answer",
    in_corpus=_in_an_oversized_class,
)
