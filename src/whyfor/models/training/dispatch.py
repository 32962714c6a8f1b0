"""Fit an executor to the hardware that its jobs will have."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home, replacing
from whyfor.core.work import Executor, Failure, Slot, Work
from whyfor.models.gpus import cuda_devices
from whyfor.models.hardware import choose, remembered_precision


def settled_precision(executor: Executor, device: str, precision: str, ask: bool = True) -> str:
    """One precision for all jobs, since it is part of every key in the cache.

    A login node's hardware is not that of the jobs, so a first small job looks at theirs, once.
    Without `ask` no job is sent, and until one has been, the precision is this machine's.
    """
    if executor.kind == "slurm" and precision == "auto":
        key = fingerprint([executor.partition, executor.gpus, device])
        memo = home() / "hardware" / f"slurm-{key}.txt"
        if ask:
            complete(executor, [Work("hardware", partial(_look, device, memo), memo.is_file)])
        if memo.is_file():
            return memo.read_text()
        device = "auto"
    return remembered_precision(device, precision) or choose(device, precision).precision


def _look(device: str, memo: Path) -> None:
    with replacing(memo) as draft:
        draft.write_text(choose(device).precision)


def run_missing(executor: Executor, works: Sequence[Work], device: str = "auto") -> list[Failure]:
    missing = [work for work in works if not work.is_done()]
    if missing and executor.kind != "slurm" and device != "auto":
        choose(device, "fp32")  # a wrong name is bad input, and not the failure of every job
    if missing and executor.kind == "local":
        return executor.run(missing, _slots(executor, device))
    return executor.run(missing)


def complete(executor: Executor, works: Sequence[Work], device: str = "auto") -> None:
    """For a result that needs every one of them."""
    if failures := run_missing(executor, works, device):
        more = f"\n{len(failures) - 1} more failed." if len(failures) > 1 else ""
        raise WhyforError(f"{failures[0]}{more}\nA rerun does only the jobs that failed.")


def parallel_jobs(executor: Executor, device: str) -> int:
    """How many jobs run at once, for work that has no natural number of them."""
    return len(_slots(executor, device)) if executor.kind == "local" else executor.workers or 1


def _slots(executor: Executor, device: str) -> list[Slot]:
    """One for each visible GPU; or else `workers` that share the cores."""
    gpus = visible_gpus() if device in ("auto", "cuda") and executor.gpus != 0 else []
    if device.startswith("cuda:"):
        raise InputError("--executor local gives each job a GPU. Pick with CUDA_VISIBLE_DEVICES.")
    if executor.gpus and not gpus:
        obstacle = next(iter(cuda_devices().values()), "")
        raise InputError(f"--gpus 1 asks for a GPU, and none is in use here. {obstacle}".strip())
    slots = [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in gpus[: executor.workers]]
    slots = slots or [{}] * (executor.workers or 1)
    if executor.cpus is None and (len(slots) == 1 or "OMP_NUM_THREADS" in os.environ):
        return list(slots)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    threads = executor.cpus or max(cores // len(slots), 1)
    return [slot | {"OMP_NUM_THREADS": str(threads)} for slot in slots]


def visible_gpus() -> list[str]:
    """Those that torch can run on, as CUDA_VISIBLE_DEVICES names them."""
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = named.split(",") if named else map(str, count())
    cards = zip(names, cuda_devices().values(), strict=False)
    return [name for name, obstacle in cards if not obstacle]
