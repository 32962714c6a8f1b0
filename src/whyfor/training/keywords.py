"""Keywords that several functions share. Each is a flag of the same name."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from whyfor.core.errors import InputError
from whyfor.core.executors import Executor
from whyfor.data.columns import Columns
from whyfor.training.dispatch import executor_of

Path = str | os.PathLike[str]


class PairKeywords(TypedDict, total=False):
    question: str | None
    answer: str | None
    id: str | None
    group: str | None


class RowKeywords(PairKeywords, total=False):
    choices: str | Sequence[str] | None
    answer_format: str | None


class ColumnKeywords(RowKeywords, total=False):
    by: str | None


class TrainingKeywords(TypedDict, total=False):
    train_rows: int | None
    epochs: int | None
    batch_size: int | None
    learning_rate: float | None
    max_length: int | None
    target_length: int | None
    device: str
    precision: str


class RecipeKeywords(TrainingKeywords, total=False):
    model: Path | None
    preset: str


class ExecutorKeywords(TypedDict, total=False):
    executor: str | None
    partition: str | None
    time: int | str | None
    gpus: int | None
    cpus: int | None
    workers: int | None


class ScorerKeywords(ColumnKeywords, RecipeKeywords, total=False):
    eval_rows: int | None
    seeds: int | Sequence[int] | None
    predict: str | None
    truncate: str | None
    lora: bool


class ScoreKeywords(ScorerKeywords, ExecutorKeywords, total=False):
    pass


def take_executor(overrides: dict[str, Any]) -> Executor:
    """Its keywords are taken out of `overrides`."""
    names = [name for name in ExecutorKeywords.__annotations__ if name in overrides]
    executor = executor_of(**{name: overrides.pop(name) for name in names})
    if executor.kind == "local" and executor.gpus == 0:
        if (device := overrides.get("device", "auto")) not in ("auto", "cpu"):
            raise InputError(f"--gpus 0 keeps to the CPU, so leave out --device {device}.")
        overrides["device"] = "cpu"  # submitit hides CUDA devices, but not a Mac's
    return executor


def separate(
    given: Mapping[str, Any], allowed: Any, rationale: str | None = None
) -> tuple[Columns, dict[str, Any]]:
    """The keywords that name columns, and the others that are set."""
    if unknown := sorted(set(given) - set(allowed.__annotations__)):
        raise TypeError(
            f"Unexpected keyword {unknown[0]!r}. Known: {', '.join(allowed.__annotations__)}."
        )
    others = {name: value for name, value in given.items() if value is not None}
    columns = {name: others.pop(name) for name in ColumnKeywords.__annotations__ if name in others}
    return Columns(rationale=rationale, **columns), others
