"""What `whyfor.validate` returns."""

from typing import Any

from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record
from whyfor.core.report.report import Report
from whyfor.core.report.reported import Reported
from whyfor.ratings.result import Learning, RaterAgreement, RatingCounts, SignalAgreement


class SignalDifference(Record):
    """The first signal's figures minus the second's, on the rows that both scored."""

    first: str
    second: str
    average_precision: Estimate
    auroc: Estimate
    correlation: Estimate


class ValidatedRow(Record):
    id: str
    #: In the file, from 0.
    position: int
    question: str
    choices: list[str]
    answer: str
    by: str
    #: Of a long one, its two ends.
    rationale: str
    #: The mean of its ratings.
    rating: float
    good: bool
    #: By name. None where a signal gave no score.
    signals: dict[str, float | None]
    #: By the signal `arithmetic`, and by a judge. Steps count from 1.
    wrong_sum: str | None = ABSENT
    first_wrong_step: int | None = ABSENT
    unreadable_reply: str | None = ABSENT


class Disagreement(Record):
    """A good row that a signal ranks low, or a bad one that it ranks high."""

    id: str
    rating: float
    good: bool
    #: The share of the rows that the signal ranks below it.
    standing: float
    question: str
    rationale: str


class Validation(Reported):
    """How well each signal agrees with the ratings."""

    kind = "validate"
    bulky = ("per_row",)
    tables = ("agreement", "gains", "differences", "curve", "disagreements", "rows")

    data: str
    ratings: RatingCounts
    #: With several raters to a row.
    raters: RaterAgreement | None
    #: By name. Chance and length are always among them.
    signals: dict[str, SignalAgreement]
    #: The signal that gains most over chance, length aside.
    best: str | None
    #: Every pair, the better first.
    differences: list[SignalDifference]
    #: Those of the best signal.
    disagreements: list[Disagreement]
    #: The model behind each signal that has one.
    models: dict[str, str]
    #: Rows that were too long for some model to read whole.
    truncated_ids: list[str]
    #: With the signal `learned`.
    learning: Learning = ABSENT
    per_row: list[ValidatedRow]

    def _report(self) -> Report[Any]:
        from whyfor.validating.report import ValidationReport

        return ValidationReport(self)
