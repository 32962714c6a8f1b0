"""Paired differences between scores of the same questions."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from whyfor.errors import InputError
from whyfor.scoring.controls import FEWEST_ROWS, sealed_treu
from whyfor.scoring.treu import BB, IB, II, treu
from whyfor.stats.intervals import estimate, rows_to_tell

Record = Mapping[str, Any]


def differences(columns: Mapping[str, Record]) -> list[dict[str, Any]]:
    """For each pair and measure, the first column's score minus the second's."""
    for (first, one), (second, other) in combinations(columns.items(), 2):
        _refuse_unlike(first, one, second, other)
    scores = {name: _row_scores(record) for name, record in columns.items()}
    groups = [row["group"] for row in next(iter(columns.values()))["per_row"]]
    found = []
    for measure in ("treu", "sealed"):
        for first, second in combinations((n for n in columns if measure in scores[n]), 2):
            values = scores[first][measure] - scores[second][measure]
            gap = estimate(values, groups)
            better = first if gap["low"] > 0 else second if gap["high"] < 0 else None
            if len(set(groups)) < FEWEST_ROWS:
                better = None
            needed = None if better else rows_to_tell(values, groups)
            pair = {"first": first, "second": second, "measure": measure}
            # The rows alone would settle it: what is left is how the seeds vary.
            by_rows = estimate(values.mean(0), groups)
            by_seeds = gap["low"] <= 0 <= gap["high"] and by_rows["low"] * by_rows["high"] > 0
            reading = {"better": better, "rows_needed": needed, "seeds_needed": by_seeds}
            found.append({**pair, **gap, **reading})
    return found


def _row_scores(record: Record) -> dict[str, np.ndarray]:
    rows = record["per_row"]
    right = {
        name: np.array([row["settings"][name]["right"] for row in rows], dtype=float).T
        for name in rows[0]["settings"]
    }
    scores = {"treu": treu(right[BB], right[IB], right[II])}
    return scores | {"sealed": sealed_treu(right)} if "sealed" in record else scores


def _refuse_unlike(first: str, one: Record, second: str, other: Record) -> None:
    ours, theirs = _parts(one["signature"]), _parts(other["signature"])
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
