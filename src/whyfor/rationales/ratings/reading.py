"""The rated rows of a file: ratings as people and tools write them, and which are good."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.core.report.tables import counted
from whyfor.data.cells import MISSING, CellError, quoted
from whyfor.data.columns import plain
from whyfor.data.examples import asked_key
from whyfor.data.records import literal
from whyfor.data.splits import cluster_numbers
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.inspection import Inspection
from whyfor.rationales.ratings.result import RatingCounts
from whyfor.rationales.ratings.settings import RatingOptions
from whyfor.rationales.signals.listing import column_of
from whyfor.rationales.signals.pool import Pool
from whyfor.text.lists import word_table

_YES_OR_NO = {
    word: float(meaning == "yes")
    for meaning, words in word_table("yes_or_no_ratings").items()
    for word in words.split()
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?"
_RATING = re.compile(rf"({_NUMBER}) ?(?:(?:/|out of|of) ?([1-9]\d*))? ?(?:stars?|★|(%))?")
#: A form's point with its label: "4 - good", or "good (4)".
_LABELLED = re.compile(r"(-?\d+) ?[-–—:=.(] ?[^\W\d]\D*|[^\W\d]\D*\((-?\d+)\)")
_STARS = re.compile("([★⭐]*)☆*")
#: One rating, or two: only its writer knows.
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_RATING_FIELDS = {"rating", "value", "score", "stars"}
_LINE = re.compile(rf"(>=|<=|>|<)? ?({_NUMBER}) ?(%)?\+?")
_COMPARE = {">=": np.greater_equal, ">": np.greater, "<=": np.less_equal, "<": np.less}
#: By default the top quarter of the scale is good: 4 stars of 5, or 3 raters of 3.
_USUAL_LINE = 0.75
_RANGE = re.compile(rf"(?:({_NUMBER}) ?(?:[-–]|to) ?|out of )({_NUMBER})")
#: In a column's name, such as "quality (1-10)".
_NAMED_RANGE = re.compile(r"\b(?:[01] ?(?:[-–]|to) ?|out of )(?:[3-9]|10|100)\b")


class OutOf(NamedTuple):
    points: float
    most: float


#: A word is one whose worth is not known yet.
Vote = float | OutOf | str


def votes_in(cell: Any, column: str) -> list[Vote]:
    """Each rater's rating."""
    if isinstance(cell, str) and (saved := literal(cell.strip())) is not None:
        cell = saved
    if isinstance(cell, dict | list):
        return [vote for each in _items(cell, column) for vote in votes_in(each, column)]
    text = " ".join(str(cell).replace("\ufe0f", "").casefold().split())
    if (votes := _one(text)) is not None or (votes := _several(text)) is not None:
        return votes
    if any(map(str.isdigit, text)):
        raise CellError(
            f"{column!r} is {quoted([text])}, which is no rating. Write one number, such as 4 or "
            "4.5; several raters take a column each, or a list such as [4, 5]"
        )
    return [text]


def _items(cell: dict[Any, Any] | list[Any], column: str) -> list[Any]:
    """A record holds one rating beside such things as who gave it, or else one for each rater."""
    if isinstance(cell, dict):
        named = [value for key, value in cell.items() if str(key).casefold() in _RATING_FIELDS]
        if len(named) > 1:
            raise CellError(f"{column!r} has several fields that could be the rating. Keep one")
        return named or list(cell.values())
    for each in cell:
        if isinstance(each, dict) and len(_items(each, column)) > 1:
            raise CellError(
                f"{column!r} lists records with the fields {quoted(list(map(str, each)), 5)}. "
                "Call the one that holds the rating 'rating'"
            )
    return cell


def _one(text: str) -> list[Vote] | None:
    if text in MISSING:
        return []
    if number := _RATING.fullmatch(text):
        total = 100.0 if number[3] else float(number[2] or 0)
        return [OutOf(float(number[1]), total) if total else float(number[1])]
    if labelled := _LABELLED.fullmatch(text):
        return [float(labelled[1] or labelled[2])]
    if stars := _STARS.fullmatch(text):
        return [OutOf(len(stars[1]), len(text)) if "☆" in text else float(len(stars[1]))]
    return [word] if (word := text.rstrip(".!")) in _YES_OR_NO else None


