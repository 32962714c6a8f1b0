"""`whyfor.load`."""

from typing import Any

from whyfor.answers.answer import Answer, Answers
from whyfor.answers.evaluate.result import Evaluation
from whyfor.answers.explain.result import Explained
from whyfor.answers.folders import answers_with_nodes
from whyfor.answers.plans.finder import PlanFinder
from whyfor.answers.training_result import Training
from whyfor.answers.tune.result import Tuning
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.options import PathName
from whyfor.core.results import read_stored
from whyfor.graph import store
from whyfor.graph.result import GraphInfo, GraphLinks
from whyfor.housekeeping.result import Cache
from whyfor.rationales.audit.result import Audit
from whyfor.rationales.compare.result import Comparison
from whyfor.rationales.convert.run import Converted
from whyfor.rationales.score.result import Score
from whyfor.rationales.select.result import Selection
from whyfor.rationales.validate.result import Validation
from whyfor.studies.result import Schedule, Study

_RESULTS = (
    Answer,
    Answers,
    Audit,
    Cache,
    Comparison,
    Converted,
    Evaluation,
    Explained,
    GraphInfo,
    GraphLinks,
    Score,
    Schedule,
    Selection,
    Study,
    Training,
    Tuning,
    Validation,
)


def load(path: PathName, *, graph: store.Graph | PathName | None = None) -> Any:
    """Open what whyfor saved: a result's `.json` file, a graph's folder or a model's folder.

    For a model, `graph` stands in for the one that it names.
    """
    path = expanded(path)
    if (path / store.MANIFEST).is_file():
        return store.Graph.open(path)
    if path.is_dir():
        opened = None if graph is None else store.Graph.open(graph)
        if answers_with_nodes(path):
            return PlanFinder.load(path, opened)
        from whyfor.answers.walk.opening import load as load_model

        return load_model(path, opened)
    kind, record = read_stored(path)
    for result in _RESULTS:
        if result.kind == kind:
            return result.stored(record)
    raise InputError(f"{path} is no result that this whyfor knows: it says that it is a {kind}.")
