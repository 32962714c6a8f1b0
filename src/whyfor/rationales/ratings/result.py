"""The parts of a result that speak of ratings. `validate` and `select` share them."""

from collections.abc import Sequence

from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record, omitted


class Remarks(Record):
    """What `arithmetic` and a judge tell of a row. Steps count from 1."""

    wrong_sum: str | None = omitted(None)
    first_wrong_step: int | None = omitted(None)
    unreadable_reply: str | None = omitted(None)


def remarks_among(rows: Sequence[Remarks]) -> list[str]:
    """The kinds of remark that some row has."""
    return [kind for kind in Remarks.__annotations__ if any(getattr(row, kind) for row in rows)]


class RatingCounts(Record):
    #: The file that holds them, and their columns.
    data: str
    columns: list[str]
    #: What counts as good, in words.
    line: str
    rated: int
    good: int
    questions: int
    #: Rows with no rating, and rows that cannot be read. Both are left out.
    missing: int
    broken: int


class RaterAgreement(Record):
    """How far the raters agree, over the `rows` that several of them rated."""

    rows: int
    most_raters: int
    #: How often two raters give a row the same rating.
    same_rating: Estimate
    #: Krippendorff's alpha: 0 by chance, and 1 if they never differ.
    alpha: Estimate


class SignalAgreement(Record):
    """How well a signal orders the rated rows. A figure is None if all are good, or all bad."""

    scored: int
    no_score: int
    average_precision: Estimate | None
    auroc: Estimate | None
    #: Spearman's, with the ratings themselves.
    correlation: Estimate | None
    #: Paired gains in average precision.
    over_chance: Estimate | None
    over_length: Estimate | None
    #: The share of good rows among the best 5%, 10%, ... 100%.
    precision: list[float]


class CurvePoint(Record):
    ratings: int
    average_precision: float


class PrecisionBound(Record):
    """The score from which the ratings show, at 95%, that `target` of the rows are good."""

    target: float
    #: Rows are kept from this score up. None if nothing can be promised.
    threshold: float | None
    #: Of the precision at the threshold. Without one, the highest of any cut that was tested.
    lower_bound: float
    #: The rated rows from the threshold up, and how many of them are good.
    rated: int
    good: int
    #: The least number of good rows, with no bad one among them, that could promise the target.
    fewest_good: int


class Learning(Record):
    """What was learnt from ratings. No row was scored by a model that saw its question."""

    ratings: RatingCounts
    signals: list[str]
    #: For chance, length and learned.
    agreement: dict[str, SignalAgreement]
    #: From an eighth, a quarter, a half and all of the ratings.
    curve: list[CurvePoint]
    #: The gain in average precision from half of the ratings to all.
    last_doubling: Estimate
    #: yes, no or cannot tell.
    more_would_help: str
    #: With `precision_target`.
    promise: PrecisionBound = ABSENT