def _several(text: str) -> list[Vote] | None:
    """Read a cell of several ratings: "4; 5", "yes|no", "4,5,3", or NumPy's "[4 5]"."""
    if _DECIMAL_COMMA.fullmatch(text):
        return None
    is_listed = text.startswith("[") and text.endswith("]")
    mark = next((mark for mark in ";|," if mark in text), " " if is_listed else ",")
    votes: list[Vote] = []
    for part in (text[1:-1] if is_listed else text).split(mark):
        if (found := _one(part.strip())) is None:
            return None
        votes += found
    return votes


class RatingScale(NamedTuple):
    low: float
    high: float


def stated_scale(option: str | None, columns: Sequence[str]) -> RatingScale | None:
    """The scale that --scale gives, or else the one in the names of the ratings' columns."""
    names = (_NAMED_RANGE.search(name.casefold().replace("_", " ")) for name in columns)
    if not (text := option or next((found[0] for found in names if found), None)):
        return None
    found = _RANGE.fullmatch(text.strip())
    if not found or (scale := RatingScale(float(found[1] or 0), float(found[2]))).low >= scale.high:
        raise InputError(f"--scale is the lowest and highest rating, such as 1-10, not {text!r}.")
    return scale


@dataclass(frozen=True)
class Ratings:
    """The ratings of the rows that have one. A higher grade is better, however the column ran."""

    #: Each rater's rating of each row, and the row's own, on the column's scale.
    votes: list[list[float]]
    values: np.ndarray
    good: np.ndarray
    #: The mean of a row's ratings, from 0 for the worst of the scale to 1 for the best.
    grade: np.ndarray
    #: In words, as in "4 or more".
    line: str

    def of_rows(self, rows: np.ndarray) -> "Ratings":
        votes = [self.votes[n] for n in rows]
        return Ratings(votes, self.values[rows], self.good[rows], self.grade[rows], self.line)


def ratings_of(
    given: Sequence[Sequence[Vote]],
    good: str | float | None,
    out_of: int | None = None,
    scale: RatingScale | None = None,
) -> Ratings:
    """`good` is a number, a comparison such as "<=2", or the words that count as good."""
    line = None if good is None else str(good).strip().casefold()
    if line and _YES_OR_NO.get(line) and _are_yes_or_no(given):
        line = None  # it stands for every spelling of yes
    stated = _LINE.fullmatch(line) if line else None
    good_words = {word.strip() for word in line.split(",")} if line and not stated else None
    votes, total = _as_numbers(given, good_words)
    means = np.array([np.mean(row) for row in votes]).round(9)
    if out_of:
        votes, scale = [_yeses(row, out_of) for row in votes], RatingScale(0, out_of)
    counts = Counter(vote for row in votes for vote in row)
    if not scale and total:
        scale = RatingScale(1 if total == 5 and min(counts) >= 1 else 0, total)
    scale = scale or _scale_seen(sorted(counts), counts_faults=bool(line and "<" in line))
    _refuse_strays(counts, scale)
    low, high = scale
    if stated:
        sign, bar = stated[1] or ">=", float(stated[2])
        if stated[3]:
            bar = round(bar * high / 100, 9)
    else:
        sign, bar = ">=", low + _USUAL_LINE * (high - low)
        bar = min(math.ceil(bar), high) if not (means % 1).any() else bar
    grade = (means - low) / ((high - low) or 1)
    worded = {">=": "{:g} or more", ">": "over {:g}", "<=": "{:g} or less", "<": "under {:g}"}
    described = worded[sign].format(bar)
    if not stated and any(isinstance(vote, str) for row in given for vote in row):
        words = ", ".join(sorted(good_words or ["yes"]))
        described = words if bar == high else f"{words} from {bar:.0%} of the raters"
    is_good = _COMPARE[sign](means, bar)
    return Ratings(votes, means, is_good, 1 - grade if "<" in sign else grade, described)


