"""Rows with no choices: whether their answers are open, and what they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from whyfor.core.progress import log
from whyfor.data import limits
from whyfor.data.answers import OPEN_FORMATS, Draft, label_key
from whyfor.data.examples import question_key
from whyfor.text.choices import choice_meant
from whyfor.text.closings import draws_conclusion
from whyfor.text.matching import canonical, number_of

_LATEX = re.compile(r"\\(?:sqrt|pi|[dt]?frac\{[^}]*[^\d}-])|\^")
#: Numbers that classes and ratings go by.
_CLASS_NUMBERS = range(-5, 11)


def are_open(rows: Sequence[Draft], answer_format: str | None) -> bool:
    """Labels are few, they recur from question to question, and as numbers they are small."""
    if answer_format:
        return answer_format in OPEN_FORMATS
    if any(row.also for row in rows):
        return True
    labels = {label_key(row.answer) for row in rows}
    concluding = sum(bool(row.concluded) or draws_conclusion(row.closing) for row in rows)
    if len(labels) == 1 and concluding:  # chains for one question
        return True
    if labels <= {"true", "false", "yes", "no"}:
        return False
    asked = len({(row.question, label_key(row.answer)) for row in rows})
    if len(labels) > min(limits.LABELS, max(10, asked / 2)) or 2 < len(labels) == asked:
        return True
    numbers = [number_of(label) for label in labels]
    has_amounts = any(number is not None and number not in _CLASS_NUMBERS for number in numbers)
    if 2 * concluding > len(rows):  # of the answers to sums, a few may be formulas or words
        return has_amounts or (None not in numbers and len(labels) == asked)
    return has_amounts and None not in numbers


def announce_open(rows: Sequence[Draft], answer_format: str | None) -> None:
    if answer_format not in OPEN_FORMATS:
        log.info("The answers are open. If the rows have choices, name them with --choices.")
    if answer_format != "math" and (formulas := sum(bool(_LATEX.search(r.answer)) for r in rows)):
        log.warning(
            f"{formulas:,} answers are formulas, which are compared as text. "
            "--answer-format math compares them by value."
        )


def vote(rows: Sequence[Draft]) -> None:
    """With no answer column, a question's answer is the one that most of its chains end on."""
    ballots: dict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[tuple[str, str], str] = {}
    keys = [f"{question_key(row.question)} {row.choices}" for row in rows]
    for key, row in zip(keys, rows, strict=True):
        if row.answer and row.answer in row.keys:
            row.answer = row.choices[row.keys.index(row.answer)]
        elif row.choices and not row.answer.isdecimal():  # how to read an index is settled later
            row.answer = choice_meant(row.answer, row.choices) or ""
        if row.answer:
            ballots[key][canonical(row.answer)] += 1
            spellings.setdefault((key, canonical(row.answer)), row.answer)
    for key, row in zip(keys, rows, strict=True):
        counts = ballots[key]
        leaders = [answer for answer, count in counts.items() if count == max(counts.values())]
        # A tie shows no chain to be wrong.
        if leaders:
            own = canonical(row.answer)
            row.answer = spellings[key, own if own in leaders else leaders[0]]
    log.warning(
        "There is no gold answer, so each question's is the one that most of its chains end on. "
        "If a column holds it, name it with --answer."
    )
