"""Tells the kinds of source apart, and has each read into the builder."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.data.tables import read_table
from whyfor.data.text import first_bytes
from whyfor.graph import conceptnet, labels, triples
from whyfor.graph.broken import BrokenLines
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.columns import lists_nodes
from whyfor.graph.exports import apoc, graphml, neo4j, openke, unread
from whyfor.graph.rdf import read_rdf
from whyfor.graph.rdf_parsing import rdf_format
from whyfor.graph.reading import GraphReading
from whyfor.graph.result import SourceSummary
from whyfor.graph.store import is_graph
from whyfor.graph.tables import files, sqlite
from whyfor.graph.tables.model import RowTable, TableFlags
from whyfor.graph.tables.rows import Rows

Source = str | os.PathLike[str] | Iterable[Any]

_KINDS = "a SQLite file, a folder of CSVs, a table, RDF, an export, a ConceptNet dump"
_NO_ROW = "Each row needs a head, a relation and a tail."


class Reader(NamedTuple):
    read: Callable[[GraphReading], None]
    #: Why the source may have given no triple.
    hint: str
    #: Whether it may hold neither triples nor labels, as a header in a file of its own does.
    serves_others: bool = False


def resolve(source: Source, data_dir: str | os.PathLike[str] | None) -> list[Path | Iterable[Any]]:
    """A source's files, checked to exist, or its rows."""
    if not isinstance(source, str | os.PathLike):
        return [source]
    path = expanded(source)
    if path.is_file():
        return [path]
    if source == "conceptnet":
        return [conceptnet.locate(data_dir)]
    if is_graph(path):
        raise InputError(f"{path} is a built graph. Give the sources that it was built from.")
    if path.is_dir() and (found := files.tables_in(path)):
        return list(found)
    fault = f"{path} is a folder with no tables" if path.is_dir() else f"There is no file {path}"
    raise InputError(f"{fault}. A source is {_KINDS}, or the name conceptnet.")


