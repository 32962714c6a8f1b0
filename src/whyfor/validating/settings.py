"""The options of `validate`."""

from dataclasses import field

from whyfor.core.errors import InputError
from whyfor.data.settings import Data
from whyfor.ratings.settings import RatingOptions


class ValidateSettings(RatingOptions):
    data: Data = field(kw_only=False)

    def __post_init__(self) -> None:
        if not self.rating:
            raise InputError("Name the column that holds the ratings with --rating.")
        super().__post_init__()
