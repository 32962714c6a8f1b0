"""What `whyfor.explain` returns."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from whyfor.core.records import Record
from whyfor.core.report.tables import counted
from whyfor.core.results import Result


class ExplainedExample(Record):
    question: str
    rationale: str


class Explained(Result):
    """Paths of a graph, written as a rationale for each row."""

    kind = "explain"
    bulky = ("rationales",)

    data: str
    #: The copy of the rows, and its column of rationales.
    out: str | None
    column: str
    #: walks (a model's) or choices (the best path to each).
    method: str
    rows: int
    #: Rows with no path, whose rationale is empty.
    no_paths: int
    examples: list[ExplainedExample]
    #: A text for each row, in file order.
    rationales: list[str]

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [{self.column: text} for text in self.rationales]

    def _text(self) -> str:
        where = f", in the column {self.column!r} of {self.out}" if self.out else ""
        parts = [
            f"Explained {counted(self.rows, 'row')} of {self.data}{where}. "
            f"With no path, and so left empty: {self.no_paths:,}."
        ]
        for row in self.examples:
            told = textwrap.fill(row.rationale, 88, initial_indent="  ", subsequent_indent="  ")
            parts.append(f"{textwrap.fill(row.question, 88)}\n{told}")
        return "\n\n".join(parts)
