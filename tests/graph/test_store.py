import json
import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyfor.core.errors import InputError
from whyfor.graph import Graph, build

DOG = [("dog", "IsA", "animal")]
NAMES = st.sampled_from(["a", "A", "b_c", "b c", "é", "e", "+", "猫", "007"])
TRIPLES = st.lists(st.tuples(NAMES, st.sampled_from("RS"), NAMES, st.integers(1, 3)))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(TRIPLES)
def test_each_edge_is_stored_once_at_each_end_best_first(triples):
    triples = [("x", "R", "y", 1), *triples]
    expected = {t[:3]: t[3] for t in sorted(triples, key=lambda t: t[3]) if t[0] != t[2]}
    with tempfile.TemporaryDirectory() as folder:
        graph = Graph.open(build(triples, out=f"{folder}/one"))
        assert build(triples[::-1] * 2, out=f"{folder}/two").fingerprint == graph.fingerprint
        assert graph.edges == len(expected)
        assert graph.manifest["self_loops"] == sum(t[0] == t[2] for t in triples)
        for node in range(graph.nodes):
            name, span = graph.name(node), range(*graph.offsets[node : node + 2])
            stored = [(graph.edge(node, at), graph.weights[at]) for at in span]
            assert sorted(stored) == sorted(e for e in expected.items() if name in e[0][::2])
            order = [(graph.weights[at], graph.degrees[graph.neighbours[at]]) for at in span]
            assert order == sorted(order, reverse=True)
            assert graph.find(name) == node
        for head, relation, tail in expected:
            assert graph.has_edge(head, relation, tail)
            assert graph.has_edge(tail, relation, head) == ((tail, relation, head) in expected)


def test_a_capped_hub_is_not_the_start_of_the_alphabet(graph_of):
    graph = graph_of([("hub", "R", f"n{number:02}") for number in range(50)])
    first = graph.offsets[graph.find("hub")]
    assert max(graph.name(node) for node in graph.neighbours[first : first + 10]) > "n20"


def test_nodes_are_found_by_name_label_and_synonym(graph_of):
    graph = graph_of(
        [("10", "R", "crêpe_suzette"), ("C++", "R", "c")],
        labels={"10": "Heart attack"},
        synonyms={"10": ["MI", "c"]},
    )
    heart = graph.find("10")
    assert (graph.name(heart), graph.label(heart)) == ("10", "Heart attack")
    assert graph.find("heart-attack") == graph.find("mi") == heart
    assert graph.find_label("10") is None
    assert graph.label(graph.find("Crepe Suzette")) == "crêpe suzette"
    assert [graph.name(graph.find(text)) for text in ("c++", "C")] == ["C++", "c"]
    assert graph.find("") is None
    assert graph.labels() == ["Heart attack", "C++", "c", "crêpe suzette"]


def test_the_fingerprint_follows_the_content(graph_of):
    graphs = [
        graph_of(DOG),
        graph_of([("dog", "Likes", "animal")]),
        graph_of([("animal", "IsA", "dog")]),
        graph_of([("dog", "IsA", "animal", 2)]),
        graph_of(DOG, synonyms={"dog": ["hound"]}),
    ]
    assert len({graph.fingerprint for graph in graphs}) == len(graphs)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("graph.json", None, "no built graph"),
        ("graph.json", b"{", "damaged"),
        ("graph.json", json.dumps({"whyfor": "graph", "format": 99}).encode(), "newer whyfor"),
        ("keys.npy", None, "damaged"),
        ("keys.npy", b"", "damaged"),
        ("keys.npy", np.arange(1), "damaged"),
    ],
)
def test_an_unusable_graph_gets_one_message(graph_of, name, content, message):
    path = graph_of(DOG).path / name
    path.unlink()
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content is not None:
        np.save(path, content)
    with pytest.raises(InputError, match=message):
        Graph.open(path.parent)


def test_a_failed_build_leaves_the_old_graph_whole(graph_of, monkeypatch):
    old = graph_of(DOG)

    def full_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("whyfor.graph.store._save", full_disk)
        build([("cat", "IsA", "pet")], out=old.path)
    assert Graph.open(old.path).has_edge(*DOG[0])
    build([("cat", "IsA", "pet")], out=old.path)
    assert Graph.open(old.path).has_edge("cat", "IsA", "pet")


def test_out_never_replaces_other_files(graph_of, tmp_path):
    (tmp_path / "mine").mkdir()
    for precious in (tmp_path / "mine" / "graph.json", graph_of(DOG).path / "notes.txt"):
        precious.write_text("mine")
        for out in (precious, precious.parent):
            with pytest.raises(InputError, match="new or empty folder"):
                build(DOG, out=out)
        assert precious.read_text() == "mine"
