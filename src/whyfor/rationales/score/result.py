"""What `whyfor.score` returns, and how it reads."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

from whyfor.core.report.figures import Plot
from whyfor.core.report.report import Marked, PageRows, Report, Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Level, Sheet, counted
from whyfor.rationales.score.records import BB, BI, IB, II, ScoredRow, ScoreRecord
from whyfor.rationales.score.wording import about_intervals, heading, next_step, verdict_in_words

_WIDTH = 88
_NO_FINDING = " This is no finding, since the model cannot do the task."


def rationale_cell(row: ScoredRow) -> Marked:
    if row.sealed is None:
        return marked(row.rationale, row.marks)
    standing = f" [{row.standing}]" if row.standing else ""
    return marked(
        row.rationale, row.marks, f"Sealed: {row.sealed or '(nothing is left)'}{standing}"
    )


def row_sheet(rows: list[ScoredRow], seeds: list[int], *more: str) -> Sheet:
    """A line for each row and seed, with each setting's prediction and gold log-probability."""
    keys = [*more, "id", "by", "question", "answer", "rationale", "sealed", "standing", "effect"]
    keys = [key for key in keys if any(row.get(key) for row in rows)]
    settings = dict.fromkeys(name for row in rows for name in row.settings)
    measures = [(name, measure) for name in settings for measure in ("predicted", "log_prob")]
    lines = [
        [row.get(key) for key in keys]
        + [seed]
        + [row.settings[n][m][index] if n in row.settings else None for n, m in measures]
        for row in rows
        for index, seed in enumerate(seeds)
    ]
    return Sheet("rows", "Rows", [*keys, "seed", *map(" ".join, measures)], lines)


