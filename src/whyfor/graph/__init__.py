"""Knowledge graphs: import one, describe it, and link a question to it."""

import os
from collections.abc import Iterable, Mapping

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.graph import describing, linking, result
from whyfor.graph.store import Graph

__all__ = ["Graph", "build", "info", "link"]

_Path = str | os.PathLike[str]


def build(
    *sources: _Path | Iterable[object],
    out: _Path,
    head: str | None = None,
    relation: str | None = None,
    tail: str | None = None,
    weight: str | None = None,
    labels: _Path | Mapping[str, str] | None = None,
    synonyms: _Path | Mapping[str, Iterable[str]] | None = None,
    language: str = "en",
    data_dir: _Path | None = None,
) -> result.GraphInfo:
    """Merge sources into a graph in the folder `out`. A build that fails changes nothing there.

    A source is a table of triples, an RDF file, a ConceptNet dump, the name `conceptnet`, or rows:
    `(head, relation, tail[, weight])` tuples, dicts or a data frame. `head`, `relation`, `tail`
    and `weight` choose columns. `labels` and `synonyms` are tables, or mappings from node names.
    """
    from whyfor.core.jobs import announced
    from whyfor.graph.builder import GraphBuilder, check_target
    from whyfor.graph.columns import Flags
    from whyfor.graph.labels import add_labels
    from whyfor.graph.sources import read_source, resolve

    if not sources:
        raise InputError("Name at least one source: a file of triples, or conceptnet.")
    folder = expanded(out)
    check_target(folder)
    flags = {"head": head, "relation": relation, "tail": tail, "weight": weight}
    columns = Flags({role: str(name) for role, name in flags.items() if name}, len(sources) > 1)
    builder = GraphBuilder()
    with announced("graph build", sources[0]):
        resolved = [resolve(source, data_dir) for source in sources]
        read = [read_source(source, builder, columns, language.lower()) for source in resolved]
    for role, given in (("label", labels), ("synonyms", synonyms)):
        if given:
            add_labels(given, role, builder)
    builder.write(folder, read)
    return info(folder)


def info(graph: Graph | _Path) -> result.GraphInfo:
    """Count a graph's nodes, edges and relations."""
    return describing.graph_info(Graph.open(graph))


def link(
    graph: Graph | _Path,
    question: str,
    *,
    extractor: str = "rake",
    max_keywords: int = 5,
    exact: bool = False,
    neighbours: int = 8,
) -> result.GraphLinks:
    """A question's keywords, the node and best edges of each, and those that matched nothing."""
    opened = Graph.open(graph)
    linker = linking.Linker(opened, extractor=extractor, max_keywords=max_keywords, exact=exact)
    return describing.graph_links(opened, question, linker.link(question), neighbours)
