"""A selection of rows, as it reads."""

from typing import Any

from whyfor.core.report.figures import Plot
from whyfor.core.report.reported import Reported, marked, question_cell
from whyfor.core.report.tables import Cell, Level, Sheet
from whyfor.core.report.text import counted, signed
from whyfor.data.cells import quoted
from whyfor.scoring.controls import FEWEST_ROWS
from whyfor.scoring.result import about_intervals
from whyfor.selecting.rule import REASONS

_VERDICTS = {
    "helped": "The selection helped: it beats a random draw of the same size, by {gain}.",
    "hurt": "The selection did not help: it is worse than a random draw of the same size ({gain}).",
    "no clear difference": "The selection did not help by these rows: it cannot be told from a "
    "random draw of the same size ({gain}).",
    "too few rows": f"Whether the selection helped takes {FEWEST_ROWS} rows to train on, and as "
    "many to test on, to say.",
}
_ROWS_ON_THE_PAGE = 1000


class Selection(Reported):
    """What `whyfor.select` returns. `per_row` has each row's score, and why it goes."""

    kind = "select"
    bulky = ("per_row",)
    tables = ("reasons", "verification", "rows")

    def _heading(self) -> str:
        judge = "the audit alone" if self["rule"]["audit_only"] else self["model"]
        return f"{self['data']}, judged by {judge}"

    def _verdict(self) -> str:
        rows = self["rows"]
        kept = f"Kept {rows['kept']:,} of {counted(rows['kept'] + rows['dropped'], 'row')}."
        if not (tested := self._record.get("verification")):
            return f"{kept} Whether that beats a random draw, --verify will tell."
        gain = signed(tested["kept_minus"]["random"])
        return f"{kept} {_VERDICTS[tested['verdict']].format(gain=gain)}"

    def _sheets(self) -> list[Sheet]:
        reasons: list[list[Cell]] = [[k, n, REASONS[k]] for k, n in self["reasons"].items()]
        sheets = [Sheet("reasons", "Dropped", ["reason", "rows", "meaning"], reasons)]
        if tested := self._record.get("verification"):
            rows: list[list[Cell]] = [
                [name, tested["rows"][name], Level(accuracy), tested["kept_minus"].get(name)]
                for name, accuracy in tested["accuracy"].items()
            ]
            note = (
                f"Each model learnt to reason and then answer. All were asked the same "
                f"{tested['rows']['eval']:,} questions, with no rationale."
            )
            header = ["set", "rows", "accuracy", "kept minus this"]
            sheets.append(Sheet("verification", "Trained on", header, rows, note))
        return sheets

    def _plots(self) -> dict[str, Plot]:
        total = self["rows"]["kept"] + self["rows"]["dropped"]
        shares = [
            (reason, {"value": count / total, "low": 0, "high": count / total})
            for reason, count in self["reasons"].items()
        ]
        plots = {"reasons": Plot(shares, "share of the rows")}
        if tested := self._record.get("verification"):
            gains = [(f"kept - {name}", gain) for name, gain in tested["kept_minus"].items()]
            return {"verification": Plot(gains, "gain in accuracy"), **plots}
        return plots

    def _row_sheet(self) -> Sheet:
        keys = ["id", "reason", "score", "fit", "help", "misleads"]
        return Sheet("rows", "Rows", keys, [[row[key] for key in keys] for row in self["per_row"]])

    def _page_rows(self) -> dict[str, Any]:
        def line(row: dict[str, Any]) -> dict[str, Any]:
            fate, texts = row["reason"] or "kept", (row["answer"], row["rationale"])
            cells = [row["id"], question_cell(row), *(marked(text, []) for text in texts)]
            return {"tags": [fate, row["by"]], "cells": [*cells, fate, row["score"]]}

        rows = self["per_row"]
        return {
            "columns": ["id", "question", "answer", "rationale", "fate", "score"],
            "rows": list(map(line, rows[:: -(-len(rows) // _ROWS_ON_THE_PAGE)])),
        }

    def _notes(self) -> list[str]:
        notes = []
        if self["out"]:
            notes.append(
                f"The kept rows are in {self['out']}, the others in {self['dropped_out']}."
            )
        if untouched := self["rows"]["untouched"]:
            notes.append(f"Validation and test rows are passed on as they are: {untouched:,}.")
        if faulty := self["kept_with_faults"]:
            notes.append(f"To keep so many, {counted(faulty, 'row')} with a fault had to stay.")
        if cut := self["truncated_ids"]:
            notes.append(f"Judged in part (--max-length): {len(cut):,} (ids {quoted(cut[:3], 2)}).")
        if tested := self._record.get("verification"):
            if cut := tested["truncated"]:
                notes.append(f"Chains cut for training (--target-length): {cut:,}.")
            if shared := tested["rows"]["also_in_training"]:
                notes.append(f"Test rows with a training row's question, left out: {shared:,}.")
            notes.append(about_intervals(tested))
        return notes
