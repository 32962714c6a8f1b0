"""TREU's Table 3: do two backbones put five data sets in the same order?"""

from itertools import pairwise
from typing import Any

from whyfor.data.corpus import Corpus
from whyfor.scoring.outcomes import Sample
from whyfor.scoring.treu import BB, IB, II, breakdown, simulatability, treu
from whyfor.stats.intervals import Estimate
from whyfor.studies import papers
from whyfor.studies.cells import Cell, plan_of, settings_of
from whyfor.studies.claims import claim, minus, ranked, same_order
from whyfor.studies.plans import Order, Plan, by_name, dots, table
from whyfor.training.models import locate


def treu_ranking(order: Order) -> Plan:
    corpora = order.rationales(*papers.ACCURACIES["t5"])
    given = order.models or ("t5-base", "bart-base")
    models = by_name((locate(model).short_name, model) for model in given)
    cells: dict[str, dict[str, Cell]] = {model: {} for model in models}
    for model, source in models.items():
        for name, corpus in corpora.items():
            settings = settings_of(order, corpus, source)
            sample = Sample.of(corpus, settings)
            cells[model][name] = Cell.of(f"{name}, {model}", sample, settings, BB, IB, II)
    flat = [cell for of_model in cells.values() for cell in of_model.values()]
    return plan_of(flat, order, lambda: _findings(cells, corpora))


def _findings(cells: dict[str, dict[str, Cell]], corpora: dict[str, Corpus]) -> dict[str, Any]:
    rows, classes, claims = [], [], []
    for model, of_model in cells.items():
        for name, cell in of_model.items():
            family, named = cell.experiment.settings.model.family, corpora[name].named
            rows.append({"model": model, "data": name, **_scores(cell, family, named)})
            if corpora[name].labels:
                found = _by_class(cell)
                printed = papers.ESNLI_CLASSES.get(family, {}) if named == "esnli" else {}
                classes += [
                    {"model": model, "data": name, "class": c, "TREU": e, "paper": printed.get(c)}
                    for c, e in found.items()
                ]
                if named == "esnli":
                    others = ("entailment", "contradiction")
                    gaps = (minus(found.get(other), found.get("neutral")) for other in others)
                    text = f"{model}: neutral is e-SNLI's lowest class"
                    claims.append(claim(text, *gaps, ran=bool(found)))

    def ranking(model: str, measure: str) -> dict[str, Estimate | None]:
        return {row["data"]: row[measure] for row in rows if row["model"] == model}

    in_order = [name for name in papers.ACCURACIES["t5"] if name in corpora and corpora[name].named]
    opening = [
        claim(f"{model}: {upper} scores above {lower}", minus(scores[upper], scores[lower]))
        for model in cells
        for scores in [ranking(model, "TREU")]
        for upper, lower in pairwise(in_order)
    ]
    if len(cells) > 1 and len(corpora) > 1:
        rankings = [ranking(model, "TREU") for model in cells]
        opening.insert(0, same_order("The backbones agree on the order of TREU", rankings))
    orders = [
        {"measure": measure, "model": model, "order": " > ".join(ranked(whole))}
        for measure in ("TREU", "Simulatability")
        for model in cells
        if (whole := {name: found for name, found in ranking(model, measure).items() if found})
    ]
    note = "The paper's figures are for the base model of the same family, on all rows."
    return {
        "tables": {
            "results": table("TREU by data set", rows, note),
            "order": table("Order", orders),
            "classes": table("TREU by class", classes),
        },
        "figure": dots(
            "TREU", ((f"{r['data']}, {r['model']}", r["TREU"], r["paper's TREU"]) for r in rows)
        ),
        "claims": opening + claims,
    }


def _scores(cell: Cell, family: str, named: str | None) -> dict[str, Any]:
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
    labels = [row.answer for row in cell.experiment.sample.eval]
    return breakdown(treu(*(cell.right[name] for name in (BB, IB, II))), labels, cell.groups)
