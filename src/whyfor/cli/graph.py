"""`whyfor graph build`, `info` and `link`."""

from typing import Any

import typer

from whyfor import graph
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, show
from whyfor.graph.settings import GraphInfoSettings, GraphLinkSettings

app = typer.Typer(no_args_is_help=True)


@app.command()
@flags_of(graph.build)
def build(as_json: AsJson = False, **given: Any) -> None:
    """Merge one or more sources into a graph."""
    show(graph.build(*given.pop("sources"), **given), as_json)


@app.command()
@flags_of(GraphInfoSettings)
def info(as_json: AsJson = False, **given: Any) -> None:
    """Count a graph's nodes, edges and relations."""
    show(graph.info(**given), as_json)


@app.command()
@flags_of(GraphLinkSettings)
def link(as_json: AsJson = False, **given: Any) -> None:
    """Show a question's keywords and their neighbourhoods."""
    show(graph.link(**given), as_json)
