"""TREU's Table 2: is a rationale of more use as output or as input?"""

from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import BB, II
from whyfor.rationales.score.treu import SELF
from whyfor.studies import papers
from whyfor.studies.cells import Cell, plan_of, settings_of
from whyfor.studies.claims import claim
from whyfor.studies.plans import StudyPlan, StudyRequest, dots
from whyfor.studies.result import StudyFindings, StudyRow, StudyTable

_SETTINGS = {"Baseline": BB, "Self-rationalization": SELF, "Infusion": II}


def self_rationalization(request: StudyRequest) -> StudyPlan:
    corpora, cells = request.rationales(*papers.SETTINGS), {}
    for name, corpus in corpora.items():
        settings = settings_of(request, corpus, request.one_model())
        cells[name] = Cell.of(name, Sample.of(corpus, settings), settings, *_SETTINGS.values())

    def findings() -> StudyFindings:
        rows: list[StudyRow] = []
        claims = []
        for name, cell in cells.items():
            printed = papers.SETTINGS.get(corpora[name].named or "", [None] * 3)
            rows += [
                {"data": name, "setting": setting, "accuracy": cell.accuracy(test), "paper": paper}
                for (setting, test), paper in zip(_SETTINGS.items(), printed, strict=True)
            ]
            claims += [
                claim(f"{name}: Infusion beats Baseline", cell.gap(II, BB)),
                claim(f"{name}: Baseline beats Self-rationalization", cell.gap(BB, SELF)),
            ]
        note = "Each model is asked as it was tuned. The paper's is T5-base on all rows."
        points = ((f"{r['data']}, {r['setting']}", r["accuracy"], r["paper"]) for r in rows)
        return StudyFindings(
            tables={
                "results": StudyTable(
                    title="Accuracy by setting", rows=rows, note=note, unsigned=["accuracy"]
                )
            },
            figure=dots("accuracy", points),
            claims=claims,
        )

    return plan_of(cells.values(), request, findings)
