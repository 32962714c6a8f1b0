"""Which choices a rationale names outright. Sealing hides far more; this errs toward no."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from whyfor.data.examples import Example
from whyfor.text.conclusions import as_answer
from whyfor.text.numbers import number_of, numbers_in
from whyfor.text.wording import ARTICLES, FUNCTION_WORDS, base, bases, typed_words

_POINTER = re.compile(
    r"\b(?i:answer|option|choice)(?: is)?[ :#]*(?:\((?P<enclosed>[a-zA-Z]|\d\d?)\)"
    r"|(?P<bare>(?<=[ :])[B-HJ-Z]\b|(?<=[ :])[Aa-z](?= *(?:[.,;)]|$))))"
    r"|\b(?i:option|choice)[ #]*(?P<number>\d\d?)\b"
)
_EVERYDAY = FUNCTION_WORDS | {"yes", "no", "true", "false", "0", "1", "2"}


def named_choices(row: Example, said: list[str] | None = None) -> Counter[str]:
    """How often each choice is named: whole, in any case or inflection, or as in "option B".

    `said` is `bases(row.rationale)`, for a caller that has it already.
    """
    if not row.choices:
        return Counter([row.answer] if names_answer(row, said) else [])
    text = f" {'  '.join(bases(row.rationale) if said is None else said)} "
    counts: Counter[str] = Counter()
    # Longest first, so that "new york city" is not also "new york".
    for choice in sorted(set(row.choices), key=lambda choice: (-len(choice), choice)):
        phrase = _phrase(choice)
        if phrase.strip() in _EVERYDAY:  # "no wings" and "one of them" name nothing
            counts.update(choice for _ in _announcements(choice, row.rationale))
            continue
        if count := text.count(phrase) if phrase else row.rationale.count(choice):
            counts[choice] = count
            text = text.replace(phrase, " | ") if phrase else text
    for choice, _ in _pointed_at(row):
        counts[choice] += 1
    return counts


def names_answer(row: Example, said: list[str] | None = None) -> bool:
    if row.choices:
        return row.answer in named_choices(row, said)
    if not row.answer or (row.concluded and row.accepts(row.concluded)):
        return bool(row.answer)
    if (value := number_of(row.answer)) is None:
        return bool(named_choices(replace(row, choices=(row.answer, *row.also)), said))
    if value.denominator == 1 and value >= 0:  # far quicker than reading every number
        return str(value) in (bases(row.rationale) if said is None else said)
    return bool(answer_spans(row))


def _announcements(choice: str, text: str) -> list[tuple[int, int]]:
    word = re.escape(choice)
    pattern = rf"(?:^|\b(?:is|so|answer|label)\W+)({word})(?=\s*(?:[.,;:!)]|$))"
    return [found.span(1) for found in re.finditer(pattern, text, re.IGNORECASE)]


def naming_accuracy(row: Example) -> float:
    """The chance of a right answer from picking the most named choice, or any if none is named.

    With no choices, from taking the rationale's conclusion.
    """
    if not row.choices:
        return float(row.accepts(as_answer(row.concluded)))
    counts = named_choices(row)
    best = [c for c in set(row.choices) if counts[c] == max(counts.values(), default=0)]
    return (row.answer in best) / len(best)


def answer_spans(row: Example) -> list[list[int]]:
    """Where the rationale names the answer."""
    if not row.choices and (value := number_of(row.answer)) is not None:
        return [list(span) for number, span in numbers_in(row.rationale) if number == value]
    words, wanted = typed_words(row.rationale), _phrase(row.answer).split()
    said = [base(word[0].lower()) for word in words]
    spans = [span for choice, span in _pointed_at(row) if choice == row.answer]
    if " ".join(wanted) in _EVERYDAY:
        spans, wanted = spans + _announcements(row.answer, row.rationale), []
    for first in range(len(words)) if wanted else ():
        if said[first : first + len(wanted)] == wanted:
            spans.append((words[first].start(), words[first + len(wanted) - 1].end()))
    return [list(span) for span in sorted(spans)]


@lru_cache(maxsize=200_000)
def _phrase(choice: str) -> str:
    words = bases(choice)
    words = words[1:] if len(words) > 1 and words[0] in ARTICLES else words
    # Each word has a space of its own on both sides, so that neighbouring matches don't overlap.
    return f" {'  '.join(words)} " if words else ""


def _pointed_at(row: Example) -> list[tuple[str, tuple[int, int]]]:
    found, lowered = [], row.rationale.lower()
    may_point = "answer" in lowered or "option" in lowered or "choice" in lowered  # far quicker
    for pointer in _POINTER.finditer(row.rationale) if may_point else ():
        key = pointer["enclosed"] or pointer["bare"] or pointer["number"]
        index = int(key) - 1 if key.isdigit() else ord(key.lower()) - ord("a")
        if 0 <= index < len(row.choices):
            found.append((row.choices[index], pointer.span()))
    return found
