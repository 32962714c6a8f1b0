"""Describe a graph, and a question's links to it."""

import re
from collections import Counter

import numpy as np

from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.data.cells import quoted
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.linking import Linking
from whyfor.graph.result import GraphInfo, GraphLinks, LinkedKeyword, NeighbourEdge
from whyfor.graph.store import Graph
from whyfor.graph.wording import sentences

_EXAMPLES = 3
#: Namesakes are usual, so it takes this share of the nodes, or this many under one label.
_SHARED, _UNDER_ONE_LABEL = 0.2, 10
_CODED = 0.05
_CODE = re.compile(r"\S*\d\S*")


def graph_info(graph: Graph) -> GraphInfo:
    manifest = graph.manifest
    return GraphInfo(
        path=str(graph.path),
        nodes=manifest["nodes"],
        edges=manifest["edges"],
        duplicates=manifest["duplicates"],
        self_loops=manifest["self_loops"],
        fingerprint=manifest["fingerprint"],
        sources=manifest["sources"],
        broken=sum(source["broken"] for source in manifest["sources"]),
        relations=dict(sorted(manifest["relations"].items(), key=lambda pair: -pair[1])),
        examples=[sentences(graph, [edge]) for edge in _example_edges(graph)],
        tables=manifest["tables"] or ABSENT,
        kinds=manifest["kinds"] or ABSENT,
        symmetric=list(filter(graph.schema.holds_both_ways, graph.relations)) or ABSENT,
    )


def _example_edges(graph: Graph) -> list[tuple[str, str, str]]:
    """Edges of the commonest relations, away from the alphabet's ends, where odd names are."""
    counts = list(graph.manifest["relations"].values())
    declared = graph.manifest["declared"]
    # That a row has its own key or label shows nothing.
    is_dull = [bool(declared.get(name, {}).get("role")) for name in graph.relations]
    ranked = sorted(np.flatnonzero(counts), key=lambda number: (is_dull[number], -counts[number]))
    picked = []
    for relation in ranked[:_EXAMPLES]:
        positions = np.flatnonzero((graph.edge_relations == relation) & graph.forward)
        spread = positions[len(positions) * np.array([3, 1, 5]) // 6]
        picked += list(enumerate(spread.tolist()))
    picked.sort(key=lambda pair: pair[0])  # one of each relation, before a second of any
    return [
        graph.edge(int(graph.offsets.searchsorted(position, "right")) - 1, position)
        for position in list(dict.fromkeys(position for _, position in picked))[:_EXAMPLES]
    ]


def graph_links(graph: Graph, question: str, linking: Linking, neighbours: int) -> GraphLinks:
    keywords = [
        LinkedKeyword(
            keyword=link.keyword,
            span=[link.start, link.end],
            node=graph.name(link.node),
            label=graph.label(link.node),
            degree=graph.degree(link.node),
            neighbours=_best_edges(graph, link.node, neighbours),
        )
        for link in linking.links
    ]
    return GraphLinks(question=question, keywords=keywords, unmatched=linking.unmatched)


def _best_edges(graph: Graph, node: int, most: int) -> list[NeighbourEdge]:
    def edge(position: int) -> NeighbourEdge:
        head, relation, tail = graph.edge(node, position)
        weight = float(str(graph.weights[position]))  # 0.1, not float32's 0.10000000149
        label = graph.label(graph.neighbours[position])
        return NeighbourEdge(head=head, relation=relation, tail=tail, weight=weight, label=label)

    first = int(graph.offsets[node])
    return list(map(edge, range(first, first + min(most, graph.degree(node)))))


def warn_of_labels(graph: Graph, builder: GraphBuilder) -> None:
    """Warn of a graph that was built, but whose sentences may say nothing."""
    # A row or a node may share its label with a value, and rows are namesakes by right.
    values = set(graph.arrays["value_nodes"].tolist())
    labels = [] if builder.tables else graph.labels()
    labels = [label for node, label in enumerate(labels) if node not in values]
    entities = graph.nodes - len(values)
    shared = {label: n for label, n in Counter(labels).items() if n > 1}
    sharing = sum(shared.values())
    if shared and (sharing >= _SHARED * entities or max(shared.values()) >= _UNDER_ONE_LABEL):
        commonest = Counter(shared).most_common(3)
        listed = ", ".join(f"{quoted([label])} ({count:,})" for label, count in commonest)
        log.warning(
            f"{sharing:,} of {entities:,} nodes share a label with another: {listed}. If those "
            "are types, give --label-from the column that holds the nodes' own labels, or id."
        )
    codes = sorted(filter(_CODE.fullmatch, builder.stand_in_labels()))
    if codes and len(codes) >= _CODED * entities:
        log.warning(
            f"{len(codes):,} of {entities:,} nodes have only an id, like {quoted(codes[:3])}. "
            "Give the file that labels them as --labels, or the column as --label-from."
        )
    if relations := sorted(builder.unlabelled_relations()):
        log.warning(
            f"Some relations have only an id: {quoted(relations[:5])}. Give the file that labels "
            "them as --labels."
        )
