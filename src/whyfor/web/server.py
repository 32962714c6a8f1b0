"""`whyfor.serve`: the views, put together behind the guard."""

import ipaddress
import mimetypes
import os
import secrets
import socket
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home, replacing
from whyfor.core.settings import command
from whyfor.version import __version__
from whyfor.web import database, forms
from whyfor.web.asking import Questions
from whyfor.web.catalog import Catalog
from whyfor.web.guard import Access, Guard
from whyfor.web.pages import refusal, rendered
from whyfor.web.routes import ask, judge, review, runs, uploads
from whyfor.web.settings import ServeSettings

_SHORTEST_TOKEN = 16


@command(ServeSettings)
def serve(settings: ServeSettings) -> None:
    """Serve the page until Ctrl-C."""
    share = settings.share and settings.share.strip("[]").lower()
    host, port, token = settings.host or share or "127.0.0.1", settings.port, settings.token
    if not share and not _is_loopback(host):
        raise InputError(
            f"--host {host} would let other machines in. To allow that, add --share NAME, with "
            "the name or address under which they reach this one."
        )
    if share and (share in ("0.0.0.0", "::") or "/" in share or share.count(":") == 1):
        raise InputError(
            f"--share takes the name or address that others would type, with no port; not {share}. "
            "To listen on every address, add --host 0.0.0.0."
        )
    if token is None:
        token = os.environ.get("WHYFOR_TOKEN") or None
    if token is not None and (len(token) < _SHORTEST_TOKEN or quote(token) != token):
        raise InputError(f"--token needs {_SHORTEST_TOKEN} or more letters, digits, - or _.")
    access = Access(share or host, token or _stored_token(), bool(share))
    app = create_app(settings, access)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error
    address = access.address(listener.getsockname()[1])
    print(f"whyfor is at {address}/?token={access.token}", flush=True)
    # No access log: it would hold the token and the judges' links.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _stored_token() -> str:
    """It is made once, so that saved addresses and a browser's cookie outlive a restart."""
    path = home() / "token"
    if not path.is_file() or len(path.read_text().strip()) < _SHORTEST_TOKEN:
        with replacing(path) as draft:
            draft.touch(0o600)
            draft.write_text(secrets.token_urlsafe(24))
    return path.read_text().strip()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
