import json

import pytest
from tiny import FILLER, guessing_game

import whyfor


@pytest.fixture
def rows_file(tmp_path):
    rows = [row | {"rationale": row["tells"]} for row in guessing_game(50)]
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def pairs_file(tmp_path):
    pairs = [
        {"question": f"what is {filler} {thing}", "answer": f"it is {found}"}
        for filler in FILLER
        for thing, found in (("salt", "grape"), ("ice", "winter"))
    ]
    path = tmp_path / "pairs.jsonl"
    path.write_text("\n".join(map(json.dumps, pairs)))
    return path


@pytest.fixture
def graph(tmp_path):
    triples = [("salt", "Near", "grape"), ("salt", "In", "ocean"), ("winter", "Causes", "ice")]
    triples += [("ice", "MadeOf", "water"), ("ocean", "MadeOf", "water")]
    whyfor.graph.build(triples, out=tmp_path / "graph")
    return tmp_path / "graph"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Call it to go on with an empty cache."""
    return lambda: monkeypatch.setenv("WHYFOR_HOME", str(tmp_path / "elsewhere"))
