"""Paired differences between scores of the same questions."""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate
from whyfor.rationales.score.next_run import Spread
from whyfor.rationales.score.outcomes import seed_variance
from whyfor.rationales.score.records import BB, IB, II
from whyfor.rationales.score.result import Score
from whyfor.rationales.score.treu import treu
from whyfor.rationales.score.verdict import enough_rows

#: What a part of the signature is, where two versions of whyfor differ in it.
_METHODS = {
    "controls": "the method of the controls",
    "prompt": "the prompt",
    "blocks": "the blocks that learn",
}


class Difference(Estimate):
    """The first column's score minus the second's, paired row by row."""

    first: str
    second: str
    #: treu or sealed.
    measure: str
    #: The better column, where the rows can tell.
    better: str | None = None
    #: Where they cannot, what it would take: rows, seeds, a larger sample or a stronger model.
    needs: str | None = None
    rows_needed: int | None = None
    seeds_needed: int | None = None


def differences(columns: Mapping[str, Score]) -> list[Difference]:
    """For each pair and measure, the first column's score minus the second's."""
    for (first, one), (second, other) in combinations(columns.items(), 2):
        _refuse_unlike(first, one, second, other)
    scores = {name: _row_scores(score) for name, score in columns.items()}
    any_score = next(iter(columns.values()))
    groups = [row.group for row in any_score.per_row]
    return [
        difference(
            {name: scores[name][measure] for name in pair},
            measure,
            groups,
            any_score.rows.train,
            is_beyond_model=all(columns[name].is_beyond_model for name in pair),
        )
        for measure in ("treu", "sealed")
        for pair in combinations((name for name in columns if measure in scores[name]), 2)
    ]


def difference(
    pair: Mapping[str, np.ndarray],
    measure: str,
    groups: list[str],
    train_rows: int,
    is_beyond_model: bool = False,
) -> Difference:
    """Of two columns' `[seeds, rows]`. Pairing cancels the noise of rows, but not that of seeds."""
    (first, one), (second, other) = pair.items()
    values, groups = one - other, groups[: one.shape[1]]
    variance = seed_variance(one, train_rows) + seed_variance(other, train_rows)
    gap = estimate(values, groups, expected_variance=variance)
    found = Difference(first=first, second=second, measure=measure, **gap)
    if not enough_rows(groups):
        found.needs = "a larger sample"
    elif is_beyond_model:
        found.needs = "a stronger model"
    elif _excludes_zero(gap):
        found.better = first if gap.low > 0 else second
    else:
        found.needs = "seeds" if _excludes_zero(estimate(values.mean(0), groups)) else "rows"
        if size := Spread.of(gap, values, groups).to_tell():
            rounded = int(float(f"{len(groups) * size[0]:.2g}"))
            found.rows_needed = max(rounded, len(groups)) if size[0] > 1 else len(groups)
            found.seeds_needed = math.ceil(len(values) * size[1])
    return found


def _excludes_zero(gap: Estimate) -> bool:
    return gap.low > 0 or gap.high < 0


def _row_scores(score: Score) -> dict[str, np.ndarray]:
    """By measure, `[seeds, rows]`. A withheld figure is left out."""
    rows = score.per_row
    right = (np.array([row.settings[n].right for row in rows], dtype=float).T for n in (BB, IB, II))
    scores = {"treu": treu(*right)}
    if score.has_controls and score.sealed:
        scores["sealed"] = np.array([row.help for row in rows if row.help]).T
    return scores


def _refuse_unlike(first: str, one: Score, second: str, other: Score) -> None:
    ours, theirs = _parts(one.signature), _parts(other.signature)
    both = one.has_controls and other.has_controls
    for parts, score in ((ours, one), (theirs, other)):
        parts["controls"] = str(score.controls.method_version) if both else ""
        if not both:
            parts.pop("encoder", None)
    unlike = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
    if not unlike:
        return
    details = "; ".join(
        f"{_METHODS.get(key, key)} ({ours.get(key)} and {theirs.get(key)})" for key in unlike
    )
    advice = "Score both on the same questions, with the same settings."
    if _METHODS.keys() & unlike:
        advice = (
            "They were scored by different methods, so a gap could be the method's doing. "
            "Score both with this version of whyfor, and with the same settings."
        )
    raise InputError(f"{first} and {second} cannot be compared: they differ in {details}. {advice}")


def _parts(signature: str) -> dict[str, str]:
    parts = dict(part.partition(":")[::2] for part in signature.split("|"))
    # A model is known by its content, whatever its folder is called.
    unwritten = {"prompt": "1", "blocks": "all"}
    return unwritten | parts | {"model": parts["model"].rpartition("@")[2], "version": ""}
