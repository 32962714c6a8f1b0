"""A result with a report: one offline page, and its figure and tables by themselves."""

import html
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from whyfor.core.errors import InputError
from whyfor.core.files import replacing
from whyfor.core.report.figures import Chart
from whyfor.core.report.tables import Sheet, shown
from whyfor.core.results import Result


@dataclass(frozen=True)
class Exhibit:
    """Answers on show: each one's drawing, and its gold answer from `marked`."""

    title: str
    answers: list[tuple[str, dict[str, Any]]]


class Reported(Result):
    suffixes = (".html", ".json", ".csv", ".tex", ".pdf", ".svg")
    #: The names that its tables can have.
    tables: ClassVar[tuple[str, ...]]
    _marking = "Where a rationale names the answer, it is"

    def save(self, path: str | os.PathLike[str], table: str | None = None) -> None:
        """Write the record (.json), report (.html), figure (.pdf, .svg) or tables (.csv, .tex).

        Unless `table` names one, CSV holds the table of rows, and LaTeX all the others.
        """
        self.check_target(path)
        suffix = Path(path).suffix.lower()
        if suffix not in (".csv", ".tex"):
            if table:
                raise InputError("--table chooses a table for a .csv or .tex file.")
            return super().save(path)
        sheets = {sheet.name: sheet for sheet in (*self._sheets(), self._row_sheet())}
        if table and table not in sheets:
            raise InputError(f"There is no table {table!r} here. There are: {', '.join(sheets)}.")
        with replacing(Path(path)) as draft:
            if suffix == ".csv":
                sheets[table or "rows"].write_csv(draft)
            else:
                chosen = [sheets[table]] if table else self._sheets()
                draft.write_text("\n".join(sheet.latex() for sheet in chosen), encoding="utf-8")
        return None

    def _heading(self) -> str:
        raise NotImplementedError

    def _verdict(self) -> str:
        raise NotImplementedError

    def _sheets(self) -> list[Sheet]:
        raise NotImplementedError

    def _plots(self) -> Mapping[str, Chart]:
        """By the name of the sheet that each goes with. The first is the result's own figure."""
        raise NotImplementedError

    def _row_sheet(self) -> Sheet:
        raise NotImplementedError

    def _page_rows(self) -> dict[str, Any] | None:
        """`columns`, and `rows` of `tags` and `cells`. A cell is text, a number or `marked`."""
        return None

    def _exhibits(self) -> list[Exhibit]:
        return []

    def _notes(self) -> list[str]:
        return []

    def _text(self) -> str:
        from textwrap import fill

        sheets = [sheet.text() for sheet in self._sheets()]
        parts = [self._heading(), fill(self._verdict(), 88), *sheets, "\n".join(self._notes())]
        return "\n\n".join(filter(None, parts))

    def _page(self) -> str:
        import jinja2

        loader = jinja2.PackageLoader("whyfor.core.report")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        environment.filters["shown"] = shown
        return environment.get_template("report.html").render(
            kind=self.kind,
            heading=self._heading(),
            verdict=self._verdict(),
            sheets=self._sheets(),
            plots={name: plot.inline() for name, plot in self._plots().items()},
            exhibits=self._exhibits(),
            marking=self._marking,
            table=self._page_rows(),
            notes=self._notes(),
        )

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width:100%;height:720px;border:0" '
            f'srcdoc="{html.escape(self._page())}"></iframe>'
        )

    def _export(self, path: Path, suffix: str) -> None:
        if suffix == ".html":
            path.write_text(self._page(), encoding="utf-8", errors="replace")
        else:
            path.write_bytes(next(iter(self._plots().values())).render(suffix[1:]))


def marked(text: str, spans: list[list[int]], below: str | None = None) -> dict[str, Any]:
    """Text in pieces of which every second one is marked, and a quieter line below it."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        start = max(start, position)
        pieces += [text[position:start], text[start:end]]
        position = max(end, position)
    return {"pieces": [*pieces, text[position:]], "below": below}


def question_cell(row: dict[str, Any]) -> dict[str, Any]:
    return marked(row["question"], [], " · ".join(row["choices"]))
