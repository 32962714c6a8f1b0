"""This process: whether whyfor has it to itself, and its place in an `accelerate launch`.

Of a launch's processes, the main one alone runs the command, and so it alone writes. The workers
wait for it to send them a task. Torch loads only if there are workers.
"""

import atexit
import gc
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from whyfor.core.errors import Diverged, InputError, WhyforError
from whyfor.core.progress import logger

if TYPE_CHECKING:
    from torch import Tensor

Row = TypeVar("Row")
Output = TypeVar("Output")

#: Workers wait while the main process evaluates or saves. The launcher notices one that dies.
_PATIENCE = timedelta(days=7)

_in_main_call = False
#: While this holds, workers await tensors, and must not be sent a message.
_workers_busy = False


class MainProcessFailed(WhyforError):
    """What a worker raises. The main process has the real error."""


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def share(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Each row falls to exactly one process."""
        return rows[self.rank :: self.size]

    def add_up(self, tensor: "Tensor") -> "Tensor":
        if self.size == 1:
            return tensor
        from accelerate import PartialState
        from accelerate.utils import reduce

        return reduce(tensor.to(PartialState().device).contiguous(), "sum").to(tensor.device)

    def gathered(self, mine: Sequence[Output]) -> list[Output]:
        """What each made of its share, in the order of the rows."""
        if self.size == 1:
            return list(mine)
        from accelerate.utils import gather_object

        shares = gather_object([list(mine)])
        return [shares[n % self.size][n // self.size] for n in range(sum(map(len, shares)))]


ALONE = ProcessGroup()


def launched() -> bool:
    return int(os.environ.get("WORLD_SIZE") or 1) > 1 and "LOCAL_RANK" in os.environ


def on_main_process(call: Callable[[], Output]) -> Output:
    """Make the call in the main process, with the workers at its service. All get its result."""
    global _in_main_call
    if _in_main_call or not launched():
        return call()
    if not _process_group().is_main:
        return _serve()
    _in_main_call = True
    try:
        result = call()
        _check_in_step()
    except BaseException as error:
        if not _workers_busy:
            _broadcast(("failed", str(error)))
        raise
    finally:
        _in_main_call = False
    _broadcast(("done", result))
    return result


@contextmanager
def with_workers(task: Callable[[ProcessGroup], object]) -> Iterator[ProcessGroup]:
    """The workers run `task`, while the main process does its own part of it in this block."""
    global _workers_busy
    if not _in_main_call:
        yield ALONE
        return
    _check_in_step()
    _broadcast(("help", task))
    _workers_busy = True
    try:
        yield _process_group()
    except Diverged:  # the loss is pooled, so the workers have stopped at the same step
        _workers_busy = False
        raise
    _workers_busy = False


def _check_in_step() -> None:
    """A study goes on after a job fails, but workers that were left in that job cannot."""
    if _workers_busy:
        raise WhyforError(
            "A job failed in the first process alone, so the processes are no longer in step. "
            "Launch again: finished jobs are cached."
        )


def _serve() -> Any:
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        while (message := _broadcast(None))[0] == "help":
            with suppress(Diverged):  # the main process tells of it
                message[1](_process_group())
    finally:
        logger.setLevel(level)
    if message[0] == "failed":
        raise MainProcessFailed(message[1])
    return message[1]


def _broadcast(message: Any) -> Any:
    from accelerate.utils import broadcast_object_list

    return broadcast_object_list([message])[0]


def _process_group() -> ProcessGroup:
    import torch
    from accelerate import PartialState

    state = PartialState(cpu=not torch.cuda.is_available(), timeout=_PATIENCE)
    if state.distributed_type not in ("MULTI_CPU", "MULTI_GPU"):
        raise InputError("Under `accelerate launch`, use --multi_gpu: each device holds the model.")
    return ProcessGroup(state.process_index, state.num_processes)


_claimed = False


def claim_process() -> None:
    """Tune the whole process, as the command line and our workers may. A library call may not."""
    global _claimed
    _claimed = True
    # Torch, Transformers and a large file make millions of objects that all live to the end.
    # Searching them for cycles, again and again and at exit, costs seconds.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Once it has freed so large a block, glibc stops handing each batch's arrays back to the
    # system, which costs a page fault for every 4 kB of the next.
    bytes(2**24)


def is_own_process() -> bool:
    return _claimed
