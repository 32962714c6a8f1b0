"""A TREU score, as it reads."""

from collections.abc import Mapping
from typing import Any

from whyfor.core.report.figures import Plot
from whyfor.core.report.reported import Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Sheet
from whyfor.core.report.text import counted
from whyfor.scoring.controls import FEWEST_GROUPS, FEWEST_ROWS
from whyfor.scoring.record import log_prob_gain
from whyfor.scoring.treu import BB, BI, IB, II

_VERDICTS = {
    "helps": "These rationales help, and no leak is shown",
    "leaks": "These rationales {leak}, and no help beyond that is shown",
    "helps and leaks": "These rationales {leak}, and they also hold real help",
    "no effect": "These rationales neither help nor {leak}",
    "inconclusive": "Inconclusive: these rows show neither help nor a leak, nor rule them out",
}


def heading(record: Mapping[str, Any]) -> str:
    rows = record["rows"]
    dropped = (
        f"; {counted(rows['dropped'], 'row')} with no label dropped" if rows["dropped"] else ""
    )
    return (
        f"{record['data']} with {record['model']}: {counted(rows['train'], 'training row')}, "
        f"{counted(rows['eval'], 'evaluation row')}, "
        f"{counted(len(record['seeds']), 'seed')}{dropped}"
    )


def about_intervals(record: Mapping[str, Any]) -> str:
    if len(record["seeds"]) > 1:
        return "Intervals are 95%, over rows and seeds."
    return "Intervals are 95% over rows, and leave out how seeds vary (try --seeds 3)."


def rationale_cell(row: dict[str, Any]) -> dict[str, Any]:
    sealed = f"Sealed: {row['sealed'] or '(nothing is left)'}" if "sealed" in row else None
    return marked(row["rationale"], row["marks"], sealed)


def row_sheet(rows: list[dict[str, Any]], seeds: list[int], *more: str) -> Sheet:
    """A line for each row and seed, with each setting's prediction and gold log-probability."""
    keys = [*more, "id", "by", "question", "answer", "rationale", "sealed", "effect"]
    keys = [key for key in keys if any(row.get(key) for row in rows)]
    settings = dict.fromkeys(name for row in rows for name in row["settings"])
    measures = [(name, measure) for name in settings for measure in ("predicted", "log_prob")]
    lines = [
        [row.get(key) for key in keys]
        + [seed]
        + [row["settings"][n][m][index] if n in row["settings"] else None for n, m in measures]
        for row in rows
        for index, seed in enumerate(seeds)
    ]
    return Sheet("rows", "Rows", [*keys, "seed", *map(" ".join, measures)], lines)


