"""Score paths against the user's own, and answers against the graph and their paths."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from whyfor.answers.answer import Answer
from whyfor.answers.evaluate.figures import EvaluatedRow, GoldPathMetrics, PathMatch, SetMatch
from whyfor.answers.evaluate.metrics.paths import ratio
from whyfor.answers.joining.search import links_of, overlap
from whyfor.answers.joining.topics import TopicReader
from whyfor.answers.views.citations import prose
from whyfor.core.errors import InputError
from whyfor.core.intervals import estimate
from whyfor.core.progress import log
from whyfor.data.examples import Example
from whyfor.graph.store import Graph
from whyfor.text.words import normalise

Links = list[tuple[int, int]]


def gold_links(graph: Graph, pairs: Sequence[Example]) -> list[Links]:
    """A name that the graph lacks gets a number of its own, so that it counts as missed."""
    missing: dict[str, int] = {}

    def number(name: str) -> int:
        node = graph.find(name)
        return missing.setdefault(name, -1 - len(missing)) if node is None else node

    found = [[(number(a), number(b)) for a, b in _ends(pair)] for pair in pairs]
    if sum(map(bool, found)) < 2:
        raise InputError("Fewer than two of the tested rows have a gold path.", option="gold_path")
    if missing:
        log.warning(
            f"{len(missing):,} names in the gold paths, such as {next(iter(missing))!r}, are no "
            "nodes of the graph. They count as missed."
        )
    return found


def _ends(pair: Example) -> list[tuple[str, str]]:
    path: Any = pair.gold_path or []
    if isinstance(path, list) and all(isinstance(node, str) for node in path):
        return list(pairwise(path))
    if isinstance(path, list):
        edges = [[e.get("head"), e.get("tail")] if isinstance(e, dict) else e for e in path]
        if all(isinstance(e, list) and len(e) in (2, 3) and e[0] and e[-1] for e in edges):
            return [(str(edge[0]), str(edge[-1])) for edge in edges]
    raise InputError(
        f"The gold path of row {pair.id} is neither a list of nodes nor a list of edges, each as "
        "[head, relation, tail].",
        option="gold_path",
    )


def gold_path_metrics(
    graph: Graph, golds: Sequence[Links], answers: Sequence[EvaluatedRow], groups: Sequence[str]
) -> GoldPathMetrics:
    """Rows with no gold path are left out. Each other row gains its `link_f1`."""
    kept = [row for row in zip(golds, answers, groups, strict=True) if row[0]]
    golds, answers, groups = zip(*kept, strict=True)
    own = [_links(graph, answer) for answer in answers]
    ends = list(map(_first_and_last, golds))
    shortest = _shortest_paths(graph, ends)

    def f1(found: Sequence[Links]) -> np.ndarray:
        return np.array([overlap(*map(links_of, both)) for both in zip(found, golds, strict=True)])

    def match(found: Sequence[Links]) -> PathMatch:
        joins = [_joins(*both) for both in zip(found, ends, strict=True)]
        return PathMatch(
            links=_set_match(list(map(links_of, found)), list(map(links_of, golds)), groups),
            nodes=_set_match(list(map(_nodes, found)), list(map(_nodes, golds)), groups),
            joins=estimate(np.array(joins, float), groups, (0, 1)),
        )

    for answer, share in zip(answers, f1(own), strict=True):
        answer.scores["link_f1"] = round(float(share), 4)
    reader = TopicReader(graph)
    told = np.array([_told(reader, answer) for answer in answers]).reshape(-1, 4, 2)
    are_edges, stated, whole, named = (ratio(told[:, n], groups, True, (0, 1)) for n in range(4))
    return GoldPathMetrics(
        rows=len(kept),
        **match(own),
        shortest=match(shortest),
        over_shortest=estimate(f1(own) - f1(shortest), groups, (-1, 1), counted=False),
        statements_that_are_edges=are_edges,
        path_stated=stated,
        whole_path_stated=whole,
        nodes_named=named,
    )


def _links(graph: Graph, answer: Answer) -> Links:
    ends = ((graph.find(s.head), graph.find(s.tail)) for path in answer.paths for s in path.steps)
    return [(head, tail) for head, tail in ends if head is not None and tail is not None]


def _nodes(links: Links) -> set[int]:
    return {node for link in links for node in link}


def _first_and_last(gold: Links) -> tuple[int, int]:
    """A gold path may branch, and list its edges in any order."""
    heads, tails = map(list, zip(*gold, strict=True))
    first = next((node for node in heads if node not in tails), heads[0])
    return first, next((node for node in reversed(tails) if node not in heads), tails[-1])


def _joins(links: Links, ends: tuple[int, int]) -> bool:
    reached = {ends[0]}
    for _ in links:
        reached |= _nodes([link for link in links if reached.intersection(link)])
    return ends[1] in reached


def _shortest_paths(graph: Graph, ends: Sequence[tuple[int, int]]) -> list[Links]:
    """The plainest rival. It is given the two ends, and follows the edges' direction if it can."""
    size = graph.nodes, graph.nodes
    edges = csr_array(
        (graph.forward.astype(float), graph.neighbours, graph.offsets), size, copy=True
    )
    edges.eliminate_zeros()

    def shortest(first: int, last: int) -> Links:
        for directed in (True, False) if min(first, last) >= 0 else ():
            before, nodes = breadth_first_order(edges, first, directed)[1], [last]
            while before[nodes[-1]] >= 0:
                nodes.append(int(before[nodes[-1]]))
            if len(nodes) > 1:
                return list(pairwise(nodes))
        return []

    return [shortest(*both) for both in ends]


def _set_match(
    found: Sequence[Collection], golds: Sequence[Collection], groups: Sequence[str]
) -> SetMatch:
    shares = [
        (shared / max(len(own), 1), shared / len(gold), overlap(own, gold))
        for own, gold in zip(found, golds, strict=True)
        for shared in [len(set(own) & set(gold))]
    ]
    precision, recall, f1 = (estimate(c, groups, (0, 1), counted=False) for c in np.array(shares).T)
    return SetMatch(precision=precision, recall=recall, f1=f1)


def _told(reader: TopicReader, answer: Answer) -> list[tuple[int, int]]:
    """Four counts, each with its total: true sentences, stated steps, whole paths, named nodes."""
    graph, text = reader.graph, prose(answer)
    sentences = [] if answer.abstained else reader.statements(text)
    stated = {
        (normalise(graph.label(each.head)), each.relation, normalise(graph.label(each.tail)))
        for sentence in sentences
        for each in sentence
        if each.is_exact
    }
    labels = {n: normalise(a) for p in answer.paths for n, a in zip(p.nodes, p.labels, strict=True)}
    steps = {(labels[s.head], s.relation, labels[s.tail]) for p in answer.paths for s in p.steps}
    spelled = f" {normalise(text)} "
    return [
        (sum(any(each.is_exact for each in sentence) for sentence in sentences), len(sentences)),
        (len(steps & stated), len(steps)),
        (bool(steps) and steps <= stated, 1),
        (sum(f" {label} " in spelled for label in labels.values()), len(labels)),
    ]
