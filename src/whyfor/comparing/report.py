"""A comparison of rationale columns, as it reads."""

from typing import Any

from whyfor.comparing.result import Comparison, Difference, ScoreSummary
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import Report, marked, question_cell
from whyfor.core.report.tables import Cell, Sheet
from whyfor.scoring.controls import FEWEST_GROUPS, FEWEST_ROWS
from whyfor.scoring.report import about_intervals, heading, rationale_cell, row_sheet
from whyfor.scoring.result import IB, II, ScoredRow

_MEASURES = {"treu": "TREU", "sealed": "sealed TREU"}


class ComparisonReport(Report[Comparison]):
    @property
    def _first(self) -> ScoreSummary:
        return next(iter(self.result.columns.values()))

    def heading(self) -> str:
        return heading(self._first)

    def verdict(self) -> str:
        sentences = []
        for measure, name in _MEASURES.items():
            pairs = [pair for pair in self.result.differences if pair.measure == measure]
            if claims := "; ".join(map(_claim, pairs)):
                sentences.append(f"On {name}, {claims}.")
        return " ".join(reversed(sentences))

    def sheets(self) -> list[Sheet]:
        controlled = all("sealed" in score for score in self.result.columns.values())
        scores: list[list[Cell]] = [
            [
                name,
                s.accuracy[IB],
                s.accuracy[II],
                s.treu,
                *((s.sealed, s.verdict) if controlled else ()),
            ]
            for name, s in self.result.columns.items()
        ]
        header = ["column", "IB", "II", "TREU", *(["sealed", "verdict"] if controlled else [])]
        gaps: list[list[Cell]] = [
            [f"{p.first} - {p.second}", _MEASURES[p.measure], _estimate(p), _reading(p)]
            for p in self.result.differences
        ]
        return [
            Sheet(
                "columns",
                "Scores",
                header,
                scores,
                "Accuracy with the rationale, of the Baseline (IB) and Infusion (II) models. All "
                "columns share the questions, the seeds and the Baseline model.",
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
        rows = [
            (f"{n}: {label}", s[m]) for m, label in _MEASURES.items() for n, s in columns if m in s
        ]
        return {"columns": Plot(rows, "gain in accuracy", self._first.ceiling)}

    def row_sheet(self) -> Sheet:
        columns = self.result.per_row.items()
        rows = [ScoredRow.of(row | {"column": name}) for name, rows in columns for row in rows]
        return row_sheet(rows, self._first.seeds, "column")

    def page_rows(self) -> dict[str, Any]:
        names, lines = list(self.result.per_row), []
        for rows in zip(*self.result.per_row.values(), strict=True):
            cells = [rationale_cell(row) | {"tag": row.effect} for row in rows]
            tags = [f"{name} {row.effect}" for name, row in zip(names, rows, strict=True)]
            first = [rows[0].id, question_cell(rows[0]), marked(rows[0].answer, [])]
            lines.append({"tags": tags, "cells": first + cells})
        return {"columns": ["id", "question", "answer", *names], "rows": lines}

    def notes(self) -> list[str]:
        return [about_intervals(self._first.seeds), self._first.signature]


def _estimate(pair: Difference) -> dict[str, float]:
    return {key: pair[key] for key in ("value", "low", "high")}


def _claim(pair: Difference) -> str:
    if not pair.better:
        return f"we cannot tell apart {pair.first} and {pair.second}"
    worse = pair.second if pair.better == pair.first else pair.first
    return f"{pair.better} beats {worse}"


def _reading(pair: Difference) -> str:
    if pair.better:
        return f"{pair.better} is better"
    if pair.needs == "seeds":
        return "cannot tell apart; it would take more seeds"
    if pair.needs != "rows":
        return f"cannot tell apart on under {FEWEST_ROWS} rows or {FEWEST_GROUPS} groups"
    if pair.rows_needed is None:
        return "cannot tell apart; they score the same"
    return f"cannot tell apart; it would take about {pair.rows_needed:,} rows"
