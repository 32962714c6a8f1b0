"""Rationales that name a choice."""

from whyfor.auditing.answer_check import check_answer
from whyfor.auditing.findings.finding import AuditedRow, Finding


def _names_only_wrong_choices(audited: AuditedRow) -> bool:
    row = audited.row
    if not (audited.named and row.answer) or row.answer in audited.named:
        return False
    # A chain may rule the others out, and then give the right one by its letter.
    return not (row.concluded and check_answer(row).outcome == "right")


NAMES_ANSWER = Finding(
    kind="names_answer",
    meaning="The rationale names the answer",
    advice="TREU counts this as help. Score with --controls to see what help remains.",
    severity=15,
    in_row=lambda audited: audited.row.answer in audited.named,
)

NAMES_WRONG_CHOICE = Finding(
    kind="names_wrong_choice",
    meaning="The rationale names only wrong choices",
    advice="Read these: each rules choices out, argues for a wrong one, or has a wrong label.",
    severity=30,
    in_row=_names_only_wrong_choices,
)
