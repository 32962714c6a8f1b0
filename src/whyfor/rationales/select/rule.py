"""Which rows to keep, and why each of the others goes."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from whyfor.data.examples import question_keys
from whyfor.rationales.audit.facts import RowFacts, digest
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.signals.measured import ScoreParts


@dataclass(frozen=True, slots=True)
class Graded:
    row: RowFacts
    #: The finding for which it goes, whatever the rule.
    fault: str | None
    #: 0 with a fault, and NaN if a signal could not tell.
    score: float
    parts: ScoreParts | None = None
    #: The worst finding that ranked it down.
    finding: str | None = None

    @property
    def known_score(self) -> float | None:
        return None if math.isnan(self.score) else self.score

    @property
    def doubts(self) -> list[str]:
        """What counts against it, and does not drop it unasked."""
        weaknesses = self.parts.weaknesses if self.parts else []
        return [self.finding, *weaknesses] if self.finding else weaknesses


@dataclass(frozen=True)
class Rule:
    """With no option, only the rows with a fault go."""

    keep: float | None = None
    threshold: float | None = None
    best_per_question: bool = False
    #: The kinds of `--drop`.
    doubts: Collection[str] = ()
    #: Whether `--precision-target` is out of reach, so that no row is kept.
    keeps_none: bool = False

    def dropped(self, graded: Sequence[Graded]) -> dict[int, str]:
        """Return the reason for each position that goes."""
        reasons = {each.row.position: reason for each in graded if (reason := self._bar(each))}
        if not self._ranks:
            return reasons
        left = [each for each in graded if each.row.position not in reasons]
        left.sort(key=lambda each: (-each.score, _lot(each.row)))
        whole = sum(not each.fault or FINDINGS[each.fault].counts_in_share for each in graded)
        if self.best_per_question:
            best: dict[str, Graded] = {}
            for key, each in zip(question_keys([each.row for each in left]), left, strict=True):
                if best.setdefault(key, each) is not each:
                    reasons[each.row.position] = "not_the_best"
            left, whole = list(best.values()), len(best)
        if self.keep is None:
            count = sum(each.score >= (self.threshold or 0) for each in left)
        else:
            count = max(1, round(self.keep * whole))
        for each in left[count:]:
            is_tied = count and each.score == left[count - 1].score
            reasons[each.row.position] = "by_lot" if is_tied else (*each.doubts, "low_score")[0]
        return reasons

    @property
    def _ranks(self) -> bool:
        return self.keep is not None or self.threshold is not None or self.best_per_question

    def _bar(self, each: Graded) -> str | None:
        """Return why a row goes before any is compared with another."""
        if each.fault or self.keeps_none:
            return each.fault or "not_promised"
        if self._ranks and each.known_score is None:
            return "no_score"
        return next((kind for kind in each.doubts if kind in self.doubts), None)


def _lot(row: RowFacts) -> int:
    """Break ties by the row's own words, so that the file's order has no say."""
    return digest(f"{row.asked} {row.wording}".encode(errors="replace"))
