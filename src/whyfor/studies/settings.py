"""The options of `study`."""

from collections.abc import Sequence
from dataclasses import field
from typing import Annotated, Any

from whyfor.answers.evaluate.settings import MetricModelOptions, metric
from whyfor.core.errors import InputError
from whyfor.core.options import Argument, Option, PathName
from whyfor.data.settings import RationaleColumns
from whyfor.graph.settings import GraphOption
from whyfor.models.settings import HardwareOptions
from whyfor.models.training.settings import (
    ExecutorOptions,
    RecipeOptions,
    Seeds,
    SizeOptions,
    training,
)
from whyfor.studies.catalogue import STUDIES


class StudySizeOptions(SizeOptions, RecipeOptions, HardwareOptions):
    """Each takes the place of the study's own value in all its jobs."""

    eval_rows: Annotated[int | None, training("Score this many random rows.", least=2)] = None
    seeds: Seeds = None


class RevelioOptions(MetricModelOptions):
    graph: GraphOption = None
    metrics: Annotated[
        str | Sequence[str] | None, metric("Metrics to add to ROUGE: bertscore, bartscore or both.")
    ] = None


class StudySettings(StudySizeOptions, RevelioOptions, ExecutorOptions, RationaleColumns):
    name: Annotated[str, Argument("Which study.", suggestions=tuple(STUDIES))] = field(
        kw_only=False
    )
    dry_run: Annotated[bool, Option("List the jobs, and estimate their time.")] = False
    data: Annotated[
        Any, Option("A file, folder or named set in place of the paper's.", repeated=True)
    ] = None
    model: Annotated[
        PathName | Sequence[PathName] | None,
        training("A model's name or folder in place of the paper's.", repeated=True),
    ] = None
    preset: Annotated[
        str, training("quick, standard or paper.", suggestions=("quick", "standard", "paper"))
    ] = "quick"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.name not in STUDIES:
            raise InputError(f"There is no study {self.name!r}. There are: {', '.join(STUDIES)}.")
