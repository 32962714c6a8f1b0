"""`whyfor serve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli import flags, options


def _sharing(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Other machines", **more)


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8642,
    model: Annotated[
        list[Path] | None, typer.Option(help="Also offer this trained model. Repeat it.")
    ] = None,
    data: Annotated[
        list[str] | None, typer.Option(metavar="QA", help="Also offer these pairs for judging.")
    ] = None,
    backbone: Annotated[
        list[str] | None, typer.Option(help="Offer this T5 or BART for scores. Repeat it.")
    ] = None,
    device: flags.Device = "auto",
    data_dir: options.DataDir = None,
    share: Annotated[
        str | None, _sharing("Serve others, who reach this machine as NAME.", metavar="NAME")
    ] = None,
    host: Annotated[str | None, _sharing("The address to listen on, if it is not NAME.")] = None,
    token: Annotated[
        str | None, _sharing("Opens the whole page. Else WHYFOR_TOKEN, or one is made.")
    ] = None,
) -> None:
    """Start the web page: ask, read runs, review rationales and judge answers."""
    whyfor.serve(
        port=port,
        model=model or (),
        data=data or (),
        backbone=backbone or (),
        device=device,
        data_dir=data_dir,
        share=share,
        host=host,
        token=token,
    )
