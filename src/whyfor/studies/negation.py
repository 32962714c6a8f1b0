"""The TREU paper's guess: a Baseline model is misled by rationales that hold a negation."""

from whyfor.core.intervals import Estimate
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import BB, IB
from whyfor.rationales.score.treu import GAIN
from whyfor.studies.cells import Cell, plan_of, settings_of
from whyfor.studies.claims import claim, minus
from whyfor.studies.plans import StudyPlan, StudyRequest, dots
from whyfor.studies.result import StudyFindings, StudyRow, StudyTable
from whyfor.text.wording import NEGATION

#: With fewer rows on either side, no gap is given.
_FEWEST = 10


def negation(request: StudyRequest) -> StudyPlan:
    corpora, cells = request.rationales("esnli", "comve", "ecqa"), {}
    for name, corpus in corpora.items():
        settings = settings_of(request, corpus, request.one_model())
        cells[name] = Cell.of(name, Sample.of(corpus, settings), settings, BB, IB)

    def findings() -> StudyFindings:
        rows, claims = [], []
        for name, cell in cells.items():
            for label in corpora[name].labels or [None]:
                row = {"data": name, "class": label or "all", **_contrast(cell, label)}
                rows.append(row)
                text, gap = f"{name}, {row['class']}: IB drops more with negation", row["gap"]
                if corpora[name].named == "ecqa":  # the paper's own exception
                    text, gap = f"{name}: IB rises in spite of negation", row["negated"]
                claims.append(claim(text, gap, ran=cell.has(BB, IB)))
        note = (
            "IB - BB, for rationales with and without a negation. A gap above zero is a larger "
            "drop with one. Rows differ in other ways too, so it shows no cause."
        )
        points = (
            (f"{row['data']}, {row['class']}: {side}", row[side], None)
            for row in rows
            for side in ("negated", "plain")
        )
        return StudyFindings(
            tables={
                "results": StudyTable(title="The drop in IB, class by class", rows=rows, note=note)
            },
            figure=dots("IB - BB", points),
            claims=claims,
        )

    return plan_of(cells.values(), request, findings)


def _contrast(cell: Cell, label: str | None) -> StudyRow:
    sides: dict[bool, list[int]] = {True: [], False: []}
    for index, row in enumerate(cell.sample.eval):
        if label in (None, row.answer):
            sides[bool(NEGATION.search(row.rationale))].append(index)

    def change(rows: list[int]) -> Estimate | None:
        if len(rows) < _FEWEST or not cell.has(BB, IB):
            return None
        return cell.sample.estimate(cell.right[IB] - cell.right[BB], GAIN, rows)

    negated, plain = change(sides[True]), change(sides[False])
    return {
        "negated rows": len(sides[True]),
        "negated": negated,
        "plain rows": len(sides[False]),
        "plain": plain,
        "gap": minus(plain, negated),
    }
