"""The studies by name. Listing them loads none."""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from whyfor.studies.plans import StudyPlan, StudyRequest


class Listing(NamedTuple):
    module: str
    about: str


STUDIES = {
    "treu-ranking": Listing("ranking", "TREU Table 3: five data sets ranked by T5 and by BART"),
    "self-rationalization": Listing(
        "self_rationalization", "TREU Table 2: rationales left out, as output, and as input"
    ),
    "data-fraction": Listing(
        "fractions", "TREU Figure 2 and Table 4: 10 to 100% of the training rows"
    ),
    "first-tenth": Listing("fractions", "TREU Table 4's first column, beside its three runs"),
    "negation": Listing("negation", "TREU's guess that rationales with a negation hurt more"),
    "revelio-main": Listing("walks", "REVELIO Figure 2: T5 and BART, with and without the layer"),
    "revelio-paths": Listing("walks", "REVELIO's layer on answers that tell a path in the graph"),
    "revelio-layers": Listing("walks", "REVELIO Table 5: 1 to 4 layers"),
    "revelio-keywords": Listing("walks", "REVELIO Table 5: RAKE, YAKE and KeyBERT"),
}


def planner(name: str) -> "Callable[[StudyRequest], StudyPlan]":
    module = importlib.import_module(f"whyfor.studies.{STUDIES[name].module}")
    return getattr(module, name.replace("-", "_"))
