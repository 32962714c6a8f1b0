"""Show a call on the web page: as a job while it runs, and as a stored result afterwards."""

import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import fields
from functools import wraps
from typing import Any, TypeVar

from whyfor.core import history, jobs
from whyfor.core.files import expanded
from whyfor.core.processes import on_main_process
from whyfor.core.progress import log
from whyfor.core.report.report import Reported
from whyfor.core.results import Result, keeping_warnings
from whyfor.core.settings import Settings
from whyfor.data.columns import Columns
from whyfor.data.named import SETS

Given = TypeVar("Given", bound=Settings)
Returned = TypeVar("Returned", bound=Result)

_stored = ContextVar("stored", default="")


def recorded(run: Callable[[Given], Returned]) -> Callable[[Given], Returned]:
    @wraps(run)
    def call(settings: Given) -> Returned:
        return on_main_process(lambda: record(settings))

    def record(settings: Given) -> Returned:
        given = vars(settings)
        with jobs.announced(run.__name__, given.get("name") or given["data"]):
            result = keeping_warnings(run)(settings)
            if not jobs.current.get() or given.get("dry_run"):
                return result
            try:
                kept = result._for_history()
                _stored.set(history.keep(kept, _about(kept, given)))
            except OSError as error:
                log.mishap("The result could not be stored for `whyfor serve`: %s.", error)
            return result

    return call


def stored_id(call: Callable[[], Result]) -> str:
    """Make a recorded call, and give the id under which its result was stored."""
    _stored.set("")
    call()
    return _stored.get()


def _about(result: Result, given: Mapping[str, Any]) -> history.About:
    answerers = {"train": ("out",), "evaluate": ("model", "against")}.get(result.kind, ())
    models = [place(given[name]) for name in answerers if given.get(name)]
    about = history.About(origin=_origin(given), models=models, warnings=result.warnings)
    if result.kind == "audit" and about.origin:
        about.origin.checks = _checks(given)
    if isinstance(result, Reported):
        report = result._report()
        about.title, about.verdict = report.heading(), report.verdict()
    return about


def _origin(given: Mapping[str, Any]) -> history.Origin | None:
    data = given["data"] if given.get("eval") is None else given["eval"]
    if not isinstance(data, str | os.PathLike):
        return None
    data_dir = given.get("data_dir") or os.environ.get("WHYFOR_DATA_DIR")
    rationale = given.get("rationale")
    roles = [role.name for role in fields(Columns) if role.name != "rationale"]
    return history.Origin(
        data=place(data),
        data_dir=data_dir and place(data_dir),
        columns={role: given[role] for role in roles if given.get(role)},
        rationales=list(rationale) if isinstance(rationale, list | tuple) else [rationale],
    )


def _checks(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options by which an audit drops rows, so that its review drops the same ones."""
    names = ("kind", "keep_unchecked", "min_agreement", "ignore", "drop", "max_length")
    checks = {n: given[n] for n in names if given[n] is not None and given[n] is not False}
    against = given["against"] if isinstance(given["against"], list | tuple) else [given["against"]]
    if files := [place(each) for each in against if isinstance(each, str | os.PathLike)]:
        checks["against"] = files
    return checks | ({"model": place(given["model"])} if given["model"] else {})


def place(path: str | os.PathLike[str]) -> str:
    """A path that holds from any folder. A name stays as it is."""
    here = expanded(path)
    return (
        str(here.resolve()) if here.exists() and str(path).lower() not in SETS else os.fspath(path)
    )
