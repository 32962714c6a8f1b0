import pytest
import torch
from tiny import stock

import whyfor

TRIPLES = [
    ("salt", "UsedFor", "melt_ice"),
    ("salt", "AtLocation", "ocean"),
    ("salt", "RelatedTo", "ocean"),
    ("salt", "AtLocation", "ocean"),
    ("salt", "RelatedTo", "salt"),
    ("grape", "Antonym", "salt"),
    ("fish", "AtLocation", "ocean"),
    ("ocean", "MadeOf", "water"),
    ("ice", "MadeOf", "water"),
    ("ice", "AtLocation", "road"),
    ("winter", "Causes", "ice"),
    ("road", "HasProperty", "wet"),
    ("fig", "IsA", "plum"),
    *(("water", "RelatedTo", f"drop_{n}") for n in range(30)),
]


@pytest.fixture
def triples():
    return TRIPLES


@pytest.fixture
def graph(tmp_path):
    return whyfor.graph.Graph.open(whyfor.graph.build(TRIPLES, out=tmp_path / "graph"))


@pytest.fixture
def model(folder, graph):
    torch.manual_seed(0)
    return whyfor.attach(*stock(folder), graph)
