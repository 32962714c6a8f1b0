"""The options of `validate`."""

from dataclasses import field

from whyfor.data.settings import Data
from whyfor.ratings.settings import RatingOptions


class ValidateSettings(RatingOptions):
    data: Data = field(kw_only=False)
