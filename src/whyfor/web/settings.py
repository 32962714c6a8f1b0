"""The options of `serve`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from whyfor.answers.writing.settings import WriterOptions, writing
from whyfor.core.errors import InputError
from whyfor.core.options import Option, PathName
from whyfor.data.settings import DataDir
from whyfor.models.settings import Device

_sharing = partial(Option, panel="Other machines")
Several = PathName | Sequence[PathName]


class ServeSettings(WriterOptions):
    port: Annotated[int, Option("The port, or 0 for any free one.", least=0, most=65535)] = 8642
    model: Annotated[
        Several, Option("Also offer these models or graphs.", metavar="PATH", repeated=True)
    ] = ()
    data: Annotated[
        Several, Option("Also offer these pairs for judging.", metavar="QA", repeated=True)
    ] = ()
    backbone: Annotated[Several, Option("Offer these models for scores.", repeated=True)] = ()
    writer: Annotated[
        Several, writing("Offer these chat models as writers.", metavar="NAME", repeated=True)
    ] = ()
    max_tokens: Annotated[int | None, writing("A writer's longest answer.", least=1)] = None
    device: Device = "auto"
    data_dir: DataDir = None
    share: Annotated[
        str | None, _sharing("Serve others, who reach this machine as NAME.", metavar="NAME")
    ] = None
    host: Annotated[str | None, _sharing("The address to listen on, if it is not NAME.")] = None
    token: Annotated[
        str | None, _sharing("The page's password. By default, WHYFOR_TOKEN or WHYFOR_HOME/token.")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.writer_url is not None and not self.writer:
            raise InputError("--writer-url needs --writer.")
