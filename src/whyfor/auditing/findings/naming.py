"""Rationales that name a choice."""

from whyfor.auditing.findings.finding import Finding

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
    in_row=lambda audited: bool(audited.named) and audited.row.answer not in audited.named,
)
