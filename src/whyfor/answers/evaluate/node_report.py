"""An evaluation of answers that are nodes, as it reads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from whyfor.answers.evaluate.report import EvaluationReport, side_of
from whyfor.answers.views.drawing import draw
from whyfor.answers.views.plans import route_line
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import Exhibit, PageRow, PageRows, marked
from whyfor.core.report.tables import Cell, Level, Sheet

if TYPE_CHECKING:
    from whyfor.answers.evaluate.result import EvaluatedRow

RIVALS = {"commonest": "commonest route", "cosine": "cosine of names"}
_METRICS = {
    "exact": "exact set",
    "exact_when_answering": "exact when it answers",
    "hits_at_1": "Hits@1",
    "f1": "set F1",
    "abstained": "abstained",
    "accuracy_when_answering": "Hits@1 when it answers",
}
_CAUSES = {"no_topic": "no topic", "no_route": "no fitting plan", "missing_fact": "missing fact"}
_EXAMPLES = 3


class NodeReport(EvaluationReport):
    marking = "A first answer that is right is"

    def verdict(self) -> str:
        result = self.result
        # A stored evaluation may have no exact set.
        key, when = "exact", result.exact_when_answering
        if result.exact is None:
            key, when = "hits_at_1", result.accuracy_when_answering
        what = "The answer is exactly right" if result.exact else "The first answer is right"
        name, best = max(result.baselines.items(), key=lambda each: each[1][key]["value"])
        claims = [
            f"{what} for {result[key]['value']:.1%} of the questions, against "
            f"{best[key]['value']:.1%} by the {RIVALS[name]}."
        ]
        if when:
            claims.append(
                f"It abstains on {result.abstained.value:.1%}, and is right on {when.value:.1%} "
                f"of the rest, with a mean confidence of {result.mean_confidence:.2f}."
            )
        if "differences" in result:
            gap = result.differences.hits_at_1
            claims.append(
                f"Its Hits@1 is {side_of(gap)} that of {result.against.model} ({gap.value:+.3f})."
            )
        return " ".join(claims)

    def _contenders(self) -> list[tuple[str, Any]]:
        result = self.result
        other = [(result.against.model, result.against)] if "against" in result else []
        rivals = [(RIVALS[name], own) for name, own in result.baselines.items()]
        return [(result.model, result), *other, *rivals]

    def sheets(self) -> list[Sheet]:
        names, figures = zip(*self._contenders(), strict=True)
        rows: list[list[Cell]] = [
            [title, *(Level.of(own.get(key)) for own in figures)] for key, title in _METRICS.items()
        ]
        header = ["metric", *names]
        if "differences" in self.result:
            header.insert(3, "difference")
            for row, key in zip(rows, _METRICS, strict=True):
                row.insert(3, self.result.differences.get(key))
        note = "The rivals start from the model's topic, and choose among the routes that exist."
        sheets = [Sheet("answers", "Answers", header, rows, note)]
        if cutoffs := self.result.precision_by_share:
            lines: list[list[Cell]] = [
                [f"{c.confidence:g}", c.answered, c.precision] for c in cutoffs
            ]
            header = ["least confidence", "share answered", "exact"]
            sheets.append(Sheet("precision", "Precision", header, lines))
        return [*sheets, self._breakdown()] if "by" in self.result else sheets

    def _breakdown(self) -> Sheet:
        def cells(found: Mapping[str, Any]) -> list[Cell]:
            rivals = found.get("baselines", {})
            return [
                Level.of(found.get("exact")),
                *((found.get(key) or {}).get("value") for key in list(_METRICS)[1:]),
                *(rivals[name]["hits_at_1"]["value"] if rivals else None for name in RIVALS),
                *[found.get("differences", {}).get("hits_at_1")] * ("against" in self.result),
            ]

        header = ["group", "rows", *_METRICS.values(), *RIVALS.values()]
        header += ["difference in Hits@1"] * ("against" in self.result)
        rows = [[group, found.rows, *cells(found)] for group, found in self.result.by.items()]
        return Sheet("by", "By group", header, rows, "The rivals' columns hold their Hits@1.")

    def plots(self) -> dict[str, Plot]:
        return {"answers": Plot([(n, own["hits_at_1"]) for n, own in self._contenders()], "Hits@1")}

    def exhibits(self) -> list[Exhibit]:
        wrong = [row for row in self.result.per_row if row.answers and not row.scores["hits_at_1"]]
        worst = sorted(wrong, key=lambda row: -row.confidence)[:_EXAMPLES]
        drawn = [(draw([row]), marked(row.gold, [])) for row in worst]
        return [Exhibit("Most confidently wrong", drawn)] * bool(drawn)

    def row_sheet(self) -> Sheet:
        texts = ["id", "question", "gold", "answer", *(["against"] * ("against" in self.result))]
        lines = [
            [
                *map(row.get, texts),
                _route(row),
                row.confidence,
                row.abstained,
                row.scores["hits_at_1"],
                row.scores["f1"],
            ]
            for row in self.result.per_row
        ]
        header = [*texts, "route", "confidence", "abstained", "hits_at_1", "f1"]
        return Sheet("rows", "Rows", header, lines)

    def page_rows(self) -> PageRows:
        def shown(row: EvaluatedRow) -> PageRow:
            right = [[0, len(row.answers[0])]] if row.answers and row.scores["hits_at_1"] else []
            other = row.against is not None and f"{self.result.against.model}: {row.against}"
            question = marked(row.question, [], _route(row))
            texts = [question, marked(row.answer, right, other or None), marked(row.gold, [])]
            return {
                "tags": [
                    _CAUSES[row.abstained] if row.abstained else "right" if right else "wrong"
                ],
                "cells": [row.id, *texts, row.confidence, round(row.scores["f1"], 3)],
            }

        columns = ["id", "question", "answer", "gold answers", "confidence", "set F1"]
        return {"columns": columns, "rows": list(map(shown, self.result.per_row))}

    def notes(self) -> list[str]:
        causes = [
            f"{_CAUSES[why]} {count:,}" for why, count in self.result.abstentions.items() if count
        ]
        return [f"Abstentions: {', '.join(causes)}."] * bool(causes) + [self.result.signature]


def _route(row: EvaluatedRow) -> str:
    if row.plan:
        return "; ".join(step.text for step in row.plan)
    return route_line(row.topics) if row.route else ""
