"""Show a call on the web page: as a job while it runs, and as a stored result afterwards."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from whyfor.core import history, jobs
from whyfor.core.files import expanded
from whyfor.core.processes import on_main_process
from whyfor.core.progress import log
from whyfor.core.report.reported import Reported
from whyfor.core.results import Result
from whyfor.data.named import SETS
from whyfor.training.keywords import ColumnKeywords

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned", bound=Result)

_stored = ContextVar("stored", default="")


def recorded(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    @wraps(function)
    def call(*positional: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        return on_main_process(lambda: record(*positional, **keywords))

    def record(*positional: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        given = inspect.signature(function).bind(*positional, **keywords).arguments
        given |= given.pop("keywords", {})
        with jobs.announced(function.__name__, given["data"]):
            result = function(*positional, **keywords)
            if not jobs.current.get():
                return result
            try:
                _stored.set(history.keep(result, _about(result, given)))
            except OSError as error:
                log.warning("The result could not be stored for `whyfor serve`: %s.", error)
            return result

    return call


def stored_id(call: Callable[[], Result]) -> str:
    """Make a recorded call, and give the id under which its result was stored."""
    _stored.set("")
    call()
    return _stored.get()


def _about(result: Result, given: Mapping[str, Any]) -> dict[str, Any]:
    answerers = {"train": ("out",), "evaluate": ("model", "against")}.get(result.kind, ())
    about = {
        "origin": _origin(given),
        "models": [place(given[name]) for name in answerers if given.get(name)],
    }
    if isinstance(result, Reported):
        report = result._report()
        return about | {"title": report.heading(), "verdict": report.verdict()}
    return about


def _origin(given: Mapping[str, Any]) -> dict[str, Any] | None:
    """How to read the same rows again, from any folder. Rows in memory have no origin."""
    data = given["data"] if given.get("eval") is None else given["eval"]
    if not isinstance(data, str | os.PathLike):
        return None
    data_dir = given.get("data_dir") or os.environ.get("WHYFOR_DATA_DIR")
    rationale = given.get("rationale")
    return {
        "data": place(data),
        "data_dir": data_dir and place(data_dir),
        "columns": {k: given[k] for k in ColumnKeywords.__annotations__ if given.get(k)},
        "rationales": list(rationale) if isinstance(rationale, list | tuple) else [rationale],
    }


def place(path: str | os.PathLike[str]) -> str:
    """A path that holds from any folder. A name stays as it is."""
    here = expanded(path)
    return (
        str(here.resolve()) if here.exists() and str(path).lower() not in SETS else os.fspath(path)
    )
