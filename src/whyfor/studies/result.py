"""What `whyfor.study` returns, and how it reads."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.report.figures import ACCENT, INK, Chart, Plot
from whyfor.core.report.report import Report, Reported
from whyfor.core.report.tables import Level, Sheet, counted, table
from whyfor.core.results import Result, read_stored

_TABLES = ("results", "claims", "order", "classes", "times", "failures")
#: All that a study's folder may get. A list of failures would outlive the rerun that mends them.
FILES = ["report.html", "study.json", "tables.tex", "figure.pdf", "figure.svg"]
FILES += [f"{name}.csv" for name in _TABLES if name != "failures"]
_LINE_STYLES = [{"color": c, "linestyle": s} for c in (INK, ACCENT) for s in ("--", "-")]
#: Each study has its own columns.
StudyRow = dict[str, Any]


class Claim(Record):
    claim: str
    #: held, not held, beyond this size, or not tested.
    verdict: str
    #: The gap that is worst for the claim. It holds if the gap is above zero.
    gap: Estimate | None


class StudyTable(Record):
    title: str
    note: str = ""
    #: The columns whose estimates are levels, and not gains.
    unsigned: list[str] = []
    rows: list[StudyRow]


class Dot(Estimate):
    label: str
    paper: float | None


class Curve(Record):
    label: str
    #: A job that failed leaves a None.
    points: list[Estimate | None]
    paper: list[float]


class CurvePanel(Record):
    title: str
    lines: list[Curve]


class StudyFigure(Record):
    """It has either dots, or panels of curves over the values `at`."""

    axis: str
    dots: list[Dot] = omitted([])
    across: str = omitted("")
    at: list[int] = omitted([])
    panels: list[CurvePanel] = omitted([])


class FailedJob(Record):
    job: str
    #: The log's file, and its last lines.
    log: str
    ending: str


class PlannedJob(Record):
    job: str
    cached: bool
    seconds: float


class StudyFindings(Record):
    """What a study's plan makes of its finished jobs."""

    tables: dict[str, StudyTable]
    times: StudyTable = ABSENT
    figure: StudyFigure
    claims: list[Claim]


class _StudyFields(Record):
    study: str
    about: str
    #: The recipe, rows and seeds, in words.
    size: str


class Study(_StudyFields, Reported):
    """One of a paper's experiments, and whether its claims held.

    Its tables are `result["tables"]`, since the attribute `tables` lists names for `save`.
    """

    kind = "study"
    bulky = ("times",)
    tables = _TABLES

    #: In the REVELIO studies: how long each training took.
    times: StudyTable = ABSENT
    #: What its figure draws.
    figure: StudyFigure
    claims: list[Claim]
    failures: list[FailedJob]
    precision: str
    version: str

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return self["tables"]["results"]["rows"]

    def save(self, path: str | os.PathLike[str], table: str | None = None) -> None:
        """A path with no suffix is a folder, which gets the report, record, tables and figure."""
        if not is_folder(path):
            return super().save(path, table)
        folder = expanded(path)
        present, earlier = {sheet.name for sheet in self._report().sheets()}, _saved_tables(folder)
        for file in (folder / name for name in FILES):
            if file.suffix != ".csv":
                super().save(file, table if file.suffix == ".tex" else None)
            elif file.stem in present:
                super().save(file, file.stem)
            elif file.stem in earlier:  # it would pass for a table of this study
                file.unlink(missing_ok=True)
        return None

    def _report(self) -> Report[Any]:
        return StudyReport(self)


def _saved_tables(folder: Path) -> list[str]:
    """Name the tables of the study that was last saved in the folder."""
    try:
        saved = Study.stored(read_stored(folder / "study.json")[1])
        return [sheet.name for sheet in saved._report().sheets()]
    except (InputError, KeyError, AttributeError):
        return []


def is_folder(path: str | os.PathLike[str]) -> bool:
    place = expanded(path)
    return place.is_dir() or not (place.suffix or place.exists())


class Schedule(_StudyFields, Result):
    """The jobs that a study would run: what a dry run returns."""

    kind = "dry-run"
    _listed = "jobs"
    jobs: list[PlannedJob]

    def _text(self) -> str:
        def shown(seconds: float) -> str:
            return str(timedelta(seconds=round(seconds)))

        jobs = self.jobs
        lines = [[j.job, "cached" if j.cached else shown(j.seconds)] for j in jobs]
        left = [job.seconds for job in jobs if not job.cached]
        total = f"{counted(len(jobs), 'job')}, {len(jobs) - len(left)} cached."
        if left:
            total += f" The rest take about {shown(sum(left))} on this machine, one at a time."
        return f"{self.about}. Here: {self.size}\n\n{table(lines)}\n\n{total}"


