"""Learn from rated rows by logistic regression, score others, and say how well that went.

No model scores a question that it saw.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate
from whyfor.core.progress import log, progress
from whyfor.core.records import ABSENT
from whyfor.data.columns import MissingColumn
from whyfor.data.splits import cluster_numbers
from whyfor.rationales.audit.inspection import Inspection, inspect
from whyfor.rationales.ratings.agreement import RankingFigures, RatedScores, average_precision
from whyfor.rationales.ratings.precision import fewest_good, lowest_cut
from whyfor.rationales.ratings.reading import RatedRows, read_ratings
from whyfor.rationales.ratings.result import CurvePoint, Learning, PrecisionBound
from whyfor.rationales.ratings.settings import RatingOptions
from whyfor.rationales.signals.listing import LEARNED, LEARNT_FROM, measure
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.plain import length
from whyfor.rationales.signals.pool import Pool

FOLDS = 10
#: Every weight has a standard normal prior. These scales say how much each kind of input may
#: count before the ratings are seen: a single number, all embeddings together, and all words.
_NUMBER, _VECTORS, _WORDS = 0.2, 0.9, 0.8
#: A signal is taken to point the right way, until the ratings say otherwise.
_TRUST = 0.1
_WIDEST = 5


@dataclass(frozen=True)
class Features:
    dense: np.ndarray
    #: A sparse table, which may have no columns.
    words: Any
    #: The log-odds that are expected before any rating is seen.
    prior: np.ndarray

    @classmethod
    def of(cls, *files: Sequence[Measured]) -> "Features":
        """Each file has the same signals. The rows of all are put on the scale of the first."""
        from scipy import sparse

        first, total = len(files[0][0].values), sum(len(each[0].values) for each in files)

        def standard(part: str) -> list[np.ndarray]:
            found = ([getattr(m, part) for m in signal] for signal in zip(*files, strict=True))
            return [_standard(np.concatenate(own), first) for own in found if own[0] is not None]

        values, vectors = standard("values"), standard("vectors")
        unscored = [
            np.isnan([v for m in each for v in m.values]) for each in zip(*files, strict=True)
        ]
        width = sum(block.shape[1] for block in vectors)
        blocks = [_NUMBER * block for block in (*values, *standard("details"))]
        blocks += [np.array(unscored, dtype=np.float32).T]
        blocks += [_VECTORS / width**0.5 * block for block in vectors]
        tables = [
            sparse.vstack([m.words for m in each])
            for each in zip(*files, strict=True)
            if each[0].words is not None
        ]
        words = sparse.hstack(tables, "csr") if tables else sparse.csr_array((total, 0))
        trust = [_TRUST if each.has_direction else 0 for each in files[0]]
        return cls(np.hstack(blocks), _WORDS * words, np.hstack(values) @ trust)


def _standard(table: np.ndarray, first: int) -> np.ndarray:
    """Standardise by the `first` rows. A missing value stands at their mean."""
    table = table.reshape(len(table), -1)
    known = np.ma.masked_invalid(table[:first])
    mean, spread = known.mean(0).filled(0), known.std(0).filled(0)
    scaled = (table - mean) / np.where(spread > 1e-9, spread, np.inf)
    return np.nan_to_num(scaled).clip(-_WIDEST, _WIDEST).astype(np.float32)


def folds_of(questions: np.ndarray, rated: int) -> np.ndarray:
    """Return each row's fold. The first `rated` rows have ratings, and are spread evenly."""
    order = np.r_[np.unique(questions[:rated]), np.setdiff1d(questions, questions[:rated])]
    place = np.empty(questions.max() + 1, dtype=int)
    place[order] = np.arange(len(order))
    return place[questions] % FOLDS


def cross_predict(
    features: Features, grades: np.ndarray, folds: np.ndarray, taught: np.ndarray | None = None
) -> np.ndarray:
    """Predict each row's grade. `grades` are those of the first rows; `taught` picks among them.

    Unrated rows have folds too. So their scores are made just as those of the rated rows are,
    and what holds for the one holds for the other.
    """
    rated = len(grades)
    scores = np.empty(len(folds))
    for fold in np.unique(folds):
        others = (folds[:rated] != fold) & (True if taught is None else taught)
        scores[folds == fold] = _predict(
            features, np.flatnonzero(others), grades, np.flatnonzero(folds == fold)
        )
    return scores


def _predict(
    features: Features, taught: np.ndarray, grades: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import expit, logit

    seen = np.unique(features.words[taught].indices)
    dense, words, wanted = features.dense[taught], features.words[taught][:, seen], grades[taught]
    split, usual = dense.shape[1], logit((wanted.sum() + 1) / (len(wanted) + 2))

    def log_odds(line: np.ndarray, dense: np.ndarray, words: Any, rows: np.ndarray) -> np.ndarray:
        own = dense @ line[:split].astype(np.float32) + words @ line[split:-1]
        return own + features.prior[rows] + usual + line[-1]

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = log_odds(line, dense, words, taught)
        errors = expit(odds) - wanted
        slope = np.r_[errors.astype(np.float32) @ dense, errors @ words, errors.sum()]
        return (np.logaddexp(0, odds) - wanted * odds).sum() + line @ line / 2, slope + line

    start = np.zeros(split + len(seen) + 1)
    line = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    return expit(log_odds(line, features.dense[asked], features.words[asked][:, seen], asked))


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
    """Mark the faulty rows. A sample has too few chains to vote, so votes do not count there."""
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
