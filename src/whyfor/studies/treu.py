"""The studies of the TREU paper."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, permutations, product
from statistics import fmean

import numpy as np

from whyfor.core.intervals import Estimate
from whyfor.data.corpus import Corpus
from whyfor.models.sources import locate
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import BB, BI, IB, II
from whyfor.rationales.score.treu import GAIN, SELF, breakdown, simulatability, treu
from whyfor.studies import papers
from whyfor.studies.cells import Cell, plan_of, settings_of
from whyfor.studies.claims import claim, minus, orders_claim, ranked, under
from whyfor.studies.result import (
    Claim,
    Curve,
    CurvePanel,
    StudyFigure,
    StudyFindings,
    StudyRow,
    StudyTable,
)
from whyfor.studies.run import StudyPlan, StudyRequest, by_name, dots
from whyfor.text.words import NEGATION

#: By model, then by data set.
_Cells = dict[str, dict[str, Cell]]


def treu_ranking(request: StudyRequest) -> StudyPlan:
    corpora = request.rationales(*papers.ACCURACIES["t5"])
    given = request.models or ("t5-base", "bart-base")
    models = by_name((locate(model).short_name, model) for model in given)
    cells: _Cells = {model: {} for model in models}
    for model, source in models.items():
        for name, corpus in corpora.items():
            settings = settings_of(request, corpus, source)
            sample = Sample.of(corpus, settings)
            cells[model][name] = Cell.of(f"{name}, {model}", sample, settings, BB, IB, II)
    flat = [cell for of_model in cells.values() for cell in of_model.values()]
    return plan_of(flat, request, lambda: _findings(cells, corpora))


def _findings(cells: _Cells, corpora: dict[str, Corpus]) -> StudyFindings:
    rows = []
    classes: list[StudyRow] = []
    for model, of_model in cells.items():
        for name, cell in of_model.items():
            family, named = _family(cell), corpora[name].named
            rows.append({"model": model, "data": name, **_scores(cell, family, named)})
            if corpora[name].labels:
                printed = papers.ESNLI_CLASSES.get(family, {}) if named == "esnli" else {}
                classes += [
                    {"model": model, "data": name, "class": c, "TREU": e, "paper": printed.get(c)}
                    for c, e in _by_class(cell).items()
                ]

    def ranking(model: str, measure: str) -> dict[str, Estimate | None]:
        return {row["data"]: row[measure] for row in rows if row["model"] == model}

    claims = []
    if len(cells) > 1 and len(corpora) > 1:
        for measure, alike in (("TREU", True), ("Simulatability", False)):
            text = f"The backbones {'agree' if alike else 'differ'} on the order of {measure}"
            claims.append(orders_claim(text, [ranking(m, measure) for m in cells], alike=alike))
    theirs = [name for name in papers.ACCURACIES["t5"] if name in corpora and corpora[name].named]
    claims += _backbone_claims(cells, theirs)
    for model, of_model in cells.items():
        scores = ranking(model, "TREU")
        claims += _set_claims(model, {name: scores[name] for name in theirs})
        if "esnli" in theirs:
            by_class = {
                r["class"]: r["TREU"]
                for r in classes
                if (r["model"], r["data"]) == (model, "esnli")
            }
            claims += _esnli_claims(model, of_model["esnli"], scores["esnli"], by_class)
    orders = [
        {"measure": measure, "model": model, "order": _order(whole)}
        for measure in ("TREU", "Simulatability")
        for model in cells
        if (whole := {name: found for name, found in ranking(model, measure).items() if found})
    ]
    note = "The paper's figures are for the base model of the same family, on all rows."
    return StudyFindings(
        tables={
            "results": StudyTable(title="TREU by data set", rows=rows, note=note),
            "order": StudyTable(title="Order", rows=orders),
            "classes": StudyTable(title="TREU by class", rows=classes),
        },
        figure=dots(
            "TREU", ((f"{r['data']}, {r['model']}", r["TREU"], r["paper's TREU"]) for r in rows)
        ),
        claims=claims,
    )


def _order(scores: dict[str, Estimate]) -> str:
    levels = groupby(ranked(scores), key=lambda name: scores[name].value)
    return " > ".join(" = ".join(names) for _, names in levels)


def _backbone_claims(cells: _Cells, names: list[str]) -> Iterator[Claim]:
    for t5, bart in permutations(cells, 2):
        pairs = [(cells[t5][name], cells[bart][name]) for name in names]
        if pairs and tuple(map(_family, pairs[0])) == ("t5", "bart"):
            gaps = (a.lead(b, setting) for a, b in pairs for setting in (BB, IB, II))
            yield claim(f"{t5} beats {bart} in every setting", *gaps)


def _set_claims(model: str, scores: dict[str, Estimate | None]) -> Iterator[Claim]:
    """`scores` are those of the paper's own sets, in its order."""
    for upper, lower in pairwise(scores):
        yield claim(f"{model}: {upper} scores above {lower}", minus(scores[upper], scores[lower]))
    if cose := [score for name, score in scores.items() if name.startswith("cose")]:
        yield claim(f"{model}: CoS-E scores above zero", *cose)


def _esnli_claims(
    model: str, cell: Cell, score: Estimate | None, by_class: dict[str, Estimate]
) -> Iterator[Claim]:
    yield claim(f"{model}: esnli scores below zero", under(0, score))
    yield claim(f"{model}: esnli helps once tuned on (II > BB)", cell.gap(II, BB))
    # For BART, the paper has contradiction as low as neutral.
    low = ["neutral", "contradiction"] if _family(cell) == "bart" else ["neutral"]
    high = [label for label in ("entailment", "contradiction") if label not in low]
    gaps = (minus(by_class.get(upper), by_class.get(lower)) for upper in high for lower in low)
    yield claim(f"{model}: esnli is lowest on {' and '.join(low)}", *gaps, ran=bool(by_class))


def _family(cell: Cell) -> str:
    return cell.experiment.settings.model.family


def _scores(cell: Cell, family: str, named: str | None) -> StudyRow:
    printed = papers.ACCURACIES.get(family, {}).get(named or "")
    return {
        "BB": cell.mean(BB),
        "IB": cell.mean(IB),
        "II": cell.mean(II),
        "Simulatability": cell.figure(simulatability, BB, IB),
        "paper's Simulatability": printed and round(simulatability(*printed[:2]), 3),
        "TREU": cell.figure(treu, BB, IB, II),
        "paper's TREU": printed and round(treu(*printed), 3),
    }


def _by_class(cell: Cell) -> dict[str, Estimate]:
    if not cell.has(BB, IB, II):
        return {}
    labels = [row.answer for row in cell.sample.eval]
    return breakdown(cell.sample, treu(*(cell.right[name] for name in (BB, IB, II))), labels)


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
