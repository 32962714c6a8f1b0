"""The options of `graph info` and `graph link`, and how other commands name a graph."""

from dataclasses import field
from typing import TYPE_CHECKING, Annotated

from whyfor.core.options import Argument, Option, PathName
from whyfor.core.settings import Settings

if TYPE_CHECKING:
    from whyfor.graph.store import Graph

EXTRACTOR_NAMES = ("rake", "yake", "keybert")

GraphOption = Annotated[
    "Graph | PathName | None", Option("A folder from `whyfor graph build`.", metavar="PATH")
]


class GraphInfoSettings(Settings):
    graph: Annotated["Graph | PathName", Argument("A folder made by `graph build`.")] = field(
        kw_only=False
    )


class GraphLinkSettings(GraphInfoSettings):
    question: Annotated[str, Argument("The text to link.")] = field(kw_only=False)
    extractor: Annotated[
        str, Option("What finds the keywords: rake, yake or keybert.", suggestions=EXTRACTOR_NAMES)
    ] = "rake"
    max_keywords: Annotated[int, Option("The most keywords to link.")] = 5
    exact: Annotated[bool, Option("Match whole phrases only.")] = False
    neighbours: Annotated[int, Option("Edges to show for each keyword.", least=0)] = 8
