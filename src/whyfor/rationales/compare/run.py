"""`whyfor.compare`."""

import os
import pathlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.options import flag_of
from whyfor.core.progress import log
from whyfor.core.results import read_stored
from whyfor.core.settings import command
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.votes import load_answered
from whyfor.rationales.compare.differences import differences
from whyfor.rationales.compare.result import Comparison
from whyfor.rationales.compare.settings import CompareSettings
from whyfor.rationales.score.records import ScoreSummary
from whyfor.rationales.score.result import Score
from whyfor.rationales.score.run import Scoring, submit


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
