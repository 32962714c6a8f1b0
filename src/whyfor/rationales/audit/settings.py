"""The options of `audit`, most of which `select` shares."""

import os
from collections.abc import Sequence
from dataclasses import field
from functools import partial
from typing import Annotated, Any, ClassVar

from whyfor.core.errors import InputError
from whyfor.core.options import Option, PathName
from whyfor.data.settings import BreakdownColumn, Data, RationaleColumns
from whyfor.models.training.settings import JobOptions

_checks = partial(Option, panel="Checks")


class CurationOptions(RationaleColumns, BreakdownColumn, JobOptions):
    #: What `--drop` takes beside the findings.
    weaknesses: ClassVar[tuple[str, ...]] = ()

    kind: Annotated[
        str | None,
        _checks(
            "chains, which must end on an answer, or rationales. By default the rows tell.",
            choices=("chains", "rationales"),
        ),
    ] = None
    answer_pattern: Annotated[
        str | None,
        _checks("A regular expression whose group is a chain's answer.", metavar="REGEX"),
    ] = None
    keep_unchecked: Annotated[bool, _checks("Keep chains whose answer cannot be checked.")] = False
    min_agreement: Annotated[
        float | None,
        _checks("With no gold answers: the share (0.75) or count (3) of chains that must agree."),
    ] = None
    against: Annotated[
        Any,
        _checks("A benchmark, whose questions no row may ask.", metavar="FILE", repeated=True),
    ] = None
    ignore: Annotated[
        str | Sequence[str] | None,
        _checks("Turn a finding off, such as copy.", metavar="KIND", repeated=True),
    ] = None
    drop: Annotated[
        str | Sequence[str] | None,
        _checks(
            "Also drop rows with this finding, such as boilerplate.", metavar="KIND", repeated=True
        ),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        bar = self.min_agreement
        if bar is not None and not (0 <= bar <= 1 or (bar > 1 and float(bar).is_integer())):
            raise InputError(
                f"--min-agreement is a share up to 1, such as 0.75, or a count of chains, such "
                f"as 3; not {bar:g}."
            )

    def benchmarks(self) -> list[Any]:
        """A list of paths is several. Any other list is the rows of one."""
        given = self.against
        if isinstance(given, list | tuple) and all(isinstance(g, str | os.PathLike) for g in given):
            return list(given)
        return [] if given is None else [given]

    def ignored(self) -> set[str]:
        return _kinds("--ignore", self.ignore, but="broken")

    def also_dropped(self) -> set[str]:
        kinds = _kinds("--drop", self.drop, more=self.weaknesses)
        if both := sorted(kinds & self.ignored()):
            raise InputError(f"Give {both[0]} to --drop or to --ignore, not to both.")
        return kinds


def names_in(given: str | Sequence[str] | None) -> list[str]:
    """Return the names of a flag that may be repeated, and may list several with commas."""
    lists = [given] if isinstance(given, str) else given or []
    return [name.strip() for each in lists for name in each.split(",") if name.strip()]


def _kinds(
    flag: str, given: str | Sequence[str] | None, but: str = "", more: Sequence[str] = ()
) -> set[str]:
    from whyfor.rationales.audit.findings import (
        FINDINGS,  # it loads NumPy, which `--help` does without
    )

    kinds, known = set(names_in(given)), [kind for kind in (*FINDINGS, *more) if kind != but]
    if unknown := sorted(kinds.difference(known)):
        raise InputError(f"{flag} takes one of {', '.join(known)}; not {unknown[0]!r}.")
    return kinds


class AuditSettings(CurationOptions):
    data: Data = field(kw_only=False)
    model: Annotated[PathName | None, Option("Find rows too long for this model.")] = None
    max_length: Annotated[
        int | None, Option("Find rows of more tokens of --model, or else of more words.", least=1)
    ] = None
