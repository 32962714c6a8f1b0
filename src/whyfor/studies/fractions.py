"""TREU's Figure 2 and Table 4: the four accuracies as the training rows grow."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np

from whyfor.core.intervals import Estimate
from whyfor.data.corpus import Corpus
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import BB, BI, IB, II
from whyfor.studies import papers
from whyfor.studies.cells import Cell, plan_of, settings_of
from whyfor.studies.claims import claim, minus, under
from whyfor.studies.plans import StudyPlan, StudyRequest, dots
from whyfor.studies.result import (
    Claim,
    Curve,
    CurvePanel,
    StudyFigure,
    StudyFindings,
    StudyTable,
)

_PERCENTS = range(10, 101, 10)
_PAIRS = {"BB": BB, "IB": IB, "BI": BI, "II": II}
#: The paper's appendix B.1.
_PAPER = {"learning_rate": 1e-4, "epochs": 6, "target_length": 16}
#: The paper finds no steady gain from more rows, and in its table they add up to .04.
_LITTLE = 0.05


def data_fraction(request: StudyRequest) -> StudyPlan:
    corpora = request.rationales(*papers.FRACTIONS)
    cells = {name: _cells(request, name, corpus, _PERCENTS) for name, corpus in corpora.items()}

    def findings() -> StudyFindings:
        rows, panels, claims = [], [], []
        for name, series in cells.items():
            named = corpora[name].named or ""
            printed = papers.FRACTIONS.get(named, {})
            for step, (percent, cell) in enumerate(zip(_PERCENTS, series, strict=True)):
                trained = len(next(iter(cell.experiment.sample.train.values())))
                rows.append(
                    {"data": name, "percent": percent, "rows": trained}
                    | {pair: cell.mean(test) for pair, test in _PAIRS.items()}
                    | {f"paper's {pair}": values[step] for pair, values in printed.items()}
                )
            lines = [
                Curve(
                    label=pair,
                    points=[cell.accuracy(test) for cell in series],
                    paper=list(printed.get(pair, ())),
                )
                for pair, test in _PAIRS.items()
            ]
            panels.append(CurvePanel(title=name, lines=lines))
            claims += _claims(name, named, series)
        note = (
            "Named predict, then fine-tune: IB is the Baseline model asked with rationales. "
            "The paper's is T5-base, and its 100% is all rows."
        )
        across, at = "% of the training rows", list(_PERCENTS)
        return StudyFindings(
            tables={
                "results": StudyTable(title="Accuracy by share of the rows", rows=rows, note=note)
            },
            figure=StudyFigure(axis="accuracy", across=across, at=at, panels=panels),
            claims=claims,
        )

    return plan_of((cell for series in cells.values() for cell in series), request, findings)


def first_tenth(request: StudyRequest) -> StudyPlan:
    """With the paper's preset, this is the one column of its tables that a laptop can reach."""
    corpora = request.rationales(*papers.FIRST_TENTH)
    cells = {name: _cells(request, name, corpus, [10])[0] for name, corpus in corpora.items()}

    def findings() -> StudyFindings:
        rows, points, claims = [], [], []
        for (name, cell), (pair, test) in product(cells.items(), _PAIRS.items()):
            found, named = cell.accuracy(test), corpora[name].named or ""
            row: dict[str, object] = {"data": name, "setting": pair, "accuracy": found}
            if runs := papers.FIRST_TENTH.get(named, {}).get(pair):
                row |= {"paper's lowest": runs[0], "paper's highest": runs[1]}
                lowest = Estimate(value=runs[0], low=runs[0], high=runs[0])
                gaps = under(runs[1] + _LITTLE, found), under(_LITTLE, minus(lowest, found))
                claims.append(claim(f"{name}: {pair} is within {_LITTLE} of the paper's", *gaps))
            rows.append(row)
            points.append((f"{name}, {pair}", found, fmean(runs) if runs else None))
        note = "The paper's are three runs of T5-base, each on a tenth of all the rows."
        return StudyFindings(
            tables={
                "results": StudyTable(
                    title="A tenth of the rows", rows=rows, note=note, unsigned=["accuracy"]
                )
            },
            figure=dots("accuracy", points),
            claims=claims,
        )

    return plan_of(cells.values(), request, findings)


def _cells(request: StudyRequest, name: str, corpus: Corpus, percents: Iterable[int]) -> list[Cell]:
    usual = {"seeds": 3, **(_PAPER if request.preset == "paper" else {})}
    settings = settings_of(request, corpus, request.one_model(), **usual)
    whole = Sample.of(corpus, settings)
    return [
        Cell.of(f"{name}, {percent}%", _part(whole, percent), settings, *_PAIRS.values())
        for percent in percents
    ]


def _part(whole: Sample, percent: int) -> Sample:
    """Each seed has drawn its own rows, in random order."""
    train = {s: rows[: max(len(rows) * percent // 100, 1)] for s, rows in whole.train.items()}
    return replace(whole, train=train)


def _claims(name: str, named: str, series: Sequence[Cell]) -> list[Claim]:
    def average(first: str, second: str) -> Estimate | None:
        if not all(cell.has(first, second) for cell in series):
            return None
        gaps = [cell.right[first] - cell.right[second] for cell in series]
        return series[0].sample.estimate(np.mean(gaps, axis=0))

    flat = (under(_LITTLE, series[-1].lead(series[0], setting)) for setting in (II, BI))
    found = [
        claim(f"{name}: ten times the rows add under {_LITTLE} to II and BI", *flat),
        claim(f"{name}: the Infusion model leans on rationales (BI < BB)", average(BB, BI)),
    ]
    if named == "ecqa":
        found.append(claim(f"{name}: rationales help Baseline (IB > BB)", average(IB, BB)))
    if named == "cose-v1.0":
        found.append(claim(f"{name}: rationales hurt Baseline (IB < BB)", average(BB, IB)))
    return found
