"""The device, and a precision that is both fast and safe on it."""

import ctypes
import json
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from whyfor.core.cache import fingerprint
from whyfor.core.errors import InputError
from whyfor.core.files import home, replacing
from whyfor.core.processes import is_own_process, launched
from whyfor.core.progress import log
from whyfor.models.gpus import cuda_devices, without_cudnn_attention

_PRECISIONS = ("fp32", "bf16")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX = -1, -3, -4
#: The most that glibc raises its own mmap threshold to.
_LARGE_BLOCK = 32 * 2**20


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str

    @contextmanager
    def autocast(self) -> Iterator[None]:
        """The block computes in this precision, with the attention that suits our shapes."""
        import torch

        kind = torch.device(self.device).type
        if (kind, self.precision) == ("cpu", "bf16") and is_own_process():
            # Packed rows seldom repeat a shape, and oneDNN would keep a kernel for each of 1,024.
            for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
                os.environ.setdefault(variable, "128")
        with (
            torch.autocast(kind, torch.bfloat16, enabled=self.precision == "bf16"),
            without_cudnn_attention(kind == "cuda"),
        ):
            yield


def choose(device: str = "auto", precision: str = "auto") -> Hardware:
    """bf16 where the hardware has it; elsewhere it is emulated, and slower than fp32."""
    if precision not in ("auto", *_PRECISIONS):
        raise InputError(
            f"--precision is auto, fp32 or bf16, not {precision!r}. (T5 overflows in fp16.)"
        )
    chosen = device if device == "cpu" else _device(device)
    if precision == "auto":
        precision = "bf16" if _has_bf16(chosen) else "fp32"
        with replacing(_memo(device)) as draft:
            draft.write_text(json.dumps(precision))
    return Hardware(chosen, precision)


def _device(asked: str) -> str:
    import torch

    cards = cuda_devices()
    others = ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    present = [*["cuda"] * bool(cards), *cards, *others]
    if asked not in ("auto", *present):
        raise InputError(f"There is no device {asked!r} here. Use {', '.join(present)} or auto.")
    if asked in others or not cards:
        return others[0] if asked == "auto" else asked
    if asked not in cards and launched():
        asked = f"cuda:{os.environ['LOCAL_RANK']}"
    wanted = [asked] if asked.startswith("cuda:") else list(cards)
    if usable := [card for card in wanted if not cards.get(card)]:
        return "cuda" if asked != usable[0] and len(usable) == len(cards) else usable[0]
    if asked != "auto":
        raise InputError(cards[wanted[0]])
    _note_once(f"Running on the CPU. {cards[wanted[0]]}")
    return "cpu"


@cache
def _note_once(text: str) -> None:
    log.mishap(text)


def remembered_precision(device: str, precision: str) -> str | None:
    """What `choose` last gave here, so that cached runs can be found without loading torch."""
    if precision == "auto":
        with suppress(OSError, ValueError):
            precision = json.loads(_memo(device).read_bytes())
    return precision if precision in _PRECISIONS else None


def _memo(device: str) -> Path:
    machine = [platform.node(), version("torch"), os.environ.get("CUDA_VISIBLE_DEVICES"), device]
    return home() / "hardware" / f"{fingerprint(machine)}.json"


def _has_bf16(device: str) -> bool:
    import torch

    if device.startswith("cuda"):
        return torch.cuda.get_device_capability(device)[0] >= 8
    features = torch.cpu.get_capabilities() if device == "cpu" else {}
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Stop glibc from handing each large tensor back to the kernel, to fault it in again.

    Only in our own process: after any `mallopt`, glibc never adapts its thresholds again.
    """
    if not is_own_process() or sys.platform != "linux" or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        libc.mallopt(_M_MMAP_MAX, 65536)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK)
        libc.malloc_trim(0)
