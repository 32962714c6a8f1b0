"""Runs: stored results, and jobs under way."""

import json
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

import whyfor
from whyfor.core import history, jobs
from whyfor.core.errors import InputError
from whyfor.web import uploads, worker
from whyfor.web.pages import download, existing, page
from whyfor.web.review_import import rationales_of

pages, api = APIRouter(), APIRouter(tags=["runs"])

#: A report has scripts and styles of its own, so it runs walled off from the page.
_REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; frame-ancestors 'self'"
)
_JOB_KEYS = "id kind title started state step share seconds_left error result study"


def run_named(id: str) -> dict[str, Any]:
    about = history.find(id)
    return existing(about if about and "verdict" in about else None, "run")


def shown_run(about: dict[str, Any]) -> dict[str, Any]:
    shown = {key: about[key] for key in ("id", "kind", "title", "verdict", "finished")}
    upload = uploads.read_by(about)
    rationales = [] if upload and not upload.exists() else rationales_of(about)
    return shown | {"rationales": rationales, "warnings": about.get("warnings", [])}


def _on_page(about: dict[str, Any]) -> dict[str, Any]:
    shown, upload = shown_run(about), uploads.read_by(about)
    if not (upload and upload.exists()):
        return shown | {"upload": None}
    query = urlencode({"columns": json.dumps(uploads.corrections_in(about))})
    link = f"/uploads/{upload.parent.name}?{query}"
    return shown | {"upload": {"name": upload.name, "link": link}}


def listed_runs() -> list[dict[str, Any]]:
    return list(map(_on_page, _stored()))


def _stored() -> list[dict[str, Any]]:
    return [about for about in history.entries() if "verdict" in about]


def shown_job(status: dict[str, Any]) -> dict[str, Any]:
    shown = {key: status.get(key) for key in _JOB_KEYS.split()}
    return shown | {"resumable": "keywords" in status and status["state"] in jobs.ENDED[1:]}


@api.get("/runs")
def runs() -> list[dict[str, Any]]:
    """Every stored result that has a report, the newest first."""
    return list(map(shown_run, _stored()))


@api.get("/runs/{id}")
def run(id: str) -> dict[str, Any]:
    """A run, with the `result` that its command's `--json` prints."""
    about = shown_run(run_named(id))
    return about | {"result": whyfor.load(history.result_file(id)).to_dict()}


@api.delete("/runs/{id}", status_code=204)
def forget_run(id: str) -> None:
    """Delete a stored result. Its reviews and its cached fine-tunes stay."""
    history.forget(run_named(id)["id"])


@api.get("/runs/{id}/export.{format}")
def export(id: str, format: Literal["html", "json", "csv", "tex", "pdf", "svg"]) -> Response:
    """What `--out` writes."""
    name = f"{run_named(id)['kind']}-{id[:6]}.{format}"
    return download(name, whyfor.load(history.result_file(id)).save)


@api.get("/jobs")
def unfinished_jobs() -> list[dict[str, Any]]:
    """Work that is running or has ended badly, whether the page or a command started it."""
    return [shown_job(status) for status in jobs.statuses() if status["state"] != "done"]


@api.get("/jobs/{id}")
def job(id: str) -> dict[str, Any]:
    """A job's progress. Once its `state` is done, `result` is the run's id."""
    return shown_job(existing(jobs.Job.find(id), "job").status())


@api.post("/jobs/{id}/cancel", status_code=204)
def cancel(id: str) -> None:
    """Stop a job. Its finished steps and its checkpoint stay in the cache."""
    existing(jobs.Job.find(id), "job").cancel()


@api.post("/jobs/{id}/resume", status_code=201)
def resume(id: str) -> dict[str, Any]:
    """Go on with a job that the page started and that has ended badly, as a new job."""
    ended = existing(jobs.Job.find(id), "job")
    if not shown_job(status := ended.status())["resumable"]:
        raise InputError("Only a job that the page started, and that was cut short, can go on.")
    again = worker.start(status["kind"], status["title"], status["keywords"], status["study"])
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
    return page("runs.html", runs=listed_runs(), uploads=uploads.listed())


@pages.get("/runs/{id}")
def run_page(id: str) -> Response:
    return page("run.html", run=_on_page(run_named(id)))


@pages.get("/runs/{id}/report")
def report(id: str) -> Response:
    html = (
        whyfor.load(history.result_file(run_named(id)["id"]))
        ._report()
        .page()
        .encode(errors="replace")
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": _REPORT_POLICY})
