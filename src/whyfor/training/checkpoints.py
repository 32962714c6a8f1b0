"""All that a stopped fine-tune needs to go on exactly as it would have, in one safetensors file."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from whyfor.errors import WhyforError
from whyfor.files import replacing
from whyfor.progress import log

_MOMENTS = ("exp_avg", "exp_avg_sq")


def write_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    try:
        with replacing(path) as draft:
            save_file({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, draft)
    except SafetensorError as error:
        raise WhyforError(f"Cannot write {path}: {error}") from error


def save(
    path: Path, step: int, seconds: float, weights: list[Tensor], optimizer: torch.optim.Optimizer
) -> None:
    """The rate, the data order and the random state all follow from the step and the seed."""
    tensors = {"step": torch.tensor(step), "seconds": torch.tensor(seconds)}
    for index, weight in enumerate(weights):
        tensors[f"{index}.weight"] = weight
        tensors |= {f"{index}.{k}": v for k, v in optimizer.state.get(weight, {}).items()}
    write_tensors(tensors, path)


@torch.no_grad()
def restore(
    path: Path, weights: list[Tensor], optimizer: torch.optim.Optimizer
) -> tuple[int, float]:
    """The steps already taken, and the seconds that they took."""
    if not path.exists():
        return 0, 0.0
    try:
        tensors = load_file(path)
    except SafetensorError:
        log.warning("The checkpoint %s is damaged, so this fine-tune starts again.", path)
        return 0, 0.0
    for index, weight in enumerate(weights):
        weight.copy_(tensors[f"{index}.weight"])
        if f"{index}.step" in tensors:
            # Copied, because the fused optimizer needs moments laid out like their weight.
            state = {k: torch.empty_like(weight).copy_(tensors[f"{index}.{k}"]) for k in _MOMENTS}
            step = tensors[f"{index}.step"].to(weight.device, copy=True)
            optimizer.state[weight] = {"step": step, **state}
    return int(tensors["step"]), float(tensors["seconds"])
