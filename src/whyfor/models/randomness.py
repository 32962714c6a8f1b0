"""Draw random numbers without moving the caller's generators."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def own_random_state(device: str = "cpu", seed: int | None = None) -> Iterator[None]:
    """After the block, the generators of the CPU and of `device` are as they were."""
    place = torch.device(device)
    forked = [] if place.type == "cpu" else [place]
    with torch.random.fork_rng(forked, device_type=place.type):
        if seed is not None:
            reseed(device, seed)
        yield


def reseed(device: str, seed: int) -> None:
    """Those two generators alone. `torch.manual_seed` would reach every GPU."""
    torch.default_generator.manual_seed(seed)
    if device.startswith("cuda"):
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)
    elif device == "mps":
        torch.mps.manual_seed(seed)
