"""The TREU experiment and its figures. Settings are named predict|fine-tune."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from whyfor.core.intervals import Estimate, rows_by_name
from whyfor.data.examples import class_of
from whyfor.rationales.score import arms
from whyfor.rationales.score.arms import Arm
from whyfor.rationales.score.outcomes import Outcome, Sample
from whyfor.rationales.score.records import (
    BB,
    BI,
    IB,
    II,
    SelfRationalization,
    TreuFigures,
    TreuParts,
    chance_level,
)

SELF = "self-rationalization"
SHARE, GAIN, TWO_GAINS = (0.0, 1.0), (-1.0, 1.0), (-2.0, 2.0)

Accuracy = TypeVar("Accuracy", float, np.ndarray)


def simulatability(bb: Accuracy, ib: Accuracy) -> Accuracy:
    return ib - bb


def treu(bb: Accuracy, ib: Accuracy, ii: Accuracy) -> Accuracy:
    return (ii - bb) + simulatability(bb, ib)


def treu_arms(sample: Sample, self_rationalization: bool = False) -> Iterator[Arm]:
    without, with_rationale = arms.baseline(sample.eval), arms.infusion(sample.eval)
    for seed, train in sample.train.items():
        yield Arm("Baseline", seed, arms.baseline(train), {BB: without, IB: with_rationale})
        yield Arm("Infusion", seed, arms.infusion(train), {II: with_rationale, BI: without})
        if self_rationalization:
            asked = {SELF: arms.self_rationalization(sample.eval)}
            yield Arm("Self-rationalization", seed, arms.self_rationalization(train), asked)


def treu_figures(
    sample: Sample, outcomes: Mapping[str, Outcome], labels: Sequence[str] | None
) -> TreuFigures:
    rows, estimate = sample.eval, sample.estimate
    bb, ib, ii = (outcomes[name].right for name in (BB, IB, II))
    per_row = treu(bb, ib, ii)
    classes = [class_of(row, bool(labels)) for row in rows]
    chance, chance_is = chance_level(rows, bool(labels))
    figures = TreuFigures(
        treu=estimate(per_row, TWO_GAINS),
        simulatability=estimate(simulatability(bb, ib), GAIN),
        parts=TreuParts(fine_tuning=estimate(ii - bb, GAIN), inference=estimate(ib - bb, GAIN)),
        ceiling=2 * (1 - float(bb.mean())),
        accuracy={name: float(outcomes[name].right.mean()) for name in (BB, IB, II, BI)},
        accuracy_intervals={n: estimate(outcomes[n].right, SHARE) for n in (BB, IB, II, BI)},
        chance=chance,
        chance_is=chance_is,
        treu_by_seed=per_row.mean(1).tolist(),
        labels=list(labels) if labels else None,
        by_class=breakdown(sample, per_row, classes),
        class_rows={name: classes.count(name) for name in sorted(set(classes))},
    )
    if any(row.by for row in rows):
        figures.by = breakdown(sample, per_row, [row.by for row in rows])
    if SELF in outcomes:
        right = outcomes[SELF].right
        figures.self_rationalization = SelfRationalization(
            accuracy=estimate(right, SHARE), gain=estimate(right - bb, GAIN)
        )
    return figures


def breakdown(sample: Sample, values: np.ndarray, names: Sequence[str]) -> dict[str, Estimate]:
    return {n: sample.estimate(values, TWO_GAINS, rows) for n, rows in rows_by_name(names).items()}
