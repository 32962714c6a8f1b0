"""The options of `convert`."""

from dataclasses import field
from typing import Annotated

from whyfor.core.options import Option
from whyfor.data.settings import Data, RationaleColumns
from whyfor.models.settings import Encoder


class ConvertSettings(RationaleColumns):
    data: Data = field(kw_only=False)
    split: Annotated[
        str | None, Option("Give only the train rows, or the eval rows.", choices=("train", "eval"))
    ] = None
    sealed: Annotated[bool, Option("Add each rationale as `score --controls` seals it.")] = False
    encoder: Encoder = None
