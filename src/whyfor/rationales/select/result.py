"""What `whyfor.select` returns, and how that reads."""

from typing import Any, Self

from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.report.figures import Chart, Plot
from whyfor.core.report.report import PageRow, PageRows, Report, Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Level, Sheet, counted, signed
from whyfor.data.cells import quoted
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.audit.result import AnswerCounts, about_answers
from whyfor.rationales.ratings.report import (
    KeptPrecision,
    about_learning,
    about_more_ratings,
    about_precision,
    about_ratings,
    agreement_sheet,
    curve_sheet,
    rationale_cell,
)
from whyfor.rationales.ratings.result import Learning, Remarks, remarks_among
from whyfor.rationales.score.verdict import FEWEST_ROWS
from whyfor.rationales.score.wording import about_intervals

STORED_ROWS = 20_000


class SelectionRule(Record):
    keep: float | None
    threshold: float | None
    best_per_question: bool
    audit_only: bool
    precision_target: float | None = omitted(None)
    #: The kinds that `drop` named.
    drop: list[str] = omitted([])


class SelectionRowCounts(Record):
    kept: int
    dropped: int
    #: Validation and test rows with no fault, which are passed on unranked.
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
    interval_version: int = omitted(1)
    #: The accuracy of the best blind guess, which a model must beat.
    guessing: float | None = omitted(None)


class SelectedRow(Remarks):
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
    outcome: str | None = omitted(None)
    #: The id of the row that a copy or a leak repeats.
    match: str | None = omitted(None)
    #: What ranked it down: a finding, `off_topic` or `misleads`.
    doubts: list[str] = omitted([])
    #: What the rows are ranked by. None if a signal gave none.
    score: float | None
    #: The parts of the score. They are None where no model judged the row.
    fit: float | None
    help: float | None
    misleads: float | None
    #: The value of each signal that was named or learnt from.
    signals: dict[str, float | None] = omitted({})


class Selection(Reported):
    """Which rows were kept. `per_row` has each row's score, and why it goes."""

    kind = "select"
    bulky = ("per_row",)
    tables = ("reasons", "doubts", "agreement", "curve", "verification", "rows")

    data: str
    model: str | None
    rule: SelectionRule
    #: The files of the kept rows and of the dropped ones.
    out: str | None
    dropped_out: str | None
    rows: SelectionRowCounts
    #: How many rows each reason dropped.
    reasons: dict[str, int]
    #: How many of the kept rows each kind ranked down.
    doubts: dict[str, int] = omitted({})
    #: Rows that were too long to be judged whole.
    truncated_ids: list[str]
    per_row: list[SelectedRow]
    #: Only a stored selection may have kept rows with faults.
    kept_with_faults: int = omitted(0)
    answers: AnswerCounts | None = omitted(None)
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
        return SelectionReport(self)


#: What each reason and each doubt means.
REASONS = {kind: finding.meaning for kind, finding in FINDINGS.items()} | {
    "off_topic": "The rationale seems to give no reason that bears on this question",
    "misleads": "The rationale seems to point to a wrong choice",
    "low_score": "The score is too low to be kept",
    "no_score": "A signal gave no score, as when a judge's reply cannot be read",
    "not_promised": "The ratings cannot promise --precision-target for any rows",
    "by_lot": "It scores as well as a kept row, and --keep had no room for both",
    "not_the_best": "Another chain for this question is as good or better",
}
_VERDICTS = {
    "helped": "The selection helped: it beats a random draw of the same size, by {gain}.",
    "hurt": "The selection did not help: it is worse than a random draw of the same size ({gain}).",
    "no clear difference": "The selection is no different from a random draw of the same size "
    "({gain}).",
    "cannot tell": "We cannot tell whether the selection helped: the interval is too wide "
    "({gain}). Give more --eval-rows.",
    "this model cannot do the task": "Whether the selection helped is unknown: this model cannot "
    "do the task. On all three sets it does no better than guessing. Try a stronger --model.",
    "nothing to compare": "No training row was dropped, so --verify has nothing to compare.",
    "too few rows": f"There are too few rows to tell whether that helped: --verify takes "
    f"{FEWEST_ROWS} to train on, some of them kept, and as many to test on.",
}
_ROWS_ON_THE_PAGE = 1000