def _scale_seen(values: list[float], counts_faults: bool) -> RatingScale:
    """The range of the sorted ratings, less any that lie far off, such as 99 for "no answer"."""
    if len(values) > 2 and values[0] < 0 <= values[1] and values[0] < values[1] - 1:
        is_balanced = -values[0] == values[-1]  # as from -2 to 2
        values = values if is_balanced else values[1:]
    low, high = values[0], values[-1]
    for below, above in pairwise(values[1:]):
        # Stars end at 5. Counts of faults and longer scales may have wide gaps of their own.
        is_past_stars = not counts_faults and below == 5 and low >= 0 and above >= 7
        is_a_wider_scale = len([value for value in values if above <= value <= 10]) > 1
        is_far = above > 5 and above - below > 4 * max(below - low, 1)
        if is_far or (is_past_stars and not is_a_wider_scale):
            high = below
            break
    is_stars = low >= 1 and 4 < high <= 5  # though nobody may have given the fewest or the most
    return RatingScale(1, 5) if is_stars else RatingScale(low, high)


def _refuse_strays(counts: Counter[float], scale: RatingScale) -> None:
    if strays := sorted(value for value in counts if not scale.low <= value <= scale.high):
        listed = ", ".join(f"{value:g} ({counted(counts[value], 'time')})" for value in strays[:5])
        raise InputError(
            f"The ratings run from {scale.low:g} to {scale.high:g}, but for {listed}. Empty the "
            "cells that stand for no rating. If they are ratings, state the scale, as in "
            f"--scale={min(scale.low, strays[0]):g}-{max(scale.high, strays[-1]):g}."
        )


def _are_yes_or_no(given: Sequence[Sequence[Vote]]) -> bool:
    return {*_YES_OR_NO, 0.0, 1.0}.issuperset(vote for row in given for vote in row)


def _yeses(row: list[float], raters: int) -> list[float]:
    if len(row) > 1 or row[0] % 1 or not 0 <= row[0] <= raters:
        raise InputError(
            f"With --out-of {raters}, a rating is one count from 0 to {raters}. One row has "
            f"{', '.join(f'{vote:g}' for vote in row)}."
        )
    return [float(rater < row[0]) for rater in range(raters)]


def _as_numbers(
    given: Sequence[Sequence[Vote]], good_words: set[str] | None
) -> tuple[list[list[float]], float | None]:
    """The ratings, and the total that their cells say they are out of."""
    seen = {vote for row in given for vote in row}
    words = sorted(vote for vote in seen if isinstance(vote, str))
    meaning = _YES_OR_NO
    if good_words:
        if unseen := sorted(good_words.difference(words)):
            raise InputError(
                "--good is the lowest good number, a comparison such as '<=2', or words that the "
                "ratings use.",
                advice=f"No rating is {unseen[0]!r}." if words else "",
            )
        meaning = {word: float(word in good_words) for word in words}
    if words and seen - {*words, 0.0, 1.0}:
        raise InputError(
            f"The ratings mix numbers and words ({quoted(words, 5)}). Use one kind, and leave a "
            "cell empty where there is no rating."
        )
    if unknown := [word for word in words if word not in meaning]:
        raise InputError(
            f"The ratings hold words that are no yes or no: {quoted(unknown, 5)}. Mend them, "
            "empty their cells, or list all the good words, as in --good fine,great."
        )
    totals = {vote.most for vote in seen if isinstance(vote, OutOf)}
    bare = [vote for vote in seen if isinstance(vote, float)]
    # "2 of 2" is more than "2 of 3", so where the totals differ the share counts. A bare 0.8 beside
    # 80% or 4/5 is a share too.
    has_fractions = any(0 < vote < 1 for vote in bare)
    are_shares = max(bare, default=2) <= 1 and (has_fractions or totals == {100})
    as_shares = len(totals) > 1 or (bool(totals) and are_shares)
    if bare and not are_shares and (as_shares or (has_fractions and totals == {100})):
        raise InputError("The ratings are out of different totals. Write each one's, as in 2/3.")

    def number(vote: Vote) -> float:
        if isinstance(vote, OutOf):
            return vote.points / vote.most if as_shares else vote.points
        return meaning[vote] if isinstance(vote, str) else vote

    return [list(map(number, row)) for row in given], 1 if as_shares else max(totals, default=None)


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
