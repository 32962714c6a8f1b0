"""A result with a report: one offline page, and its figure and tables by themselves."""

import html
import os
from pathlib import Path
from typing import Any, ClassVar

from whyfor.core.errors import InputError
from whyfor.core.report.report import Report
from whyfor.core.results import Result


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
