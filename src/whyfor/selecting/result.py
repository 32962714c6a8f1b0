"""What `whyfor.select` returns."""

from typing import Any, Self

from whyfor.auditing.result import AnswerCounts
from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record
from whyfor.core.report.report import Report
from whyfor.core.report.reported import Reported
from whyfor.ratings.result import Learning

STORED_ROWS = 20_000


class SelectionRule(Record):
    keep: float | None
    threshold: float | None
    best_per_question: bool
    audit_only: bool
    precision_target: float = ABSENT


class SelectionRowCounts(Record):
    kept: int
    dropped: int
    #: Validation and test rows, which are passed on as they are.
    untouched: int


class VerificationRowCounts(Record):
    """The three sets that were trained on, and the rows that tested them."""

    kept: int
    random: int
    all: int
    eval: int
    #: Test rows left out for having a training row's question.
    also_in_training: int


class Verification(Record):
    """Whether the kept rows teach better than a random draw of the same size."""

    #: helped, hurt, no clear difference, cannot tell, or this model cannot do the task. With no
    #: training, and so no accuracies: nothing to compare, or too few rows.
    verdict: str
    #: Of the models trained on the `kept`, `random` and `all` rows.
    accuracy: dict[str, Estimate]
    kept_minus: dict[str, Estimate]
    rows: VerificationRowCounts
    truncated: int
    seeds: list[int]
    #: As a score's.
    interval_version: int = ABSENT
    #: The accuracy of the best blind guess, which a model must beat.
    guessing: float = ABSENT


class SelectedRow(Record):
    id: str
    #: In the file, from 0.
    position: int
    question: str
    answer: str
    by: str
    choices: list[str]
    #: Its last 2,000 characters. In a very large file, only the first rows have theirs.
    rationale: str
    kept: bool
    #: Why it was dropped.
    reason: str | None
    #: right, wrong or unchecked.
    outcome: str = ABSENT
    #: The id of the row that a copy or a leak repeats.
    match: str | None = ABSENT
    #: What the rows are ranked by. None if a signal gave none.
    score: float | None
    #: The parts of the score. They are None where no model judged the row.
    fit: float | None
    help: float | None
    misleads: float | None
    #: The value of each signal that was named or learnt from.
    signals: dict[str, float | None] = ABSENT
    #: By the signal `arithmetic`, and by a judge. Steps count from 1.
    wrong_sum: str | None = ABSENT
    first_wrong_step: int | None = ABSENT
    unreadable_reply: str | None = ABSENT


class Selection(Reported):
    """Which rows were kept. `per_row` has each row's score, and why it goes."""

    kind = "select"
    bulky = ("per_row",)
    tables = ("reasons", "agreement", "curve", "verification", "rows")

    data: str
    model: str | None
    rule: SelectionRule
    #: The files of the kept rows and of the dropped ones.
    out: str | None
    dropped_out: str | None
    rows: SelectionRowCounts
    #: How many rows each reason dropped.
    reasons: dict[str, int]
    kept_with_faults: int
    #: Rows that were too long to be judged whole.
    truncated_ids: list[str]
    per_row: list[SelectedRow]
    #: A selection saved by the first release lacks it.
    answers: AnswerCounts = ABSENT
    #: With `signal`, `judge` or `rating`: what ranked the rows.
    signals: list[str] = ABSENT
    #: With `rating`.
    learning: Learning = ABSENT
    #: With `verify`.
    verification: Verification = ABSENT

    def _for_history(self) -> Self:
        """A record of millions of rows would take gigabytes at each run."""
        rows = self["per_row"]
        if len(rows) <= STORED_ROWS:
            return self
        spaced = rows[:: -(-len(rows) // STORED_ROWS)]
        warning = (
            f"This stored copy lists {len(spaced):,} of the {len(rows):,} rows, evenly spaced. "
            "The counts are of all, and --report saves all."
        )
        return self.replace(per_row=spaced, warnings=[*self.warnings, warning])

    def _report(self) -> Report[Any]:
        from whyfor.selecting.report import SelectionReport

        return SelectionReport(self)
