"""What the graph commands return."""

from whyfor.core.records import Record, omitted
from whyfor.core.results import Result

_RELATIONS_PRINTED = 50


class SourceSummary(Record):
    name: str
    triples: int
    broken: int
    broken_lines: list[int]


class TableSummary(Record):
    """How one table of a database became nodes or edges."""

    name: str
    rows: int
    #: The columns that tell its rows apart, and those that label them.
    key: list[str]
    label: list[str]
    #: For each foreign key, the `Table.Column` that it refers to.
    links: dict[str, str]
    #: The foreign keys that no source or flag declared.
    inferred: list[str]
    #: Of its other columns: number, date or text.
    types: dict[str, str]
    #: Whether its rows are edges between two other tables, and no nodes.
    folded: bool
    notes: list[str]


class NeighbourEdge(Record):
    head: str
    relation: str
    tail: str
    weight: float
    #: Of the node at the far end.
    label: str


class LinkedKeyword(Record):
    keyword: str
    #: In the question.
    span: list[int]
    node: str
    label: str
    degree: int
    neighbours: list[NeighbourEdge]


class GraphInfo(Result):
    """A graph's size, relations and sources."""

    kind = "graph-info"

    path: str
    nodes: int
    edges: int
    #: Triples that were merged, and triples that join a node to itself.
    duplicates: int
    self_loops: int
    fingerprint: str
    sources: list[SourceSummary]
    #: Lines that could not be read.
    broken: int
    #: The edges of each, the commonest first.
    relations: dict[str, int]
    #: Three edges as sentences, which show at a glance whether the sources were read rightly.
    examples: list[str] = omitted([])
    tables: list[TableSummary] = omitted([])
    #: The nodes of each kind that a source declares.
    kinds: dict[str, int] = omitted({})
    #: The relations that hold both ways.
    symmetric: list[str] = omitted([])

    def __fspath__(self) -> str:
        """What `build` returns can be passed wherever a graph's folder is asked for."""
        return self.path

    def _text(self) -> str:
        lines = [
            f"{self.path} (fingerprint {self.fingerprint})",
            f"{self.nodes:,} nodes, {self.edges:,} edges, {len(self.relations):,} relations",
            f"From {', '.join(source.name for source in self.sources)}",
            f"Duplicates merged: {self.duplicates:,}. Self-loops: {self.self_loops:,}. "
            f"Broken lines: {self.broken:,}.",
            "",
        ]
        tables = self.tables
        lines += [line for table in tables for line in _table_lines(table)]
        if tables:
            lines.append("To correct these, give --key, --link, --label-from or --text.")
        of_tables = {table.name for table in tables}
        others = [pair for pair in self.relations.items() if pair[0].split(".")[0] not in of_tables]
        lines += [f"{edges:>11,}  {name}" for name, edges in others[:_RELATIONS_PRINTED]]
        if (hidden := len(others) - _RELATIONS_PRINTED) > 0:
            lines.append(f"{'':11}  and {hidden:,} more; --json lists all")
        if self.kinds and not tables:
            lines.append(f"Kinds: {', '.join(f'{k} ({n:,})' for k, n in self.kinds.items())}")
        if self.symmetric:
            lines.append(f"Read both ways, unless given as --directed: {', '.join(self.symmetric)}")
        if self.examples:
            lines += ["", "For example:", *(f"  {sentence}" for sentence in self.examples)]
        return "\n".join(lines)


class GraphLinks(Result):
    """A question's keywords, their nodes, and the best edges of each."""

    kind = "graph-link"
    _listed = "keywords"
    question: str
    keywords: list[LinkedKeyword]
    #: Keywords that are not in the graph.
    unmatched: list[str]

    def _text(self) -> str:
        lines = []
        for link in self.keywords:
            named = _shown(link.node, link.label)
            edges = "1 edge" if link.degree == 1 else f"{link.degree:,} edges"
            lines.append(f'"{link.keyword}" is {named}, with {edges}')
            for edge in link.neighbours:
                far = edge.tail if edge.head == link.node else edge.head
                ends = {link.node: link.label, far: edge.label}
                lines.append(f"    {ends[edge.head]} -{edge.relation}-> {ends[edge.tail]}")
        if not self.keywords:
            lines.append("No keyword of the question is in the graph.")
        if self.unmatched:
            lines.append(f"Matched nothing: {', '.join(self.unmatched)}")
        return "\n".join(lines)


def _table_lines(table: TableSummary) -> list[str]:
    rows = "1 row" if table.rows == 1 else f"{table.rows:,} rows"
    if table.folded:
        lines = [f"{table.name}: {rows}, as edges"]
    else:
        key = f"key {', '.join(table.key)}" if table.key else "no key"
        label = " and ".join(table.label) or ("its key" if table.key else "its number")
        lines = [f"{table.name}: {rows}, {key}, each labelled by {label}"]
    for column, target in table.links.items():
        lines.append(f"    {column} -> {target}{' (inferred)' if column in table.inferred else ''}")
    for kind, heading in (("number", "numbers"), ("date", "dates"), ("text", "text")):
        if columns := [column for column, its in table.types.items() if its == kind]:
            lines.append(f"    {heading}: {', '.join(columns)}")
    return lines + [f"    Note: {note}" for note in table.notes]


def _shown(name: str, label: str) -> str:
    return name if name.replace("_", " ") == label else f"{name} ({label})"
