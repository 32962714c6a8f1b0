"""A result laid out as titled tables, which the terminal, the page, CSV and LaTeX all render."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whyfor.core.spreadsheets import inert

#: Text, a count, a share or score, or an estimate.
Cell = str | int | float | Mapping[str, float] | None

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}


class Level(dict[str, float]):
    """An estimate that is no gain or loss, and so is shown without a plus."""

    @classmethod
    def of(cls, estimate: Mapping[str, float] | None) -> "Level | None":
        return None if estimate is None else cls(estimate)


@dataclass(frozen=True)
class Sheet:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    #: How to read it. The page shows this, and the terminal does not.
    note: str = ""

    def text(self) -> str:
        rows = [[f"  {shown(row[0])}", *map(shown, row[1:])] for row in self.rows]
        return table([[self.title, *self.header[1:]], *rows])

    def estimates(self) -> list[tuple[str, Mapping[str, float]]]:
        """Each row's label and estimate, for a figure."""
        found = []
        for row in self.rows:
            cells = [
                (h, c) for h, c in zip(self.header, row, strict=True) if isinstance(c, Mapping)
            ]
            found += [(f"{row[0]}: {h}" if len(cells) > 1 else str(row[0]), c) for h, c in cells]
        return found

    def write_csv(self, path: Path) -> None:
        spread = [
            any(isinstance(row[i], Mapping) for row in self.rows) for i in range(len(self.header))
        ]
        header = [
            name + part
            for name, wide in zip(self.header, spread, strict=True)
            for part in (("", " low", " high") if wide else ("",))
        ]
        rows = [
            [value for cell, wide in zip(row, spread, strict=True) for value in _values(cell, wide)]
            for row in self.rows
        ]
        # The mark tells Excel that the file is UTF-8.
        with path.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
            csv.writer(file).writerows(map(_inert, row, header) for row in [header, *rows])

    def latex(self) -> str:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows])
        opening = rf"\begin{{tabular}}{{{'l' * len(self.header)}}}"
        lines = [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([f"% {_latex(self.title)} (needs booktabs)", *lines, ""])


def shown(cell: Cell) -> str:
    if isinstance(cell, Mapping):
        return signed(cell).replace("+", "" if isinstance(cell, Level) else "+")
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return f"{cell:,}" if isinstance(cell, int) else cell or ""


def _values(cell: Cell, wide: bool) -> list[Any]:
    if isinstance(cell, Mapping):
        return [cell["value"], cell["low"], cell["high"]]
    return [cell, None, None] if wide else [cell]


def _inert(value: Any, column: str) -> Any:
    """An id is spelled as in a copy of the rows, so that the two files join."""
    return inert(value, is_copy=column == "id") if isinstance(value, str) else value


def _latex(cell: Cell) -> str:
    if isinstance(cell, Mapping):
        return f"${shown(cell).replace(' ', '$ $', 1)}$"
    return "".join(_LATEX.get(character, character) for character in " ".join(shown(cell).split()))


def signed(estimate: Mapping[str, float]) -> str:
    return f"{estimate['value']:+.3f} [{estimate['low']:+.3f}, {estimate['high']:+.3f}]"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Left-aligned columns. A short row leaves its last cells empty."""
    widths = [max(len(r[i]) for r in rows if i < len(r)) for i in range(max(map(len, rows)))]
    padded = ("  ".join(cell.ljust(w) for cell, w in zip(r, widths, strict=False)) for r in rows)
    return "\n".join(line.rstrip() for line in padded)
