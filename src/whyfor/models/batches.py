"""Cut rows into passes of bounded size, and run a model over them."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

import torch

from whyfor.core.progress import progress
from whyfor.models.hardware import Hardware

Row = TypeVar("Row")
Output = TypeVar("Output")


def passes(rows: Sequence[Row], size: Callable[[Row], int], budget: int) -> Iterator[list[Row]]:
    """Consecutive rows, up to `budget` in size together; a larger row goes alone."""
    taken: list[Row] = []
    total = 0
    for row in rows:
        if taken and total + size(row) > budget:
            yield taken
            taken, total = [], 0
        taken.append(row)
        total += size(row)
    if taken:
        yield taken


def map_in_passes(
    compute: Callable[[list[Row]], Sequence[Output]],
    rows: Sequence[Row],
    size: Callable[[Row], int],
    budget: int,
    hardware: Hardware,
    label: str,
) -> list[Output]:
    """`compute` over rows of like size, without gradients; outputs come in the rows' own order.

    On a CPU, two passes run side by side on half of the cores each: between its large products,
    a single pass keeps only one core busy.
    """
    sizes = [size(row) for row in rows]
    longest_first = sorted(range(len(rows)), key=lambda index: -sizes[index])
    waiting = deque(passes(longest_first, sizes.__getitem__, budget))
    outputs: dict[int, Output] = {}
    threads = torch.get_num_threads()
    workers = 2 if hardware.device == "cpu" and threads % 2 == 0 and len(waiting) > 1 else 1
    lock = threading.Lock()

    def work() -> None:
        torch.set_num_threads(threads // workers)
        with torch.no_grad(), hardware.autocast():  # both hold for one thread alone
            while True:
                with lock:
                    if not waiting:
                        return
                    indices = waiting.popleft()
                found = compute([rows[index] for index in indices])
                with lock:
                    outputs.update(zip(indices, found, strict=True))
                    advance(sum(sizes[index] for index in indices))

    with progress(label, sum(sizes)) as advance, ThreadPoolExecutor(workers) as pool:
        try:
            for worker in as_completed([pool.submit(work) for _ in range(workers)]):
                worker.result()
        finally:
            with lock:
                waiting.clear()  # after an error or Ctrl-C, no further pass starts
            pool.shutdown()
            torch.set_num_threads(threads)
    return [outputs[index] for index in range(len(rows))]
