"""`whyfor.load`."""

from typing import Any

from whyfor.api.keywords import Path
from whyfor.errors import InputError
from whyfor.files import expanded
from whyfor.graph import store
from whyfor.graph.reports import GraphInfo, GraphLinks
from whyfor.report.answers import Answer, Answers
from whyfor.report.audit import Audit
from whyfor.report.cache import Cache
from whyfor.report.comparison import Comparison
from whyfor.report.converted import Converted
from whyfor.report.evaluation import Evaluation
from whyfor.report.explained import Explained
from whyfor.report.score import Score
from whyfor.report.selection import Selection
from whyfor.report.study import Schedule, Study
from whyfor.report.training import Training
from whyfor.report.tuning import Tuning
from whyfor.results import read_stored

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
)


def load(path: Path, *, graph: store.Graph | Path | None = None) -> Any:
    """Open what whyfor saved: a result's `.json` file, a graph's folder or a model's folder.

    For a model, `graph` stands in for the one that it names.
    """
    path = expanded(path)
    if (path / store.MANIFEST).is_file():
        return store.Graph.open(path)
    if path.is_dir():
        from whyfor.answering.storage import load as load_model

        return load_model(path, None if graph is None else store.Graph.open(graph))
    kind, record = read_stored(path)
    for result in _RESULTS:
        if result.kind == kind:
            return result(record)
    raise InputError(f"{path} is no result that this whyfor knows: it says that it is a {kind}.")
