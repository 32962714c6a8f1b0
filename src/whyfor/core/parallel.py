"""A function over a stream of batches, on every core, with the results in order."""

import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, TypeVar

from whyfor.core.errors import WhyforError
from whyfor.core.processes import claim_process
from whyfor.core.progress import collected, log, quietly

Batch = TypeVar("Batch")
Output = TypeVar("Output")

#: A worker takes about this long to start, so shorter work is done without any.
SECONDS_ALONE = 2.0
#: Then a worker whose parent was killed ends by itself.
_IDLE_SECONDS = 10
_BATCHES_A_WORKER = 4


def cores() -> int:
    """Count the cores that this process may use, within its container or Slurm job."""
    import loky

    return loky.cpu_count()


class WorkerPool:
    """Use it in a `with` block.

    loky's workers do not import `__main__`, so scripts need no guard, and notebooks work.
    """

    def __init__(self, size: int | None = None, is_long: bool = False) -> None:
        """Work that is not known to be long starts in this process."""
        self.size, self._executor, self._worked = size, None, SECONDS_ALONE * is_long

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=failure is not None)

    def map(
        self, function: Callable[[Batch], Output], batches: Iterable[Batch]
    ) -> Iterator[Output]:
        """Only a few batches are read ahead."""
        waiting: deque[Future[tuple[Output, list[str]]]] = deque()
        try:
            for batch in batches:
                if executor := self._started():
                    waiting.append(executor.submit(_with_warnings, function, batch))
                    if len(waiting) > _BATCHES_A_WORKER * (self.size or 1):
                        yield _received(*waiting.popleft().result())
                else:
                    started = time.monotonic()
                    output = function(batch)
                    self._worked += time.monotonic() - started
                    yield output
            while waiting:
                yield _received(*waiting.popleft().result())
        except BrokenExecutor as error:
            raise WhyforError(
                "A worker process was killed, perhaps for lack of memory. Run it again."
            ) from error

    def _started(self) -> Any:
        if not self._executor and self._worked >= SECONDS_ALONE:
            self.size = self.size or cores()
            if self.size > 1 and not multiprocessing.current_process().daemon:
                import loky

                self._executor = loky.ProcessPoolExecutor(
                    self.size,
                    timeout=_IDLE_SECONDS,
                    initializer=_become_a_worker,
                    env={"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"},
                )
        return self._executor


def _with_warnings(function: Callable[[Batch], Output], batch: Batch) -> tuple[Output, list[str]]:
    with quietly(), collected() as warnings:
        return function(batch), warnings


def _received(output: Output, warnings: list[str]) -> Output:
    log.warn_again(warnings)
    return output


def _become_a_worker() -> None:
    claim_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
