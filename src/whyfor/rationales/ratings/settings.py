"""The options that say where ratings are and how to read them."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from whyfor.core.errors import InputError
from whyfor.core.options import Option
from whyfor.rationales.signals.settings import SignalOptions

_ratings = partial(Option, panel="Ratings")


class RatingOptions(SignalOptions):
    rating: Annotated[
        str | Sequence[str] | None,
        _ratings("Yes or no, stars or counts. For several raters: A,B,C.", metavar="COLUMN"),
    ] = None
    ratings: Annotated[Any, _ratings("Learn from the rated rows of this file.", metavar="FILE")] = (
        None
    )
    good: Annotated[
        str | float | None,
        _ratings("Which ratings are good: 4 (or more), '<=2', or words. Else the top quarter."),
    ] = None
    scale: Annotated[
        str | None, _ratings("The lowest and highest possible rating: 1-10.", metavar="LOW-HIGH")
    ] = None
    rater: Annotated[
        str | None, _ratings("Who rated, where each rater has a row.", metavar="COLUMN")
    ] = None
    out_of: Annotated[
        int | None, _ratings("A rating counts the yeses of this many raters.", least=2)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("ratings", "good", "scale", "rater", "out_of"):
            if getattr(self, name) is not None and not self.rating:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} needs --rating, the column that holds the ratings.")
