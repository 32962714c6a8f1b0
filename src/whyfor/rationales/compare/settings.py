"""The options of `compare`."""

from collections.abc import Sequence
from dataclasses import field
from typing import Annotated, Any

from whyfor.core.options import Argument, Option
from whyfor.data.settings import BreakdownColumn, ChoiceColumns
from whyfor.models.training.settings import ExecutorOptions
from whyfor.rationales.score.settings import VerdictSettings


class CompareSettings(VerdictSettings, ExecutorOptions, ChoiceColumns, BreakdownColumn):
    data: Annotated[
        Any,
        Argument(
            "What `score` takes; or several scores saved as .json.", metavar="DATA", repeated=True
        ),
    ] = field(kw_only=False)
    rationale: Annotated[
        str | Sequence[str], Option("The columns to compare.", metavar="COLUMN", repeated=True)
    ] = ()
