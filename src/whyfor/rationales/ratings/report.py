"""Agreement with ratings, as it reads in the reports of `validate` and `select`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from whyfor.core.report.figures import INK, Chart
from whyfor.core.report.report import Marked, marked
from whyfor.core.report.tables import Cell, Level, Sheet, counted, shown, signed
from whyfor.data.examples import Example
from whyfor.rationales.audit.naming import answer_spans
from whyfor.rationales.ratings.agreement import KEPT_SHARES
from whyfor.rationales.ratings.result import Learning, PrecisionBound, RatingCounts, SignalAgreement

_RIVALS = {"chance": ":", "length": "--", "-length": "-."}
#: Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MORE = {
    "yes": "More ratings would still help",
    "no": "More ratings would add little",
    "cannot tell": "We cannot tell whether more ratings would help",
}


def best_first(agreement: Mapping[str, SignalAgreement]) -> list[str]:
    """Order the signals that have figures, without chance and length."""
    gains = {name: each.over_chance for name, each in agreement.items() if name not in _RIVALS}
    known = {name: gain.value for name, gain in gains.items() if gain}
    return sorted(known, key=lambda name: -known[name])


def verdict_on(found: SignalAgreement) -> str:
    """Say what the paired intervals allow."""
    if not (found.over_chance and found.over_length and found.auroc):
        return "no figures"
    if found.auroc.high < 0.5:
        return "worse than chance"
    # Average precision runs a little above the share of good rows even for a random order.
    if found.over_chance.low <= 0 or found.auroc.low <= 0.5:
        return "not shown to beat chance"
    return "beats chance and length" if found.over_length.low > 0 else "beats chance"


def agreement_sheet(agreement: Mapping[str, SignalAgreement]) -> Sheet:
    rows: list[list[Cell]] = [
        [name, *map(Level.of, (each.average_precision, each.auroc, each.correlation))]
        for name, each in agreement.items()
    ]
    note = (
        "Average precision is at finding the good rows. Rank correlation is Spearman's, with the "
        "ratings themselves. The 95% intervals draw whole questions. The signal length prefers "
        "short rows, and -length long ones."
    )
    header = ["signal", "average precision", "AUROC", "rank correlation"]
    return Sheet("agreement", "Agreement", header, rows, note)


def rationale_cell(row: Any) -> Marked:
    """Show the rationale of a selected or validated row, with the answer marked."""
    example = Example("", row.question, tuple(row.choices), row.answer, row.rationale, "")
    can_mark = row.answer and (not row.choices or row.answer in row.choices)
    return marked(row.rationale, answer_spans(example) if can_mark else [])


def curve_sheet(learning: Learning) -> Sheet:
    rows: list[list[Cell]] = [[point.ratings, point.average_precision] for point in learning.curve]
    note = "Cross-validated by question, on all the rated rows."
    return Sheet("curve", "Learnt from", ["ratings", "average precision"], rows, note)


def about_ratings(counts: RatingCounts) -> str:
    said = (
        f"{counts.data}: {counted(counts.rated, 'rated row')} on "
        f"{counted(counts.questions, 'question')}, of which {counts.good:,} are good "
        f"({counts.line})."
    )
    if counts.missing:
        said += f" With no rating: {counts.missing:,}."
    if counts.broken:
        said += f" Not readable: {counts.broken:,}."
    return said


def about_learning(learning: Learning) -> str:
    found, chance = learning.agreement["learned"], learning.ratings.good / learning.ratings.rated
    return (
        f"On rated questions that it had not seen, what was learnt has an average precision of "
        f"{shown(Level.of(found.average_precision))}, where chance has {chance:.3f}: "
        f"{verdict_on(found)}."
    )


def about_more_ratings(learning: Learning) -> str:
    gain = signed(learning.last_doubling)
    return f"{_MORE[learning.more_would_help]}: their second half added {gain}."


def about_precision(bound: PrecisionBound) -> tuple[str, str]:
    """Say what precision is promised, and on what grounds."""
    if bound.threshold is None:
        return (
            f"No rows can be promised at a precision of {bound.target:g}. Lower "
            "--precision-target, or rate more rows.",
            f"The best-scored rated rows promise {int(100 * bound.lower_bound) / 100:.2f} at "
            f"most. It takes at least {bound.fewest_good:,} good rows at the top, of different "
            "questions, with no bad one among them.",
        )
    return (
        f"At least {100 * bound.target:g}% of the kept rows should be good.",
        f"From the score {bound.threshold:.3f} up, {bound.good:,} of {bound.rated:,} rated "
        "rows are good. The promise holds if those were drawn at random from rows like these.",
    )


@dataclass(frozen=True)
class KeptPrecision(Chart):
    """The share of good rows among those kept, against the share that is kept."""

    agreement: Mapping[str, SignalAgreement]
    axis: str = "share of the kept rows that are good"

    def _draw(self, figure: Any) -> None:
        figure.set_size_inches(4.4, 4.2)
        axes = figure.subplots()
        best = zip(best_first(self.agreement), _COLOURS, strict=False)
        styles: dict[str, Any] = {name: {"color": colour} for name, colour in best}
        for name in filter(self.agreement.__contains__, _RIVALS):
            styles[name] = {"color": INK, "linestyle": _RIVALS[name], "linewidth": 1}
        lines = [
            axes.plot(KEPT_SHARES, self.agreement[name].precision, **style)[0]
            for name, style in styles.items()
        ]
        axes.set(xlabel="share of the rows that are kept, the best first", ylabel=self.axis)
        axes.spines[["top", "right"]].set_visible(False)
        labels = [name[:16] for name in styles]
        figure.legend(lines, labels, loc="outside upper center", ncols=3, frameon=False)
