"""`whyfor.graph.build`, `info` and `link`. They load NumPy only when they are called."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded, inputs_in, reading
from whyfor.core.options import Argument, Option, PathName
from whyfor.core.results import keeping_warnings
from whyfor.core.settings import command
from whyfor.graph.settings import GraphInfoSettings, GraphLinkSettings

if TYPE_CHECKING:
    from whyfor.graph.result import GraphInfo, GraphLinks

_Column = Annotated[
    str | None,
    Option("Its column's name, or number from 1.", panel="Tables of triples", metavar="COLUMN"),
]
_Names = str | Sequence[str] | None
_of_rows = partial(Option, panel="Databases and tables of rows", repeated=True)
_file = partial(Option, metavar="PATH")


# Its options stand in its signature, since a settings class cannot take `*sources`.
@keeping_warnings
def build(
    *sources: Annotated[
        PathName | Iterable[object],
        Argument(
            "A SQLite file, a folder of CSVs, a workbook, tables of rows or of triples, RDF, "
            "GraphML, Neo4j's or OpenKE's files, a ConceptNet dump, or the name conceptnet.",
            repeated=True,
        ),
    ],
    out: Annotated[PathName, _file("The folder for the graph.")],
    head: _Column = None,
    relation: _Column = None,
    tail: _Column = None,
    weight: _Column = None,
    labels: Annotated[
        PathName | Sequence[PathName] | Mapping[str, str] | None,
        _file("A table of id, label and maybe synonyms, or an export's nodes.", repeated=True),
    ] = None,
    synonyms: Annotated[
        PathName | Mapping[str, Iterable[str]] | None, _file("A table of id and synonyms.")
    ] = None,
    label_from: Annotated[
        str | Sequence[str] | None,
        Option("The column or property with nodes' labels.", metavar="COLUMN", repeated=True),
    ] = None,
    rows: Annotated[
        bool,
        Option(
            "Read each row as a node, and not as a triple.", panel="Databases and tables of rows"
        ),
    ] = False,
    key: Annotated[
        _Names, _of_rows("The column that tells rows apart, as Album.Id.", metavar="COLUMN")
    ] = None,
    link: Annotated[
        _Names,
        _of_rows(
            "A foreign key, as Customer.RepId=Employee. Customer.RepId=none removes one.",
            metavar="COLUMN=TABLE",
        ),
    ] = None,
    text: Annotated[
        _Names, _of_rows("A column of digits to keep as text, as Shop.Zip.", metavar="COLUMN")
    ] = None,
    symmetric: Annotated[
        _Names, Option("A relation that holds both ways.", metavar="RELATION", repeated=True)
    ] = None,
    directed: Annotated[
        _Names, Option("A relation that holds one way only.", metavar="RELATION", repeated=True)
    ] = None,
    language: Annotated[str, Option("The language kept from ConceptNet and RDF.")] = "en",
    data_dir: Annotated[PathName | None, _file("Look for conceptnet here first.")] = None,
) -> "GraphInfo":
    """Merge sources into a graph in the folder `out`. A build that fails changes nothing there.

    A source is a database, a table of rows or of triples, another tool's export, a ConceptNet dump,
    the name `conceptnet`, or `(head, relation, tail[, weight])` tuples, dicts or a data frame.
    `labels` and `synonyms` are files, or mappings from node names.
    """
    from whyfor.core.jobs import announced
    from whyfor.graph.builder import GraphBuilder
    from whyfor.graph.describing import warn_of_labels
    from whyfor.graph.reading import GraphReading, LabelColumns, TripleFlags
    from whyfor.graph.sources import Sources, resolve
    from whyfor.graph.store import Graph, check_target
    from whyfor.graph.tables.model import TableFlags

    if not sources:
        raise InputError("Name at least one source: a file of triples, or conceptnet.")
    folder = expanded(out)
    check_target(folder)
    flags = {"head": head, "relation": relation, "tail": tail, "weight": weight}
    columns = TripleFlags(
        {role: str(name) for role, name in flags.items() if name}, len(sources) > 1
    )
    builder, wanted = GraphBuilder(), LabelColumns(_each(label_from))
    naming = {
        role: [each if isinstance(each, Mapping) else expanded(each) for each in _each(given)]
        for role, given in (("label", labels), ("synonyms", synonyms))
    }
    with announced("graph build", sources[0]):
        resolved = [each for source in sources for each in resolve(source, data_dir)]
        files = [each for each in chain(resolved, *naming.values()) if isinstance(each, Path)]
        opened = Sources(GraphReading(builder, columns, language.lower(), wanted, files))
        read = opened.add_triples(resolved, TableFlags(rows, _each(key), _each(link), _each(text)))
    for role, given in naming.items():
        opened.add_labels(given, role)
    wanted.check_found()
    builder.mark_symmetric(_each(symmetric), True)
    builder.mark_symmetric(_each(directed), False)
    with reading(inputs_in({"sources": sources, **naming}, {})):
        builder.write(folder, read)
    warn_of_labels(Graph.open(folder), builder)
    return info(folder)


def _each(given: Any) -> list[Any]:
    return list(filter(None, given if isinstance(given, list | tuple) else [given]))


@command(GraphInfoSettings)
def info(settings: GraphInfoSettings) -> "GraphInfo":
    """Count a graph's nodes, edges and relations."""
    from whyfor.graph.describing import graph_info
    from whyfor.graph.store import Graph

    return graph_info(Graph.open(settings.graph))


@command(GraphLinkSettings)
def link(settings: GraphLinkSettings) -> "GraphLinks":
    """A question's keywords, the node and best edges of each, and those that matched nothing."""
    from whyfor.graph.describing import graph_links
    from whyfor.graph.linking import Linker
    from whyfor.graph.store import Graph

    graph, question = Graph.open(settings.graph), settings.question
    linker = Linker(
        graph,
        extractor=settings.extractor,
        max_keywords=settings.max_keywords,
        exact=settings.exact,
    )
    return graph_links(graph, question, linker.link(question), settings.neighbours)