class Sources:
    """All of a build's files are opened first, since one may hold another's header or ids."""

    def __init__(self, reading: GraphReading) -> None:
        self._reading = reading
        self._databases = [p for p in reading.files if _opening(p).startswith(sqlite.MAGIC)]
        others = [path for path in reading.files if path not in self._databases]
        self._readers = {path: _by_opening(path, reading) for path in others}
        tables = {p: triples.open_table(p) for p, reader in self._readers.items() if not reader}
        self._tables = tables | neo4j.under_headers(tables)

    def add_triples(
        self, sources: list[Path | Iterable[Any]], flags: TableFlags
    ) -> list[SourceSummary]:
        """Give what the manifest says of each source."""
        self._readers |= self._row_readers([s for s in sources if isinstance(s, Path)], flags)
        builder, summaries, empty = self._reading.builder, [], []
        for source in sources:
            reader, before, texts = self._reader(source), builder.triples, builder.texts
            name = source.name if isinstance(source, Path) else "the list of triples"
            shown = source if isinstance(source, Path) else name
            broken = self._read(reader, builder)
            if builder.triples == before:
                found = f", only {broken}" if broken.count else ""
                empty.append(InputError(f"There are no triples in {shown}{found}. {reader.hint}"))
                is_of_use = reader.serves_others or builder.texts > texts
                if not is_of_use or len(empty) == len(sources):
                    raise empty[-1]
            _warn_of(broken, shown)
            lines = sorted(line for line, _ in broken.first)
            added = builder.triples - before
            summaries.append(
                SourceSummary(name=name, triples=added, broken=broken.count, broken_lines=lines)
            )
        return summaries

    def _row_readers(self, paths: list[Path], flags: TableFlags) -> dict[Path, Reader]:
        """The readers of databases and of tables whose rows are things."""
        found = {path: sqlite.read_database(path) for path in paths if path in self._databases}
        plain = [path for path in paths if path in self._tables and not self._export(path)]
        if not flags.rows:
            edges = [path for path in plain if files.names_edges(self._tables[path])]
            # Beside a table of edges, a table of ids and labels is meant as --labels.
            plain = [
                path
                for path in plain
                if path not in edges and not (edges and lists_nodes(self._tables[path].columns))
            ]
            wide = [path for path in plain if flags or files.holds_rows(self._tables[path])]
            if self._reading.columns.flags or not wide:
                plain = []
            elif 2 * len(wide) <= len(plain) and len(plain) < 3:
                plain = wide
        for path in plain:
            name = Path(path.name.removesuffix(".gz")).stem
            found[path] = [files.read_rows(read_table(path), name)]
        tables = [table for each in found.values() for table in each]
        if twice := [n for n, count in Counter(t.name for t in tables).items() if count > 1]:
            raise InputError(f"Two sources have a table called {twice[0]!r}. Rename one of them.")
        if flags and not tables:
            raise InputError("--rows, --key, --link and --text are for tables of rows.")
        rows = Rows(tables, flags, self._reading.label_from, self._reading.builder)

        def add(tables: list[RowTable], _: GraphReading) -> None:
            for table in tables:
                rows.add(table)

        hint = "Its tables have no rows."
        return {path: Reader(partial(add, each), hint, True) for path, each in found.items()}

    def add_labels(self, given: list[Path | Mapping[str, Any]], role: str) -> None:
        """From mappings and tables. Of an export, only the labels and synonyms are taken."""
        exported, names = GraphBuilder(), []
        for each in given:
            if isinstance(each, Path) and (reader := self._export(each)):
                _warn_of(self._read(reader, exported), each)
                names += [str(each)] * (bool(exported.texts) or not reader.serves_others)
            else:
                labels.add_labels(each, role, self._reading)
        if names:
            labels.copy_labels(", ".join(names), exported, self._reading.builder, role)

    def _read(self, reader: Reader, builder: GraphBuilder) -> BrokenLines:
        reading = replace(self._reading, builder=builder, broken=BrokenLines())
        reader.read(reading)
        return reading.broken

    def _reader(self, source: Path | Iterable[Any]) -> Reader:
        def read_rows(reading: GraphReading) -> None:
            into = reading.builder, reading.broken, reading.columns
            if isinstance(source, Path):
                triples.read_triple_table(self._tables[source], source, *into)
            else:
                triples.read_triple_list(source, *into)

        return (isinstance(source, Path) and self._export(source)) or Reader(read_rows, _NO_ROW)

    def _export(self, path: Path) -> Reader | None:
        if self._readers.get(path) or (table := self._tables.get(path)) is None:
            return self._readers.get(path)
        if apoc.is_export(table):
            return Reader(partial(apoc.read, table), "It holds no relationships.")
        if neo4j.is_import_file(table):
            hint = "Give Neo4j's files of nodes and of relationships together, with their headers."
            serves_others = neo4j.has_nodes(table) or neo4j.is_header(table)
            return Reader(partial(neo4j.read, table, spaces=self._id_spaces), hint, serves_others)
        return None

    @cached_property
    def _id_spaces(self) -> neo4j.IdSpaces:
        return neo4j.IdSpaces(list(self._tables.values()))


def _by_opening(path: Path, reading: GraphReading) -> Reader | None:
    """The reader of a file that is no table."""
    language, opening = reading.language, _opening(path)
    unread.refuse_if_known(path, opening)
    if graphml.is_graphml(path, opening):
        return Reader(partial(graphml.read, path), "Its graph has no edges.")
    if rdf_format(path):
        hint = "Labels, declarations and triples with blank nodes make no edges."
        return Reader(partial(read_rdf, path), hint)
    if conceptnet.is_dump(path):
        hint = f"No assertion has both ends in {language!r}: check --language."
        return Reader(lambda r: conceptnet.read_dump(path, r.builder, r.broken, language), hint)
    if path.name == conceptnet.SUBSET_NAME and language != "en":
        hint = f"It is English only: for {language!r}, give the official dump."
        return Reader(lambda _: None, hint)
    if openke.is_triples(path, opening, reading):
        return Reader(partial(openke.read, path), "Each line needs a head, a tail and a relation.")
    if openke.ends_on_relation(path, opening, reading):
        return Reader(partial(openke.read_spelled, path), _NO_ROW)
    if openke.is_id_file(path) and any(
        openke.is_triples(each, _opening(each), reading) for each in reading.files
    ):
        return Reader(lambda _: None, "It only names OpenKE's ids.", True)
    return None


def _opening(path: Path) -> str:
    return first_bytes(path, 1 << 12).replace(b"\0", b"").decode("ascii", "ignore")


def _warn_of(broken: BrokenLines, source: Path | str) -> None:
    if broken.count:
        log.warning("%s: left out %s.", source, broken)
