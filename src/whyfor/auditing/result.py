"""An audit, as it reads."""

import textwrap
from collections.abc import Mapping
from typing import Any

from whyfor.auditing.findings import DESCRIPTIVE, FINDINGS
from whyfor.core.errors import InputError
from whyfor.core.report.figures import Plot
from whyfor.core.report.reported import Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Sheet
from whyfor.core.report.text import counted


class Audit(Reported):
    """What `whyfor.audit` returns."""

    kind = "audit"
    bulky = ("per_row",)
    tables = ("findings", "classes", "by", "rows")

    def over(self, limits: float | Mapping[str, float]) -> list[dict[str, Any]]:
        """The findings whose share of the rows is above a limit: one for all faults, or by kind."""
        limits = check_limits(limits)
        return [f for f in self["findings"] if f["share"] > limits.get(f["kind"], 1)]

    def _heading(self) -> str:
        splits = ", ".join(f"{count:,} {name}" for name, count in self["splits"].items())
        within = f" ({splits})" if len(self["splits"]) > 1 else ""
        dropped = f"; {self['dropped']:,} with no label dropped" if self["dropped"] else ""
        return f"{self['data']}: {counted(self['rows'], 'row')}{within}{dropped}"

    def _verdict(self) -> str:
        faults = [f for f in self["findings"] if f["kind"] not in DESCRIPTIVE]
        worst = sorted(faults, key=lambda finding: -finding["count"])[:2]
        claims = [
            f"{f['meaning']} in {counted(f['count'], 'row')} ({f['share']:.1%})." for f in worst
        ]
        return " ".join(claims) or "The audit found no fault in these rationales."

    def _sheets(self) -> list[Sheet]:
        findings = self["findings"]
        rows = [[f["kind"], f["count"], f["share"], f["meaning"], f["advice"]] for f in findings]
        classes: list[list[Cell]] = [
            [name, c["rows"], c["rows"] / self["rows"], c["negation"] / c["rows"]]
            for name, c in self["classes"].items()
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
        if list(self["classes"]) == ["open"]:
            del sheets[1]
        if self["by"]:
            shares = [
                [n, rows, *(f["by"][n] / rows for f in findings)] for n, rows in self["by"].items()
            ]
            header = ["group", "rows", *(finding["kind"] for finding in findings)]
            sheets.append(Sheet("by", "Shares by group", header, shares))
        return sheets

    def _text(self) -> str:
        parts = [self._heading(), textwrap.fill(self._verdict(), 88)]
        for finding in self["findings"]:
            lines = [
                f"{finding['kind']}: {counted(finding['count'], 'row')} ({finding['share']:.1%})",
                textwrap.fill(f"{finding['meaning']}. {finding['advice']}", 86),
                *(_example(finding["kind"], row) for row in finding["examples"]),
            ]
            parts.append("\n".join(lines).replace("\n", "\n  "))
        return "\n\n".join([*parts, *(sheet.text() for sheet in self._sheets()[1:])])

    def _plots(self) -> dict[str, Plot]:
        keys = ("value", "low", "high")
        rows = [(f["kind"], dict.fromkeys(keys, f["share"]) | {"low": 0}) for f in self["findings"]]
        return {"findings": Plot(rows, "share of the rows")}

    def _row_sheet(self) -> Sheet:
        rows = [[row_id, f["kind"]] for f in self["findings"] for row_id in f["ids"]]
        return Sheet("rows", "Rows", ["id", "finding"], rows)

    def _page_rows(self) -> dict[str, Any]:
        def cells(row: dict[str, Any]) -> list[Any]:
            rationale, answer = marked(row["rationale"], row["marks"]), marked(row["answer"], [])
            return [row["id"], question_cell(row), answer, rationale, ", ".join(row["findings"])]

        return {
            "columns": ["id", "question", "answer", "rationale", "findings"],
            "rows": [
                {"tags": [*r["findings"], r["by"]], "cells": cells(r)} for r in self["per_row"]
            ],
        }

    def _notes(self) -> list[str]:
        return ["The table holds the first rows of each finding. The JSON and CSV list every id."]


def check_limits(limits: float | Mapping[str, float]) -> Mapping[str, float]:
    if not isinstance(limits, Mapping):
        limits = {kind: limits for kind in FINDINGS if kind not in DESCRIPTIVE}
    for kind, share in limits.items():
        if kind not in FINDINGS:
            raise InputError(
                f"--fail-above: there is no kind {kind!r}. There are: {', '.join(FINDINGS)}."
            )
        if not 0 <= share <= 1:
            raise InputError(
                f"--fail-above takes a share from 0 to 1, such as 0.05, not {share:g}."
            )
    return limits


def _example(kind: str, row: dict[str, Any]) -> str:
    times = f" ({row['repeats']:,} times)" if "repeats" in row else ""
    shows = FINDINGS[kind].shows
    texts = {
        "question": row["question"],
        "answer": row["answer"],
        "choices": " | ".join(row["choices"]),
    }
    text = " ".join(texts.get(shows, row["rationale"]).split())
    if shows in ("ending", "ending_and_gold"):
        gold = f" (gold: {row['answer'][:30]})" if shows == "ending_and_gold" else ""
        return f"{row['id']}: {'...' * (len(text) > 50) + text[-50:]!r}{gold}"
    return f"{row['id']}: {text[:70] + '...' * (len(text) > 70)!r}{times}"
