"""What `whyfor.evaluate` returns, and how that reads for answers of text and of nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

from whyfor.answers.evaluate.figures import (
    AnswerMetrics,
    Cutoff,
    EvaluatedRow,
    EvaluationRowCounts,
    GoldPathMetrics,
    GroupMetrics,
    OtherModelMetrics,
    PathMetrics,
    TroubleCounts,
    WritingMetrics,
    gold_path_sheets,
    path_sheets,
    writing_sheet,
)
from whyfor.answers.views.drawing import answer_marks, draw, route
from whyfor.answers.views.plans import route_line
from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, omitted
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import Exhibit, PageRow, PageRows, Report, Reported, marked
from whyfor.core.report.tables import Cell, Sheet, counted

NAMES = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "r": "R",
    "bertscore": "BERTScore",
    "bartscore": "BARTScore-F",
}
_EXAMPLES = 3


class Evaluation(AnswerMetrics, Reported):
    """How good a model's answers are, and whether its paths matter."""

    kind = "evaluate"
    bulky = ("per_row",)
    tables = (
        "answers",
        "precision",
        "by",
        "writing",
        "gold-path",
        "told",
        "paths",
        "effect",
        "nodes",
        "relations",
        "rows",
    )

    data: str
    model: str
    rows: EvaluationRowCounts
    counts: TroubleCounts
    #: With the metric `paths`. It is None for a model that does not walk.
    paths: PathMetrics | None = ABSENT
    #: With `gold_path`.
    gold_path: GoldPathMetrics = ABSENT
    #: For nodes: the figures of the `commonest` route, and of the `cosine` of names.
    baselines: dict[str, AnswerMetrics] = ABSENT
    #: For nodes: over the questions that were answered, and the others by cause.
    mean_confidence: float | None = ABSENT
    abstentions: dict[str, int] = ABSENT
    precision_by_share: list[Cutoff] = omitted([])
    #: With a writer, or of a bare graph.
    writing: WritingMetrics = ABSENT
    #: The other model, or else a writer with no facts; and this one's figures minus its.
    against: OtherModelMetrics = ABSENT
    differences: AnswerMetrics = ABSENT
    #: With `by`: for each value of that column.
    by: dict[str, GroupMetrics] = ABSENT
    signature: str
    #: Of each metric.
    signatures: dict[str, str] = {}
    per_row: list[EvaluatedRow]

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [row.flat() for row in self.per_row]

    def _report(self) -> Report[Any]:
        return NodeReport(self) if "hits_at_1" in self else EvaluationReport(self)


