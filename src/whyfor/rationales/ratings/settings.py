"""The options that say where ratings are and how to read them."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from whyfor.core.options import Option
from whyfor.rationales.signals.settings import SignalOptions

_ratings = partial(Option, panel="Ratings", needs="rating")


class RatingOptions(SignalOptions):
    rating: Annotated[
        str | Sequence[str] | None,
        _ratings("The column of ratings, or one for each rater: A,B,C.", metavar="COLUMN"),
    ] = None
    ratings: Annotated[Any, _ratings("Learn from the rated rows of this file.", metavar="FILE")] = (
        None
    )
    good: Annotated[
        str | float | None,
        _ratings("What is good: 4, '<=2' or fine,great. By default, the scale's top quarter."),
    ] = None
    scale: Annotated[
        str | None, _ratings("The lowest and highest possible rating: 1-10.", metavar="LOW-HIGH")
    ] = None
    rater: Annotated[
        str | None, _ratings("The raters' column, where each has a row.", metavar="COLUMN")
    ] = None
    out_of: Annotated[
        int | None, _ratings("The number of raters, where a rating counts their yeses.", least=2)
    ] = None
