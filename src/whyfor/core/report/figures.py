"""Estimates as dots with their intervals, or as curves."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

INK, ACCENT = "#1c2330", "#2563c9"
_MOST_ROWS = 40
#: In characters. A label longer than usual widens the figure.
_USUAL_LABEL, _LONGEST_LABEL = 34, 80
_HOLLOW = {"color": INK, "markerfacecolor": "none", "markersize": 5}


class Chart:
    axis: str

    def _draw(self, figure: Any) -> None:
        raise NotImplementedError

    def render(self, kind: str) -> bytes:
        """`kind` is svg or pdf. The same plot gives the same bytes."""
        import matplotlib
        from matplotlib.figure import Figure

        style: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": self.axis}
        style |= dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), INK)
        style |= {"xtick.color": INK, "ytick.color": INK, "pdf.fonttype": 42}
        with matplotlib.rc_context(style):
            figure = Figure(layout="constrained")
            self._draw(figure)
            output = io.BytesIO()
            undated = {"Date" if kind == "svg" else "CreationDate": None}
            figure.savefig(output, format=kind, transparent=True, metadata=undated)
        return output.getvalue()

    def inline(self) -> str:
        """Return SVG to put in a page, whose theme the colours then follow."""
        svg = self.render("svg").decode()
        svg = svg[svg.index("<svg") : svg.index("<metadata>")] + svg.split("</metadata>", 1)[1]
        return svg.replace(f": {INK}", ": var(--ink)").replace(f": {ACCENT}", ": var(--accent)")


@dataclass(frozen=True)
class Plot(Chart):
    """An estimate that has a `paper` value gets a hollow mark there."""

    rows: Sequence[tuple[str, Mapping[str, float]]]
    axis: str
    ceiling: float | None = None
    #: A band around zero, within which a score counts as none.
    margin: float | None = None

    def _draw(self, figure: Any) -> None:
        rows, papers = self.rows[:_MOST_ROWS], []
        labels = [_shortened(label) for label, _ in rows]
        widest = max([_USUAL_LABEL, *map(len, labels)])
        figure.set_size_inches(5.6 + 0.08 * (widest - _USUAL_LABEL), 0.85 + 0.32 * len(rows))
        axes = figure.subplots()
        for place, (_, found) in enumerate(rows):
            axes.plot([found["low"], found["high"]], [place] * 2, color=ACCENT, linewidth=2)
            axes.plot(found["value"], place, "o", color=ACCENT)
            if found.get("paper") is not None:
                papers = axes.plot(found["paper"], place, "D", **_HOLLOW)
        if papers:
            figure.legend(papers, ["the paper's"], loc="outside upper right", frameon=False)
        axes.axvline(0, color=INK, linewidth=0.8)
        if self.margin:
            axes.axvspan(-self.margin, self.margin, color=INK, alpha=0.09, linewidth=0)
        if self.ceiling is not None:
            axes.axvline(self.ceiling, color=INK, linewidth=0.8, linestyle="--")
            axes.text(self.ceiling, -0.65, "ceiling", ha="center", va="bottom", fontsize=9)
        axes.set_yticks(range(len(rows)), labels)
        cut = (
            f" (the first {len(rows)} of {len(self.rows):,})" if len(rows) < len(self.rows) else ""
        )
        axes.set(ylim=(max(len(rows), 1) - 0.4, -0.6), xlabel=self.axis + cut)
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=5)
        axes.spines[["top", "right", "left"]].set_visible(False)


def _shortened(label: str) -> str:
    """Shorten a label in its middle, since its end is what tells the rows of one file apart."""
    line, start = " ".join(label.split()), _LONGEST_LABEL // 4
    if len(line) <= _LONGEST_LABEL:
        return line
    return f"{line[:start]}…{line[start + 1 - _LONGEST_LABEL :]}"