class ScoreReport(Report[ScoreRecord]):
    def heading(self) -> str:
        return heading(self.result)

    def verdict(self) -> str:
        return verdict_in_words(self.result)

    def caveats(self) -> list[str]:
        withheld = self.result.has_controls and self.result.controls.withheld
        why = [withheld] if withheld and not self.result.is_beyond_model else []
        return [*why, f"Next: {next_step(self.result)}"]

    def text(self) -> str:
        """Only what a decision needs. The page has the rest."""
        sheets = [self._accuracies()]
        if not self.result.is_beyond_model:
            sheets += [Sheet("gains", "Gain", ["", ""], self._gains()), self._group_sheet()]
        advice = [fill(caveat, _WIDTH) for caveat in self.caveats()]
        if self.result.next_run:  # A command is never wrapped.
            advice.append(f"  {self.result.next_run.command}")
        about = [self.heading(), *self._faults(), "--out report.html has every table and row."]
        tables = (sheet.text() for sheet in sheets if sheet.rows)
        return "\n\n".join(
            [fill(self.verdict(), _WIDTH), *tables, *map("\n".join, (advice, about))]
        )

    def _accuracies(self) -> Sheet:
        score = self.result
        rows: list[list[Cell]] = [
            [f"chance ({score.chance_is})", score.chance],
            ["without rationales", score.accuracy[BB]],
            ["with them", score.accuracy[II]],
        ]
        if score.has_controls and score.controls.accuracy:
            rows.append(["with them sealed", score.controls.accuracy["sealed"].value])
        if third := score.get("self_rationalization"):
            rows.append(["writing its own", third["accuracy"]["value"]])
        return Sheet("summary", "Accuracy", ["", ""], rows)

    def _gains(self) -> list[list[Cell]]:
        score = self.result
        if not score.has_controls:
            return [["TREU", score.treu], ["Simulatability", score.simulatability]]
        sealed: Cell = score.sealed or "withheld"
        return [["help", sealed], ["leak", score.controls.leak], ["TREU", score.treu]]

    def sheets(self) -> list[Sheet]:
        sheets = [self._accuracy_sheet()]
        if self.result.has_controls:
            sheets.append(self._control_sheet())
        sheets.append(self._treu_sheet())
        if list(self.result.by_class) != ["open"]:
            sheets.append(self._class_sheet())
        by_group = self._group_sheet()
        return [*sheets, by_group] if by_group.rows else sheets

    def _accuracy_sheet(self) -> Sheet:
        score = self.result
        rows: list[list[Cell]] = [
            ["Baseline model", score.accuracy[BB], score.accuracy[IB]],
            ["Infusion model", score.accuracy[BI], score.accuracy[II]],
        ]
        if third := score.get("self_rationalization"):
            rows.append(["Self-rationalizing model", third["accuracy"]["value"], None])
        return Sheet(
            "accuracy",
            "Accuracy",
            ["model", "asked without rationale", "asked with rationale"],
            [*rows, [f"chance ({score.chance_is})", score.chance, score.chance]],
            "The Baseline model was tuned without rationales, the Infusion model with them.",
        )

    def _control_sheet(self) -> Sheet:
        controls = self.result.controls
        rows = self._gains()[:2]
        rows += [[f"accuracy, {name}", Level.of(each)] for name, each in controls.accuracy.items()]
        rows += [
            ["TREU of the bare answer", controls.treu["bare answer"]],
            ["LAS", controls.las],
            ["information (nats)", controls.information],
            ["accuracy of picking the named choice", controls.naming_accuracy.value],
        ]
        rows += [[f"rows whose standing is {name}", n] for name, n in controls.standings.items()]
        if controls.unclear:
            rows.append(["help of the unclear rows, apart", controls.unclear])
        note = (
            "Help is the gain that remains when every choice is hidden, and counts above "
            f"{controls.help_margin}. The leak is the rest, and counts above {controls.margin}."
        )
        return Sheet("controls", "Help or leak", ["measure", "score"], rows, self._noted(note))

    def _treu_sheet(self) -> Sheet:
        rows: list[list[Cell]] = [
            ["total", self.result.treu],
            ["fine-tuned with them", self.result.parts.fine_tuning],
            ["only shown them (Simulatability)", self.result.simulatability],
            ["ceiling", self.result.ceiling],
        ]
        note = (
            "Two gains in accuracy over the Baseline model without rationales, and their sum. "
            "An easy task has a low ceiling."
        )
        return Sheet("treu", "TREU", ["part", "score"], rows, self._noted(note))

    def _class_sheet(self) -> Sheet:
        title = "TREU by class" if self.result.labels else "TREU by the answer's place"
        counts, scores = self.result.class_rows, self.result.by_class
        rows: list[list[Cell]] = [[name, score, counts[name]] for name, score in scores.items()]
        note = self._noted("Weighted by their rows, these sum to the total.")
        return Sheet("classes", title, ["class", "score", "rows"], rows, note)

    def _group_sheet(self) -> Sheet:
        rows = list(self.result.get("by", {}).items())
        return Sheet("by", "TREU by group", ["group", "score"], rows)

    def _noted(self, note: str) -> str:
        return note + _NO_FINDING if self.result.is_beyond_model else note

    def plots(self) -> dict[str, Plot]:
        score = self.result
        rows: list[tuple[str, Mapping[str, float]]]
        if score.is_beyond_model:
            rows = [("chance", dict.fromkeys(("value", "low", "high"), score.chance))]
            rows += [("without rationales", score.accuracy_intervals[BB])]
            rows += [("with them", score.accuracy_intervals[II])]
            return {"accuracy": Plot(rows, "accuracy")}
        rows = [
            ("TREU", score.treu),
            ("fine-tuned with them", score.parts.fine_tuning),
            ("only shown them", score.simulatability),
        ]
        margin = None
        if score.has_controls:
            margin = score.controls.help_margin
            rows += [("help", score.sealed)] if score.sealed else []
            rows += [("leak", score.controls.leak)]
        return {
            "controls" if margin else "treu": Plot(rows, "gain", score.ceiling, margin),
            "classes": Plot(self._class_sheet().estimates(), "TREU"),
        }

    def row_sheet(self) -> Sheet:
        return row_sheet(self.result.per_row, self.result.seeds)

    def page_rows(self) -> PageRows:
        def cells(row: ScoredRow) -> list[Any]:
            without, given = row.settings[BB], row.settings[II]
            gain = row.log_prob_gain
            answered = f"without: {without.predicted[0]}\nwith: {given.predicted[0]}"
            answer = marked(row.answer, [], answered)
            return [row.id, question_cell(row), answer, rationale_cell(row), row.effect, gain]

        return {
            "columns": ["id", "question", "answer", "rationale", "effect", "log-prob gain"],
            "rows": [
                {"tags": [row.effect, row.standing, row.by], "cells": cells(row)}
                for row in self.result.per_row
            ],
        }

    def notes(self) -> list[str]:
        score = self.result
        command = [f"The next run: {score.next_run.command}"] if score.next_run else []
        intervals = about_intervals(len(score.seeds), score.interval_version)
        return [*command, intervals, *self._faults(), score.signature]

    def _faults(self) -> list[str]:
        faults = []
        if cut := sum(self.result.truncated.values()):
            faults.append(f"{counted(cut, 'rationale')} had to be cut.")
        if unmatched := [f"{n} in {name}" for name, n in self.result.unmatched.items() if n]:
            faults.append(f"Outputs that match no choice count as wrong: {', '.join(unmatched)}.")
        return faults


class Score(ScoreRecord, Reported):
    """How much the rationales help a model: `treu`, and with controls `sealed` and `verdict`."""

    tables = ("accuracy", "treu", "classes", "by", "controls", "rows")

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [row.flat() for row in self.per_row]

    def _report(self) -> Report[Any]:
        return ScoreReport(self)
