from itertools import count

import pytest

from whyfor.graph import Graph, build


@pytest.fixture
def graph_of(tmp_path):
    """Build sources in a new folder, and open the graph."""
    numbers = count()
    return lambda *sources, **options: Graph.open(
        build(*sources, out=tmp_path / f"graph{next(numbers)}", **options)
    )


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def edges_of():
    """A graph's edges, as (head, relation, tail) to weight, without a property graph's values."""
    return lambda graph: {
        graph.edge(node, position): float(graph.weights[position])
        for node in range(graph.nodes)
        for position in range(graph.offsets[node], graph.offsets[node + 1])
        if not graph.edge(node, position)[2].startswith('"')
    }


@pytest.fixture
def facts_of(edges_of):
    """A graph's edges, with labels in the place of names."""
    return lambda graph: {
        (graph.label(graph.find(head)), relation, graph.label(graph.find(tail)))
        for head, relation, tail in edges_of(graph)
    }


@pytest.fixture
def cells_of():
    """One relation's edges, as sorted pairs of labels."""

    def cells(graph, name):
        relation = graph.schema.relation(name)
        ends = zip(relation.heads, relation.tails, strict=True)
        return sorted((graph.label(head), graph.label(tail)) for head, tail in ends)

    return cells


@pytest.fixture
def kinds_of():
    """The sorted labels of each kind's nodes."""
    return lambda graph: {
        kind: sorted(map(graph.label, nodes)) for kind, nodes in graph.schema.kinds.items()
    }
