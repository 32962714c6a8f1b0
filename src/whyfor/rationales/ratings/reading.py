"""The rated rows of a file."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.core.report.text import counted
from whyfor.data.columns import plain
from whyfor.data.examples import asked_key
from whyfor.data.splits import cluster_numbers
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.inspection import Inspection
from whyfor.rationales.ratings.result import RatingCounts
from whyfor.rationales.ratings.scale import Ratings, Vote, ratings_of, stated_scale, votes_in
from whyfor.rationales.ratings.settings import RatingOptions
from whyfor.rationales.signals.listing import column_of
from whyfor.rationales.signals.pool import Pool

Votes = dict[RowFacts, list[Vote]]

_MOST_REPEATS = 1 / 4


@dataclass(frozen=True)
class RatedRows:
    pool: Pool
    ratings: Ratings
    #: A number for each row's question.
    questions: np.ndarray
    counts: RatingCounts


def read_ratings(inspection: Inspection, options: RatingOptions, fewest: int) -> RatedRows:
    """It takes `fewest` good rows, as many bad ones, and as many questions."""
    everyone = Pool(inspection, inspection.rows, options)
    columns = everyone.columns("rating", options.rating or ())
    _check_apart(columns, options)
    cells = everyone.cells(columns, votes_in)
    given = {row: list(chain(*own)) for row, own in zip(everyone.facts, cells, strict=True)}
    if options.rater or (not options.out_of and _has_a_row_for_each_rater(given)):
        given = _by_rationale(everyone, given, options.rater)
    rated = {row: votes for row, votes in given.items() if votes}
    if missing := len(given) - len(rated):
        log.info("Rows of %s with no rating: %s.", everyone.name, f"{missing:,}")
    if not rated:
        raise InputError(
            f"No row of {everyone.name} has a rating in {', '.join(columns)}. At least {fewest} "
            f"good rows and {fewest} bad ones are needed."
        )
    pool = Pool(inspection, rated, options)
    scale = stated_scale(options.scale, columns)
    ratings = ratings_of(list(rated.values()), options.good, options.out_of, scale)
    questions = np.array(cluster_numbers(pool.passages))
    counts = RatingCounts(
        data=pool.name,
        columns=columns,
        line=ratings.line,
        rated=len(rated),
        good=int(ratings.good.sum()),
        questions=int(questions.max()) + 1,
        missing=missing,
        broken=len(inspection.found["broken"]),
    )
    _check_enough(counts, ratings, fewest)
    return RatedRows(pool, ratings, questions, counts)


def _check_apart(columns: list[str], options: RatingOptions) -> None:
    named = {plain(column) for name in options.signals() if (column := column_of(name))}
    if both := [column for column in columns if plain(column) in named]:
        raise InputError(f"{both[0]!r} holds the ratings, so it cannot be a --signal too.")


def _has_a_row_for_each_rater(given: Votes) -> bool:
    """A few rationales are the same by chance. Where many are, several people rated each."""
    rated = [row for row, votes in given.items() if votes]
    repeats = len(rated) - len({(row.question, row.choices, row.wording) for row in rated})
    return repeats > _MOST_REPEATS * len(rated)


def _by_rationale(pool: Pool, given: Votes, rater: str | None) -> Votes:
    """The first row with each rationale takes the ratings of all. A rater's last one holds."""
    raters = [[""]] * len(pool.facts)
    if rater:
        raters = pool.cells(pool.columns("rater", [rater]), lambda cell, _: str(cell).strip())
    else:
        log.info("Many rows of %s repeat a rationale, and count as its several ratings.", pool.name)
    first: dict[Any, RowFacts] = {}
    votes: dict[RowFacts, dict[str, list[Vote]]] = {}
    for row, text, (who,) in zip(pool.facts, pool.whole(), raters, strict=True):
        key = asked_key(text), text.choices, text.answer, fingerprint(text.rationale)
        own = votes.setdefault(first.setdefault(key, row), {})
        if given[row]:
            own[who or f"row {row.position}"] = given[row]
    return {row: list(chain(*own.values())) for row, own in votes.items()}


def _check_enough(counts: RatingCounts, ratings: Ratings, fewest: int) -> None:
    good, bad = counts.good, counts.rated - counts.good
    short = [
        f"{fewest - n} more {kind}" for n, kind in ((good, "good"), (bad, "bad")) if n < fewest
    ]
    if short:
        low, high = ratings.values.min(), ratings.values.max()
        alike = len({vote for row in ratings.votes for vote in row}) == 1
        has = (
            f"All {counts.rated:,} ratings of {counts.data} are the same"
            if alike
            else f"The ratings of {counts.data} run from {low:g} to {high:g}, which makes {good:,} "
            f"good ({counts.line}) and {bad:,} bad"
        )
        advice = "Rate more rows" if alike else f"Rate {' and '.join(short)}, or move --good"
        raise InputError(f"{has}. At least {fewest} good and {fewest} bad are needed. {advice}.")
    if counts.questions < fewest:
        raise InputError(
            f"The rated rows of {counts.data} are about {counted(counts.questions, 'question')} or "
            f"--group. At least {fewest} are needed."
        )
