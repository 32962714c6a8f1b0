"""Flags that several commands share, declared once as signatures."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from whyfor.cli import options
from whyfor.core.errors import InputError

Command = TypeVar("Command", bound=Callable[..., None])
Device = Annotated[str, typer.Option(help="auto, cpu, mps, cuda or cuda:N.")]
Precision = Annotated[str, typer.Option(help="auto, fp32 or bf16.")]


def with_flags(*groups: Callable[..., None]) -> Callable[[Command], Command]:
    """Give a command the parameters of each group. They reach it as `**flags`."""

    def add(command: Command) -> Command:
        functions: list[Callable[..., None]] = [command, *groups]
        parameters = [
            parameter
            for function in functions
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind is not parameter.VAR_KEYWORD
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return add


def whole_numbers(flag: str, text: str) -> list[int]:
    try:
        return [int(part) for part in text.removesuffix(",").split(",")]
    except ValueError:
        raise InputError(f"{flag} takes whole numbers with commas between, not {text!r}.") from None


def _seeds(text: str | None) -> int | list[int] | None:
    if text is None:
        return None
    numbers = whole_numbers("--seeds", text)
    return numbers if "," in text else numbers[0]


def training(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Training", **more)


def pair_columns(
    data_dir: options.DataDir = None,
    question: options.Question = None,
    answer: options.Answer = None,
    id: options.Id = None,
    group: options.Group = None,
) -> None: ...


@with_flags(pair_columns)
def row_columns(
    choices: options.Choices = None, answer_format: options.AnswerFormat = None
) -> None: ...


def breakdown(by: options.By = None) -> None: ...


@with_flags(row_columns, breakdown)
def columns() -> None: ...


def asking(
    graph: Annotated[Path | None, typer.Option(help="Walk this graph, not the model's.")] = None,
    beams: Annotated[int | None, typer.Option(help="1 is greedy.")] = None,
    min_tokens: Annotated[int | None, typer.Option(help="The shortest answer.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="The longest answer.")] = None,
    device: Device = "auto",
    precision: Precision = "fp32",
) -> None: ...


def hardware(device: Device = "auto", precision: Precision = "auto") -> None: ...


def _jobs(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Jobs")


def executor(
    executor: Annotated[str | None, _jobs("local or slurm. Else this process works.")] = None,
    partition: Annotated[str | None, _jobs("Slurm's partition.")] = None,
    time: Annotated[str | None, _jobs("Requeue a job after this long: 90 or 1:30:00.")] = None,
    gpus: Annotated[int | None, _jobs("GPUs a job: 0 or 1.")] = None,
    cpus: Annotated[int | None, _jobs("Cores a job.")] = None,
    workers: Annotated[int | None, _jobs("The most jobs at a time.")] = None,
) -> None: ...


def sizes(
    train_rows: Annotated[int | None, training("Train on this many random rows.")] = None,
    epochs: Annotated[int | None, training("Passes over the training rows.")] = None,
    batch_size: Annotated[int | None, training("Rows a step.")] = None,
    learning_rate: Annotated[float | None, training("AdamW's rate at the first step.")] = None,
    max_length: Annotated[int | None, training("Tokens of input.")] = None,
    target_length: Annotated[int | None, training("Tokens of output.")] = None,
) -> None: ...


@with_flags(sizes)
def recipe(
    model: Annotated[str | None, training("A T5 or BART, by name or folder.")] = None,
) -> None: ...


def metric(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Metrics")


def metric_models(
    bertscore_model: Annotated[str | None, metric("Not microsoft/deberta-large-mnli.")] = None,
    bertscore_layer: Annotated[int | None, metric("That model's layer, from 1.")] = None,
    bartscore_model: Annotated[str | None, metric("Not facebook/bart-large-cnn.")] = None,
) -> None: ...


EvalRows = Annotated[int | None, training("Score this many random rows.")]
Seeds = Annotated[str | None, training("A count (3), or a list (7,8,9).", callback=_seeds)]


def one_seed(
    seeds: Annotated[
        str | None, training("As for score, but one: 1, or 7,", callback=_seeds)
    ] = None,
) -> None: ...


@with_flags(sizes)
def scoring(
    model: Annotated[
        str | None, training("A T5, BART or decoder-only model, by name or folder.")
    ] = None,
    lora: Annotated[
        bool, typer.Option("--lora", help="Train adapters alone.", rich_help_panel="Training")
    ] = False,
    preset: Annotated[str, training("quick, standard or paper.")] = "quick",
    eval_rows: EvalRows = None,
    seeds: Seeds = None,
    predict: Annotated[str | None, training("rank or generate.")] = None,
    truncate: Annotated[str | None, training("Cut a long rationale's middle or end.")] = None,
    eval: options.Eval = None,
) -> None: ...
