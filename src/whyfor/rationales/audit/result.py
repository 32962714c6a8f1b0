"""What `whyfor.audit` returns, and how that reads."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.records import Record, omitted
from whyfor.core.report.figures import Plot
from whyfor.core.report.report import PageRows, Report, Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Sheet, counted
from whyfor.rationales.audit.findings import DESCRIPTIVE, FINDINGS


class FlaggedRow(Record):
    id: str
    question: str
    answer: str
    rationale: str
    by: str
    choices: list[str]
    #: The spans of the rationale that name the answer.
    marks: list[list[int]]
    #: In an example of boilerplate: how many rows have this rationale.
    repeats: int | None = omitted(None)
    #: In an example of a copy or a leak: the id of the row that it repeats, and where that is.
    match: str | None = omitted(None)
    match_at: str | None = omitted(None)
    #: In `per_row`: the kinds of this row's faults.
    findings: list[str] = omitted([])


class AuditFinding(Record):
    kind: str
    count: int
    share: float
    meaning: str
    advice: str
    examples: list[FlaggedRow]
    #: Of every row with this finding.
    ids: list[str]
    #: For copies and leaks: the id of the row that each of those repeats.
    matches: list[str] = omitted([])
    #: With `by`: the count for each value of that column.
    by: dict[str, int] = omitted({})


class ClassCounts(Record):
    rows: int
    #: Those whose rationale holds a negation.
    negation: int


class AnswerCounts(Record):
    """Every row is right, wrong or unchecked."""

    #: What the file was taken for: chains or rationales.
    kind: str
    #: gold or vote. None if there was nothing to check by.
    checked_by: str | None
    right: int
    wrong: int
    unchecked: int


class SelectionPreview(Record):
    """What `select --audit-only` does with the same options."""

    kept: int
    dropped: int
    reasons: dict[str, int]


class EveryRow(Record):
    """Which rows have which findings. Ids alone would not do, since a file may repeat them."""

    ids: list[str]
    #: For each kind, places in `ids`.
    findings: dict[str, list[int]]


class Audit(Reported):
    """What is wrong with the rationales: an `AuditFinding` for each kind that was found."""

    kind = "audit"
    bulky = ("per_row", "every_row")
    tables = ("findings", "classes", "by", "rows")

    data: str
    rows: int
    #: For having no label.
    dropped: int
    splits: dict[str, int]
    findings: list[AuditFinding]
    classes: dict[str, ClassCounts]
    #: With `by`: the rows for each value of that column.
    by: dict[str, int] | None
    #: The first rows of each finding.
    per_row: list[FlaggedRow]
    #: An audit saved by the first release lacks these.
    answers: AnswerCounts | None = omitted(None)
    select: SelectionPreview | None = omitted(None)
    every_row: EveryRow | None = omitted(None)

    def over(self, limits: float | Mapping[str, float]) -> list[AuditFinding]:
        """The findings whose share of the rows is above a limit: one for all faults, or by kind.

        The kind "" stands for all faults. A chain's naming its answer is none.
        """
        limits = check_limits(limits)
        if "" in limits:
            limits = {each.kind: limits[""] for each in self._faults()} | dict(limits)
        return [f for f in self.findings if f.share > limits.get(f.kind, 1)]

    def _faults(self) -> list[AuditFinding]:
        harmless = set(DESCRIPTIVE)
        if self.answers and self.answers.kind == "chains":
            harmless.add("names_answer")
        return [f for f in self.findings if f.kind in FINDINGS and f.kind not in harmless]

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        """Each row's id, and whether it has each kind of finding."""
        if not self.every_row:
            raise InputError("This audit was saved without its rows' ids. Run the audit again.")
        found = {kind: set(places) for kind, places in self.every_row.findings.items()}
        return [
            {"id": row_id} | {kind: place in places for kind, places in found.items()}
            for place, row_id in enumerate(self.every_row.ids)
        ]

    def _report(self) -> Report[Any]:
        return AuditReport(self)


def check_limits(limits: float | Mapping[str, float]) -> Mapping[str, float]:
    if not isinstance(limits, Mapping):
        limits = {"": limits}
    for kind, share in limits.items():
        if kind and kind not in FINDINGS:
            raise InputError(
                f"--fail-above: there is no kind {kind!r}. There are: {', '.join(FINDINGS)}."
            )
        if not 0 <= share <= 1:
            raise InputError(
                f"--fail-above takes a share from 0 to 1, such as 0.05, not {share:g}."
            )
    return limits


