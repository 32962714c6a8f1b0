"""`whyfor.load`."""

from collections.abc import Iterator
from typing import Any

import whyfor
from whyfor.answers.folders import answers_with_nodes
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.options import PathName
from whyfor.core.results import Result, read_stored
from whyfor.graph import store


def result_classes() -> Iterator[type[Result]]:
    """Every public kind of result. Each is imported only when its turn comes."""
    public = (getattr(whyfor, name) for name in dir(whyfor) if name[0].isupper())
    return (each for each in public if issubclass(each, Result))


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
            from whyfor.answers.plans.finder import PlanFinder

            return PlanFinder.load(path, opened)
        from whyfor.answers.walk.opening import load as load_model

        return load_model(path, opened)
    kind, record = read_stored(path)
    for result in result_classes():
        if result.kind == kind:
            return result.stored(record)
    raise InputError(f"{path} is no result that this whyfor knows: it says that it is a {kind}.")
