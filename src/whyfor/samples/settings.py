"""The options of `demo`."""

from typing import Annotated

from whyfor.core.options import Option, PathName
from whyfor.models.settings import HardwareOptions


class DemoSettings(HardwareOptions):
    walk: Annotated[bool, Option("Show a model that walks a graph, instead of a score.")] = False
    model: Annotated[PathName | None, Option("A T5 or BART other than T5-small.")] = None
