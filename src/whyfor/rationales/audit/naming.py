"""Which choices a rationale names outright. Sealing hides far more; this errs toward no."""

import re
from dataclasses import replace

from whyfor.data.examples import Example
from whyfor.text.checking.equality import is_accepted
from whyfor.text.checking.numbers import number_of, numbers_in
from whyfor.text.checking.phrases import PHRASES, spaced, spans_of
from whyfor.text.words import FUNCTION_WORDS, bases

#: In a conclusion, any lone capital may be a choice. In a whole rationale, only these are.
_POINTER = re.compile(
    r"\b(?i:answer|option|choice)(?: is)?[ :#]*(?:\((?P<enclosed>[a-zA-Z]|\d\d?)\)"
    r"|(?P<bare>(?<=[ :])[B-HJ-Z]\b|(?<=[ :])[Aa-z](?= *(?:[.,;)]|$))))"
    r"|\b(?i:option|choice)[ #]*(?P<number>\d\d?)\b"
)
#: Such a word names a choice only where it is announced: "no wings" does not say no.
_EVERYDAY = {f" {word} " for word in (*FUNCTION_WORDS, "yes", "no", "true", "false", *"012")}


def named_choices(row: Example, said: str | None = None) -> dict[str, int]:
    """How often each choice is named: whole, in any case or inflection, or as in "option B".

    `said` is `spaced(bases(row.rationale))`, for a caller that has it already.
    """
    if not row.choices:
        return {row.answer: 1} if names_answer(row, said) else {}
    left = said or spaced(bases(row.rationale))
    likely = [choice for choice in row.choices if PHRASES[choice] in left]
    if len(likely) > 1:  # The longest come first, so that "new york city" is not also "new york".
        likely = sorted(sorted(set(likely)), key=len, reverse=True)
    counts = {}
    for choice in likely:
        if (phrase := PHRASES[choice]) in _EVERYDAY:
            count = len(_announcements(choice, row.rationale))
        elif phrase:
            count, left = left.count(phrase), left.replace(phrase, "|")
        else:
            count = row.rationale.count(choice)
        if count:
            counts[choice] = count
    for choice, _ in _pointed_at(row):
        counts[choice] = counts.get(choice, 0) + 1
    return counts


def names_answer(row: Example, said: str | None = None) -> bool:
    if row.choices:
        return row.answer in named_choices(row, said)
    if not row.answer or (row.concluded and is_accepted(row.concluded, row.answers, row.question)):
        return bool(row.answer)
    if (value := number_of(row.answer)) is None:
        return bool(named_choices(replace(row, choices=row.answers), said))
    if value.denominator > 1 or value < 0:
        return bool(answer_spans(row))
    # This is far quicker than reading every number. None over 100 is read from its name.
    may_stand = value <= 100 or str(value)[-3:] in row.rationale
    return may_stand and f" {value} " in (said or spaced(bases(row.rationale)))


def _announcements(choice: str, text: str) -> list[tuple[int, int]]:
    word = re.escape(choice)
    pattern = rf"(?:^|\b(?:is|so|answer|label)\W+)({word})(?=\s*(?:[.,;:!)]|$))"
    return [found.span(1) for found in re.finditer(pattern, text, re.IGNORECASE)]


def naming_accuracy(row: Example) -> float:
    """The chance of a right answer from picking the most named choice, or any if none is named.

    With no choices, from taking the rationale's conclusion.
    """
    if not row.choices:
        return float(is_accepted(row.concluded, row.answers, row.question))
    counts = named_choices(row)
    best = [c for c in set(row.choices) if counts.get(c, 0) == max(counts.values(), default=0)]
    return (row.answer in best) / len(best)


def answer_spans(row: Example) -> list[list[int]]:
    """Where the rationale names the answer."""
    if not row.choices and (value := number_of(row.answer)) is not None:
        return [list(span) for number, span in numbers_in(row.rationale) if number == value]
    spans = [span for choice, span in _pointed_at(row) if choice == row.answer]
    find = _announcements if PHRASES[row.answer] in _EVERYDAY else spans_of
    return [list(span) for span in sorted(spans + find(row.answer, row.rationale))]


def _pointed_at(row: Example) -> list[tuple[str, tuple[int, int]]]:
    lowered = row.rationale.lower()
    if not ("answer" in lowered or "option" in lowered or "choice" in lowered):  # far quicker
        return []
    found = []
    for pointer in _POINTER.finditer(row.rationale):
        key = pointer["enclosed"] or pointer["bare"] or pointer["number"]
        index = int(key) - 1 if key.isdigit() else ord(key.lower()) - ord("a")
        if 0 <= index < len(row.choices):
            found.append((row.choices[index], pointer.span()))
    return found
