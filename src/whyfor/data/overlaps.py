"""Which rows ask a question that other rows ask: a benchmark's, or another split's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from whyfor.data.examples import question_key, question_keys
from whyfor.text.overlap import QuestionIndex


def asked_again(known: Sequence[Any], rows: Sequence[Any]) -> Iterator[tuple[int, list[int]]]:
    """The place of each row that repeats a known question, and those of the known rows.

    Case, spacing and text around the question make no difference. The closest match is first.
    """
    askers: dict[str, list[int]] = defaultdict(list)
    stock = set()
    for place, (row, key) in enumerate(zip(known, question_keys(known), strict=True)):
        askers[question_key(row.question)].append(place)
        if len(known) > 1 and key != question_key(row.question):
            stock.add(place)
    groups = list(askers.values())
    matches = lru_cache(4096)(QuestionIndex(known[group[0]].question for group in groups).matches)
    # Rows with a stock question, such as "which is true?", differ by their choices.
    by_choices = defaultdict(list)
    for number, group in enumerate(groups):
        for place in group:
            by_choices[number, _choices(known[place]) if place in stock else None].append(place)
    for place, row in enumerate(rows):
        found = [
            match
            for number in matches(row.question)
            for choices in (None, _choices(row))
            for match in by_choices.get((number, choices), ())
        ]
        if found:
            yield place, found


def _choices(row: Any) -> frozenset[str]:
    return frozenset(map(question_key, getattr(row, "choices", ())))
