"""`whyfor.validate`."""

from itertools import combinations

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.records import ABSENT
from whyfor.core.settings import command
from whyfor.data.examples import abridged
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.inspection import inspect
from whyfor.rationales.audit.row_audit import length_limit
from whyfor.rationales.ratings.agreement import RatedScores, rater_agreement
from whyfor.rationales.ratings.learning import (
    FEWEST_TO_LEARN,
    learn,
    rated_rows_for,
    warn_of_good_rows_with_faults,
)
from whyfor.rationales.ratings.reading import RatedRows, read_ratings
from whyfor.rationales.ratings.report import best_first
from whyfor.rationales.signals.listing import CHANCE, LEARNED, LEARNT_FROM, measure
from whyfor.rationales.signals.measured import Measured, percentile_ranks, remarks_on, values_of
from whyfor.rationales.validate.result import (
    Disagreement,
    SignalDifference,
    ValidatedRow,
    Validation,
)
from whyfor.rationales.validate.settings import ValidateSettings

#: Of good rows, of bad ones, and of questions.
_FEWEST = 5
_USUAL = ("overlap", "nearness", "entailment", "fluency", "select")
_FOR_CHAINS = ("arithmetic", *_USUAL)
_SHOWN_CHARACTERS, _DISAGREEMENTS = 2000, 10


@command(ValidateSettings)
@recorded
def validate(settings: ValidateSettings) -> Validation:
    """Test how well each signal agrees with the ratings in the column `rating`.

    Chance and length are always among them. With `ratings`, a ranker is learnt from that file and
    tested on this one, as the signal `learned`.
    """
    if not settings.rating:
        raise InputError("Name the column that holds the ratings with --rating.")
    settings.warn_of_unread_training()
    limit = length_limit(settings.model, settings.max_length) if settings.max_length else None
    inspection = inspect(settings.data, settings, limit)
    learns = settings.ratings is not None or LEARNED in settings.signals()
    learns_here = learns and settings.ratings is None
    rated = read_ratings(inspection, settings, FEWEST_TO_LEARN if learns_here else _FEWEST)
    teaching = rated if learns_here else rated_rows_for(inspection, settings) if learns else None

    usual = list(LEARNT_FROM) if learns else _FOR_CHAINS if rated.pool.are_chains else _USUAL
    named = [name for name in settings.signals(usual) if name not in (CHANCE, LEARNED)]
    measured = measure(rated.pool, list(dict.fromkeys(["length", *named])))
    if "select" in named and not learns_here:
        warn_of_good_rows_with_faults(rated, rated.pool.is_faulty)
    learnt = None
    if teaching:
        inputs = named if set(named) - {"judge"} else [*LEARNT_FROM, *named]
        learnt = learn(teaching, rated.pool, names=inputs)
        measured[LEARNED] = Measured(learnt.scores)

    scores = {name: each.values for name, each in measured.items()}
    rated_scores = RatedScores(scores, rated.ratings, rated.questions)
    agreement, rows = rated_scores.agreement(), _rows(rated, measured)
    ranked = best_first(agreement)
    return Validation(
        data=rated.pool.name,
        ratings=rated.counts,
        raters=rater_agreement(rated.ratings.votes, rated.questions),
        signals=agreement,
        best=ranked[0] if ranked else None,
        differences=_differences(rated_scores, [*ranked, rated_scores.length, CHANCE]),
        disagreements=_disagreements(rated, rows, scores[ranked[0]]) if ranked else [],
        models={name: each.model for name, each in measured.items() if each.model},
        truncated_ids=[rows[n].id for n in sorted({n for m in measured.values() for n in m.cut})],
        learning=learnt.record if learnt else ABSENT,
        per_row=rows,
    )


def _differences(rated_scores: RatedScores, names: list[str]) -> list[SignalDifference]:
    return [
        SignalDifference(
            first=first, second=second, average_precision=gap[0], auroc=gap[1], correlation=gap[2]
        )
        for first, second in combinations(names, 2)
        if (gap := rated_scores.difference(first, second))
    ]


def _rows(rated: RatedRows, measured: dict[str, Measured]) -> list[ValidatedRow]:
    return [
        ValidatedRow(
            id=row.id,
            position=row.position,
            question=row.question,
            choices=list(row.choices),
            answer=row.answer,
            by=row.by,
            rationale=abridged(row.rationale, _SHOWN_CHARACTERS),
            rating=float(rated.ratings.values[place]),
            good=bool(rated.ratings.good[place]),
            signals=values_of(measured, place),
            **remarks_on(measured, place),
        )
        for place, row in enumerate(rated.pool.whole())
    ]


def _disagreements(
    rated: RatedRows, rows: list[ValidatedRow], scores: np.ndarray
) -> list[Disagreement]:
    """Pick the most misplaced good rows, and as many bad ones, the worst first."""
    ranks, good = percentile_ranks(scores), rated.ratings.good
    gaps = np.nan_to_num(np.where(good, 1, -1) * (rated.ratings.grade - ranks))
    is_misplaced = np.where(good, ranks < np.nanmax(ranks[~good]), ranks > np.nanmin(ranks[good]))
    worst = [n for n in np.argsort(-gaps, kind="stable") if is_misplaced[n]]
    sides = ([n for n in worst if good[n] == side][: _DISAGREEMENTS // 2] for side in (True, False))
    return [
        Disagreement(
            id=rows[n].id,
            rating=rows[n].rating,
            good=rows[n].good,
            standing=float(ranks[n]),
            question=rows[n].question,
            rationale=rows[n].rationale,
        )
        for side in sides
        for n in side
    ]
