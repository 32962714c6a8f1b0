"""The options of `audit`."""

from dataclasses import field
from typing import Annotated

from whyfor.core.errors import InputError
from whyfor.core.options import Option, PathName
from whyfor.data.settings import BreakdownColumn, Data, RationaleColumns


class AuditSettings(RationaleColumns, BreakdownColumn):
    data: Data = field(kw_only=False)
    model: Annotated[PathName | None, Option("Find rows too long for this model.")] = None
    max_length: Annotated[int | None, Option("Its tokens, if not its window.", least=1)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_length and not self.model:
            raise InputError("--max-length counts a model's tokens. Name that model with --model.")
