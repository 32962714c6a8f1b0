"""`whyfor.load`."""

from typing import Any

from whyfor.answering.answer_result import Answer, Answers
from whyfor.answering.folders import answers_with_nodes
from whyfor.answering.plan_finder import PlanFinder
from whyfor.answering.training_result import Training
from whyfor.auditing.result import Audit
from whyfor.comparing.result import Comparison
from whyfor.converting.run import Converted
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.options import PathName
from whyfor.core.results import read_stored
from whyfor.evaluating.result import Evaluation
from whyfor.explaining.result import Explained
from whyfor.graph import store
from whyfor.graph.result import GraphInfo, GraphLinks
from whyfor.housekeeping.result import Cache
from whyfor.scoring.result import Score
from whyfor.selecting.result import Selection
from whyfor.studies.result import Schedule, Study
from whyfor.tuning.result import Tuning
from whyfor.validating.result import Validation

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
        from whyfor.answering.storage import load as load_model

        return load_model(path, opened)
    kind, record = read_stored(path)
    for result in _RESULTS:
        if result.kind == kind:
            return result.stored(record)
    raise InputError(f"{path} is no result that this whyfor knows: it says that it is a {kind}.")
