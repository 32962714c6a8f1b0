"""A study, and the list of its jobs, as they read."""

import os
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.report.figures import Chart, Curves, Plot
from whyfor.core.report.reported import Reported
from whyfor.core.report.tables import Level, Sheet
from whyfor.core.report.text import counted, table
from whyfor.core.results import Result, read_stored

_TABLES = ("results", "claims", "order", "classes", "times", "failures")
#: All that a study's folder may get. A list of failures would outlive the rerun that mends them.
FILES = ["report.html", "study.json", "tables.tex", "figure.pdf", "figure.svg"]
FILES += [f"{name}.csv" for name in _TABLES if name != "failures"]


class Study(Reported):
    """What `whyfor.study` returns."""

    kind = "study"
    bulky = ("times",)
    tables = _TABLES

    def save(self, path: str | os.PathLike[str], table: str | None = None) -> None:
        """A path with no suffix is a folder, which gets the report, record, tables and figure."""
        if not is_folder(path):
            return super().save(path, table)
        folder = expanded(path)
        present, earlier = {sheet.name for sheet in self._sheets()}, _saved_tables(folder)
        for file in (folder / name for name in FILES):
            if file.suffix != ".csv":
                super().save(file, table if file.suffix == ".tex" else None)
            elif file.stem in present:
                super().save(file, file.stem)
            elif file.stem in earlier:  # it would pass for a table of this study
                file.unlink(missing_ok=True)
        return None

    def _heading(self) -> str:
        return f"{self['about']}. Here: {self['size']}"

    def _verdict(self) -> str:
        verdicts = Counter(claim["verdict"] for claim in self["claims"])
        tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
        said = f"Of {counted(verdicts.total(), 'claim')}: {tally}." if verdicts else ""
        if failures := len(self["failures"]):
            return f"{counted(failures, 'job')} failed, which leaves holes. {said}".strip()
        return said or "The paper makes no claim about these data."

    def _sheets(self) -> list[Sheet]:
        note = (
            "Each claim is a gap above zero. It held if the gap's interval is above zero, did not "
            "if it is below, and is beyond this size otherwise."
        )
        failures = [{"job": each["job"], "log": each["log"]} for each in self["failures"]]
        tables = {
            "failures": {
                "title": "Failed jobs",
                "rows": failures,
                "note": "A rerun does only these.",
            },
            **self["tables"],
            "claims": {"title": "The paper's claims", "rows": self["claims"], "note": note},
            "times": self._record.get("times"),
        }
        return [_sheet(name, each) for name, each in tables.items() if each and each["rows"]]

    def _plots(self) -> dict[str, Chart]:
        figure = self["figure"]
        if "panels" in figure:
            return {"results": Curves(**figure)}
        return {"results": Plot([(dot["label"], dot) for dot in figure["dots"]], figure["axis"])}

    def _row_sheet(self) -> Sheet:
        return _sheet("rows", self["tables"]["results"])

    def _notes(self) -> list[str]:
        alike: dict[str, list[str]] = {}
        for each in self["failures"]:
            alike.setdefault(each["ending"], []).append(each["job"])
        logs = [
            f"The log of {job}{f' (and of {len(more)} more)' if more else ''} ends:\n{ending}"
            for ending, (job, *more) in alike.items()
        ]
        return [
            *logs,
            "Intervals are 95%: over rows, and over seeds where there are several. With one, a "
            "verdict is about these very fine-tunes, and another seed may turn it.",
        ]


def _saved_tables(folder: Path) -> list[str]:
    """Of the study that was last saved there."""
    try:
        return [sheet.name for sheet in Study(read_stored(folder / "study.json")[1])._sheets()]
    except (InputError, KeyError):
        return []


def is_folder(path: str | os.PathLike[str]) -> bool:
    place = expanded(path)
    return place.is_dir() or not (place.suffix or place.exists())


def _sheet(name: str, found: Mapping[str, Any]) -> Sheet:
    rows, unsigned = found["rows"], found.get("unsigned", ())
    keys = dict.fromkeys(key for row in rows for key in row)
    # On a user's own data the paper has nothing to say. A hole of ours stays in sight.
    header = [k for k in keys if not k.startswith("paper") or any(row.get(k) for row in rows)]
    cells = [[Level.of(r.get(k)) if k in unsigned else r.get(k) for k in header] for r in rows]
    return Sheet(name, found["title"], header, cells, found["note"])


class Schedule(Result):
    """What `whyfor.study` returns from a dry run."""

    kind = "dry-run"

    def _text(self) -> str:
        def shown(seconds: float) -> str:
            return str(timedelta(seconds=round(seconds)))

        jobs = self["jobs"]
        lines = [[j["job"], "cached" if j["cached"] else shown(j["seconds"])] for j in jobs]
        left = [job["seconds"] for job in jobs if not job["cached"]]
        total = f"{counted(len(jobs), 'job')}, {len(jobs) - len(left)} cached."
        if left:
            total += f" The rest take about {shown(sum(left))} on this machine, one at a time."
        return f"{self['about']}. Here: {self['size']}\n\n{table(lines)}\n\n{total}"
