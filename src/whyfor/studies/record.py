"""Carry out a study's plan, and write down what was found as one record."""

from whyfor.core.progress import log
from whyfor.studies.catalogue import STUDIES, planner
from whyfor.studies.plans import StudyRequest
from whyfor.studies.result import FailedJob, PlannedJob, Schedule, Study
from whyfor.training.dispatch import run_missing
from whyfor.version import __version__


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
