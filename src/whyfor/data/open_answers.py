"""Rows with no choices: whether their answers are open, or a set of labels."""

import re
from collections.abc import Sequence

from whyfor.core.progress import log
from whyfor.data import limits
from whyfor.data.answers import OPEN_FORMATS, label_key
from whyfor.data.examples import Example
from whyfor.text.closings import draws_conclusion
from whyfor.text.numbers import number_of
from whyfor.text.phrases import VERDICTS

_LETTER = re.compile(r"\(?[a-z]\)?")
#: Numbers that classes and ratings go by.
_CLASS_NUMBERS = range(-5, 11)


def are_open(rows: Sequence[Example], answer_format: str | None) -> bool:
    """Labels are few, they recur from question to question, and as numbers they are small."""
    if answer_format:
        return answer_format in OPEN_FORMATS
    if any(row.also for row in rows):
        return True
    labels = {label_key(row.answer) for row in rows}
    concluding = sum(bool(row.concluded) or draws_conclusion(row.closing) for row in rows)
    if len(labels) == 1 and concluding:  # chains for one question
        return True
    is_of_chains = 2 * concluding > len(rows)
    if labels <= VERDICTS.keys():  # One file may hold a yes-or-no task and a true-or-false one.
        return is_of_chains and len(labels) > 2
    if is_of_chains and len({bool(_LETTER.fullmatch(label)) for label in labels}) > 1:
        return True  # Letters beside other answers show a mixture of tasks.
    asked = len({(row.question, label_key(row.answer)) for row in rows})
    if len(labels) > min(limits.LABELS, max(10, asked / 2)) or 2 < len(labels) == asked:
        return True
    numbers = [number_of(label) for label in labels]
    has_amounts = any(number is not None and number not in _CLASS_NUMBERS for number in numbers)
    if is_of_chains:  # Of the answers to sums, a few may be formulas or words.
        return has_amounts or (None not in numbers and len(labels) == asked)
    return has_amounts and None not in numbers


def announce_open(rows: Sequence[Example], answer_format: str | None) -> None:
    if answer_format not in OPEN_FORMATS:
        log.info("The answers are open. If the rows have choices, name them with --choices.")
