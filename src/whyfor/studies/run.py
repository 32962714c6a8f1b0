"""`whyfor.study`."""

from pkgutil import resolve_name

from whyfor.core.progress import log
from whyfor.core.settings import command
from whyfor.models.training.dispatch import run_missing
from whyfor.models.training.recording import recorded
from whyfor.studies.catalogue import STUDIES
from whyfor.studies.plans import StudyRequest
from whyfor.studies.result import FailedJob, PlannedJob, Schedule, Study
from whyfor.studies.settings import StudySettings
from whyfor.version import __version__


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
