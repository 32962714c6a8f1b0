"""Make explanations, and test whether they are worth anything."""

import importlib
from typing import TYPE_CHECKING, Any

from whyfor.errors import InputError, WhyforError
from whyfor.version import __version__

if TYPE_CHECKING:
    from whyfor import graph
    from whyfor.api.ask import ask
    from whyfor.api.attach import attach
    from whyfor.api.audit import audit
    from whyfor.api.cache import cache
    from whyfor.api.compare import compare
    from whyfor.api.convert import convert
    from whyfor.api.demo import demo
    from whyfor.api.evaluate import evaluate
    from whyfor.api.explain import explain
    from whyfor.api.load import load
    from whyfor.api.score import score
    from whyfor.api.select import select
    from whyfor.api.study import study
    from whyfor.api.train import train
    from whyfor.api.tune import tune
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


def __getattr__(name: str) -> Any:
    """Load each function on first use, so that importing whyfor costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'whyfor' has no attribute {name!r}")
    if name == "graph":
        return importlib.import_module("whyfor.graph")
    module = "whyfor.web.server" if name == "serve" else f"whyfor.api.{name}"
    return getattr(importlib.import_module(module), name)


def __dir__() -> list[str]:
    return __all__
