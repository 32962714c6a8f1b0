"""Paired differences between scores of the same questions."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from whyfor.comparing.result import Difference
from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate, rows_to_tell
from whyfor.scoring.controls import enough_rows, sealed_treu
from whyfor.scoring.result import BB, IB, II, Score
from whyfor.scoring.treu import treu


def differences(columns: Mapping[str, Score]) -> list[Difference]:
    """For each pair and measure, the first column's score minus the second's."""
    for (first, one), (second, other) in combinations(columns.items(), 2):
        _refuse_unlike(first, one, second, other)
    scores = {name: _row_scores(score) for name, score in columns.items()}
    groups = [row.group for row in next(iter(columns.values())).per_row]
    found = []
    for measure in ("treu", "sealed"):
        for first, second in combinations((n for n in columns if measure in scores[n]), 2):
            values = scores[first][measure] - scores[second][measure]
            gap = estimate(values, groups)
            better, needs, rows_needed = _reading(first, second, gap, values, groups)
            found.append(
                Difference(
                    first=first,
                    second=second,
                    measure=measure,
                    **gap,
                    better=better,
                    needs=needs,
                    rows_needed=rows_needed,
                )
            )
    return found


def _reading(
    first: str, second: str, gap: Estimate, values: np.ndarray, groups: list[str]
) -> tuple[str | None, str | None, int | None]:
    """Which is better; or else what it would take more of to tell, and how many rows."""
    if not enough_rows(groups):
        return None, "a larger sample", None
    if gap.low > 0 or gap.high < 0:
        return first if gap.low > 0 else second, None, None
    by_rows = estimate(values.mean(0), groups)
    if by_rows.low > 0 or by_rows.high < 0:
        return None, "seeds", None
    return None, "rows", rows_to_tell(values, groups)


def _row_scores(score: Score) -> dict[str, np.ndarray]:
    rows = score.per_row
    right = {
        name: np.array([row.settings[name].right for row in rows], dtype=float).T
        for name in rows[0].settings
    }
    scores = {"treu": treu(right[BB], right[IB], right[II])}
    return scores | {"sealed": sealed_treu(right)} if "sealed" in score else scores


def _refuse_unlike(first: str, one: Score, second: str, other: Score) -> None:
    ours, theirs = _parts(one.signature), _parts(other.signature)
    if "controls" in one and "controls" in other:
        ours["sealing"], theirs["sealing"] = (str(s.controls.method_version) for s in (one, other))
    if unlike := [key for key in ours | theirs if ours.get(key) != theirs.get(key)]:
        details = "; ".join(f"{key} ({ours.get(key)} and {theirs.get(key)})" for key in unlike)
        raise InputError(
            f"{first} and {second} cannot be compared: they differ in {details}. "
            "Score both on the same questions, with the same settings."
        )


def _parts(signature: str) -> dict[str, str]:
    parts = dict(part.partition(":")[::2] for part in signature.split("|"))
    # A model is known by its content, whatever its folder is called.
    return parts | {"model": parts["model"].rpartition("@")[2], "version": ""}
