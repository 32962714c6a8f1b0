"""A study, as it reads."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from whyfor.core.report.figures import Chart, Curves, Plot
from whyfor.core.report.report import Report
from whyfor.core.report.tables import Level, Sheet
from whyfor.core.report.text import counted
from whyfor.studies.result import StudyTable


def table(
    title: str, rows: Sequence[dict[str, Any]], note: str = "", unsigned: Sequence[str] = ()
) -> StudyTable:
    """`unsigned` are the columns whose estimates are levels, and not gains."""
    return StudyTable(title=title, note=note, unsigned=list(unsigned), rows=list(rows))


class StudyReport(Report["Study"]):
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
            "failures": table("Failed jobs", failures, "A rerun does only these."),
            **{name: StudyTable.of(each) for name, each in self.result["tables"].items()},
            "claims": table("The paper's claims", self.result.claims, note),
            "times": self.result.times if "times" in self.result else None,
        }
        return [_sheet(name, each) for name, each in tables.items() if each and each.rows]

    def plots(self) -> dict[str, Chart]:
        figure = self.result.figure
        if "panels" in figure:
            return {"results": Curves(**figure)}
        return {"results": Plot([(dot["label"], dot) for dot in figure["dots"]], figure["axis"])}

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
            "luck of training. REVELIO's do not, and another seed may turn their verdicts.",
        ]


def _sheet(name: str, found: StudyTable) -> Sheet:
    rows, unsigned = found.rows, found.unsigned
    keys = dict.fromkeys(key for row in rows for key in row)
    # On a user's own data the paper has nothing to say. A hole of ours stays in sight.
    header = [k for k in keys if not k.startswith("paper") or any(row.get(k) for row in rows)]
    cells = [[Level.of(r.get(k)) if k in unsigned else r.get(k) for k in header] for r in rows]
    return Sheet(name, found.title, header, cells, found.note)
