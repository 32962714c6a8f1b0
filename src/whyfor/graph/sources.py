"""Tells the kinds of source apart, and has each read into the builder."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.data import workbooks
from whyfor.data.grids import Knows
from whyfor.data.tables import Table, read_table, sheet_tables
from whyfor.data.text import first_bytes
from whyfor.graph import labels, sparql, triples
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.exports import apoc, conceptnet, graphml, neo4j, openke, properties
from whyfor.graph.rdf.facts import read_rdf
from whyfor.graph.rdf.parsing import rdf_format
from whyfor.graph.reading import BrokenLines, GraphReading, stem_of
from whyfor.graph.result import SourceSummary
from whyfor.graph.store import is_graph
from whyfor.graph.tables import files
from whyfor.graph.tables.model import RowTable, TableFlags
from whyfor.graph.tables.rows import Rows
from whyfor.graph.triples import names_triple

#: A file, or rows from Python.
Given = Path | Iterable[object]

_KINDS = "a SQLite file, a folder of CSVs, a table, RDF, an export, a ConceptNet dump"
_NO_NODE = "It lists no nodes."
_NO_ROW = "Each row needs a head, a relation and a tail."

_AS_RDF = "Save it as RDF/XML or Turtle, in Protégé or with `robot convert`."
_AS_TABLE = (
    "Export it as GraphML. Or export a table of its edges, name the columns with --head, "
    "--relation and --tail, and give a table of its nodes as --labels."
)
#: Formats that whyfor knows but does not read, and what to export in their place.
_UNREAD_FORMATS = [
    ("OWL/XML", r"(<[?!][^>]*>\s*)*<Ontology\s", _AS_RDF),
    ("OWL's functional or Manchester syntax", r"(Prefix|Ontology)(\(|: +\S*:? *<)", _AS_RDF),
    ("OBO", r"format-version: ", _AS_RDF),
    ("GEXF", r"(<[?!][^>]*>\s*)*<gexf\s", _AS_TABLE),
    ("GML", r"(Creator .*\s+)?(Version .*\s+)?graph\s*\[\s", _AS_TABLE),
    ("Graphviz's DOT", r"(strict )?(di)?graph( +\S+)?\s*\{\s", _AS_TABLE),
    ("Pajek's", r"\*[Vv]ertices +\d", _AS_TABLE),
    ("Cypher", r":begin\s|(CREATE|MERGE) \(\w*:|CREATE (\w+ )?(CONSTRAINT|INDEX) ", _AS_TABLE),
    ("NetworkX's node-link JSON", r'\{\s*"directed": *\w+,\s*"multigraph"', _AS_TABLE),
    (
        "a Cypher query's whole nodes, from Neo4j Browser or APOC",
        r'.*\n"?\(:\w+(:\w+)* \{|.*\n"\{""id"":[^,]+,""labels"":|\w+,\w+,\w+\s+"\{.*\}"\r?\n'
        r'|\[?\s*\{\s*"\w+":\s*\{\s*("type":\s*"node",\s*"id"|"identity":\s*\d+,\s*"labels")',
        "Have the query return a.name, type(r), b.name, or use apoc.export.csv.all. For other "
        "columns, give --head, --relation and --tail.",
    ),
    (
        "SPARQL's JSON or XML results",
        r'\{\s*"head"\s*:\s*\{\s*"(vars|link)"|(<[?!][^>]*>\s*)*<sparql\s',
        "Download them as CSV.",
    ),
    (
        "APOC's JSON with nodes and rels apart",
        r'\{\s*"nodes":\s*(\[|\{\s*"\d+":)\s*\{\s*"type":\s*"node"',
        "Export it with the default jsonFormat, or as CSV.",
    ),
    (
        "Wikidata's JSON",
        r'\{\s*"entities":\s*\{\s*"[QP]\d+"|\[?\s*\{\s*"type":\s*"item",\s*"id":\s*"Q\d',
        "Download it as RDF: .ttl or .nt.",
    ),
]


class SourceReader(NamedTuple):
    read: Callable[[GraphReading], None]
    #: Why the source may have given no triple.
    hint: str
    #: Whether it may hold neither triples nor labels, as a header in a file of its own does.
    serves_others: bool = False


@dataclass(eq=False)
class GraphSource:
    """A file, a sheet, or rows from Python. A plain table has no reader until all are open."""

    name: str
    path: Path | None = None
    reader: SourceReader | None = None
    table: Table | None = None
    #: Opens the table again, with a header or without.
    reopen: Callable[[bool | Knows], Table] | None = None
    #: What its rows are called, if they are things.
    kind: str = "row"
    #: The tables of a database.
    database: list[RowTable] | None = None


def resolve(
    source: str | os.PathLike[str] | Iterable[object], data_dir: str | os.PathLike[str] | None
) -> list[Given]:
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
        self._files = {path: _opened(path, reading) for path in reading.files}
        whole = {path: each[0] for path, each in self._files.items() if len(each) == 1}
        tables = {path: source.table for path, source in whole.items() if source.table}
        for path, table in neo4j.under_headers(tables).items():
            whole[path].table = table
        opened = [source for each in self._files.values() for source in each]
        spaces = neo4j.IdSpaces([source.table for source in opened if source.table])
        for source in opened:
            if source.table:
                source.reader = _export(source.table, spaces)

    def add_triples(self, given: list[Given], flags: TableFlags) -> list[SourceSummary]:
        """Read the sources into the builder, and give what the manifest says of each."""
        sources = [
            source
            for each in given
            for source in (self._files[each] if isinstance(each, Path) else [_listed(each)])
        ]
        self._settle_tables(list(dict.fromkeys(sources)), flags)
        builder, summaries, empty = self._reading.builder, [], 0
        for source in sources:
            before, texts, shown = builder.triples, builder.texts, source.path or source.name
            reader = source.reader or SourceReader(partial(_read_triples, source), _NO_ROW)
            broken = self._read(reader, builder)
            if not (added := builder.triples - before):
                empty += 1
                if not (reader.serves_others or builder.texts > texts) or empty == len(sources):
                    found = f", only {broken}" if broken.count else ""
                    raise InputError(f"There are no triples in {shown}{found}. {reader.hint}")
            _warn_of(broken, shown)
            lines = sorted(line for line, _ in broken.first)
            summaries.append(
                SourceSummary(
                    name=source.name, triples=added, broken=broken.count, broken_lines=lines
                )
            )
        return summaries

    def add_labels(self, given: list[Path | Mapping[str, object]], role: str) -> None:
        """Add labels or synonyms from mappings and tables. Of an export, no edge is taken."""
        exported, names = GraphBuilder(), []
        for each in given:
            if isinstance(each, Path) and (reader := self._files[each][0].reader):
                _warn_of(self._read(reader, exported), each)
                if exported.texts or not reader.serves_others:
                    names.append(str(each))
            else:
                labels.add_labels(each, role, self._reading)
        if names:
            labels.copy_labels(", ".join(names), exported, self._reading.builder, role)

    def _read(self, reader: SourceReader, builder: GraphBuilder) -> BrokenLines:
        reading = replace(self._reading, builder=builder, broken=BrokenLines())
        reader.read(reading)
        return reading.broken

    def _settle_tables(self, sources: list[GraphSource], flags: TableFlags) -> None:
        """Give a reader to each database, and to each plain table whose rows are no triples."""
        plain = {s: s.table for s in sources if s.table and not s.reader}
        shapes = {
            source: "edges" if self._reading.columns.meant_for(table) else files.shape_of(table)
            for source, table in plain.items()
        }
        edges = [
            table
            for source, table in plain.items()
            if shapes[source] == "edges" or all(names_triple(table.columns))
        ]
        for source, table in plain.items():
            others = [each for each in edges if each is not table]
            if others and not flags.rows and files.lists_nodes(table, others):
                source.reader = SourceReader(
                    partial(properties.read_node_table, table), _NO_NODE, True
                )
                del shapes[source]
        # A table that could be either is of a piece with the others.
        wanted = {"rows", "either"} if flags or "rows" in shapes.values() else set()
        for source, shape in shapes.items():
            if source.reopen and (flags.rows or shape in wanted):
                source.database = [files.read_rows(source.reopen(True), source.kind)]
        tables = [table for source in sources for table in source.database or ()]
        if twice := [name for name, n in Counter(table.name for table in tables).items() if n > 1]:
            raise InputError(f"Two sources have a table called {twice[0]!r}. Rename one of them.")
        if flags and not tables:
            raise InputError("--rows, --key, --link and --text are for tables of rows.")
        rows = Rows(tables, flags, self._reading.label_from, self._reading.builder)
        for source in sources:
            if source.database is not None:
                add = partial(_add_rows, rows, source.database)
                source.reader = SourceReader(add, "It has no table with rows.", True)


def _opened(path: Path, reading: GraphReading) -> list[GraphSource]:
    opening, stem = _opening(path), stem_of(path)
    if opening.startswith(files.SQLITE_MAGIC):
        return [GraphSource(path.name, path, database=files.read_database(path))]
    if reader := _by_opening(path, opening, reading):
        return [GraphSource(path.name, path, reader)]
    if first_bytes(path, 8).startswith(workbooks.MAGIC):
        sheets = sheet_tables(path, names_triple)
        return [
            GraphSource(
                f"{path.name}:{sheet}" if len(sheets) > 1 else path.name,
                path,
                table=table,
                reopen=partial(_sheet, path, sheet),
                kind=stem if len(sheets) == 1 and files.is_unnamed(sheet) else sheet,
            )
            for sheet, table in sheets.items()
        ]

    def reopen(header: bool | Knows) -> Table:
        return read_table(path, header=header)

    table = sparql.term_table(path, opening) or reopen(names_triple)
    return [GraphSource(path.name, path, table=table, reopen=reopen, kind=stem)]


def _sheet(path: Path, sheet: str, header: bool | Knows) -> Table:
    return sheet_tables(path, header, sheet)[sheet]


def _listed(rows: Iterable[object]) -> GraphSource:
    if table := triples.list_table(rows):
        return GraphSource(table.name, table=table, reopen=lambda _: table)
    return GraphSource("the list of triples", reader=SourceReader(lambda _: None, _NO_ROW))


def _read_triples(source: GraphSource, reading: GraphReading) -> None:
    if source.table and source.reopen:
        triples.read_triples(source.table, source.reopen, reading)


def _add_rows(rows: Rows, tables: list[RowTable], _: GraphReading) -> None:
    for table in tables:
        rows.add(table)


def _export(table: Table, spaces: neo4j.IdSpaces) -> SourceReader | None:
    """The reader of a table that another tool wrote."""
    if apoc.is_export(table):
        return SourceReader(partial(apoc.read, table), "It holds no relationships.")
    if neo4j.is_import_file(table):
        hint = "Give Neo4j's files of nodes and of relationships together, with their headers."
        serves_others = neo4j.has_nodes(table) or neo4j.is_header(table)
        return SourceReader(partial(neo4j.read, table, spaces=spaces), hint, serves_others)
    return None


def _by_opening(path: Path, opening: str, reading: GraphReading) -> SourceReader | None:
    """The reader of a file that is no table."""
    language = reading.language
    _refuse_unread_format(path, opening)
    if graphml.is_graphml(path, opening):
        return SourceReader(partial(graphml.read, path), "Its graph has no edges.")
    if rdf_format(path):
        return SourceReader(partial(read_rdf, path), "Labels and declarations make no edges.")
    if conceptnet.is_dump(path):
        hint = f"No assertion has both ends in {language!r}: check --language."
        return SourceReader(partial(conceptnet.read_dump, path), hint)
    if path.name == conceptnet.SUBSET_NAME and language != "en":
        hint = f"It is English only: for {language!r}, give the official dump."
        return SourceReader(lambda _: None, hint)
    if openke.is_triples(path, opening, reading):
        return SourceReader(
            partial(openke.read, path), "Each line needs a head, a tail and a relation."
        )
    if openke.ends_on_relation(path, opening, reading):
        return SourceReader(partial(openke.read_spelled, path), _NO_ROW)
    if openke.is_id_file(path) and any(
        openke.is_triples(each, _opening(each), reading) for each in reading.files
    ):
        return SourceReader(lambda _: None, "It only names OpenKE's ids.", True)
    return None


def _opening(path: Path) -> str:
    return first_bytes(path, 1 << 12).replace(b"\0", b"").decode("ascii", "ignore")


def _warn_of(broken: BrokenLines, source: Path | str) -> None:
    if broken.count:
        log.warning("%s: left out %s.", source, broken)


def _refuse_unread_format(path: Path, opening: str) -> None:
    for name, mark, advice in _UNREAD_FORMATS:
        if re.match(mark, opening.lstrip()):
            raise InputError(f"{path} is in a format that whyfor does not read: {name}. {advice}")
