"""The order in which to read a corpus's rationales: the likeliest to be bad first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from whyfor.auditing.findings import FINDINGS
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.scoring.result import ScoredRow

#: A row takes the place of its worst tag: a finding, or its effect on a score.
_SEVERITY = {kind: each.severity for kind, each in FINDINGS.items()} | {"hurt": 101, "leaked": 40}


@dataclass(frozen=True, slots=True)
class TriagedRow:
    row: Example
    #: The audit's findings, after a scored row's effect and any `unclear` standing.
    tags: list[str]
    gain: float | None


def worst_first(
    corpus: Corpus, findings: Mapping[int, list[str]], scored: Sequence[dict[str, Any]]
) -> list[TriagedRow]:
    """`findings` are by position, and `scored` are a score's `per_row`.

    A row that has changed since it was scored is not matched.
    """
    scores = {(r["question"], tuple(r["choices"]), r["answer"], r["rationale"]): r for r in scored}

    def triaged(row: Example) -> TriagedRow:
        tags = findings.get(row.position, [])
        if score := scores.get((row.question, row.choices, row.answer, row.rationale)):
            unclear = ["unclear"] * (score.get("standing") == "unclear")
            tags = [score["effect"], *unclear, *tags]
            return TriagedRow(row, tags, ScoredRow.of(score).log_prob_gain)
        return TriagedRow(row, tags, None)

    def badness(each: TriagedRow) -> tuple[int, float]:
        return -max((_SEVERITY.get(tag, 0) for tag in each.tags), default=0), each.gain or 0.0

    return sorted(map(triaged, corpus.rows), key=badness)
