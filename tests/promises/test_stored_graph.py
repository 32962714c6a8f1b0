"""Graphs of each format open with their kinds and values."""

from pathlib import Path

import whyfor
from whyfor.graph import Graph

STORED = Path(__file__).parent / "stored"


def test_a_graph_of_format_2():
    graph = Graph.open(STORED / "2-graph" / "graph")
    saved, schema = whyfor.load(STORED / "2-graph" / "info.json"), graph.schema
    now = whyfor.graph.info(graph)
    assert (now.tables, now.relations, now.edges) == (saved.tables, saved.relations, saved.edges)
    sizes = {kind: len(nodes) for kind, nodes in schema.kinds.items()}
    assert sizes == {"people": 2, "towns": 2, "dog": 1}
    assert schema.numbers[schema.relation("towns.area").tails].tolist() == [1.5, 2]
    types = [schema.relation(name).type for name in ("towns.zip", "towns.founded", "age")]
    assert types == ["text", "date", "number"]
    assert schema.relation("plays_with").symmetric
    assert graph.has_edge("people/1", "people.manager_id", "people/1")
    assert len(graph.matcher.mentions("Where is Orlen?")[0].nodes) == 3


def test_a_graph_of_format_1_offers_the_same():
    graph = Graph.open(STORED / "2-router" / "graph")
    colour = graph.schema.relation("colour")
    assert (colour.type, len(colour.heads), dict(graph.schema.kinds)) == ("node", 5, {})
    assert graph.matcher.mentions("Is a graep dark?")[0].note(graph) == "Took 'graep' for grape."
