"""Make explanations, and test whether they are worth anything."""

import importlib
from typing import TYPE_CHECKING, Any

from whyfor.core.errors import InputError, WhyforError
from whyfor.version import __version__

if TYPE_CHECKING:
    from whyfor import graph
    from whyfor.answering.answer_result import Answer, Answers
    from whyfor.answering.ask import ask
    from whyfor.answering.storage import attach
    from whyfor.answering.train import train
    from whyfor.answering.training_result import Training
    from whyfor.auditing.result import Audit
    from whyfor.auditing.run import audit
    from whyfor.comparing.result import Comparison
    from whyfor.comparing.run import compare
    from whyfor.converting.run import Converted, convert
    from whyfor.core.intervals import Estimate
    from whyfor.demonstration.run import demo
    from whyfor.evaluating.result import Evaluation
    from whyfor.evaluating.run import evaluate
    from whyfor.explaining.result import Explained
    from whyfor.explaining.run import explain
    from whyfor.graph.result import GraphInfo, GraphLinks
    from whyfor.housekeeping.result import Cache
    from whyfor.housekeeping.run import cache
    from whyfor.loading import load
    from whyfor.scoring.result import Score
    from whyfor.scoring.run import score
    from whyfor.selecting.result import Selection
    from whyfor.selecting.run import select
    from whyfor.studies.result import Schedule, Study
    from whyfor.studies.run import study
    from whyfor.tuning.result import Tuning
    from whyfor.tuning.run import tune
    from whyfor.validating.result import Validation
    from whyfor.validating.run import validate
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
    "Answer": "answering.answer_result",
    "Answers": "answering.answer_result",
    "Audit": "auditing.result",
    "Cache": "housekeeping.result",
    "Comparison": "comparing.result",
    "Converted": "converting.result",
    "Estimate": "core.intervals",
    "Evaluation": "evaluating.result",
    "Explained": "explaining.result",
    "GraphInfo": "graph.result",
    "GraphLinks": "graph.result",
    "Schedule": "studies.result",
    "Score": "scoring.result",
    "Selection": "selecting.result",
    "Study": "studies.result",
    "Training": "answering.training_result",
    "Tuning": "tuning.result",
    "Validation": "validating.result",
    "ask": "answering.ask",
    "attach": "answering.attach",
    "audit": "auditing.run",
    "cache": "housekeeping.run",
    "compare": "comparing.run",
    "convert": "converting.run",
    "demo": "demonstration.run",
    "evaluate": "evaluating.run",
    "explain": "explaining.run",
    "load": "loading",
    "score": "scoring.run",
    "select": "selecting.run",
    "serve": "web.server",
    "study": "studies.run",
    "train": "answering.train",
    "tune": "tuning.run",
    "validate": "validating.run",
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
