"""The options that say where a model runs."""

from typing import Annotated

from whyfor.core.options import Option, PathName
from whyfor.core.settings import Settings

Device = Annotated[
    str, Option("auto, cpu, mps, cuda or cuda:N.", suggestions=("auto", "cpu", "mps", "cuda"))
]
Precision = Annotated[str, Option("auto, fp32 or bf16.", suggestions=("auto", "fp32", "bf16"))]
Encoder = Annotated[
    PathName | None,
    Option("The sentence encoder that finds stand-ins for a choice, if not all-MiniLM-L6-v2."),
]


class HardwareOptions(Settings):
    device: Device = "auto"
    precision: Precision = "auto"
