"""The options of `convert`."""

from dataclasses import field
from typing import Annotated

from whyfor.core.errors import InputError
from whyfor.core.options import Option
from whyfor.data.settings import Data, RationaleColumns
from whyfor.models.settings import Encoder

_SPLITS = ("train", "eval")


class ConvertSettings(RationaleColumns):
    data: Data = field(kw_only=False)
    split: Annotated[
        str | None, Option("Only the rows of this side.", metavar="train|eval", suggestions=_SPLITS)
    ] = None
    sealed: Annotated[bool, Option("Add each rationale as `score --controls` seals it.")] = False
    encoder: Encoder = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.split not in (None, *_SPLITS):
            raise InputError(
                f"--split is {self.split!r}. Use train or eval, or leave it out for all rows."
            )
