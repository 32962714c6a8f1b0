"""TREU's Table 3: do two backbones put five data sets in the same order?"""

from collections.abc import Iterator
from itertools import groupby, pairwise, permutations

from whyfor.core.intervals import Estimate
from whyfor.data.corpus import Corpus
from whyfor.models.sources import locate
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import BB, IB, II
from whyfor.rationales.score.treu import breakdown, simulatability, treu
from whyfor.studies import papers
from whyfor.studies.cells import Cell, plan_of, settings_of
from whyfor.studies.claims import claim, minus, orders_claim, ranked, under
from whyfor.studies.plans import StudyPlan, StudyRequest, by_name, dots
from whyfor.studies.result import (
    Claim,
    StudyFindings,
    StudyRow,
    StudyTable,
)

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
