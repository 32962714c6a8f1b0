"""The responses that every view makes: a page, a download or a refusal."""

import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import jinja2
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response

from whyfor.core.report.tables import Level, counted, shown
from whyfor.web import limits

Thing = TypeVar("Thing")
#: The body of a route's reply.
Json = dict[str, Any]
#: The view that each first part of an address belongs to.
_VIEWS = {"ask": "ask", "runs": "runs", "uploads": "runs", "review": "review", "judge": "judge"}

_templates = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader(f"whyfor.{p}") for p in ("web", "core.report")]
    ),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_templates.globals["limits"] = limits
_templates.filters |= {
    "counted": counted,
    "level": lambda estimate: shown(Level.of(estimate)),
    "when": lambda seconds: f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}",
}


def rendered(template: str, **values: Any) -> bytes:
    return _templates.get_template(template).render(values).encode(errors="replace")


def page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(rendered(template, **values), status)


def refusal(request: Request, status: int, message: str, option: str | None = None) -> Response:
    if request.scope["path"].startswith("/api/"):
        body = {"error": message.encode(errors="replace").decode()}
        return JSONResponse(body | {"option": option} if option else body, status)
    section = request.scope["path"].strip("/").partition("/")[0]
    if status in (401, 403) or section == "j":  # to them, and to judges, the views are locked
        return page("refusal.html", status, message=message, is_locked=status == 401)
    return page("refusal.html", status, message=message, view=_VIEWS.get(section, ""))


def existing(thing: Thing | None, what: str) -> Thing:
    if thing is None:
        raise HTTPException(404, f"There is no such {what}.")
    return thing


def download(name: str, write: Callable[[Path], object]) -> FileResponse:
    """`name` is only ever a header; the file's own name is ours."""
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name, f"download{Path(name).suffix}")
    write(path)
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))
