"""An evaluation of answers and paths, as it reads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from whyfor.answers.views.drawing import answer_marks, draw, route
from whyfor.core.intervals import Estimate
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import Exhibit, PageRows, Report, marked
from whyfor.core.report.tables import Cell, Level, Sheet
from whyfor.core.report.text import counted

if TYPE_CHECKING:
    from whyfor.answers.evaluate.result import (
        EvaluatedRow,
        Evaluation,  # noqa: F401 (the base class names it in a string)
        GoldPathMetrics,
        OtherModelMetrics,
        PathMetrics,
        WritingMetrics,
    )

NAMES = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "r": "R",
    "bertscore": "BERTScore",
    "bartscore": "BARTScore-F",
}
_EXAMPLES = 3


class EvaluationReport(Report["Evaluation"]):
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
            sheets.append(_writing_sheet(self.result.writing))
        if "gold_path" in self.result:
            sheets += _gold_path_sheets(self.result.gold_path)
        return sheets + _path_sheets(self._walks) if self._walks else sheets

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


def _gold_path_sheets(found: GoldPathMetrics) -> list[Sheet]:
    both = (found, found.shortest)
    matches: list[list[Cell]] = [
        [f"{part}: {name}", *(Level.of(each[part][name.lower()]) for each in both)]
        for part in ("links", "nodes")
        for name in ("precision", "recall", "F1")
    ]
    matches.append(["joins the two ends", *(Level.of(each.joins) for each in both)])
    told: list[list[Cell]] = [
        ["sentences that state an edge", Level.of(found.statements_that_are_edges)],
        ["steps of the path that are stated", Level.of(found.path_stated)],
        ["answers that state their whole path", Level.of(found.whole_path_stated)],
        ["nodes of the path that are named exactly", Level.of(found.nodes_named)],
    ]
    note = "The shortest path is given the gold path's two ends."
    return [
        Sheet("gold-path", "Gold paths", ["measure", "these paths", "shortest"], matches, note),
        Sheet("told", "What the answers state", ["measure", "share"], told),
    ]


def _whether_paths_matter(paths: PathMetrics) -> str:
    steer, gain = (bool(found and found.low > 0) for found in (paths.steering, paths.path_gain))
    return {
        (True, True): "The paths matter: they steer the answer, and beat random ones.",
        (True, False): "The paths steer the answer, but are not shown to beat random ones.",
        (False, True): "The paths beat random ones, but are not shown to steer the answer.",
        (False, False): "The paths are not shown to matter.",
    }[steer, gain]


def _writing_sheet(writing: WritingMetrics) -> Sheet:
    rows: list[list[Cell]] = [
        ["sentences that are supported", Level.of(writing.supported)],
        ["facts that a sentence states", Level.of(writing.facts_stated)],
        ["facts passed on", writing.facts],
        ["questions with no relevant fact", writing.no_facts],
    ]
    rows += [[f"replies: {name.replace('_', ' ')}", n] for name, n in writing.endings.items() if n]
    note = "A sentence is supported when it states a fact that the writer was given."
    return Sheet("writing", "Sources", ["measure", "score"], rows, note)


def _path_sheets(paths: PathMetrics) -> list[Sheet]:
    measures = ("hit", "information", "distinct_information")
    walks = {"this model": paths, **paths.baselines}
    forced, notes = paths.forced_nodes, []
    if forced.all:
        notes.append(
            f"Of {forced.all:,} random nodes forced, the answers named {forced.named:,}; "
            f"unforced, {forced.named_unforced:,}."
        )
    if paths.path_gain:
        notes.append(
            "Path gain is how much likelier the gold answer is with the model's own paths than "
            "with those."
        )
    return [
        Sheet(
            "paths",
            "Paths",
            ["walks", "hit", "information", "each node once"],
            [[name, *(Level.of(found[m]) for m in measures)] for name, found in walks.items()],
            "A hit reaches something that the gold answer names and the question does not. "
            "Information weighs that by how rare it is. Random and frequent walks ignore the "
            "question; retrieval follows the answers to like questions, with no model.",
        ),
        Sheet(
            "effect",
            "Do they matter?",
            ["measure", "score"],
            [
                ["steering", paths.steering],
                ["path gain (nats an answer)", paths.path_gain],
                ["information, in times that of frequent", Level.of(paths.times_frequent)],
                ["information, in times that of retrieval", Level.of(paths.times_retrieval)],
                ["steps that are edges of the graph", paths.valid],
                ["steps that end on filler", paths.filler],
                ["questions with a path", paths.link_rate],
            ],
            " ".join(notes),
        ),
        Sheet("nodes", "Commonest nodes", ["node", "share"], [*paths.commonest_nodes.items()]),
        Sheet(
            "relations",
            "Commonest relations",
            ["relation", "share"],
            [*paths.commonest_relations.items()],
        ),
    ]
