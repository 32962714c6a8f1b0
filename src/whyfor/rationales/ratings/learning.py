"""Learn from rated rows, score others, and say how well that went."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate
from whyfor.core.progress import log, progress
from whyfor.core.records import ABSENT
from whyfor.data.columns import MissingColumn
from whyfor.data.splits import cluster_numbers
from whyfor.rationales.audit.inspection import Inspection, inspect
from whyfor.rationales.ratings.agreement import RankingFigures, RatedScores, average_precision
from whyfor.rationales.ratings.learner import FOLDS, Features, cross_predict, folds_of
from whyfor.rationales.ratings.precision import fewest_good, lowest_cut
from whyfor.rationales.ratings.reading import RatedRows, read_ratings
from whyfor.rationales.ratings.result import CurvePoint, Learning, PrecisionBound
from whyfor.rationales.ratings.settings import RatingOptions
from whyfor.rationales.signals.listing import LEARNED, LEARNT_FROM, measure
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.plain import length
from whyfor.rationales.signals.pool import Pool

#: Of good rows, of bad ones, and of questions.
FEWEST_TO_LEARN = FOLDS
_SHARES = (1 / 8, 1 / 4, 1 / 2)
#: A smaller gain in average precision is not worth twice the ratings.
_WORTH_IT = 0.02
#: Of the good rows. Where more have a fault, the raters and the audit differ on what is one.
_MOST_FAULTY = 0.1


@dataclass(frozen=True)
class LearntScores:
    #: For the rows that were asked about.
    scores: np.ndarray
    measured: dict[str, Measured]
    record: Learning


def rated_rows_for(inspection: Inspection, options: RatingOptions) -> RatedRows:
    """Read the rated rows of `--ratings`, or else those among the data itself."""
    try:
        holder = inspection if options.ratings is None else inspect(options.ratings, options)
    except MissingColumn as error:
        raise InputError(
            f"{error} --ratings takes whole rows. If it holds only their ids, join it to the data."
        ) from None
    return read_ratings(holder, options, FEWEST_TO_LEARN)


def learn(
    rated: RatedRows, asked: Pool, target: float | None = None, names: list[str] | None = None
) -> LearntScores:
    """Score the `asked` rows, and bound their precision at `target`. A faulty row scores 0."""
    names = names or asked.options.signals(list(LEARNT_FROM))
    known, measured = measure(rated.pool, names), measure(asked, names)
    features = Features.of(list(known.values()), list(measured.values()))
    count, grades = len(rated.questions), rated.ratings.grade
    questions = np.array(cluster_numbers([*rated.pool.passages, *asked.passages]))
    folds, own = folds_of(questions, count), questions[:count]
    is_sound = ~_faulty(rated.pool, is_sample=rated.pool.inspection is not asked.inspection)
    warn_of_good_rows_with_faults(rated, ~is_sound)

    with progress("Learning from the ratings", sum(_SHARES) + 1) as advance:
        scores = cross_predict(features, grades, folds) * np.r_[is_sound, ~asked.is_faulty]
        advance(1)
        by_size = {}
        for share in _SHARES:  # questions are numbered in random order
            taught = own <= np.quantile(np.unique(own), share)
            found = cross_predict(features, grades, folds[:count], taught)
            by_size[int(taught.sum())] = found * is_sound
            advance(share)
    held_out, half = scores[:count], list(by_size.values())[-1]
    whole, halved = (RankingFigures.of(each, rated.ratings, own) for each in (held_out, half))
    gain, good = whole.minus(halved)[0], rated.ratings.good
    rivals = {"length": rated.pool.measured(length).values, LEARNED: held_out}
    bound = ABSENT
    if target:
        sound = held_out[is_sound], good[is_sound], own[is_sound]
        bound = _precision_bound(*sound, scores[count:], target)
    record = Learning(
        ratings=rated.counts,
        signals=names,
        agreement=RatedScores(rivals, rated.ratings, own).agreement(),
        curve=[
            CurvePoint(ratings=size, average_precision=average_precision(found, good))
            for size, found in (by_size | {count: held_out}).items()
        ],
        last_doubling=gain,
        more_would_help=_would_help(gain),
        promise=bound,
    )
    return LearntScores(scores[count:], measured, record)


def warn_of_good_rows_with_faults(rated: RatedRows, is_faulty: np.ndarray) -> None:
    faults, lost = rated.pool.inspection.faults(), np.flatnonzero(is_faulty & rated.ratings.good)
    if len(lost) > _MOST_FAULTY * rated.counts.good:
        ((kind, _),) = Counter(faults[rated.pool.facts[n]] for n in lost).most_common(1)
        log.warning(
            f"{len(lost):,} of the {rated.counts.good:,} good rows of {rated.pool.name} have a "
            f"fault, most often {kind}, so `select` scores them 0. If that is no fault to you, "
            f"give --ignore {kind}."
        )


def _faulty(pool: Pool, is_sample: bool) -> np.ndarray:
    """With no gold answers chains vote, and a sample holds too few of a question's for that."""
    if not is_sample or pool.inspection.survey.gold:
        return pool.is_faulty
    dropping = {each.kind for each in pool.inspection.dropping} - pool.options.ignored()
    return np.array([not dropping.isdisjoint(row.kinds) for row in pool.facts])


def _would_help(gain: Estimate) -> str:
    return "yes" if gain.low > 0 else "no" if gain.high < _WORTH_IT else "cannot tell"


def _precision_bound(
    scores: np.ndarray, good: np.ndarray, questions: np.ndarray, unrated: np.ndarray, target: float
) -> PrecisionBound:
    cut, best = lowest_cut(scores, good, questions, unrated, target)
    return PrecisionBound(
        target=target,
        threshold=cut.score if cut else None,
        lower_bound=cut.bound if cut else best,
        rated=cut.rated if cut else 0,
        good=cut.good if cut else 0,
        fewest_good=fewest_good(target),
    )
