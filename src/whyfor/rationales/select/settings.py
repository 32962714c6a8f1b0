"""The options of `select`."""

from dataclasses import field
from typing import Annotated, ClassVar

from whyfor.core.errors import InputError
from whyfor.core.options import Option, PathName
from whyfor.data.settings import Data
from whyfor.rationales.ratings.settings import RatingOptions
from whyfor.rationales.score.settings import EvalData


class SelectSettings(RatingOptions):
    weaknesses: ClassVar[tuple[str, ...]] = ("off_topic", "misleads")

    data: Data = field(kw_only=False)
    out: Annotated[
        PathName | None,
        Option("The kept rows: .jsonl, .json, .csv, .parquet, .xlsx.", metavar="PATH"),
    ] = None
    keep: Annotated[
        float | None, Option("Keep the best-scored rows, up to this share, such as 0.8.")
    ] = None
    threshold: Annotated[
        float | None, Option("Keep the rows that score at least this, such as 0.25.")
    ] = None
    precision_target: Annotated[
        float | None, Option("Keep as many as the ratings promise at this share of good rows: 0.9.")
    ] = None
    best_per_question: Annotated[bool, Option("Keep one chain for each question.")] = False
    audit_only: Annotated[bool, Option("Go by the audit alone, and load no model.")] = False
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
        if self.precision_target is not None:
            self._check_target(self.precision_target)
        if self.audit_only and "usefulness" in self.signals():
            raise InputError("--audit-only trains no model, and that --signal needs one.")
        self._check_rule()

    def ranked_by(self) -> list[str]:
        """Return the signals that were named, or else the default one if it is to rank."""
        return self.signals() or ([] if self.audit_only or self.rating else ["select"])

    def _check_rule(self) -> None:
        if self.keep is not None and self.threshold is not None:
            raise InputError("Give --keep or --threshold, not both.")
        if self.keep is not None and not 0 < self.keep <= 1:
            raise InputError(
                f"--keep is a share above 0 and up to 1, such as 0.8, not {self.keep}."
            )
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"--threshold is a score from 0 to 1, not {self.threshold}.")

    def _check_target(self, target: float) -> None:
        if not 0 < target < 1:
            raise InputError(
                f"--precision-target is a share above 0 and below 1, such as 0.9, not {target}."
            )
        if not self.rating:
            raise InputError("--precision-target rests on ratings. Give --ratings and --rating.")
        if self.keep is not None or self.threshold is not None or self.best_per_question:
            raise InputError(
                "--precision-target decides how many rows to keep. Leave out --keep, --threshold "
                "and --best-per-question."
            )
