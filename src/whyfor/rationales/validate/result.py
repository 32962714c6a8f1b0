"""What `whyfor.validate` returns, and how that reads."""

from typing import Any

from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record
from whyfor.core.report.figures import Chart, Plot
from whyfor.core.report.report import PageRow, PageRows, Report, Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Level, Sheet, counted, shown
from whyfor.data.cells import quoted
from whyfor.rationales.ratings.report import (
    KeptPrecision,
    about_learning,
    about_more_ratings,
    about_ratings,
    agreement_sheet,
    best_first,
    curve_sheet,
    rationale_cell,
    verdict_on,
)
from whyfor.rationales.ratings.result import (
    Learning,
    RaterAgreement,
    RatingCounts,
    Remarks,
    SignalAgreement,
    remarks_among,
)


class SignalDifference(Record):
    """The first signal's figures minus the second's, on the rows that both scored."""

    first: str
    second: str
    average_precision: Estimate
    auroc: Estimate
    correlation: Estimate


class ValidatedRow(Remarks):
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
        return ValidationReport(self)


_ROWS_ON_THE_PAGE, _EXCERPT = 1000, 56


class ValidationReport(Report[Validation]):
    @property
    def _names(self) -> list[str]:
        return list(self.result.per_row[0].signals)

    def heading(self) -> str:
        return (
            f"{self.result.data}, against the ratings in {', '.join(self.result.ratings.columns)}"
        )

    def verdict(self) -> str:
        signals, best = self.result.signals, self.result.best
        if not best:
            return "No signal but length scored both good and bad rows."
        length = max(
            (signals[name] for name in ("length", "-length") if name in signals),
            key=lambda each: each.average_precision.value if each.average_precision else 0,
        )
        liked = "short" if length is signals["length"] else "long"
        assert length.average_precision
        counts = self.result.ratings
        figures = (
            f"an average precision of {shown(Level.of(signals[best].average_precision))}, where "
            f"chance has {counts.good / counts.rated:.3f} and preferring {liked} rows "
            f"{length.average_precision.value:.3f}"
        )
        verdicts = {name: verdict_on(signals[name]) for name in best_first(signals)}
        winners = [name for name, said in verdicts.items() if said.endswith("and length")]
        if winners == [best]:
            return f"Only {best} beats both chance and length, with {figures}."
        if winners:
            found = f"Better than both chance and length: {', '.join(winners)}."
        elif "beats chance" in verdicts.values():
            found = "No signal is shown to beat length."
        else:
            found = "No signal is shown to beat chance."
        return f"{found} The best is {best}, with {figures}."

    def sheets(self) -> list[Sheet]:
        sheets = [agreement_sheet(self.result.signals), self._gains(), self._differences()]
        sheets += [curve_sheet(self.result.learning)] if "learning" in self.result else []
        return [sheet for sheet in (*sheets, self._disagreements()) if sheet.rows]

    def _gains(self) -> Sheet:
        signals = self.result.signals
        rows: list[list[Cell]] = [
            [name, signals[name].over_chance, signals[name].over_length, verdict_on(signals[name])]
            for name in best_first(signals)
        ]
        note = (
            "In average precision, paired row by row. Length prefers short rows or long ones, "
            "whichever agrees better. The intervals are not widened for the number of signals."
        )
        return Sheet(
            "gains", "Gains", ["signal", "over chance", "over length", "reading"], rows, note
        )

    def _differences(self) -> Sheet:
        others = best_first(self.result.signals)
        rows: list[list[Cell]] = [
            [pair.second, pair.average_precision, pair.auroc]
            for pair in self.result.differences
            if pair.first == self.result.best and pair.second in others
        ]
        title = f"{self.result.best} minus"
        return Sheet("differences", title, ["signal", "average precision", "AUROC"], rows)

    def _disagreements(self) -> Sheet:
        rows: list[list[Cell]] = [
            [row.id, f"{row.rating:.3g}", f"{row.standing:.0%}", _excerpt(row.rationale)]
            for row in self.result.disagreements
        ]
        note = (
            f"Good rows that {self.result.best} ranks lowest, then bad ones that it ranks highest."
        )
        header = ["id", "rating", "beats", "rationale"]
        return Sheet("disagreements", "Worst disagreements", header, rows, note)

    def plots(self) -> dict[str, Chart]:
        signals = self.result.signals
        plots: dict[str, Chart] = {"agreement": KeptPrecision(signals)}
        gains = [
            (name, gain) for name in best_first(signals) if (gain := signals[name].over_length)
        ]
        return plots | ({"gains": Plot(gains, "average precision over length")} if gains else {})

    def row_sheet(self) -> Sheet:
        remarks = remarks_among(self.result.per_row)
        rows: list[list[Cell]] = [
            [row.id, row.rating, int(row.good), *row.signals.values()]
            + [getattr(row, kind) for kind in remarks]
            for row in self.result.per_row
        ]
        return Sheet("rows", "Rows", ["id", "rating", "good", *self._names, *remarks], rows)

    def page_rows(self) -> PageRows:
        worst, remarks = (
            {row.id for row in self.result.disagreements},
            remarks_among(self.result.per_row),
        )

        def line(row: ValidatedRow) -> PageRow:
            tags = ["good" if row.good else "bad", row.by]
            if row.id in worst:
                tags.append("disagreement")
            texts = [question_cell(row), marked(row.answer, []), rationale_cell(row)]
            scores: list[str | float] = [
                "" if value is None else value for value in row.signals.values()
            ]
            said = [str(getattr(row, kind) or "") for kind in remarks]
            return {"tags": tags, "cells": [row.id, *texts, row.rating, *scores, *said]}

        rows = self.result.per_row
        step = -(-len(rows) // _ROWS_ON_THE_PAGE)
        return {
            "columns": ["id", "question", "answer", "rationale", "rating", *self._names, *remarks],
            "rows": [line(row) for n, row in enumerate(rows) if n % step == 0 or row.id in worst],
        }

    def notes(self) -> list[str]:
        result, notes = self.result, [about_ratings(self.result.ratings)]
        if raters := result.raters:
            notes.append(
                f"Two raters of a row agree {raters.same_rating.value:.0%} of the time. Their "
                f"alpha is {shown(Level(raters.alpha))}, on {counted(raters.rows, 'row')}."
            )
        notes += [
            f"{name} gave no score to {counted(each.no_score, 'row')}, which its figures leave out."
            for name, each in result.signals.items()
            if each.no_score
        ]
        if cut := result.truncated_ids:
            notes.append(f"Read only in part: {len(cut):,} (ids {quoted(cut[:3], 2)}).")
        if "learning" in result:
            learning = result.learning
            if learning.ratings != result.ratings:
                notes.append(about_ratings(learning.ratings))
            notes += [about_learning(learning), about_more_ratings(learning)]
        return notes


def _excerpt(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= _EXCERPT else f"{line[: _EXCERPT - 3]}..."
