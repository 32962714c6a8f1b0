"""`whyfor.compare`: paired differences between scores of the same questions."""

import math
import os
import pathlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate
from whyfor.core.options import flag_of
from whyfor.core.progress import log
from whyfor.core.results import read_stored
from whyfor.core.settings import command
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.votes import load_answered
from whyfor.rationales.compare.result import Comparison, Difference
from whyfor.rationales.compare.settings import CompareSettings
from whyfor.rationales.score.next_run import Spread
from whyfor.rationales.score.outcomes import seed_variance
from whyfor.rationales.score.records import BB, IB, II, ScoreSummary
from whyfor.rationales.score.result import Score
from whyfor.rationales.score.run import Scoring, submit
from whyfor.rationales.score.treu import treu
from whyfor.rationales.score.verdict import enough_rows


@command(CompareSettings)
@recorded
def compare(settings: CompareSettings) -> Comparison:
    """Score several `rationale` columns on the same questions and seeds, and compare them in pairs.

    Without `rationale`, `data` holds scores that are already made: results of `score` or their
    saved files, in a list or in a dict by name.
    """
    data, rationale, controls = settings.data, settings.rationale, settings.controls
    names = [rationale] if isinstance(rationale, str) else list(dict.fromkeys(rationale))
    if not names and _holds_scores(data):
        if given := settings.given(but=("data", "rationale", "controls", "data_dir")):
            flag = flag_of(next(iter(given)))
            raise InputError(f"{flag} cannot change scores that are already made. Leave it out.")
        records = _stored(data, controls)
    elif len(names) < 2:
        raise InputError(
            "Name two or more columns (--rationale A --rationale B), or give two or more scores "
            "saved with `whyfor score --out FILE.json`."
        )
    else:
        executor = settings.chosen_executor()
        # All are read first, so that a wrong column is refused before any training.
        corpora = {
            name: load_answered(
                data,
                eval=settings.eval,
                columns=replace(settings.columns(), rationale=name),
                data_dir=settings.data_dir,
            )
            for name in names
        }
        scorings = {n: Scoring(c, replace(settings, rationale=n)) for n, c in corpora.items()}
        submit(scorings, executor)
        records = {}
        for number, (name, scoring) in enumerate(scorings.items(), start=1):
            log.info("Column %d of %d: %s", number, len(names), name)
            records[name] = scoring.score()
    return Comparison(
        columns={name: ScoreSummary.of(score.to_dict()) for name, score in records.items()},
        differences=differences(records),
        per_row={name: score.per_row for name, score in records.items()},
    )


def _holds_scores(data: Any) -> bool:
    scores = list(data.values()) if isinstance(data, Mapping) else data
    if not isinstance(scores, list | tuple) or len(scores) < 2:
        return False
    return all(isinstance(score, Score | str | os.PathLike) for score in scores)


def _stored(data: Any, controls: bool) -> dict[str, Score]:
    if not isinstance(data, Mapping):
        names = ["" if isinstance(score, Score) else pathlib.Path(score).stem for score in data]
        if not all(names) or len(set(names)) < len(names):
            names = [f"score {number}" for number in range(1, len(names) + 1)]
        data = dict(zip(names, data, strict=True))
    records = {}
    for name, score in data.items():
        if isinstance(score, Score):
            records[name] = score
        else:
            kind, stored = read_stored(pathlib.Path(score))
            if kind != Score.kind:
                raise InputError(f"{score} holds a result of `{kind}`, and not of `score`.")
            records[name] = Score.stored(stored)
        log.warn_again(records[name].warnings)
        if controls and not records[name].has_controls:
            raise InputError(f"{name} has no sealed score. Score it again with --controls.")
    return records


#: What a part of the signature is, where two versions of whyfor differ in it.
_METHODS = {
    "controls": "the method of the controls",
    "prompt": "the prompt",
    "blocks": "the blocks that learn",
}


def differences(columns: Mapping[str, Score]) -> list[Difference]:
    """Return the first column's score minus the second's, for each pair and measure."""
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
    """Compare two columns' `[seeds, rows]`. Pairing cancels the rows' noise, not the seeds'."""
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
    """Return each measure's `[seeds, rows]`. A withheld figure is left out."""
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
