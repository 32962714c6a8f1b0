"""Make explanations, and test whether they are worth anything."""

import importlib
from typing import TYPE_CHECKING, Any

from whyfor.core.errors import InputError, WhyforError
from whyfor.version import __version__

if TYPE_CHECKING:
    from whyfor import graph
    from whyfor.answering.ask import ask
    from whyfor.answering.attach import attach
    from whyfor.answering.train import train
    from whyfor.auditing.run import audit
    from whyfor.comparing.run import compare
    from whyfor.converting.run import convert
    from whyfor.demonstration import demo
    from whyfor.evaluating.run import evaluate
    from whyfor.explaining.run import explain
    from whyfor.housekeeping.run import cache
    from whyfor.loading import load
    from whyfor.scoring.run import score
    from whyfor.selecting.run import select
    from whyfor.studies.run import study
    from whyfor.tuning.run import tune
    from whyfor.web.server import serve

__all__ = [
    "InputError",
    "WhyforError",
    "__version__",
    "ask",
    "attach",
    "audit",
    "cache",
    "compare",
    "convert",
    "demo",
    "evaluate",
    "explain",
    "graph",
    "load",
    "score",
    "select",
    "serve",
    "study",
    "train",
    "tune",
]

_MODULES = {
    "ask": "answering.ask",
    "attach": "answering.attach",
    "audit": "auditing.run",
    "cache": "housekeeping.run",
    "compare": "comparing.run",
    "convert": "converting.run",
    "demo": "demonstration",
    "evaluate": "evaluating.run",
    "explain": "explaining.run",
    "load": "loading",
    "score": "scoring.run",
    "select": "selecting.run",
    "serve": "web.server",
    "study": "studies.run",
    "train": "answering.train",
    "tune": "tuning.run",
}


def __getattr__(name: str) -> Any:
    """Load each function on first use, so that importing whyfor costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'whyfor' has no attribute {name!r}")
    if name == "graph":
        return importlib.import_module("whyfor.graph")
    return getattr(importlib.import_module(f"whyfor.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
