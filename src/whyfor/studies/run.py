"""`whyfor.study`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from whyfor.core.errors import InputError
from whyfor.core.jobs import announced
from whyfor.core.processes import on_main_process
from whyfor.graph.store import Graph
from whyfor.studies.catalogue import STUDIES
from whyfor.studies.plans import StudyRequest
from whyfor.studies.record import run_study
from whyfor.studies.result import Schedule, Study
from whyfor.training.keywords import (
    ExecutorKeywords,
    Path,
    RowKeywords,
    TrainingKeywords,
    separate,
    take_executor,
)


class AnsweringKeywords(TypedDict, total=False):
    graph: Graph | Path | None
    metrics: str | Sequence[str] | None
    bertscore_model: Path | None
    bertscore_layer: int | None
    bartscore_model: Path | None


class StudyKeywords(
    RowKeywords, TrainingKeywords, AnsweringKeywords, ExecutorKeywords, total=False
):
    eval_rows: int | None
    seeds: int | Sequence[int] | None


def study(
    name: str,
    *,
    data: Any = None,
    model: Path | Sequence[Path] | None = None,
    preset: str = "quick",
    dry_run: bool = False,
    rationale: str | None = None,
    data_dir: Path | None = None,
    **keywords: Unpack[StudyKeywords],
) -> Study | Schedule:
    """Rerun one of the papers' experiments. A job that fails leaves a hole, and is in `failures`.

    `data` and `model`, each one or a list, stand in for the paper's. With `dry_run` nothing is
    kept, and the result lists the jobs with their times. The other keywords are its flags.
    """
    if name not in STUDIES:
        raise InputError(f"There is no study {name!r}. There are: {', '.join(STUDIES)}.")
    columns, overrides = separate(keywords, StudyKeywords, rationale)
    executor = take_executor(overrides)
    answering = {k: overrides.pop(k) for k in AnsweringKeywords.__annotations__ if k in overrides}
    models = [model] if isinstance(model, str | os.PathLike) else model or ()
    several = isinstance(data, list | tuple) and not _is_a_row(next(iter(data), None))
    sets = () if data is None else data if several else [data]
    request = StudyRequest(
        sets, models, preset, overrides, columns, data_dir, executor, dry_run, answering
    )

    @announced("study", name)
    def work() -> Study | Schedule:
        return run_study(name, request)

    return on_main_process(work)


def _is_a_row(item: Any) -> bool:
    return isinstance(item, Mapping) and "train" not in item
