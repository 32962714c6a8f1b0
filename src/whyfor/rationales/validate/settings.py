"""The options of `validate`."""

from dataclasses import field
from typing import Any, ClassVar

from whyfor.data.settings import Data
from whyfor.rationales.ratings.settings import RatingOptions


class ValidateSettings(RatingOptions):
    data: Data = field(kw_only=False)

    # It drops no row, tests no model and hands out no jobs. As constants, these are no flags.
    against: ClassVar[Any] = None  # type: ignore[misc]
    drop: ClassVar[Any] = None  # type: ignore[misc]
    eval_rows: ClassVar[Any] = None  # type: ignore[misc]
    predict: ClassVar[Any] = None  # type: ignore[misc]
    executor: ClassVar[Any] = None  # type: ignore[misc]
    partition: ClassVar[Any] = None  # type: ignore[misc]
    time: ClassVar[Any] = None  # type: ignore[misc]
    cpus: ClassVar[Any] = None  # type: ignore[misc]
    workers: ClassVar[Any] = None  # type: ignore[misc]
