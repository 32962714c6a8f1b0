"""Tells the kinds of source apart, and has each read into the builder."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.graph import conceptnet, rdf, triples
from whyfor.graph.broken import BrokenLines
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.columns import Flags

Source = str | os.PathLike[str] | Iterable[Any]


def resolve(source: Source, data_dir: str | os.PathLike[str] | None) -> Path | Iterable[Any]:
    """A source's file, checked to exist, or its rows."""
    if not isinstance(source, str | os.PathLike):
        return source
    path = expanded(source)
    if path.is_file():
        return path
    if source == "conceptnet":
        return conceptnet.locate(data_dir)
    fault = f"{path} is a folder" if path.is_dir() else f"There is no file {path}"
    raise InputError(
        f"{fault}. A source is a table of triples, an RDF file, a ConceptNet dump, "
        "or the name conceptnet."
    )


def read_source(
    source: Path | Iterable[Any], builder: GraphBuilder, columns: Flags, language: str
) -> dict[str, Any]:
    """Add one source's triples, and return what the manifest says of it."""
    broken, before = BrokenLines(), builder.triples
    hint = "Each row needs a head, a relation and a tail."
    if isinstance(source, Path):
        name, shown = source.name, str(source)
        if rdf.rdf_format(source):
            hint = "Labels and triples with blank nodes make no edges."
            rdf.read_rdf(source, builder, broken, language)
        elif conceptnet.is_dump(source):
            hint = f"No assertion has both ends in {language!r}: check --language."
            conceptnet.read_dump(source, builder, broken, language)
        elif name == conceptnet.SUBSET_NAME and language != "en":
            hint = f"It is English only: for {language!r}, give the official dump."
        else:
            triples.read_triple_table(source, builder, broken, columns)
    else:
        name = shown = "the list of triples"
        triples.read_triple_list(source, builder, broken, columns)
    if builder.triples == before:
        found = f", only {broken}" if broken.count else ""
        raise InputError(f"There are no triples in {shown}{found}. {hint}")
    if broken.count:
        log.warning("%s: left out %s.", shown, broken)
    return {
        "name": name,
        "triples": builder.triples - before,
        "broken": broken.count,
        "broken_lines": sorted(line for line, _ in broken.first),
    }
