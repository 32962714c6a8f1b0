"""All that a stopped fine-tune needs to go on exactly as it would have, in safetensors files."""

import zlib
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from whyfor.core.errors import WhyforError
from whyfor.core.files import naming_failures, open_up, replacing
from whyfor.core.progress import log
from whyfor.models.training.optimizer import MOMENTS, ClippedAdamW


def write_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    with naming_failures(path, SafetensorError), replacing(path) as draft:
        save_file(_plain(tensors), draft)
        open_up(draft)


class Checkpoints:
    """The last step's state, and the weights of the best epoch so far."""

    def __init__(self, folder: Path, optimizer: ClippedAdamW) -> None:
        self.last, self.best = folder / "checkpoint.safetensors", folder / "best.safetensors"
        self.weights, self.optimizer = optimizer.weights, optimizer
        self.best_loss = float("inf")

    def save(self, step: int, seconds: float) -> None:
        """The rate, the data order and the random state all follow from the step and the seed."""
        tensors = {"step": torch.tensor(step), "seconds": torch.tensor(seconds)}
        tensors["has_best"] = torch.tensor(self.best.exists())
        for index, weight in enumerate(self.weights):
            tensors[f"{index}.weight"] = weight
            tensors |= {f"{index}.{k}": v for k, v in self.optimizer.state.get(weight, {}).items()}
        _write_checked(tensors, self.last)

    @torch.no_grad()
    def restore(self) -> tuple[int, float]:
        """The steps already taken, and the seconds that they took."""
        if not self.last.exists():
            return 0, 0.0
        best_loss = _read_checked(self.best).get("loss")
        tensors = _read_checked(self.last)
        if not tensors or (tensors["has_best"] and best_loss is None):
            log.mishap("The checkpoint %s is damaged, so this fine-tune starts again.", self.last)
            return 0, 0.0
        if best_loss is not None:
            self.best_loss = float(best_loss)
        for index, weight in enumerate(self.weights):
            weight.copy_(tensors[f"{index}.weight"])
            if f"{index}.step" in tensors:
                # Copied, because the fused optimizer needs moments laid out like their weight.
                state = {
                    k: torch.empty_like(weight).copy_(tensors[f"{index}.{k}"]) for k in MOMENTS
                }
                step = tensors[f"{index}.step"].to(weight.device, copy=True)
                self.optimizer.state[weight] = {"step": step, **state}
        return int(tensors["step"]), float(tensors["seconds"])

    def keep_if_best(self, loss: float) -> None:
        if loss < self.best_loss:
            named = {str(index): weight for index, weight in enumerate(self.weights)}
            _write_checked({"loss": torch.tensor(loss, dtype=torch.float64), **named}, self.best)
            self.best_loss = loss

    def take_best(self) -> None:
        if not (stored := _read_checked(self.best)):
            raise WhyforError(f"The best epoch's weights, {self.best}, are lost. Run it again.")
        for index, weight in enumerate(self.weights):
            weight.data.copy_(stored[str(index)])


def _plain(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}


def _checksum(tensors: dict[str, Tensor]) -> int:
    total = 0
    for name in sorted(tensors):
        content = tensors[name].reshape(-1).view(torch.uint8).numpy()
        total = zlib.crc32(content.data, zlib.crc32(name.encode(), total))
    return total


def _write_checked(tensors: dict[str, Tensor], path: Path) -> None:
    tensors = _plain(tensors)
    write_tensors(tensors | {"checksum": torch.tensor(_checksum(tensors))}, path)


def _read_checked(path: Path) -> dict[str, Tensor]:
    """Nothing, if the file is missing or not as it was written."""
    try:
        tensors = load_file(path)
    except (SafetensorError, FileNotFoundError):
        return {}
    return tensors if int(tensors.pop("checksum", -1)) == _checksum(tensors) else {}
