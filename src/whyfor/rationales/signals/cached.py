"""A pretrained model's outputs for each row, through the cache."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from whyfor.core.cache import Entry
from whyfor.core.progress import progress
from whyfor.models.hardware import choose, keeping_freed_memory
from whyfor.models.sources import ModelSource

_ROWS_AN_ENTRY = 200
_FILE = "outputs.npy"

#: Gives `[rows, numbers]`.
RowModel = Callable[[Sequence[Any]], np.ndarray]


def outputs_of(
    step: str,
    version: int,
    source: ModelSource,
    load: Callable[[ModelSource, str], RowModel],
    device: str,
    inputs: Sequence[Any],
) -> np.ndarray:
    """`load(source, device)` is called only if some of the outputs are not cached yet."""
    model = cache(lambda: load(source, choose(device, "fp32").device))
    revision = source.revision()

    def build(part: Sequence[Any], folder: Path, _scratch: Path) -> None:
        np.save(folder / _FILE, model()(part).astype(np.float32))

    found = []
    label = f"Reading with {source.short_name}"
    with progress(label, len(inputs)) as advance, keeping_freed_memory():
        for start in range(0, len(inputs), _ROWS_AN_ENTRY):
            part = inputs[start : start + _ROWS_AN_ENTRY]
            folder = Entry.of(step, version, model=revision, rows=part).make(partial(build, part))
            found.append(np.load(folder / _FILE))
            advance(len(part))
    return np.concatenate(found)
