"""The order in which to read a corpus's rationales: the likeliest to be bad first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from whyfor.auditing.findings import DESCRIPTIVE, rows_by_finding
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.scoring.record import log_prob_gain

#: From the worst. A row takes the place of its worst tag.
_ORDER = (
    "hurt",
    "no_assistant_turn",
    "empty",
    "wrong_conclusion",
    "no_conclusion",
    "repetition",
    "boilerplate",
    "restates_question",
    "short",
    "leaked",
    "names_wrong_choice",
    "duplicate_choices",
    "shared_question",
    "names_answer",
)


@dataclass(frozen=True, slots=True)
class TriagedRow:
    row: Example
    #: The audit's findings, after the row's effect if it was scored.
    tags: list[str]
    gain: float | None


def worst_first(corpus: Corpus[Example], scored: Sequence[dict[str, Any]]) -> list[TriagedRow]:
    """`scored` are a score's `per_row`. One that has changed since then is not matched."""
    findings = defaultdict(list)
    for kind, rows in rows_by_finding(corpus)[0].items():
        for row in () if kind in DESCRIPTIVE else rows:
            findings[row.position].append(kind)
    scores = {(r["question"], tuple(r["choices"]), r["answer"], r["rationale"]): r for r in scored}

    def triaged(row: Example) -> TriagedRow:
        tags = findings.get(row.position, [])
        if score := scores.get((row.question, row.choices, row.answer, row.rationale)):
            return TriagedRow(row, [score["effect"], *tags], log_prob_gain(score))
        return TriagedRow(row, tags, None)

    def badness(each: TriagedRow) -> tuple[int, float]:
        places = (_ORDER.index(tag) for tag in each.tags if tag in _ORDER)
        return min(places, default=len(_ORDER)), each.gain or 0.0

    return sorted(map(triaged, corpus.rows), key=badness)
