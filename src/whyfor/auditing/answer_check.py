"""Whether one chain of thought ends on the gold answer: right, wrong or unchecked."""

from dataclasses import dataclass
from typing import Literal

from whyfor.auditing.chains import ends_rightly
from whyfor.data.examples import Example
from whyfor.text.choices import choice_meant
from whyfor.text.conclusions import as_answer
from whyfor.text.matching import canonical

#: Why a row is unchecked.
UNCHECKED = {
    "no_conclusion": "The chain is cut off, or ends on no answer",
    "unclear_conclusion": "The chain's ending cannot be compared with the gold answer",
    "timeout": "Comparing the two formulas took too long",
    "no_gold": "The row has no gold answer",
}


@dataclass(frozen=True, slots=True)
class AnswerCheck:
    outcome: Literal["right", "wrong", "unchecked"]
    #: Empty if right, `wrong_conclusion` if wrong, and else one of `UNCHECKED`.
    reason: str
    #: Equal for chains that end on the same answer. Empty where the chain has no vote.
    key: str


def check_answer(row: Example) -> AnswerCheck:
    """No other row has a say. One with no gold answer, `answer == ""`, still gets its key."""
    if row.flaw or not row.concluded:
        return AnswerCheck("unchecked", "no_conclusion", "")
    said = choice_meant(row.concluded, row.choices) if row.choices else as_answer(row.concluded)
    key = canonical(said or "")
    if not row.answer:
        return AnswerCheck("unchecked", "no_gold" if key else "unclear_conclusion", key)
    if (is_right := ends_rightly(row)) is None:
        return AnswerCheck("unchecked", "unclear_conclusion", key)
    return (
        AnswerCheck("right", "", key) if is_right else AnswerCheck("wrong", "wrong_conclusion", key)
    )


def is_chain(row: Example) -> bool:
    """Whether it reads as a chain of thought, and not as a plain rationale."""
    return bool(row.flaw or row.concluded)
