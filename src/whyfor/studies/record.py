"""Carry out a study's plan, and write down what was found as one record."""

from typing import Any

from whyfor.core.progress import log
from whyfor.studies.catalogue import STUDIES, planner
from whyfor.studies.plans import StudyRequest
from whyfor.training.dispatch import run_missing
from whyfor.version import __version__


def run_study(name: str, request: StudyRequest) -> dict[str, Any]:
    plan = planner(name)(request)
    about = {"study": name, "about": STUDIES[name].about, "size": plan.size}
    cached = [work.is_done() for work in plan.works]
    if request.dry_run:
        jobs = [
            {
                "job": work.label,
                "cached": done,
                "seconds": 0.0 if done else round(work.seconds(), 1),
            }
            for work, done in zip(plan.works, cached, strict=True)
        ]
        return about | {"jobs": jobs}
    log.info("%s: %d of %d jobs are cached.", name, sum(cached), len(cached))
    failures = run_missing(request.executor, plan.works, request.overrides.get("device", "auto"))
    return about | {
        **plan.findings(),
        "failures": [{"job": f.label, "log": str(f.log), "ending": f.ending()} for f in failures],
        "precision": request.flags["precision"],
        "version": __version__,
    }
