"""The one fine-tuning loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from whyfor.core.errors import Diverged
from whyfor.core.processes import ALONE, ProcessGroup
from whyfor.core.progress import log, progress
from whyfor.models.batches import passes
from whyfor.models.hardware import Hardware
from whyfor.models.pretrained import LanguageModel, evaluating
from whyfor.models.randomness import own_random_state, reseed
from whyfor.models.training.checkpoints import Checkpoints
from whyfor.models.training.optimizer import ClippedAdamW
from whyfor.models.training.settings import Recipe

Row = TypeVar("Row")

SECONDS_BETWEEN_CHECKPOINTS = 45.0
#: A batch is taken in passes of at most this many tokens, which bounds memory.
TOKENS_A_PASS = 1400


class Task(nn.Module, Generic[Row]):
    """What a model gives the loop. Calling it on rows gives their summed loss."""

    backbone: LanguageModel

    def size(self, row: Row) -> int:
        """The row's input and target tokens."""
        raise NotImplementedError

    def weight(self, row: Row) -> int:
        """The row's target tokens: a batch's loss is divided by their sum."""
        raise NotImplementedError

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        return [{"params": list(self.parameters()), "lr": learning_rate}]

    def prepare(self, recipe: Recipe) -> None:
        """Set what learns, and how. A task with no backbone overrides this and the next."""
        self.backbone.train(recipe.dropout)
        self.backbone.checkpointing = recipe.gradient_checkpointing
        if not recipe.train_tables:
            self.backbone.freeze_tables()

    def while_training(self, hardware: Hardware) -> AbstractContextManager[None]:
        return self.backbone.rounded_weights(hardware.precision)


def fine_tune(
    task: Task[Row],
    rows: Sequence[Row],
    recipe: Recipe,
    *,
    seed: int,
    hardware: Hardware,
    scratch: Path,
    label: str,
    validation: Sequence[Row] = (),
    workers: ProcessGroup = ALONE,
    after_step: Callable[[int, int], None] | None = None,
) -> float:
    """Train `task` in place, going on from a checkpoint in `scratch` if there is one.

    With `validation` rows, it ends on the weights of the epoch with their lowest loss. Several
    `workers` split each batch, so their steps are those of one process. `after_step` is told the
    steps taken and the steps in all. The result is the seconds spent, those before a stop included.
    """
    task.to(hardware.device).train()
    task.prepare(recipe)
    groups = [
        {**group, "params": [weight for weight in group["params"] if weight.requires_grad]}
        for group in task.parameter_groups(recipe.learning_rate)
    ]
    rates = [group["lr"] for group in groups]
    optimizer = ClippedAdamW(groups)
    checkpoints = Checkpoints(scratch, optimizer)
    done, seconds_before = checkpoints.restore()

    # No `Accelerator`: the first one fixes the device and precision of all others in the process.
    steps_an_epoch = math.ceil(len(rows) / recipe.batch_size)
    steps = steps_an_epoch * recipe.epochs
    warmup = int(steps * recipe.warmup_share)
    if done:
        log.info("%s: going on from step %d of %d", label, done, steps)
    pause = SECONDS_BETWEEN_CHECKPOINTS
    began = saved = time.monotonic()
    with (
        progress(label, steps, done) as advance,
        own_random_state(hardware.device),
        task.while_training(hardware),
    ):
        for step, batch in enumerate(batches(rows, recipe, seed)):
            if step < done:
                continue
            entropy = [seed, step] if workers.is_main else [seed, step, workers.rank]
            reseed(hardware.device, int(np.random.SeedSequence(entropy).generate_state(1)[0]))
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * (1 - step / steps) * min(1, (step + 1) / (warmup + 1))
            tokens, loss = sum(map(task.weight, batch)), 0.0
            for part in passes(workers.share(batch), task.size, tokens_a_pass(hardware)):
                with hardware.autocast():
                    share = task(part) / tokens
                share.backward()
                loss += share.item()
            if workers.size > 1:
                loss = _pool(workers, optimizer.weights, loss)
            if not math.isfinite(loss + optimizer.clip()):
                raise Diverged(
                    f"{label}: the loss or its gradient became NaN or infinite at step {step + 1}, "
                    "so the run was stopped. Try a lower --learning-rate, or --precision fp32."
                )
            optimizer.advance()
            if validation and (step + 1) % steps_an_epoch == 0:
                held_out_loss = mean_loss(task, validation, hardware, workers)
                if workers.is_main:
                    log.info("Validation loss %.4f", held_out_loss)
                    checkpoints.keep_if_best(held_out_loss)
            if after_step:
                after_step(step + 1, steps)
            if workers.is_main and time.monotonic() - saved >= pause and step + 1 < steps:
                started = time.monotonic()
                checkpoints.save(step + 1, seconds_before + started - began)
                saved = time.monotonic()
                # A large model or a slow disk saves less often: about 2% of the time.
                pause = SECONDS_BETWEEN_CHECKPOINTS * max(1, saved - started)
            advance(1)
    if validation and workers.is_main:
        checkpoints.take_best()
    task.eval()
    return seconds_before + time.monotonic() - began


def tokens_a_pass(hardware: Hardware) -> int:
    return TOKENS_A_PASS * (4 if hardware.device.startswith("cuda") else 1)


def batches(rows: Sequence[Row], recipe: Recipe, seed: int) -> Iterator[list[Row]]:
    for epoch in range(recipe.epochs):
        order = np.random.RandomState([seed, epoch]).permutation(len(rows))
        for start in range(0, len(rows), recipe.batch_size):
            yield [rows[index] for index in order[start : start + recipe.batch_size]]


def _pool(workers: ProcessGroup, weights: list[Tensor], loss: float) -> float:
    """Sum the workers' gradients, and give their loss.

    DistributedDataParallel would need as many passes in each process, each using every weight.
    """
    used = [weight.grad is not None for weight in weights]
    total, *users = workers.add_up(torch.tensor([loss, *used])).tolist()
    for weight, count in zip(weights, users, strict=True):
        if count:
            own = torch.zeros_like(weight) if weight.grad is None else weight.grad
            weight.grad = own.copy_(workers.add_up(own))
    return total


@torch.no_grad()
def mean_loss(
    task: Task[Row], rows: Sequence[Row], hardware: Hardware, workers: ProcessGroup = ALONE
) -> float:
    parts = passes(workers.share(rows), task.size, tokens_a_pass(hardware))
    with hardware.autocast(), evaluating(task):
        loss = torch.tensor(sum(task(part).item() for part in parts), dtype=torch.float64)
    return float(workers.add_up(loss)) / sum(map(task.weight, rows))
