"""The options of `select`."""

from dataclasses import field
from typing import Annotated

from whyfor.auditing.settings import CurationOptions
from whyfor.core.errors import InputError
from whyfor.core.options import Option, PathName
from whyfor.data.settings import Data
from whyfor.scoring.settings import EvalData, ScorerSettings


class SelectSettings(ScorerSettings, CurationOptions):
    data: Data = field(kw_only=False)
    out: Annotated[
        PathName | None,
        Option("The kept rows: .jsonl, .json, .csv, .parquet, .xlsx.", metavar="PATH"),
    ] = None
    keep: Annotated[float | None, Option("Keep this share, such as 0.8.")] = None
    threshold: Annotated[float | None, Option("Keep scores from this one up. By default 0.25.")] = (
        None
    )
    best_per_question: Annotated[bool, Option("Keep one chain for each question.")] = False
    audit_only: Annotated[bool, Option("Judge with no training.")] = False
    verify: Annotated[
        bool, Option("Test the choice against a random one: three more fine-tunes.")
    ] = False
    eval: EvalData = None
    max_length: Annotated[
        int | None,
        Option("Drop rows of more tokens of --model, or else words. Models read as many.", least=8),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.eval is not None and not self.verify:
            raise InputError(
                "--eval names the rows on which --verify tests. Give both, or neither."
            )