class AuditReport(Report[Audit]):
    def heading(self) -> str:
        splits = ", ".join(f"{count:,} {name}" for name, count in self.result.splits.items())
        within = f" ({splits})" if len(self.result.splits) > 1 else ""
        dropped = f"; {self.result.dropped:,} with no label dropped" if self.result.dropped else ""
        return f"{self.result.data}: {counted(self.result.rows, 'row')}{within}{dropped}"

    def verdict(self) -> str:
        worst = sorted(self.result._faults(), key=lambda finding: -finding.count)[:2]
        claims = [f"{f.meaning} in {counted(f.count, 'row')} ({f.share:.1%})." for f in worst]
        return " ".join(claims) or "The audit found no fault in these rationales."

    def sheets(self) -> list[Sheet]:
        findings = self.result.findings
        rows: list[list[Cell]] = [[f.kind, f.count, f.share, f.meaning, f.advice] for f in findings]
        classes: list[list[Cell]] = [
            [name, c.rows, c.rows / self.result.rows, c.negation / c.rows]
            for name, c in self.result.classes.items()
        ]
        sheets = [
            Sheet("findings", "Findings", ["kind", "rows", "share", "meaning", "what to do"], rows),
            Sheet(
                "classes",
                "Classes",
                ["class", "rows", "share", "with negation"],
                classes,
                "Where choices differ from row to row, a class is the answer's place among them.",
            ),
        ]
        if list(self.result.classes) == ["open"]:
            del sheets[1]
        if self.result.by:
            shares: list[list[Cell]] = [
                [n, rows, *(f.by[n] / rows for f in findings)] for n, rows in self.result.by.items()
            ]
            header = ["group", "rows", *(finding.kind for finding in findings)]
            sheets.append(Sheet("by", "Shares by group", header, shares))
        return sheets

    def text(self) -> str:
        parts = [self.heading(), *(textwrap.fill(t, 88) for t in (self.verdict(), *self._counts()))]
        faults = self.result._faults()
        for finding in self.result.findings:
            if finding.kind == "names_answer" and finding not in faults:
                continue
            lines = [
                f"{finding.kind}: {counted(finding.count, 'row')} ({finding.share:.1%})",
                textwrap.fill(f"{finding.meaning}. {finding.advice}", 86),
                *(_example(finding.kind, row) for row in finding.examples),
            ]
            parts.append("\n".join(lines).replace("\n", "\n  "))
        return "\n\n".join([*parts, *(sheet.text() for sheet in self.sheets()[1:])])

    def _counts(self) -> list[str]:
        plan, answers = self.result.select, self.result.answers
        if not (plan and answers):
            return []
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in plan.reasons.items())
        dropping = f" and drop {plan.dropped:,}: {reasons}" if reasons else ""
        return [
            f"{about_answers(answers)} `select --audit-only` would keep "
            f"{counted(plan.kept, 'row')}{dropping}."
        ]

    def plots(self) -> dict[str, Plot]:
        keys = ("value", "low", "high")
        rows = [(f.kind, dict.fromkeys(keys, f.share) | {"low": 0}) for f in self.result.findings]
        return {"findings": Plot(rows, "share of the rows")}

    def row_sheet(self) -> Sheet:
        findings = self.result.findings
        width = 3 if any(f.matches for f in findings) else 2
        rows: list[list[Cell]] = [
            [row_id, f.kind, match][:width]
            for f in findings
            for row_id, match in zip_longest(f.ids, f.matches)
        ]
        return Sheet("rows", "Rows", ["id", "finding", "match"][:width], rows)

    def page_rows(self) -> PageRows:
        def cells(row: FlaggedRow) -> list[Any]:
            rationale, answer = marked(row.rationale, row.marks), marked(row.answer, [])
            return [row.id, question_cell(row), answer, rationale, ", ".join(row.findings)]

        return {
            "columns": ["id", "question", "answer", "rationale", "findings"],
            "rows": [{"tags": [*r.findings, r.by], "cells": cells(r)} for r in self.result.per_row],
        }

    def notes(self) -> list[str]:
        return [
            *self._counts(),
            "The table holds the first rows of each finding. The JSON and CSV list every id.",
        ]


def about_answers(answers: AnswerCounts) -> str:
    counts = f"{answers.right:,} right, {answers.wrong:,} wrong, {answers.unchecked:,} unchecked"
    if answers.kind != "chains":
        return f"Taken for plain rationales, which need no conclusion (see --kind): {counts}."
    how = {"gold": "checked by their gold answers", "vote": "checked by a vote"}
    checked = how.get(answers.checked_by or "", "with nothing to check by")
    return f"Taken for chains, {checked}: {counts}."


def _example(kind: str, row: FlaggedRow) -> str:
    times = f" ({row.repeats:,} times)" if row.repeats else ""
    times += f" (same as {row.match}: {row.match_at})" if row.match else ""
    if kind == "broken":
        return row.question
    shows = FINDINGS[kind].shows if kind in FINDINGS else "rationale"
    texts = {
        "question": row.question,
        "answer": row.answer,
        "choices": " | ".join(row.choices),
    }
    text = " ".join(texts.get(shows, row.rationale).split())
    if shows in ("ending", "ending_and_gold"):
        gold = f" (gold: {row.answer[:30]})" if shows == "ending_and_gold" and row.answer else ""
        return f"{row.id}: {ending_of(text, 50)!r}{gold}"
    opening = f"{text[:70]}..." if len(text) > 70 else text
    return f"{row.id}: {opening!r}{times}"


def ending_of(text: str, characters: int) -> str:
    return f"...{text[-characters:]}" if len(text) > characters else text
