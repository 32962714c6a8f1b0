"""Make explanations, and test whether they are worth anything."""

import importlib
from typing import TYPE_CHECKING, Any

from whyfor.core.errors import InputError, WhyforError
from whyfor.version import __version__

if TYPE_CHECKING:
    from whyfor import graph
    from whyfor.answers.answer import Answer, Answers
    from whyfor.answers.ask import ask
    from whyfor.answers.evaluate.result import Evaluation
    from whyfor.answers.evaluate.run import evaluate
    from whyfor.answers.explain.result import Explained
    from whyfor.answers.explain.run import explain
    from whyfor.answers.train import train
    from whyfor.answers.training_result import Training
    from whyfor.answers.tune.result import Tuning
    from whyfor.answers.tune.run import tune
    from whyfor.answers.walk.opening import attach
    from whyfor.core.intervals import Estimate
    from whyfor.graph.result import GraphInfo, GraphLinks
    from whyfor.housekeeping.result import Cache
    from whyfor.housekeeping.run import cache
    from whyfor.loading import load
    from whyfor.rationales.audit.result import Audit
    from whyfor.rationales.audit.run import audit
    from whyfor.rationales.compare.result import Comparison
    from whyfor.rationales.compare.run import compare
    from whyfor.rationales.convert.run import Converted, convert
    from whyfor.rationales.score.result import Score
    from whyfor.rationales.score.run import score
    from whyfor.rationales.select.result import Selection
    from whyfor.rationales.select.run import select
    from whyfor.rationales.validate.result import Validation
    from whyfor.rationales.validate.run import validate
    from whyfor.samples.demo import demo
    from whyfor.studies.result import Schedule, Study
    from whyfor.studies.run import study
    from whyfor.web.server import serve

__all__ = [
    "Answer",
    "Answers",
    "Audit",
    "Cache",
    "Comparison",
    "Converted",
    "Estimate",
    "Evaluation",
    "Explained",
    "GraphInfo",
    "GraphLinks",
    "InputError",
    "Schedule",
    "Score",
    "Selection",
    "Study",
    "Training",
    "Tuning",
    "Validation",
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
    "validate",
]

_MODULES = {
    "Answer": "answers.answer",
    "Answers": "answers.answer",
    "Audit": "rationales.audit.result",
    "Cache": "housekeeping.result",
    "Comparison": "rationales.compare.result",
    "Converted": "rationales.convert.run",
    "Estimate": "core.intervals",
    "Evaluation": "answers.evaluate.result",
    "Explained": "answers.explain.result",
    "GraphInfo": "graph.result",
    "GraphLinks": "graph.result",
    "Schedule": "studies.result",
    "Score": "rationales.score.result",
    "Selection": "rationales.select.result",
    "Study": "studies.result",
    "Training": "answers.training_result",
    "Tuning": "answers.tune.result",
    "Validation": "rationales.validate.result",
    "ask": "answers.ask",
    "attach": "answers.walk.opening",
    "audit": "rationales.audit.run",
    "cache": "housekeeping.run",
    "compare": "rationales.compare.run",
    "convert": "rationales.convert.run",
    "demo": "samples.demo",
    "evaluate": "answers.evaluate.run",
    "explain": "answers.explain.run",
    "load": "loading",
    "score": "rationales.score.run",
    "select": "rationales.select.run",
    "serve": "web.server",
    "study": "studies.run",
    "train": "answers.train",
    "tune": "answers.tune.run",
    "validate": "rationales.validate.run",
}


def __getattr__(name: str) -> Any:
    """Load each name on first use, so that importing whyfor costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'whyfor' has no attribute {name!r}")
    if name == "graph":
        return importlib.import_module("whyfor.graph")
    return getattr(importlib.import_module(f"whyfor.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