class SelectionReport(Report[Selection]):
    @property
    def _tested(self) -> Verification | None:
        return self.result.verification if "verification" in self.result else None

    @property
    def _learning(self) -> Learning | None:
        return self.result.learning if "learning" in self.result else None

    def heading(self) -> str:
        judge = "the audit alone" if self.result.rule.audit_only else self.result.model
        if "signals" in self.result:
            judge = ", ".join(self.result.signals)
        if self._learning:
            judge = f"what {counted(self._learning.ratings.rated, 'rating')} teach"
        return f"{self.result.data}, judged by {judge}"

    def verdict(self) -> str:
        rows = self.result.rows
        kept = f"Kept {rows.kept:,} of {counted(rows.kept + rows.dropped, 'row')}."
        if learning := self._learning:
            promised = "promise" in learning
            kept += (
                f" {about_precision(learning.promise)[0] if promised else about_learning(learning)}"
            )
        elif self.result.answers:
            kept += f" {about_answers(self.result.answers)}"
        if not (tested := self._tested):
            return kept
        gain = signed(tested.kept_minus["random"]) if tested.kept_minus else ""
        return f"{kept} {_VERDICTS[tested.verdict].format(gain=gain)}"

    def sheets(self) -> list[Sheet]:
        reasons: list[list[Cell]] = [
            [kind, count, REASONS[kind], self._undoing(kind)]
            for kind, count in self.result.reasons.items()
        ]
        sheets = [Sheet("reasons", "Dropped", ["reason", "rows", "meaning", "to keep"], reasons)]
        if doubts := self.result.doubts:
            cells: list[list[Cell]] = [[k, n, REASONS[k], f"--drop {k}"] for k, n in doubts.items()]
            header = ["doubt", "rows", "meaning", "to drop"]
            sheets.append(Sheet("doubts", "Kept, but ranked down", header, cells))
        if learning := self._learning:
            sheets += [agreement_sheet(learning.agreement), curve_sheet(learning)]
        if (tested := self._tested) and tested.accuracy:
            rows: list[list[Cell]] = [
                [name, tested.rows[name], Level(accuracy), tested.kept_minus.get(name)]
                for name, accuracy in tested.accuracy.items()
            ]
            note = (
                f"Each model learnt to reason and then answer. All were asked the same "
                f"{tested.rows.eval:,} questions, with no rationale."
            )
            header = ["set", "rows", "accuracy", "kept minus this"]
            sheets.append(Sheet("verification", "Trained on", header, rows, note))
        return sheets

    def _undoing(self, kind: str) -> str:
        """Return what to change in the command to keep the rows that went for this reason."""
        rule, finding = self.result.rule, FINDINGS.get(kind)
        if kind in rule.drop:
            return f"no --drop {kind}"
        if kind == "broken":
            return "mend them"
        if kind == "unclosed_think":  # such a chain has no conclusion either
            return f"--ignore {kind} --keep-unchecked"
        if finding and finding.drops:
            return "--keep-unchecked" if finding.unchecked else f"--ignore {kind}"
        if kind == "not_the_best":
            return "no --best-per-question"
        if rule.precision_target:
            return "a lower --precision-target"
        if kind == "no_score":
            return "no --keep or --threshold"
        return "a higher --keep" if rule.keep else "a lower --threshold"

    def plots(self) -> dict[str, Chart]:
        total = self.result.rows.kept + self.result.rows.dropped
        shares = [
            (reason, {"value": count / total, "low": 0, "high": count / total})
            for reason, count in self.result.reasons.items()
        ]
        plots: dict[str, Chart] = {"reasons": Plot(shares, "share of the rows")}
        if self._learning:
            plots = {"agreement": KeptPrecision(self._learning.agreement), **plots}
        if (tested := self._tested) and tested.accuracy:
            gains = [(f"kept - {name}", gain) for name, gain in tested.kept_minus.items()]
            return {"verification": Plot(gains, "gain in accuracy"), **plots}
        return plots

    def row_sheet(self) -> Sheet:
        keys = ["id", "reason", "score", "fit", "help", "misleads", "outcome", "match"]
        keys += remarks_among(self.result.per_row)
        rows = [[getattr(row, key) for key in keys] for row in self.result.per_row]
        return Sheet("rows", "Rows", keys, rows)

    def page_rows(self) -> PageRows:
        def line(row: SelectedRow) -> PageRow:
            fate = row.reason or "kept"
            texts = [question_cell(row), marked(row.answer, []), rationale_cell(row)]
            return {"tags": [fate, row.by], "cells": [row.id, *texts, fate, row.score]}

        rows = self.result.per_row
        rows = rows[: max((n + 1 for n, row in enumerate(rows) if row.rationale), default=None)]
        return {
            "columns": ["id", "question", "answer", "rationale", "fate", "score"],
            "rows": list(map(line, rows[:: -(-len(rows) // _ROWS_ON_THE_PAGE)])),
        }

    def notes(self) -> list[str]:
        notes = []
        if self.result.out:
            notes.append(
                f"The kept rows are in {self.result.out}, the others in {self.result.dropped_out}."
            )
        if untouched := self.result.rows.untouched:
            notes.append(
                f"Validation and test rows with no fault are kept too, unranked: {untouched:,}."
            )
        rows, rule = self.result.rows, self.result.rule
        share = (rows.kept + 1) / (rows.kept + rows.dropped)
        if rule.keep and share <= rule.keep and not rule.best_per_question:
            notes.append("That is less than --keep, since no row with a fault fills up its share.")
        is_ranked = not rule.audit_only or self.result.doubts or "signals" in self.result
        if is_ranked and rule.keep is None and rule.threshold is None and not rule.precision_target:
            notes.append(
                "No row went for its score. For that, give --keep 0.8 or --threshold 0.25."
            )
        if cut := self.result.truncated_ids:
            notes.append(f"Too long to be judged whole: {len(cut):,} (ids {quoted(cut[:3], 2)}).")
        if learning := self._learning:
            if self.result.answers:
                notes.append(about_answers(self.result.answers))
            notes.append(about_ratings(learning.ratings))
            if "promise" in learning:
                notes += [about_precision(learning.promise)[1], about_learning(learning)]
            notes.append(about_more_ratings(learning))
        if tested := self._tested:
            if tested.truncated:
                notes.append(f"Chains cut for training (--target-length): {tested.truncated:,}.")
            if shared := tested.rows.also_in_training:
                notes.append(f"Test rows with a training row's question, left out: {shared:,}.")
            if tested.accuracy:
                notes.append(about_intervals(len(tested.seeds), tested.interval_version))
        return notes
