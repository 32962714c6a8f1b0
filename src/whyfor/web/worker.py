"""Long work in a process of its own, which outlives the page and the server."""

import logging
import os
import subprocess
import sys
import threading
import time
from typing import Any

from filelock import FileLock

import whyfor
from whyfor.answers.evaluate.run import evaluate_unrecorded
from whyfor.answers.evaluate.settings import EvaluateSettings
from whyfor.core.errors import WhyforError
from whyfor.core.files import home
from whyfor.core.jobs import Job
from whyfor.core.processes import claim_process
from whyfor.core.progress import log
from whyfor.models.training.recording import stored_id
from whyfor.web import forms, judging

_SECONDS_BETWEEN_LOOKS = 0.2


def start(kind: str, title: str, keywords: dict[str, Any], study: str | None = None) -> Job:
    job = Job.create(kind, title, keywords=keywords, study=study)
    if study:
        judging.set_job(study, job.id)
    with (job.folder / "log.txt").open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, job.id],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C is for the server alone
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # the same, on Windows
        )
    threading.Thread(target=process.wait, daemon=True).start()
    return job


def _end_if_cancelled(job: Job) -> None:
    """Exit at once on a cancel, even while torch loads: the run cache is whole after any kill."""
    while job.folder.exists() and not job.is_cancelled():
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)


def _work(job: Job) -> None:
    wanted = job.read()
    if wanted.kind == "score":
        job.update(result=stored_id(lambda: whyfor.score(**wanted.keywords)))
    else:
        # Not recorded among the runs: its report would tell which model wrote which answer.
        evaluation = evaluate_unrecorded(EvaluateSettings(**wanted.keywords, metrics="rouge"))
        judging.fill(wanted.study or "", evaluation.per_row)


def _why_failed(job: Job, error: Exception) -> str:
    if isinstance(error, WhyforError):
        return forms.explained(error, forms.upload_labels() if job.read().kind == "score" else {})
    return str(error) if isinstance(error, OSError) else repr(error)


def main(job: Job) -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    threading.Thread(target=_end_if_cancelled, args=(job,), daemon=True).start()
    with job.running():
        try:
            job.update(step="Waiting for another run")
            with FileLock(home() / "jobs" / "turn.lock"):
                job.update(step="Loading")
                _work(job)
            job.update(state="done")
        except Exception as error:
            if not job.is_cancelled():
                job.update(state="failed", error=_why_failed(job, error))
            if not isinstance(error, WhyforError | OSError):
                raise


if __name__ == "__main__":
    claim_process()
    main(Job(sys.argv[1]))