class EvaluationReport(Report[Evaluation]):
    marking = "Words that a path's nodes account for are"

    @property
    def _metrics(self) -> list[str]:
        return [name for name in NAMES if name in self.result]

    @property
    def _main_metric(self) -> str:
        return "rougeL" if "rougeL" in self._metrics else self._metrics[0]

    @property
    def _walks(self) -> PathMetrics | None:
        paths = getattr(self.result, "paths", None)
        return paths if paths and paths.walks else None

    @property
    def _other(self) -> OtherModelMetrics | None:
        return getattr(self.result, "against", None)

    def _other_answer(self, row: EvaluatedRow) -> str | None:
        return f"{self._other.model}: {row.against}" if self._other else None

    def _texts(self, row: EvaluatedRow) -> dict[str, str | None]:
        texts = {"id": row.id, "question": row.question, "gold": row.gold, "answer": row.answer}
        return {**texts, "against": row.against} if self._other else {**texts}

    def heading(self) -> str:
        rows = self.result.rows
        seen = f"; {rows.trained_on:,} left out as trained on" if rows.trained_on else ""
        return f"{self.result.model} on {self.result.data}: {counted(rows.eval, 'question')}{seen}"

    def verdict(self) -> str:
        claims = [_beside_the_shortest(self.result.gold_path)] if "gold_path" in self.result else []
        if paths := self._walks:
            if "writing" not in self.result:
                claims.append(_whether_paths_matter(paths))
            elif paths.steering:
                steer = "steer" if paths.steering.low > 0 else "are not shown to steer"
                claims.append(f"The paths {steer} the writer.")
            if times := paths.times_retrieval:
                claims.append(
                    f"The walks hold {times.value:.2f} times the information of plain retrieval."
                )
            elif times := paths.times_frequent:
                claims.append(
                    f"They hold {times.value:.1f} times the information of question-blind walks."
                )
        elif getattr(self.result, "paths", None):
            claims.append("No question was linked to the graph.")
        if self._metrics:
            name = self._main_metric
            claim = f"{NAMES[name]} is {getattr(self.result, name).value:.2f}"
            if self._other:
                gap: Estimate = getattr(self.result.differences, name)
                claim += f", {side_of(gap)} that of {self._other.model} ({gap.value:+.2f})"
            claims.append(f"{claim}.")
        return " ".join(claims) or "This model does not walk, so it has no paths to measure."

    def sheets(self) -> list[Sheet]:
        rows: list[list[Cell]] = [[NAMES[name], self.result.level(name)] for name in self._metrics]
        header = ["metric", self.result.model]
        if other := self._other:
            header += [other.model, "difference"]
            for row, name in zip(rows, self._metrics, strict=True):
                row += [other.level(name), self.result.differences.figure(name)]
        sheets = [Sheet("answers", "Answers", header, rows)] if rows else []
        if rows and "by" in self.result:
            sheets.append(self._breakdown())
        if "writing" in self.result:
            sheets.append(writing_sheet(self.result.writing))
        if "gold_path" in self.result:
            sheets += gold_path_sheets(self.result.gold_path)
        return sheets + path_sheets(self._walks) if self._walks else sheets

    def _breakdown(self) -> Sheet:
        header = ["group", "rows", *(NAMES[name] for name in self._metrics)]
        rows: list[list[Cell]] = [
            [group, found.rows, *map(found.level, self._metrics)]
            for group, found in self.result.by.items()
        ]
        if self._other:
            header.append(f"difference in {NAMES[self._main_metric]}")
            for row, found in zip(rows, self.result.by.values(), strict=True):
                row.append(found.differences.figure(self._main_metric))
        return Sheet("by", "Answers by group", header, rows)

    def plots(self) -> dict[str, Plot]:
        plots = {}
        if paths := self._walks:
            walks = {"this model": paths, **paths.baselines}
            plots["paths"] = Plot([(n, w["information"]) for n, w in walks.items()], "information")
        if self._other and "rougeL" in self._metrics:
            gaps = [(NAMES[name], self.result.differences[name]) for name in self._metrics[:4]]
            plots["answers"] = Plot(gaps, "difference")
        return plots or {
            "": Plot([(NAMES[name], self.result[name]) for name in self._metrics], "score")
        }

    def exhibits(self) -> list[Exhibit]:
        rows = self.result.per_row
        key = "information" if self._walks else next(iter(self._metrics), "")
        ranked = sorted((r for r in rows if key in r.scores), key=lambda r: -r.scores[key])
        shown = min(_EXAMPLES, len(ranked) // 2)
        ends = {"Best": ranked[:shown], "Worst": ranked[::-1][:shown]}
        walks = self.result.counts.no_paths is not None
        return [
            Exhibit(
                f"{title} by {NAMES.get(key, key)}",
                [(draw([r.replace(walks=walks)]), marked(r.gold, r.gold_marks)) for r in chosen],
            )
            for title, chosen in ends.items()
            if chosen
        ]

    def row_sheet(self) -> Sheet:
        rows = self.result.per_row
        scores = list(dict.fromkeys(name for row in rows for name in row.scores))

        def cells(row: EvaluatedRow) -> list[Cell]:
            paths = "; ".join(map(route, row.paths))
            return [*self._texts(row).values(), paths, *map(row.scores.get, scores)]

        header = [*self._texts(rows[0]), "paths", *scores]
        return Sheet("rows", "Rows", header, list(map(cells, rows)))

    def page_rows(self) -> PageRows:
        scores: list[str] = [n for n in ("rougeL", "bertscore", "bartscore") if n in self.result]
        scores += ["information"] if self._walks else []

        def cells(row: EvaluatedRow) -> list[Any]:
            question = marked(row.question, [], "\n".join(map(route, row.paths)))
            answer = marked(row.answer, answer_marks(row), self._other_answer(row))
            gold = marked(row.gold, row.gold_marks)
            return [row.id, question, answer, gold, *(row.scores.get(n, 0) for n in scores)]

        def tags(row: EvaluatedRow) -> list[str]:
            unlinked = self.result.counts.no_paths and not row.paths
            faults = {"empty answer": not row.answer, "no paths": unlinked}
            return [tag for tag, holds in faults.items() if holds]

        names = [NAMES.get(name, name) for name in scores]
        return {
            "columns": ["id", "question", "answer", "gold answer", *names],
            "rows": [{"tags": tags(row), "cells": cells(row)} for row in self.result.per_row],
            "signed": False,
        }

    def notes(self) -> list[str]:
        counts = self.result.counts
        named = {
            "empty answers": counts.empty_answers,
            "questions with no paths": counts.no_paths,
            "questions cut to length": counts.cut_questions,
            "questions with characters that the model cannot read": counts.unknown_tokens,
            "gold answers in another script, which ROUGE reads unstemmed": counts.unread_by_rouge,
            **{f"rows cut for {NAMES[name]}": n for name, n in counts.cut_by_metric.items()},
        }
        return [
            *(f"{name[0].upper()}{name[1:]}: {count:,}." for name, count in named.items() if count),
            "Intervals are 95% over questions, and leave out how seeds vary.",
            self.result.signature,
            *(f"{name}: {signature}" for name, signature in self.result.signatures.items()),
        ]


def side_of(gap: Estimate) -> str:
    if gap.low > 0:
        return "above"
    return "below" if gap.high < 0 else "not clearly apart from"


def _beside_the_shortest(found: GoldPathMetrics) -> str:
    return (
        f"Against the gold paths, the F1 of links is {found.links.f1.value:.2f}, "
        f"{side_of(found.over_shortest)} the shortest path's {found.shortest.links.f1.value:.2f}."
    )


def _whether_paths_matter(paths: PathMetrics) -> str:
    steer, gain = (bool(found and found.low > 0) for found in (paths.steering, paths.path_gain))
    return {
        (True, True): "The paths matter: they steer the answer, and beat random ones.",
        (True, False): "The paths steer the answer, but are not shown to beat random ones.",
        (False, True): "The paths beat random ones, but are not shown to steer the answer.",
        (False, False): "The paths are not shown to matter.",
    }[steer, gain]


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
