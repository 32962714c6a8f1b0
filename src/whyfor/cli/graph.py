"""`whyfor graph build`, `info` and `link`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from whyfor.cli.output import AsJson, show

app = typer.Typer(help="Import a knowledge graph, and look into it.", no_args_is_help=True)

GraphFolder = Annotated[Path, Argument(help="A folder made by `graph build`.")]
Column = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Its column's name, or number from 1.", rich_help_panel="Tables"),
]


@app.command()
def build(
    sources: Annotated[
        list[str],
        Argument(help="Tables of triples, RDF files, a ConceptNet dump, or the name conceptnet."),
    ],
    out: Annotated[Path, Option(help="The folder for the graph.")],
    head: Column = None,
    relation: Column = None,
    tail: Column = None,
    weight: Column = None,
    labels: Annotated[Path | None, Option(help="A table of id, label and maybe synonyms.")] = None,
    synonyms: Annotated[Path | None, Option(help="A table of id and synonyms.")] = None,
    language: Annotated[str, Option(help="The language kept from ConceptNet and RDF.")] = "en",
    data_dir: Annotated[Path | None, Option(help="Look for conceptnet here first.")] = None,
    as_json: AsJson = False,
) -> None:
    """Merge one or more sources into a graph."""
    import whyfor.graph

    built = whyfor.graph.build(
        *sources,
        out=out,
        head=head,
        relation=relation,
        tail=tail,
        weight=weight,
        labels=labels,
        synonyms=synonyms,
        language=language,
        data_dir=data_dir,
    )
    show(built, as_json)


@app.command()
def info(graph: GraphFolder, as_json: AsJson = False) -> None:
    """Count a graph's nodes, edges and relations."""
    import whyfor.graph

    show(whyfor.graph.info(graph), as_json)


@app.command()
def link(
    graph: GraphFolder,
    question: str,
    extractor: Annotated[str, Option(help="rake, yake or keybert.")] = "rake",
    max_keywords: Annotated[int, Option(help="The most keywords to link.")] = 5,
    exact: Annotated[bool, Option("--exact", help="Match whole phrases only.")] = False,
    neighbours: Annotated[int, Option(min=0, help="Edges to show for each keyword.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Show a question's keywords and their neighbourhoods."""
    import whyfor.graph

    linked = whyfor.graph.link(
        graph,
        question,
        extractor=extractor,
        max_keywords=max_keywords,
        exact=exact,
        neighbours=neighbours,
    )
    show(linked, as_json)
