"""Faults of a chain of thought."""

from whyfor.auditing.chains import loops
from whyfor.auditing.findings.finding import Finding

WRONG_CONCLUSION = Finding(
    kind="wrong_conclusion",
    meaning="The chain ends on another answer than the gold one",
    advice="Drop it. If most chains for a question do, check its gold answer.",
    severity=70,
    drops=True,
    shows="ending_and_gold",
    in_row=lambda audited: audited.ending == "wrong_conclusion",
)

NO_CONCLUSION = Finding(
    kind="no_conclusion",
    meaning="The chain is cut off, or ends on no answer",
    advice="Drop it, or sample it again with a higher limit on tokens.",
    severity=75,
    drops=True,
    shows="ending",
    in_row=lambda audited: audited.ending == "no_conclusion",
)

REPETITION = Finding(
    kind="repetition",
    meaning="The chain loops",
    advice="Drop it, or sample it again at a higher temperature.",
    severity=80,
    drops=True,
    shows="ending",
    in_row=lambda audited: loops(audited.words, len(audited.different)),
)

TOO_LONG = Finding(
    kind="too_long",
    meaning="The question and rationale are too long for the model",
    advice="Training would cut them. Drop or shorten them, or choose a longer window.",
    severity=10,
    in_row=lambda audited: audited.is_too_long,
)

UNCLOSED_THINK = Finding(
    kind="unclosed_think",
    meaning="A <think> block is never closed",
    advice="It was cut off. Drop it.",
    severity=95,
    drops=True,
    shows="ending",
    in_row=lambda audited: audited.row.flaw == "unclosed_think",
)

NO_ASSISTANT_TURN = Finding(
    kind="no_assistant_turn",
    meaning="The conversation has no assistant turn",
    advice="Add the reply, or drop it.",
    severity=100,
    drops=True,
    shows="question",
    in_row=lambda audited: audited.row.flaw == "no_assistant_turn",
)
