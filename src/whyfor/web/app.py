"""The views, put together behind the guard."""

import mimetypes
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from whyfor.core.errors import InputError, WhyforError
from whyfor.version import __version__
from whyfor.web import database, forms
from whyfor.web.catalog import Catalog
from whyfor.web.guard import Access, Guard
from whyfor.web.pages import refusal, rendered
from whyfor.web.questions import Questions
from whyfor.web.routes import ask, judge, review, runs, uploads
from whyfor.web.settings import ServeSettings


def create_app(settings: ServeSettings, access: Access) -> FastAPI:
    catalog = Catalog(settings)
    database.migrate()
    questions = Questions(settings.device)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        questions.cancel_all()  # or Ctrl-C would wait for a writer that hangs

    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="whyfor",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        openapi_url="/api/openapi.json",
        lifespan=lifespan,
    )
    app.state.catalog, app.state.access, app.state.questions = catalog, access, questions
    for view in (ask, runs, uploads, review, judge):
        app.include_router(view.pages, include_in_schema=False)
        app.include_router(view.api, prefix="/api")

    @app.get("/", include_in_schema=False)
    def start() -> Response:
        return RedirectResponse("/ask" if catalog.askable() else "/runs")

    @app.get("/static/report.css", include_in_schema=False)
    def shared_style() -> Response:
        return Response(rendered("report.css"), media_type="text/css")

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say plain text
    app.mount("/static", StaticFiles(packages=[("whyfor.web", "static")]))
    for kind in (WhyforError, OSError, sqlite3.Error, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(Exception, _unforeseen)
    app.add_middleware(Guard, access=access)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail)
    labels = forms.upload_labels() if request.scope["path"].startswith("/api/uploads/") else {}
    if isinstance(error, RequestValidationError):
        faults = dict.fromkeys(forms.fault(each, labels) for each in error.errors()[:3])
        return refusal(request, 400, " ".join(faults))
    message = forms.explained(error, labels) if isinstance(error, WhyforError) else str(error)
    if isinstance(error, InputError):
        return refusal(request, 400, message, error.option)
    return refusal(request, 500, f"That could not be done: {message}")


def _unforeseen(request: Request, _: Exception) -> Response:
    """Starlette raises it again afterwards, so the terminal gets the traceback."""
    return refusal(request, 500, "That could not be done. The terminal of `whyfor serve` says why.")
