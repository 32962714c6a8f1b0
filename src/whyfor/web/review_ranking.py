"""Rank the rest: learn from a review's keeps and drops, and put the likeliest drops first.

It is the learner of `select --ratings`, with the same signals. It never decides on a row.
"""

import json
from dataclasses import replace

import numpy as np

from whyfor.core.errors import InputError
from whyfor.data.examples import Example, question_keys
from whyfor.data.splits import cluster_numbers
from whyfor.rationales.ratings.agreement import RatedScores
from whyfor.rationales.ratings.learning import FEWEST_TO_LEARN, Features, cross_predict, folds_of
from whyfor.rationales.ratings.reading import ratings_of
from whyfor.rationales.ratings.report import verdict_on
from whyfor.rationales.signals.listing import LEARNT_FROM
from whyfor.rationales.signals.pool import Texts
from whyfor.rationales.signals.settings import SignalOptions
from whyfor.web import database, limits, reviews


def rank_the_rest(review: reviews.Review) -> None:
    """A rewritten row is neither a keep nor a drop, and is left out."""
    if review.rows > limits.ROWS_TO_RANK:
        raise InputError(
            f"The page ranks up to {limits.ROWS_TO_RANK:,} rows. For more, use `whyfor select "
            "--ratings`."
        )
    everyone = reviews.every_row(review)
    decided = [n for n, row in enumerate(everyone) if row.action in ("keep", "drop")]
    rest = [n for n, row in enumerate(everyone) if not row.action]
    drops = np.array([everyone[n].action == "drop" for n in decided], dtype=bool)
    rows, places = _examples(everyone), decided + rest
    questions, count = np.array(cluster_numbers([rows[n] for n in places])), len(decided)
    _check_enough(drops, len(set(questions[:count])), len(rest))

    # All rows are read in the review's order, so that the cache still serves after more decisions.
    texts = Texts(rows, SignalOptions())
    signals = {name: texts.measured(signal).of_rows(places) for name, signal in LEARNT_FROM.items()}
    features = Features.of(list(signals.values()))
    chances = 1 - cross_predict(features, 1.0 - drops, folds_of(questions, count))
    scores = {"length": signals["length"].values[:count], "learned": chances[:count]}
    as_ratings = ratings_of([[float(is_drop)] for is_drop in drops], 1)
    found = RatedScores(scores, as_ratings, questions[:count]).agreement()["learned"]
    ranking = reviews.ReviewRanking(
        kept=int((~drops).sum()),
        dropped=int(drops.sum()),
        ranked=len(rest),
        auroc=found.auroc,
        average_precision=found.average_precision,
        reading=verdict_on(found),
    )
    order = np.argsort(-chances[count:], kind="stable")
    ranks = [everyone[place].rank for place in rest]
    _store(review, ranking, [(ranks[n], float(chances[count + n])) for n in order])


def _examples(shown: list[reviews.ReviewRow]) -> list[Example]:
    rows = [
        Example(r.id, r.question, tuple(r.choices), r.answer, r.rationale, "", context=r.context)
        for r in shown
    ]
    return [replace(row, group=key) for row, key in zip(rows, question_keys(rows), strict=True)]


def _check_enough(drops: np.ndarray, questions: int, rest: int) -> None:
    counts = {"keep": int((~drops).sum()), "drop": int(drops.sum())}
    fewest = FEWEST_TO_LEARN
    if short := [f"{verb} {fewest - n} more" for verb, n in counts.items() if n < fewest]:
        raise InputError(
            f"It takes {fewest} keeps and {fewest} drops to learn from: {' and '.join(short)}."
        )
    if questions < fewest:
        raise InputError(f"It takes decisions on {fewest} questions. These are on {questions}.")
    if not rest:
        raise InputError("Every row is decided, so there is nothing to rank.")


def _store(
    review: reviews.Review, ranking: reviews.ReviewRanking, order: list[tuple[int, float]]
) -> None:
    number = review.number
    with database.writing() as connection:
        connection.execute("delete from review_places where review = ?", (number,))
        connection.executemany(
            "insert into review_places values (?, ?, ?, ?)",
            ((number, place, *row) for place, row in enumerate(order, 1)),
        )
        connection.execute(
            "update reviews set about = json_set(about, '$.ranking', json(?)) where number = ?",
            (json.dumps(ranking), number),
        )
