"""Which rows to keep, and why each of the others goes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whyfor.auditing.chains import gives_no_reason
from whyfor.auditing.findings import DROPPING, FINDINGS
from whyfor.auditing.scan import rows_by_finding
from whyfor.auditing.sealing import Sealer
from whyfor.core.errors import InputError
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example, question_keys
from whyfor.data.splits import draw
from whyfor.selecting.crossfit import Signals

REASONS = {kind: FINDINGS[kind].meaning for kind in DROPPING} | {
    "no_reason": "Nothing is left once the answer and the question's own words are taken out",
    "no_answer": "The row has no answer",
    "off_topic": "The rationale seems to be about another question",
    "misleads": "The rationale leads a model to a wrong choice",
    "low_score": "The score is too low to be kept",
    "not_the_best": "Another chain for this question is as good or better",
}
#: Half of what a rationale scores that fits, misleads no one and makes no difference.
DEFAULT_THRESHOLD = 0.25


@dataclass(frozen=True, slots=True)
class Graded:
    row: Example
    fault: str | None
    signals: Signals | None

    @property
    def score(self) -> float:
        return 0.0 if self.fault else self.signals.score if self.signals else 1.0

    @property
    def weakness(self) -> str:
        if (
            self.signals
            and not self.fault
            and min(self.signals.fit, 1 - self.signals.misleads) < 0.5
        ):
            return "off_topic" if self.signals.fit <= 1 - self.signals.misleads else "misleads"
        return self.fault or "low_score"


@dataclass(frozen=True)
class Rule:
    keep: float | None = None
    threshold: float | None = None
    best_per_question: bool = False

    def __post_init__(self) -> None:
        if self.keep is not None and self.threshold is not None:
            raise InputError("Give --keep or --threshold, not both.")
        if self.keep is not None and not 0 < self.keep <= 1:
            raise InputError(
                f"--keep is a share above 0 and up to 1, such as 0.8, not {self.keep}."
            )
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"--threshold is a score from 0 to 1, not {self.threshold}.")

    def dropped(self, graded: Sequence[Graded]) -> dict[int, str]:
        """The reason for each position that goes. Ties are broken by lot."""
        keys = question_keys([each.row for each in graded])
        ranked = sorted(draw(range(len(graded)), None, 0), key=lambda n: -graded[n].score)
        reasons: dict[int, str] = {}
        if self.best_per_question:
            best = {keys[n]: n for n in reversed(ranked)}
            for n in ranked:
                if graded[n].fault or best[keys[n]] != n:
                    reasons[n] = graded[n].fault or "not_the_best"
        left = [n for n in ranked if n not in reasons]
        if self.keep is not None:
            going = left[max(1, round(self.keep * len(left))) :]
        else:
            usual = 0 if self.best_per_question else DEFAULT_THRESHOLD
            least = usual if self.threshold is None else self.threshold
            going = [n for n in left if graded[n].score < least]
        reasons |= {n: graded[n].weakness for n in going}
        return {graded[n].row.position: reason for n, reason in reasons.items()}


def faults_of(corpus: Corpus[Example], seal: Sealer) -> Mapping[int, str]:
    """By position. Naming the answer neither is one nor mends one."""
    found, _ = rows_by_finding(corpus)
    faults = {row.position: kind for kind in reversed(DROPPING) for row in found[kind]}
    for row in corpus.rows:
        if row.position not in faults and gives_no_reason(row, seal):
            faults[row.position] = "no_reason"
    return faults
