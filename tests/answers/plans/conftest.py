import csv
import sqlite3
import zlib
from contextlib import closing
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest

import whyfor
from whyfor.answers.plans.finder import PlanFinder

SAMPLES = files("whyfor") / "samples"
with (SAMPLES / "synthetic_bikes.csv").open(encoding="utf-8") as file:
    FACTS = [tuple(row) for row in csv.reader(file)][1:]
FACTS += [(f"screw {n}", "fits", "rear rack") for n in range(30)]


def unrelated_vectors(texts):
    """An encoder under which no two words mean the same, so that only their spelling counts."""
    rows = np.stack([np.random.default_rng(zlib.crc32(t.encode())).normal(size=512) for t in texts])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def finder_for(source, out, **flags):
    graph = whyfor.graph.Graph.open(whyfor.graph.build(source, out=out, **flags))
    meaning = SimpleNamespace(vectors=unrelated_vectors, cached_vectors=unrelated_vectors)
    return PlanFinder.untrained(graph, meaning)


def reached(node, relation, forward=True):
    return [
        (t if forward else h) for h, r, t in FACTS if (h if forward else t, r) == (node, relation)
    ]


def make_pairs():
    wordings = {
        "who builds the {}": ("manufactured_by", True),
        "what does {} build": ("manufactured_by", False),
        "what stuff is the {}": ("made_of", True),
        "what fits the {}": ("fits", False),
    }
    nodes = sorted({node for head, _, tail in FACTS for node in (head, tail)})
    pairs = [
        {"question": wording.format(node), "answers": answers, "hops": 1}
        for wording, step in wordings.items()
        for node in nodes
        if (answers := reached(node, *step))
    ]
    for node in nodes:
        for maker in reached(node, "manufactured_by"):
            towns = reached(maker, "located_in")
            others = [part for part in reached(maker, "manufactured_by", False) if part != node]
            pairs.append({"question": f"where is the {node} from", "answers": towns, "hops": 2})
            pairs.append({"question": f"{node} has which sisters", "answers": others, "hops": 2})
    return pairs


@pytest.fixture
def unrelated(monkeypatch):
    """Every encoder is `unrelated_vectors`."""
    monkeypatch.setattr("whyfor.answers.meaning.Meaning.vectors", staticmethod(unrelated_vectors))


@pytest.fixture
def facts():
    return FACTS


@pytest.fixture
def built(tmp_path):
    """`built(triples)` gives an open graph."""
    places = (tmp_path / f"graph{n}" for n in range(99))
    return lambda triples, **flags: whyfor.graph.Graph.open(
        whyfor.graph.build(triples, out=next(places), **flags)
    )


@pytest.fixture
def untrained(tmp_path):
    """`untrained(triples)` gives a finder with the shipped weights."""
    places = (tmp_path / f"own{n}" for n in range(99))
    return lambda source, **flags: finder_for(source, next(places), **flags)


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A finder for the tutorial's database."""
    folder = tmp_path_factory.mktemp("shop")
    with closing(sqlite3.connect(folder / "shop.sqlite")) as database:
        database.executescript((SAMPLES / "synthetic_shop.sql").read_text())
    return finder_for(folder / "shop.sqlite", folder / "graph")


@pytest.fixture(scope="session")
def firm(tmp_path_factory):
    """A finder for triples without kinds."""
    staff = {
        "Ina Brook": ("Helix", 70_000, 2014, "Corve"),
        "Jon Pike": ("Helix", 46_000, 2018, "Dunmow"),
        "Kit Sarn": ("Helix", 91_000, 2020, None),
        "Lia Tamm": ("Orbis", 52_000, 2016, "Elvik"),
        "Max Ure": ("Orbis", 38_000, 2018, "Elvik"),
    }
    relations = ("works_for", "salary", "hired_in", "lives_in")
    triples = [
        (name, relation, str(value))
        for name, row in staff.items()
        for relation, value in zip(relations, row, strict=True)
        if value
    ]
    towns = {"Corve": ("Tarsia", 5200), "Dunmow": ("Tarsia", 870), "Elvik": ("Umbor", 12_000)}
    for town, (land, people) in towns.items():
        triples += [(town, "located_in", land), (town, "population", str(people))]
    triples += [("Tarsia", "capital", "Corve"), ("Tarsia", "population", "90000")]
    triples += [("Helix", "founded_in", "1991"), ("Ina Brook", "married_to", "Lia Tamm")]
    triples += [("Jon Pike", "reports_to", "Ina Brook"), ("Kit Sarn", "reports_to", "Ina Brook")]
    triples += [("Zanol", "treats", "pain"), ("Zanol", "made_by", "Helix")]
    triples += [("Ina Brook", "email", "ina@example.org"), ("Ina Brook", "phone", "555-0142")]
    return finder_for(triples, tmp_path_factory.mktemp("firm") / "graph")


@pytest.fixture(scope="session")
def bikes(tiny, tmp_path_factory):
    """The `training` of a model on pairs about the sample graph, the loaded `model`, and more."""
    folder, pairs = tmp_path_factory.mktemp("bikes"), make_pairs()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHYFOR_HOME", str(folder / "home"))
        graph = whyfor.graph.build(FACTS, out=folder / "graph")
        options = {"model": tiny("roberta"), "answer_kind": "nodes"}
        training = whyfor.train(pairs, graph=graph, out=folder / "model", **options)
    return SimpleNamespace(
        training=training,
        model=whyfor.load(training),
        folder=folder / "model",
        graph=folder / "graph",
        home=folder / "home",
        pairs=pairs,
        options=options,
    )
