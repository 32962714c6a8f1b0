"""An evaluation of answers that are nodes, as it reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from whyfor.answers.evaluate.report import EvaluationReport, side_of
from whyfor.answers.views.drawing import draw
from whyfor.answers.views.plans import route_line
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import Exhibit, PageRow, PageRows, marked
from whyfor.core.report.tables import Cell, Sheet

if TYPE_CHECKING:
    from whyfor.answers.evaluate.result import AnswerMetrics, EvaluatedRow, GroupMetrics

RIVALS = {"commonest": "commonest route", "cosine": "cosine of names"}
_METRICS = {
    "exact": "exact set",
    "exact_when_answering": "exact when it answers",
    "hits_at_1": "Hits@1",
    "f1": "set F1",
    "abstained": "abstained",
    "accuracy_when_answering": "Hits@1 when it answers",
}
CAUSES = {"no_topic": "no topic", "no_route": "no fitting plan", "missing_fact": "missing fact"}
_EXAMPLES = 3


class NodeReport(EvaluationReport):
    marking = "A first answer that is right is"

    def verdict(self) -> str:
        result = self.result
        # A stored evaluation may have no exact set.
        metric, when = "exact", result.exact_when_answering
        if result.exact is None:
            metric, when = "hits_at_1", result.accuracy_when_answering
        what = "The answer is exactly right" if result.exact else "The first answer is right"
        rivals = {
            RIVALS[name]: getattr(own, metric).value for name, own in result.baselines.items()
        }
        best = max(rivals, key=rivals.__getitem__)
        claims = [
            f"{what} for {getattr(result, metric).value:.1%} of the questions, against "
            f"{rivals[best]:.1%} by the {best}."
        ]
        if when:
            claims.append(
                f"It abstains on {result.abstained.value:.1%}, and is right on {when.value:.1%} "
                f"of the rest, with a mean confidence of {result.mean_confidence:.2f}."
            )
        if self._other:
            gap = result.differences.hits_at_1
            claims.append(
                f"Its Hits@1 is {side_of(gap)} that of {self._other.model} ({gap.value:+.3f})."
            )
        return " ".join(claims)

    def _contenders(self) -> list[tuple[str, AnswerMetrics]]:
        result = self.result
        other = [(self._other.model, self._other)] if self._other else []
        rivals = [(RIVALS[name], own) for name, own in result.baselines.items()]
        return [(result.model, result), *other, *rivals]

    def sheets(self) -> list[Sheet]:
        names, figures = zip(*self._contenders(), strict=True)
        rows: list[list[Cell]] = [
            [title, *(own.level(key) for own in figures)] for key, title in _METRICS.items()
        ]
        header = ["metric", *names]
        if self._other:
            header.insert(3, "difference")
            for row, key in zip(rows, _METRICS, strict=True):
                row.insert(3, self.result.differences.figure(key))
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
        def cells(found: GroupMetrics) -> list[Cell]:
            rivals = [
                found.baselines[name].hits_at_1 if found.baselines else None for name in RIVALS
            ]
            figures = [*map(found.figure, list(_METRICS)[1:]), *rivals]
            gap = [found.differences.figure("hits_at_1")] if self._other else []
            return [found.level("exact"), *(each.value if each else None for each in figures), *gap]

        header = ["group", "rows", *_METRICS.values(), *RIVALS.values()]
        if self._other:
            header.append("difference in Hits@1")
        rows = [[group, found.rows, *cells(found)] for group, found in self.result.by.items()]
        return Sheet("by", "By group", header, rows, "The rivals' columns hold their Hits@1.")

    def plots(self) -> dict[str, Plot]:
        return {"answers": Plot([(n, own.hits_at_1) for n, own in self._contenders()], "Hits@1")}

    def exhibits(self) -> list[Exhibit]:
        wrong = [row for row in self.result.per_row if row.answers and not row.scores["hits_at_1"]]
        worst = sorted(wrong, key=lambda row: -row.confidence)[:_EXAMPLES]
        drawn = [(draw([row]), marked(row.gold, [])) for row in worst]
        return [Exhibit("Most confidently wrong", drawn)] if drawn else []

    def row_sheet(self) -> Sheet:
        def cells(row: EvaluatedRow) -> list[Cell]:
            scores = row.scores["hits_at_1"], row.scores["f1"]
            return [*self._texts(row).values(), _route(row), row.confidence, row.abstained, *scores]

        lines = list(map(cells, self.result.per_row))
        header = [
            *self._texts(self.result.per_row[0]),
            "route",
            "confidence",
            "abstained",
            "hits_at_1",
            "f1",
        ]
        return Sheet("rows", "Rows", header, lines)

    def page_rows(self) -> PageRows:
        def shown(row: EvaluatedRow) -> PageRow:
            right = [[0, len(row.answers[0])]] if row.answers and row.scores["hits_at_1"] else []
            question = marked(row.question, [], _route(row))
            texts = [
                question,
                marked(row.answer, right, self._other_answer(row)),
                marked(row.gold, []),
            ]
            tag = CAUSES[row.abstained] if row.abstained else "right" if right else "wrong"
            figures = row.confidence, round(row.scores["f1"], 3)
            return {"tags": [tag], "cells": [row.id, *texts, *figures]}

        columns = ["id", "question", "answer", "gold answers", "confidence", "set F1"]
        return {"columns": columns, "rows": list(map(shown, self.result.per_row))}

    def notes(self) -> list[str]:
        causes = [
            f"{CAUSES[why]} {count:,}" for why, count in self.result.abstentions.items() if count
        ]
        notes = [f"Abstentions: {', '.join(causes)}."] if causes else []
        return [*notes, self.result.signature]


def _route(row: EvaluatedRow) -> str:
    if row.plan:
        return "; ".join(step.text for step in row.plan)
    return route_line(row.topics) if row.route else ""
