"""What `whyfor.compare` returns, and how it reads."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

from whyfor.core.intervals import Estimate
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import PageRow, PageRows, Report, Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Sheet, counted
from whyfor.rationales.score.records import BB, IB, II, ScoredRow, ScoreSummary
from whyfor.rationales.score.result import rationale_cell, row_sheet
from whyfor.rationales.score.verdict import FEWEST_GROUPS, FEWEST_ROWS
from whyfor.rationales.score.wording import about_intervals, heading, next_step, verdict_in_words

_MEASURES = {"sealed": "help", "treu": "TREU"}


class Difference(Estimate):
    """The first column's score minus the second's, paired row by row."""

    first: str
    second: str
    #: treu or sealed.
    measure: str
    #: The better column, where the rows can tell.
    better: str | None = None
    #: Where they cannot, what it would take: rows, seeds, a larger sample or a stronger model.
    needs: str | None = None
    rows_needed: int | None = None
    seeds_needed: int | None = None


class Comparison(Reported):
    """Which of several rationale columns helps more."""

    kind = "compare"
    bulky = ("per_row",)
    tables = ("columns", "differences", "rows")

    columns: dict[str, ScoreSummary]
    differences: list[Difference]
    #: The evaluation rows, for each column.
    per_row: dict[str, list[ScoredRow]]

    def upgrade(self) -> None:
        for name, score in self.columns.items():
            score.upgrade_with(self.per_row[name])

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        """Each column's findings stand side by side, as in `human.effect`."""
        shared = ("id", "question", "answer", "group", "by", "choices")
        lines = []
        for rows in zip(*self.per_row.values(), strict=True):
            line = {key: rows[0][key] for key in shared}
            for name, row in zip(self.per_row, rows, strict=True):
                line |= {f"{name}.{k}": v for k, v in row.flat().items() if k not in shared}
            lines.append(line)
        return lines

    def _report(self) -> Report[Any]:
        return _ComparisonReport(self)


class _ComparisonReport(Report[Comparison]):
    @property
    def _first(self) -> ScoreSummary:
        return next(iter(self.result.columns.values()))

    @property
    def _is_beyond_model(self) -> bool:
        return all(score.is_beyond_model for score in self.result.columns.values())

    def heading(self) -> str:
        return heading(self._first)

    def verdict(self) -> str:
        if self._is_beyond_model:
            return verdict_in_words(self._first)
        sentences = []
        for measure, name in _MEASURES.items():
            pairs = [pair for pair in self.result.differences if pair.measure == measure]
            if claims := "; ".join(_claim(pair, self.result.columns) for pair in pairs):
                sentences.append(f"On {name}, {claims}.")
        return " ".join(sentences)

    def caveats(self) -> list[str]:
        if self._is_beyond_model:
            return [f"Next: {next_step(self._first)}"]
        return [
            f"With {name} this model cannot do the task, so a stronger one may differ."
            for name, score in self.result.columns.items()
            if score.is_beyond_model
        ]

    def text(self) -> str:
        verdict = fill(" ".join([self.verdict(), *self.caveats()]), 88)
        tables = (sheet.text() for sheet in self.sheets() if sheet.rows)
        return "\n\n".join([verdict, *tables, "\n".join([*self._next_runs(), self.heading()])])

    def sheets(self) -> list[Sheet]:
        columns, finds = self.result.columns, not self._is_beyond_model
        controlled = finds and all(score.has_controls for score in columns.values())
        header = ["column", "chance", "BB", "IB", "II"]
        header += ["TREU"] if finds else []
        header += ["help", "verdict"] if controlled else []
        scores = []
        for name, score in columns.items():
            cells: list[Cell] = [name, score.chance, *(score.accuracy[n] for n in (BB, IB, II))]
            cells += [score.treu] if finds else []
            cells += [score.sealed or "withheld", score.verdict] if controlled else []
            scores.append(cells)
        gaps: list[list[Cell]] = [
            [f"{pair.first} - {pair.second}", _MEASURES[pair.measure], pair, _reading(pair)]
            for pair in self.result.differences
            if finds
        ]
        return [
            Sheet(
                "columns",
                "Scores",
                header,
                scores,
                "Accuracy without rationales (BB), and with them of the Baseline (IB) and Infusion "
                "(II) models. All columns share the questions, the seeds and the Baseline model.",
            ),
            Sheet(
                "differences",
                "Differences",
                ["pair", "measure", "difference", "reading"],
                gaps,
                "Paired row by row. The intervals are not widened for the number of pairs.",
            ),
        ]

    def plots(self) -> dict[str, Plot]:
        columns = self.result.columns.items()
        if self._is_beyond_model:
            rows = [(name, score.accuracy_intervals[II]) for name, score in columns]
            return {"columns": Plot(rows, "accuracy with the rationales")}
        rows = [(f"{name}: TREU", score.treu) for name, score in columns]
        rows += [(f"{n}: help", s.sealed) for n, s in columns if s.has_controls and s.sealed]
        return {"columns": Plot(rows, "gain", self._first.ceiling)}

    def row_sheet(self) -> Sheet:
        columns = self.result.per_row.items()
        rows = [row.replace(column=name) for name, rows in columns for row in rows]
        return row_sheet(rows, self._first.seeds, "column")

    def page_rows(self) -> PageRows:
        names, lines = list(self.result.per_row), []
        for rows in zip(*self.result.per_row.values(), strict=True):
            asked = [question_cell(rows[0]), marked(rows[0].answer, [])]
            cells = [rationale_cell(row) | {"tag": row.effect} for row in rows]
            tags = [f"{name} {row.effect}" for name, row in zip(names, rows, strict=True)]
            lines.append(PageRow(tags=tags, cells=[rows[0].id, *asked, *cells]))
        return {"columns": ["id", "question", "answer", *names], "rows": lines}

    def notes(self) -> list[str]:
        intervals = about_intervals(len(self._first.seeds), self._first.interval_version)
        return [*self._next_runs(), intervals, self._first.signature]

    def _next_runs(self) -> list[str]:
        runs = ((name, score.next_run) for name, score in self.result.columns.items())
        return [f"The next run for {name}: {run.command}" for name, run in runs if run]


def _claim(pair: Difference, columns: dict[str, ScoreSummary]) -> str:
    if not pair.better:
        return f"we cannot tell apart {pair.first} and {pair.second}"
    worse = pair.second if pair.better == pair.first else pair.first
    if pair.measure == "sealed" and columns[worse].controls.cannot_tell:
        return f"{pair.better} beats {worse}, unless the unclear rows of {worse} are reasons"
    return f"{pair.better} beats {worse}"


def _reading(pair: Difference) -> str:
    if pair.better:
        return f"{pair.better} is better"
    if pair.needs == "a larger sample":
        return f"cannot tell apart on under {FEWEST_ROWS} rows or {FEWEST_GROUPS} groups"
    if pair.needs == "a stronger model":
        return "cannot tell apart; the model is at chance with both"
    if pair.rows_needed is None:
        why = "it would take more seeds" if pair.needs == "seeds" else "they score the same"
        return f"cannot tell apart; {why}"
    seeds = f" and {counted(pair.seeds_needed, 'seed')}" if pair.seeds_needed else ""
    return f"cannot tell apart; it would take about {pair.rows_needed:,} rows{seeds}"
