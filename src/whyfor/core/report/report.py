"""How a result reads and is saved: as text, as one offline page, and as figures and tables."""

import html
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NotRequired, TypedDict, TypeVar

from whyfor.core.errors import InputError
from whyfor.core.records import Record
from whyfor.core.report.figures import Chart
from whyfor.core.report.tables import Sheet, shown
from whyfor.core.results import Result

Shown = TypeVar("Shown", bound=Result)


class Marked(TypedDict):
    """A text in pieces, of which every second one is marked."""

    pieces: list[str]
    #: A quieter line below it.
    below: str | None
    tag: NotRequired[str]


class PageRow(TypedDict):
    #: The page can filter by each of these.
    tags: list[str]
    cells: Sequence[str | float | Marked | None]


class PageRows(TypedDict):
    """The table at the end of a page, as its script reads it."""

    columns: list[str]
    rows: list[PageRow]
    #: Numbers are shown with a plus, unless this is false.
    signed: NotRequired[bool]


@dataclass(frozen=True)
class Exhibit:
    """Answers on show: each one's drawing, and its gold answer from `marked`."""

    title: str
    answers: list[tuple[str, Marked]]


class Report(Generic[Shown]):
    """A subclass lays out one kind of result. It computes no figure."""

    marking = "Where a rationale names the answer, it is"

    def __init__(self, result: Shown) -> None:
        self.result = result

    def heading(self) -> str:
        raise NotImplementedError

    def verdict(self) -> str:
        raise NotImplementedError

    def caveats(self) -> list[str]:
        """What must be read with the verdict, and is too long for a headline."""
        return []

    def sheets(self) -> list[Sheet]:
        raise NotImplementedError

    def plots(self) -> Mapping[str, Chart]:
        """Return each chart under its sheet's name. The first is the result's own figure."""
        raise NotImplementedError

    def row_sheet(self) -> Sheet:
        raise NotImplementedError

    def page_rows(self) -> PageRows | None:
        return None

    def exhibits(self) -> list[Exhibit]:
        return []

    def notes(self) -> list[str]:
        return []

    def text(self) -> str:
        from textwrap import fill

        sheets = [sheet.text() for sheet in self.sheets() if sheet.rows]
        verdict = fill(" ".join([self.verdict(), *self.caveats()]), 88)
        parts = [self.heading(), verdict, *sheets, "\n".join(self.notes())]
        return "\n\n".join(filter(None, parts))

    def page(self) -> str:
        import jinja2

        loader = jinja2.PackageLoader("whyfor.core.report")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        environment.filters["shown"] = shown
        return environment.get_template("report.html").render(
            kind=self.result.kind,
            heading=self.heading(),
            verdict=self.verdict(),
            caveats=self.caveats(),
            warnings=self.result.warnings,
            sheets=self.sheets(),
            plots={name: plot.inline() for name, plot in self.plots().items()},
            exhibits=self.exhibits(),
            marking=self.marking,
            table=self.page_rows(),
            notes=self.notes(),
        )


def marked(text: str, spans: list[list[int]], below: str | None = None) -> Marked:
    pieces, position = [], 0
    for start, end in sorted(spans):
        start = max(start, position)
        pieces += [text[position:start], text[start:end]]
        position = max(end, position)
    return {"pieces": [*pieces, text[position:]], "below": below}


def question_cell(row: Record) -> Marked:
    return marked(row["question"], [], " · ".join(row["choices"]))


class Reported(Result):
    suffixes = (".html", ".json", ".csv", ".tex", ".pdf", ".svg")
    #: The names that its tables can have.
    tables: ClassVar[tuple[str, ...]]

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
        report = self._report()
        sheets = {sheet.name: sheet for sheet in (*report.sheets(), report.row_sheet())}
        if table and table not in sheets:
            raise InputError(f"There is no table {table!r} here. There are: {', '.join(sheets)}.")
        with self._replacing(path) as draft:
            if suffix == ".csv":
                sheets[table or "rows"].write_csv(draft)
            else:
                chosen = [sheets[table]] if table else report.sheets()
                draft.write_text("\n".join(sheet.latex() for sheet in chosen), encoding="utf-8")
        return None

    def _report(self) -> Report[Any]:
        raise NotImplementedError

    def _text(self) -> str:
        return self._report().text()

    def _page(self) -> str:
        return self._report().page()

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width:100%;height:720px;border:0" '
            f'srcdoc="{html.escape(self._page())}"></iframe>'
        )

    def _export(self, path: Path, suffix: str) -> None:
        if suffix == ".html":
            path.write_text(self._page(), encoding="utf-8", errors="replace")
        else:
            path.write_bytes(next(iter(self._report().plots().values())).render(suffix[1:]))
