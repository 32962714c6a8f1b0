"""`whyfor.study`: what a study is asked for, its plan, and running that."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, TypeVar

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate
from whyfor.core.options import flag_of
from whyfor.core.progress import log
from whyfor.core.settings import command, declared
from whyfor.core.work import Work
from whyfor.data.corpus import Corpus, load_pairs
from whyfor.data.settings import PairColumns, RationaleColumns
from whyfor.models.training.dispatch import run_missing, settled_precision
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.votes import load_answered
from whyfor.studies.catalogue import STUDIES
from whyfor.studies.result import (
    Dot,
    FailedJob,
    PlannedJob,
    Schedule,
    Study,
    StudyFigure,
    StudyFindings,
)
from whyfor.studies.settings import RevelioOptions, StudySettings, StudySizeOptions
from whyfor.version import __version__

Named = TypeVar("Named")


class StudyRequest:
    """The settings, as a study's plan reads them."""

    def __init__(self, settings: StudySettings) -> None:
        self.settings, self.preset = settings, settings.preset
        self.executor = settings.chosen_executor()
        data, model = settings.data, settings.model
        several = isinstance(data, list | tuple) and not _is_a_row(next(iter(data), None))
        #: Where these are empty, the study takes the paper's.
        self.data = () if data is None else data if several else [data]
        self.models = [model] if isinstance(model, str | os.PathLike) else model or ()

    def rationales(self, *usual: str) -> dict[str, Corpus]:
        for name in self.settings.given(RevelioOptions):
            raise InputError(f"{flag_of(name)} is for the REVELIO studies. Leave it out.")
        return self._corpora(load_answered, usual)

    def pairs(self, *usual: str) -> dict[str, Corpus]:
        for name in self.settings.given(RationaleColumns, but=declared(PairColumns)):
            raise InputError(f"{flag_of(name)} is for the TREU studies. Leave it out.")
        return self._corpora(load_pairs, usual)

    def _corpora(self, load: Callable[..., Corpus], usual: Sequence[str]) -> dict[str, Corpus]:
        columns, data_dir = self.settings.columns(), self.settings.data_dir
        found = [load(data, columns=columns, data_dir=data_dir) for data in self.data or usual]
        return by_name((corpus.name, corpus) for corpus in found)

    def one_model(self) -> Any:
        if len(self.models) > 1:
            raise InputError("This study takes one --model.")
        return self.models[0] if self.models else None

    @cached_property
    def flags(self) -> dict[str, Any]:
        """The size flags, with the precision settled. Read this last: it may send a job."""
        own = self.settings
        settled = settled_precision(self.executor, own.device, own.precision, ask=not own.dry_run)
        return own.given(StudySizeOptions) | {"precision": settled}


def _is_a_row(item: Any) -> bool:
    return isinstance(item, Mapping) and "train" not in item


@dataclass(frozen=True)
class StudyPlan:
    works: Sequence[Work]
    size: str
    #: `tables`, `figure` and `claims`, from whatever the cache holds.
    findings: Callable[[], StudyFindings]


def by_name(named: Iterable[tuple[str, Named]]) -> dict[str, Named]:
    """A name that recurs is numbered."""
    found: dict[str, Named] = {}
    for name, thing in named:
        found[f"{name} ({len(found) + 1})" if name in found else name] = thing
    return found


def size_of(runs: Iterable[tuple[int, int, int, int]], preset: str) -> str:
    """Each run gives its training rows, evaluation rows, epochs and seeds."""
    parts = []
    nouns = ("training row", "evaluation row", "epoch", "seed")
    for noun, counts in zip(nouns, zip(*runs, strict=True), strict=True):
        span = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        parts.append(f"{span} {noun}{'s' if max(counts) > 1 else ''}")
    return f"{preset} recipe, {', '.join(parts)}"


def dots(axis: str, rows: Iterable[tuple[str, Estimate | None, float | None]]) -> StudyFigure:
    """A figure of labelled estimates, each with the paper's value if it has one."""
    points = [Dot(label=name, **found, paper=paper) for name, found, paper in rows if found]
    return StudyFigure(axis=axis, dots=points)


@command(StudySettings)
@recorded
def study(settings: StudySettings) -> Study | Schedule:
    """Rerun one of the papers' experiments. A job that fails leaves a hole, and is in `failures`.

    `data` and `model`, each one or a list, stand in for the paper's. With `dry_run` nothing is
    kept, and the result lists the jobs with their times.
    """
    name, request = settings.name, StudyRequest(settings)
    planner, about = STUDIES[name]
    plan = resolve_name(f"whyfor.studies.{planner}")(request)
    cached = [work.is_done() for work in plan.works]
    if settings.dry_run:
        jobs = [
            PlannedJob(
                job=work.label, cached=done, seconds=round(0.0 if done else work.seconds(), 1)
            )
            for work, done in zip(plan.works, cached, strict=True)
        ]
        return Schedule(study=name, about=about, size=plan.size, jobs=jobs)
    log.info("%s: %d of %d jobs are cached.", name, sum(cached), len(cached))
    failures = run_missing(request.executor, plan.works, settings.device)
    return Study(
        study=name,
        about=about,
        size=plan.size,
        **plan.findings(),
        failures=[FailedJob(job=f.label, log=str(f.log), ending=f.ending()) for f in failures],
        precision=request.flags["precision"],
        version=__version__,
    )
