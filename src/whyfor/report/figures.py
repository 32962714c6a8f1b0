"""Estimates as dots with their intervals."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_INK, _ACCENT = "#1c2330", "#2563c9"
_MOST_ROWS = 40


@dataclass(frozen=True)
class Plot:
    rows: Sequence[tuple[str, Mapping[str, float]]]
    axis: str
    ceiling: float | None = None
    #: A band around zero, within which a score counts as none.
    margin: float | None = None

    def render(self, kind: str) -> bytes:
        """`kind` is svg or pdf. The same plot gives the same bytes."""
        import matplotlib
        from matplotlib.figure import Figure

        rows = self.rows[:_MOST_ROWS]
        style: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": self.axis}
        style |= dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), _INK)
        style |= {"xtick.color": _INK, "ytick.color": _INK, "pdf.fonttype": 42}
        with matplotlib.rc_context(style):
            figure = Figure(figsize=(5.6, 0.85 + 0.32 * len(rows)), layout="constrained")
            axes = figure.subplots()
            for place, (_, found) in enumerate(rows):
                axes.plot([found["low"], found["high"]], [place] * 2, color=_ACCENT, linewidth=2)
                axes.plot(found["value"], place, "o", color=_ACCENT)
            axes.axvline(0, color=_INK, linewidth=0.8)
            if self.margin:
                axes.axvspan(-self.margin, self.margin, color=_INK, alpha=0.09, linewidth=0)
            if self.ceiling is not None:
                axes.axvline(self.ceiling, color=_INK, linewidth=0.8, linestyle="--")
                axes.text(self.ceiling, -0.65, "ceiling", ha="center", va="bottom", fontsize=9)
            labels = (textwrap.wrap(label, 34, max_lines=1, placeholder="…") for label, _ in rows)
            axes.set_yticks(range(len(rows)), ["".join(label) for label in labels])
            axes.set(ylim=(max(len(rows), 1) - 0.4, -0.6), xlabel=self.axis)
            axes.tick_params(axis="y", length=0)
            axes.locator_params(axis="x", nbins=5)
            axes.spines[["top", "right", "left"]].set_visible(False)
            output = io.BytesIO()
            undated = {"Date" if kind == "svg" else "CreationDate": None}
            figure.savefig(output, format=kind, transparent=True, metadata=undated)
        return output.getvalue()

    def inline(self) -> str:
        """For a page: the colours follow its theme."""
        svg = self.render("svg").decode()
        svg = svg[svg.index("<svg") : svg.index("<metadata>")] + svg.split("</metadata>", 1)[1]
        return svg.replace(f": {_INK}", ": var(--ink)").replace(f": {_ACCENT}", ": var(--accent)")
