"""Cut rows into passes of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from whyfor.progress import progress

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
    label: str,
) -> list[Output]:
    """`compute` over rows of like size, with progress; outputs come in the rows' own order."""
    sizes = [size(row) for row in rows]
    longest_first = sorted(range(len(rows)), key=lambda index: -sizes[index])
    outputs: dict[int, Output] = {}
    with progress(label, sum(sizes)) as advance:
        for indices in passes(longest_first, sizes.__getitem__, budget):
            outputs.update(zip(indices, compute([rows[i] for i in indices]), strict=True))
            advance(sum(sizes[i] for i in indices))
    return [outputs[index] for index in range(len(rows))]
