"""Help or leak: the arms that tell them apart, and their figures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from whyfor.auditing.naming import naming_accuracy
from whyfor.core.intervals import Estimate, estimate, mean_of_two_strata
from whyfor.data.examples import Example, class_of
from whyfor.data.prompts import baseline_prompt
from whyfor.data.splits import draw
from whyfor.scoring import arms
from whyfor.scoring.arms import Arm, Prompt
from whyfor.scoring.outcomes import Outcome, Sample
from whyfor.scoring.result import BB, II, ControlFigures, Controls
from whyfor.scoring.treu import SHARE, TWO_GAINS

#: Scores this near to zero count as none.
MARGIN = 0.05
#: With less than this to go on, no verdict is given.
FEWEST_ROWS, FEWEST_GROUPS = 100, 25
#: Raised whenever sealing or the shuffle changes: scores of two versions don't compare.
_METHOD_VERSION = 1
ALONE = "rationale alone"


def control_arms(
    sample: Sample, seal: Callable[[Example], str], fixed_labels: bool, bare: bool = True
) -> Iterator[Arm]:
    """Each variant of the rationales has its own Infusion model. The Baseline model is shared."""

    def variants(rows: list[Example]) -> dict[str, list[Prompt]]:
        sealed = [replace(row, rationale=seal(row)) for row in rows]
        found = {"sealed": sealed, "shuffled": shuffled(sealed, fixed_labels)}
        if bare:
            found["bare answer"] = [replace(r, rationale=f"the answer is {r.answer}") for r in rows]
        return {name: arms.infusion(variant) for name, variant in found.items()}

    asked = variants(sample.eval)
    for seed, train in sample.train.items():
        tests = {f"{name}|baseline": items for name, items in asked.items()}
        yield Arm("Baseline", seed, arms.baseline(train), tests)
        for name, items in variants(train).items():
            yield Arm(name, seed, items, {f"{name}|{name}": asked[name]})
        yield Arm(ALONE, seed, _without_question(train), {ALONE: _without_question(sample.eval)})


def shuffled(rows: Sequence[Example], fixed_labels: bool) -> list[Example]:
    """Each row with the rationale of another group's row of the same class.

    Keeping the class keeps whatever still points at a label or a place, however it is worded, so
    that it cancels against the sealed arm.
    """
    classes: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index in draw(range(len(rows)), None, 0):
        classes[class_of(rows[index], fixed_labels)][rows[index].group].append(index)
    donors: dict[int, int] = {}
    for groups in classes.values():
        ring = [index for members in groups.values() for index in members]
        turn = max(1, min(max(map(len, groups.values())), len(ring) // 2))
        donors.update(zip(ring, ring[turn:] + ring[:turn], strict=True))
    return [replace(row, rationale=rows[donors[n]].rationale) for n, row in enumerate(rows)]


def _without_question(rows: Sequence[Example]) -> list[Prompt]:
    return [
        replace(item, stem=baseline_prompt(replace(row, question="")))
        for row, item in zip(rows, arms.infusion(rows), strict=True)
    ]


def variant_treu(right: Mapping[str, np.ndarray], name: str) -> np.ndarray:
    return right[f"{name}|{name}"] + right[f"{name}|baseline"] - 2 * right[BB]


def sealed_treu(right: Mapping[str, np.ndarray]) -> np.ndarray:
    return variant_treu(right, "sealed") - variant_treu(right, "shuffled")


def control_figures(sample: Sample, outcomes: Mapping[str, Outcome]) -> ControlFigures:
    groups = [row.group for row in sample.eval]
    right = {name: outcome.right for name, outcome in outcomes.items()}
    gain = right[II] - right[BB]
    sealed = estimate(sealed_treu(right), groups, TWO_GAINS)
    leak = estimate(gain - (right["sealed|sealed"] - right["shuffled|shuffled"]), groups)
    enough = enough_rows(groups) and min(map(len, sample.train.values())) >= FEWEST_ROWS
    names = [name for name in ("sealed", "shuffled", "bare answer") if f"{name}|{name}" in right]
    return ControlFigures(
        sealed=sealed,
        verdict=verdict(sealed, leak) if enough else "inconclusive",
        controls=Controls(
            leak=leak,
            margin=MARGIN,
            method_version=_METHOD_VERSION,
            enough_rows=enough,
            treu={name: estimate(variant_treu(right, name), groups, TWO_GAINS) for name in names},
            las=mean_of_two_strata(gain, right[ALONE], groups),
            leaking_share=float(right[ALONE].mean()),
            information=estimate(outcomes[II].log_prob - outcomes[BB].log_prob, groups),
            naming_accuracy=estimate([naming_accuracy(row) for row in sample.eval], groups, SHARE),
        ),
    )


def enough_rows(groups: Sequence[str]) -> bool:
    return len(groups) >= FEWEST_ROWS and len(set(groups)) >= FEWEST_GROUPS


def verdict(sealed: Estimate, leak: Estimate) -> str:
    """An effect is shown when it is past the margin and its interval is above zero."""
    helps, leaks = (e["value"] > MARGIN and e["low"] > 0 for e in (sealed, leak))
    if helps or leaks:
        return "helps and leaks" if helps and leaks else "helps" if helps else "leaks"
    return "no effect" if max(sealed["high"], leak["high"]) <= MARGIN else "inconclusive"