class Score(Reported):
    """What `whyfor.score` returns."""

    kind = "score"
    bulky = ("per_row",)
    tables = ("accuracy", "treu", "classes", "by", "controls", "rows")

    def _heading(self) -> str:
        return heading(self._record)

    def _verdict(self) -> str:
        treu = self["treu"]
        if "verdict" in self._record:
            # With fixed labels, a fair reason may reveal its label as surely as naming it does.
            leak = "reveal the label by themselves" if self["labels"] else "give the answer away"
            opening = _VERDICTS[self["verdict"]].format(leak=leak)
            if not self["controls"]["enough_rows"]:
                opening = (
                    f"Inconclusive: a verdict needs {FEWEST_ROWS} rows to train on, "
                    f"and as many to score in {FEWEST_GROUPS} or more groups"
                )
            sealed = self["sealed"]["value"]
            return f"{opening}. TREU is {treu['value']:+.2f}; sealed, it is {sealed:+.2f}."
        figure = f"TREU {treu['value']:+.2f} of a possible {self['ceiling']:.2f}"
        if treu["low"] > 0:
            return (
                f"The model does better with these rationales ({figure}). "
                "Whether by reasons or by leaked answers, --controls will tell."
            )
        if treu["high"] < 0:
            return f"On balance the model does worse with these rationales ({figure})."
        return f"On balance these rationales make no clear difference to the model ({figure})."

    def _sheets(self) -> list[Sheet]:
        accuracy = self["accuracy"]
        accuracies: list[list[Cell]] = [
            ["Baseline model", accuracy[BB], accuracy[IB]],
            ["Infusion model", accuracy[BI], accuracy[II]],
        ]
        if third := self._record.get("self_rationalization"):
            accuracies.append(["Self-rationalizing model", third["accuracy"]["value"], None])
        sheets = [
            Sheet(
                "accuracy",
                "Accuracy",
                ["model", "asked without rationale", "asked with rationale"],
                accuracies,
                "The Baseline model was tuned without rationales, the Infusion model with them.",
            ),
            Sheet(
                "treu",
                "TREU",
                ["part", "score"],
                [
                    ["total", self["treu"]],
                    ["fine-tuned with them", self["parts"]["fine_tuning"]],
                    ["only shown them (Simulatability)", self["simulatability"]],
                    ["ceiling", self["ceiling"]],
                ],
                "Two gains in accuracy over the Baseline model without rationales, and their sum. "
                "An easy task has a low ceiling.",
            ),
        ]
        if not self._is_open():
            sheets.append(self._class_sheet())
        if "by" in self._record:
            sheets.append(
                Sheet("by", "TREU by group", ["group", "score"], list(self["by"].items()))
            )
        return [*sheets, self._control_sheet()] if "controls" in self._record else sheets

    def _is_open(self) -> bool:
        return not self["labels"] and list(self["by_class"]) == ["open"]

    def _class_sheet(self) -> Sheet:
        title = "TREU by class" if self["labels"] else "TREU by the answer's place"
        rows = [[name, e, self["class_rows"][name]] for name, e in self["by_class"].items()]
        note = "Weighted by their rows, these sum to the total."
        return Sheet("classes", title, ["class", "score", "rows"], rows, note)

    def _control_sheet(self) -> Sheet:
        controls = self["controls"]
        return Sheet(
            "controls",
            "Help or leak",
            ["measure", "score"],
            [
                ["sealed TREU", self["sealed"]],
                ["leak", controls["leak"]],
                ["TREU of the bare answer", controls["treu"]["bare answer"]],
                ["LAS", controls["las"]],
                ["information (nats)", controls["information"]],
                ["accuracy of picking the named choice", controls["naming_accuracy"]["value"]],
            ],
            "Sealed TREU is the help that remains when every choice is hidden. The leak is the "
            f"fine-tuned gain that sealing takes away. Within {controls['margin']} of zero, "
            "either counts as none.",
        )

    def _plots(self) -> dict[str, Plot]:
        rows = [
            ("TREU", self["treu"]),
            ("fine-tuned with them", self["parts"]["fine_tuning"]),
            ("only shown them", self["simulatability"]),
        ]
        controls = self._record.get("controls")
        if controls:
            rows += [
                ("bare answer", controls["treu"]["bare answer"]),
                ("sealed TREU", self["sealed"]),
            ]
        return {
            "treu": Plot(
                rows, "gain in accuracy", self["ceiling"], controls and controls["margin"]
            ),
            "classes": Plot(self._class_sheet().estimates(), "TREU"),
        }

    def _row_sheet(self) -> Sheet:
        return row_sheet(self["per_row"], self["seeds"])

    def _page_rows(self) -> dict[str, Any]:
        def cells(row: dict[str, Any]) -> list[Any]:
            without, given = row["settings"][BB], row["settings"][II]
            gain = log_prob_gain(row)
            answered = f"without: {without['predicted'][0]}\nwith: {given['predicted'][0]}"
            answer = marked(row["answer"], [], answered)
            return [row["id"], question_cell(row), answer, rationale_cell(row), row["effect"], gain]

        return {
            "columns": ["id", "question", "answer", "rationale", "effect", "log-prob gain"],
            "rows": [{"tags": [r["effect"], r["by"]], "cells": cells(r)} for r in self["per_row"]],
        }

    def _notes(self) -> list[str]:
        notes = [about_intervals(self._record)]
        if cut := sum(self["truncated"].values()):
            notes.append(f"{counted(cut, 'rationale')} had to be cut.")
        if unmatched := [f"{n} in {k}" for k, n in self._record.get("unmatched", {}).items() if n]:
            notes.append(f"Outputs that match no choice count as wrong: {', '.join(unmatched)}.")
        return [*notes, self["signature"]]
