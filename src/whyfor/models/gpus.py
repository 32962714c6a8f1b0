"""Which CUDA cards this build of torch has code for, and which attention they run.

No kernel is tried: that would take memory on each card, and lock one that serves one process.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_switch_lock = threading.Lock()
#: For each open `without_cudnn_attention` block, the switch as that block found it.
_found_switches: list[bool] = []


@contextmanager
def without_cudnn_attention(is_cuda: bool) -> Iterator[None]:
    """On recent cards torch prefers cuDNN's attention, which plans anew for each of our shapes.

    The switch is the whole process's, so the last thread to leave puts back what the first found.
    """
    if not is_cuda:
        yield
        return
    from torch.backends import cuda

    with _switch_lock:
        _found_switches.append(cuda.cudnn_sdp_enabled())
        cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        with _switch_lock:
            cuda.enable_cudnn_sdp(_found_switches.pop())


def cuda_devices() -> dict[str, str]:
    """Each visible card, with why torch cannot run on it, or "" if it can."""
    import torch

    if not torch.cuda.is_available():
        return {}
    names = [f"cuda:{index}" for index in range(max(torch.cuda.device_count(), 1))]
    return {name: _obstacle(name) for name in names}


def _obstacle(device: str) -> str:
    import torch

    targets = re.findall(r"(sm|compute)_(\d+)(\w?)", " ".join(torch.cuda.get_arch_list()))
    if not targets:  # ROCm names its targets otherwise
        return ""
    major, minor = torch.cuda.get_device_capability(device)
    if any(_runs(kind, int(built), suffix, 10 * major + minor) for kind, built, suffix in targets):
        return ""
    built_for = sorted({int(built) for _, built, _ in targets})
    return (
        f"The GPU {device} has compute capability {major}.{minor}, and torch {torch.__version__} "
        f"is built for {', '.join(f'{each / 10:.1f}' for each in built_for)}. To use it, install "
        "a build of torch for that card: https://pytorch.org/get-started/locally/"
    )


def _runs(kind: str, built: int, suffix: str, card: int) -> bool:
    """Machine code (`sm`) runs within its major version. PTX is compiled for any later card."""
    if suffix == "a":
        return card == built
    return card >= built and (card // 10 == built // 10 or (kind, suffix) == ("compute", ""))
