"""The options of every command that fine-tunes: its sizes, its seeds, and where its jobs run."""

import re
from collections.abc import Sequence
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from whyfor.core.errors import InputError
from whyfor.core.options import FormField, Option, at_least, flag_of, whole_numbers
from whyfor.core.processes import launched
from whyfor.core.progress import log
from whyfor.core.settings import Settings
from whyfor.models.settings import HardwareOptions

if TYPE_CHECKING:
    from whyfor.core.work import Executor

training = partial(Option, panel="Training")
_jobs = partial(Option, panel="Jobs")

MOST_SEEDS = 30
_TIME = re.compile(r"(\d+)|(?:(\d+)-)?(\d+):(\d\d):(\d\d)")


def parse_seeds(text: str) -> int | list[int]:
    numbers = whole_numbers("--seeds", text)
    return numbers if "," in text else numbers[0]


def seeds_of(seeds: int | Sequence[int]) -> tuple[int, ...]:
    if isinstance(seeds, int) and seeds > MOST_SEEDS:
        raise InputError(
            f"--seeds is a count, up to {MOST_SEEDS}. For the one seed {seeds}, write {seeds}, "
            f"with its comma, or [{seeds}] in Python."
        )
    chosen = tuple(range(seeds) if isinstance(seeds, int) else seeds)
    valid = all(isinstance(seed, int) and 0 <= seed < 2**32 for seed in chosen)
    if not chosen or not valid or len(set(chosen)) < len(chosen):
        raise InputError("--seeds is a count, such as 3, or different seeds, such as 7,8,9.")
    return chosen


Seeds = Annotated[
    int | Sequence[int] | None,
    training(
        "A count (3), or a list (7,8,9).",
        parse=parse_seeds,
        form=FormField("Seeds", 1, least=1, most=10),
    ),
]


class RecipeOptions(Settings):
    """What the training loop reads. An option here reaches it through `Recipe`."""

    learning_rate: Annotated[
        float | None, training("AdamW's rate at the first step.", is_positive=True)
    ] = None
    epochs: Annotated[int | None, training("Passes over the training rows.", least=1)] = None
    batch_size: Annotated[int | None, training("How many rows a training step takes.", least=1)] = (
        None
    )


class SizeOptions(Settings):
    train_rows: Annotated[int | None, training("Train on this many random rows.", least=1)] = None
    max_length: Annotated[
        int | None, training("The most tokens that the model reads.", least=8)
    ] = None
    target_length: Annotated[
        int | None, training("The most tokens that the model learns to write.", least=8)
    ] = None


class JobOptions(Settings):
    """Where jobs that need no GPU run."""

    executor: Annotated[
        str | None, _jobs("Send the work out as jobs: local or slurm.", choices=("local", "slurm"))
    ] = None
    partition: Annotated[str | None, _jobs("Slurm's partition.")] = None
    time: Annotated[int | str | None, _jobs("Requeue a job after this long: 90 or 1:30:00.")] = None
    cpus: Annotated[int | None, _jobs("How many cores each job gets.", least=1)] = None
    workers: Annotated[int | None, _jobs("The most jobs at a time.", least=1)] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "time", _minutes(self.time))  # first: it also reads a `timedelta`
        super().__post_init__()
        given = self.given(ExecutorOptions, but=("device", "precision"))
        if given and not self.executor:
            raise InputError(
                f"{flag_of(next(iter(given)))} needs --executor local or --executor slurm."
            )

    def chosen_executor(self) -> "Executor":
        """Checked against this machine. Ask for it before any work."""
        from whyfor.core.work import Executor

        at_least(1, time=(minutes := _minutes(self.time)))
        gpus = getattr(self, "gpus", None)
        if self.executor and ((gpus or 0) > 1 or launched()):
            raise InputError(
                "A job takes one GPU, so --gpus is 0 or 1, and --workers says how many jobs run at "
                "once. To spread one fine-tune over several, use `accelerate launch` and no "
                "--executor."
            )
        if self.executor == "local" and self.partition is not None:
            log.mishap(
                "--partition is for Slurm. The local executor runs the jobs on this machine."
            )
        found = Executor(self.executor, self.partition, minutes, gpus, self.cpus, self.workers)
        found.check()
        return found


class ExecutorOptions(JobOptions, HardwareOptions):
    gpus: Annotated[int | None, _jobs("How many GPUs each job gets: 0 or 1.", least=0)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.executor == "local" and self.gpus == 0:
            if self.device not in ("auto", "cpu"):
                raise InputError(f"--gpus 0 keeps to the CPU, so leave out --device {self.device}.")
            # submitit hides CUDA devices, but not a Mac's.
            object.__setattr__(self, "device", "cpu")


def _minutes(time: int | str | None) -> int | None:
    if time is None:
        return None
    if not (parts := _TIME.fullmatch(str(time).strip())):
        raise InputError(f"--time takes minutes (90) or hours (1:30:00), not {time!r}.")
    plain, days, hours, minutes, seconds = (int(part or 0) for part in parts.groups())
    return plain + 60 * (24 * days + hours) + minutes + (seconds > 0)  # up, as Slurm rounds


class Recipe(RecipeOptions):
    """AdamW with no weight decay, a rate that falls linearly to zero, gradients clipped to 1."""

    learning_rate: float = field(kw_only=False)
    epochs: int = field(default=1, kw_only=False)
    batch_size: int = field(default=16, kw_only=False)
    dropout: bool = False
    #: Whether the token and position tables learn. They are a quarter of T5-small's weights,
    #: and a short run moves them by under a thousandth of their size.
    train_tables: bool = False
    gradient_checkpointing: bool = False
    #: The share of the steps over which the rate rises. Adam's first steps are the most erratic.
    warmup_share: float = 0.0

    def key(self) -> dict[str, Any]:
        """All that changes the trained weights."""
        return {name: v for name, v in vars(self).items() if name != "gradient_checkpointing"}
