"""Runs: stored results, and jobs under way."""

import json
from typing import Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

import whyfor
from whyfor.core import history, jobs
from whyfor.core.errors import InputError
from whyfor.core.history import StoredRun
from whyfor.web import uploads, worker
from whyfor.web.pages import Json, download, existing, page
from whyfor.web.review_import import rationales_of

pages, api = APIRouter(), APIRouter(tags=["runs"])

#: A report has scripts and styles of its own, so it runs walled off from the page.
_REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; frame-ancestors 'self'"
)


def run_named(id: str) -> StoredRun:
    run = history.find(id)
    return existing(run if run and run.verdict is not None else None, "run")


def shown_run(run: StoredRun) -> Json:
    shown = {key: run[key] for key in ("id", "kind", "title", "verdict", "finished", "warnings")}
    upload = uploads.read_by(run)
    return shown | {"rationales": [] if upload and not upload.exists() else rationales_of(run)}


def shown_job(status: jobs.JobStatus) -> Json:
    shown = {key: value for key, value in status.items() if key != "keywords"}
    return shown | {"resumable": bool(status.keywords) and status.state in jobs.ENDED[1:]}


@api.get("/runs")
def runs() -> list[Json]:
    """Every stored result that has a report, the newest first."""
    return [shown_run(run) for run in history.entries() if run.verdict is not None]


@api.get("/runs/{id}")
def run(id: str) -> Json:
    """A run, with the `result` that its command's `--json` prints."""
    about = shown_run(run_named(id))
    return about | {"result": whyfor.load(history.result_file(id)).to_dict()}


@api.delete("/runs/{id}", status_code=204)
def forget_run(id: str) -> None:
    """Delete a stored result. Its reviews and its cached fine-tunes stay."""
    history.forget(run_named(id).id)


@api.get("/runs/{id}/export.{format}")
def export(id: str, format: Literal["html", "json", "csv", "tex", "pdf", "svg"]) -> Response:
    """What `--out` writes."""
    name = f"{run_named(id).kind}-{id[:6]}.{format}"
    return download(name, whyfor.load(history.result_file(id)).save)


@api.get("/jobs")
def unfinished_jobs() -> list[Json]:
    """Work that is running or has ended badly, whether the page or a command started it."""
    return [shown_job(status) for status in jobs.statuses() if status.state != "done"]


@api.get("/jobs/{id}")
def job(id: str) -> Json:
    """A job's progress. Once its `state` is done, `result` is the run's id."""
    return shown_job(existing(jobs.Job.find(id), "job").status())


@api.post("/jobs/{id}/cancel", status_code=204)
def cancel(id: str) -> None:
    """Stop a job. Its finished steps and its checkpoint stay in the cache."""
    existing(jobs.Job.find(id), "job").cancel()


@api.post("/jobs/{id}/resume", status_code=201)
def resume(id: str) -> Json:
    """Go on with a job that the page started and that has ended badly, as a new job."""
    ended = existing(jobs.Job.find(id), "job")
    if not shown_job(status := ended.status())["resumable"]:
        raise InputError("Only a job that the page started, and that was cut short, can go on.")
    again = worker.start(status.kind, status.title, status.keywords, status.study)
    ended.forget()
    return job(again.id)


@api.delete("/jobs/{id}", status_code=204)
def forget_job(id: str) -> None:
    """Take a job that has ended off the list."""
    if job(id)["state"] not in jobs.ENDED:
        raise InputError("This job is still running. Cancel it first.")
    jobs.Job(id).forget()


@pages.get("/runs")
def runs_page() -> Response:
    return page("runs.html", runs=runs(), uploads=uploads.listed())


@pages.get("/runs/{id}")
def run_page(id: str) -> Response:
    run, back = run_named(id), None
    if (upload := uploads.read_by(run)) and upload.exists():
        query = urlencode({"columns": json.dumps(uploads.corrections_in(run))})
        back = {"name": upload.name, "link": f"/uploads/{upload.parent.name}?{query}"}
    return page("run.html", run=shown_run(run) | {"upload": back})


@pages.get("/runs/{id}/report")
def report(id: str) -> Response:
    html = whyfor.load(history.result_file(run_named(id).id))._page().encode(errors="replace")
    return HTMLResponse(html, headers={"Content-Security-Policy": _REPORT_POLICY})