class StudyReport(Report[Study]):
    def heading(self) -> str:
        return f"{self.result.about}. Here: {self.result.size}"

    def verdict(self) -> str:
        verdicts = Counter(claim.verdict for claim in self.result.claims)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
        said = f"Of {counted(verdicts.total(), 'claim')}: {tally}." if verdicts else ""
        if failures := len(self.result.failures):
            return f"{counted(failures, 'job')} failed, which leaves holes. {said}".strip()
        return said or "The paper makes no claim about these data."

    def sheets(self) -> list[Sheet]:
        note = (
            "Each claim is a gap above zero. It held if the gap's interval is above zero, did not "
            "if it is below, and is beyond this size otherwise."
        )
        failures = [{"job": each.job, "log": each.log} for each in self.result.failures]
        tables = {
            "failures": StudyTable(
                title="Failed jobs", rows=failures, note="A rerun does only these."
            ),
            **{name: StudyTable.of(each) for name, each in self.result["tables"].items()},
            "claims": StudyTable(title="The paper's claims", rows=[*self.result.claims], note=note),
            "times": getattr(self.result, "times", None),
        }
        return [_sheet(name, each) for name, each in tables.items() if each and each.rows]

    def plots(self) -> dict[str, Chart]:
        figure = self.result.figure
        if figure.panels:
            return {"results": _Curves(figure.axis, figure)}
        return {"results": Plot([(dot.label, dot) for dot in figure.dots], figure.axis)}

    def row_sheet(self) -> Sheet:
        return _sheet("rows", StudyTable.of(self.result["tables"]["results"]))

    def notes(self) -> list[str]:
        alike: dict[str, list[str]] = {}
        for each in self.result.failures:
            alike.setdefault(each.ending, []).append(each.job)
        logs = [
            f"The log of {job}{f' (and of {len(more)} more)' if more else ''} ends:\n{ending}"
            for ending, (job, *more) in alike.items()
        ]
        return [
            *logs,
            "Intervals are 95%, over rows and seeds. With one seed, TREU's studies allow for the "
            "variance between seeds. REVELIO's do not, and another seed may turn their verdicts.",
        ]


def _sheet(name: str, found: StudyTable) -> Sheet:
    rows, unsigned = found.rows, found.unsigned
    keys = dict.fromkeys(key for row in rows for key in row)
    # On a user's own data the paper has nothing to say. A hole of ours stays in sight.
    header = [k for k in keys if not k.startswith("paper") or any(row.get(k) for row in rows)]
    cells = [[Level.of(r.get(k)) if k in unsigned else r.get(k) for k in header] for r in rows]
    return Sheet(name, found.title, header, cells, found.note)


@dataclass(frozen=True)
class _Curves(Chart):
    """Our curves, with the paper's beside them."""

    axis: str
    drawn: StudyFigure

    def _draw(self, figure: Any) -> None:
        panels, at = self.drawn.panels, self.drawn.at
        with_paper = any(line.paper for panel in panels for line in panel.lines)
        figure.set_size_inches(6.4, 0.6 + 2.3 * len(panels))
        grid = figure.subplots(len(panels), 1 + with_paper, squeeze=False, sharey="row")
        for panel, (ours, *theirs) in zip(panels, grid, strict=True):
            for line, style in zip(panel.lines, _LINE_STYLES, strict=False):
                value, low, high = (
                    [point[key] if point else float("nan") for point in line.points]
                    for key in ("value", "low", "high")
                )
                ours.plot(at, value, marker=".", label=line.label, **style)
                ours.fill_between(at, low, high, color=style["color"], alpha=0.1, linewidth=0)
                if line.paper:
                    theirs[0].plot(at, line.paper, marker=".", **style)
            ours.set(title=panel.title, ylabel=self.axis)
            for axes in theirs:
                axes.set(title="the paper's", visible=bool(axes.lines))
        for axes in grid.flat:
            axes.spines[["top", "right"]].set_visible(False)
        figure.supxlabel(self.drawn.across, fontsize=10)
        handles = grid[0, 0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper center", ncols=4, frameon=False)
