"""`whyfor.study`."""

import os
from collections.abc import Mapping
from typing import Any

from whyfor.core.progress import log
from whyfor.core.settings import command
from whyfor.models.training.dispatch import run_missing
from whyfor.models.training.recording import recorded
from whyfor.studies.catalogue import STUDIES, planner
from whyfor.studies.plans import StudyRequest
from whyfor.studies.result import FailedJob, PlannedJob, Schedule, Study
from whyfor.studies.settings import RevelioOptions, StudySettings, StudySizeOptions
from whyfor.version import __version__


@command(StudySettings)
@recorded
def study(settings: StudySettings) -> Study | Schedule:
    """Rerun one of the papers' experiments. A job that fails leaves a hole, and is in `failures`.

    `data` and `model`, each one or a list, stand in for the paper's. With `dry_run` nothing is
    kept, and the result lists the jobs with their times.
    """
    data, model = settings.data, settings.model
    several = isinstance(data, list | tuple) and not _is_a_row(next(iter(data), None))
    request = StudyRequest(
        data=() if data is None else data if several else [data],
        models=[model] if isinstance(model, str | os.PathLike) else model or (),
        preset=settings.preset,
        overrides=settings.given(StudySizeOptions),
        columns=settings.columns(),
        data_dir=settings.data_dir,
        executor=settings.chosen_executor(),
        dry_run=settings.dry_run,
        answering=settings.given(RevelioOptions),
    )
    return run_study(settings.name, request)


def _is_a_row(item: Any) -> bool:
    return isinstance(item, Mapping) and "train" not in item


def run_study(name: str, request: StudyRequest) -> Study | Schedule:
    plan = planner(name)(request)
    about = STUDIES[name].about
    cached = [work.is_done() for work in plan.works]
    if request.dry_run:
        jobs = [
            PlannedJob(
                job=work.label,
                cached=done,
                seconds=0.0 if done else round(work.seconds(), 1),
            )
            for work, done in zip(plan.works, cached, strict=True)
        ]
        return Schedule(study=name, about=about, size=plan.size, jobs=jobs)
    log.info("%s: %d of %d jobs are cached.", name, sum(cached), len(cached))
    failures = run_missing(request.executor, plan.works, request.overrides.get("device", "auto"))
    return Study(
        study=name,
        about=about,
        size=plan.size,
        **plan.findings(),
        failures=[FailedJob(job=f.label, log=str(f.log), ending=f.ending()) for f in failures],
        precision=request.flags["precision"],
        version=__version__,
    )
