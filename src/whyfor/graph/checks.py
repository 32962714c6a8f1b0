"""Warnings about a graph that was built, but whose sentences may say nothing."""

import re
from collections import Counter

from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.graph.builder import GraphBuilder
from whyfor.graph.store import Graph

#: Namesakes are usual, so it takes this share of the nodes, or this many under one label.
_SHARED, _UNDER_ONE_LABEL = 0.2, 10
_CODED = 0.05
_CODE = re.compile(r"\S*\d\S*")


def warn_of_labels(graph: Graph, builder: GraphBuilder) -> None:
    # A row shares its label with the cell that gave it.
    labels = [] if builder.tables else graph.labels()
    shared = {label: n for label, n in Counter(labels).items() if n > 1}
    sharing = sum(shared.values())
    if shared and (sharing >= _SHARED * graph.nodes or max(shared.values()) >= _UNDER_ONE_LABEL):
        commonest = Counter(shared).most_common(3)
        listed = ", ".join(f"{quoted([label])} ({count:,})" for label, count in commonest)
        log.warning(
            f"{sharing:,} of {graph.nodes:,} nodes share a label with another: {listed}. If those "
            "are types, give --label-from the column that holds the nodes' own labels, or id."
        )
    codes = sorted(filter(_CODE.fullmatch, builder.stand_in_labels()))
    if len(codes) >= _CODED * graph.nodes:
        log.warning(
            f"{len(codes):,} of {graph.nodes:,} nodes have only an id, like {quoted(codes[:3])}. "
            "Give the file that labels them as --labels, or the column as --label-from."
        )
    if relations := sorted(builder.unlabelled_relations()):
        log.warning(
            f"Some relations have only an id: {quoted(relations[:5])}. Give the file that labels "
            "them as --labels."
        )
