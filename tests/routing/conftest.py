import csv
from importlib.resources import files

import pytest

import whyfor
from whyfor.routing.schema import Route, Schema

with (files("whyfor") / "samples/synthetic_bikes.csv").open(encoding="utf-8") as file:
    FACTS = [tuple(row) for row in csv.reader(file)][1:]
FACTS += [(f"screw {n}", "fits", "rear rack") for n in range(30)]


def reached(node, relation, forward=True):
    return [
        (t if forward else h) for h, r, t in FACTS if (h if forward else t, r) == (node, relation)
    ]


def make_pairs():
    wordings = {
        "who builds the {}": ("manufactured_by", True),
        "what does {} build": ("manufactured_by", False),
        "what is in the {}": ("contains", True),
        "which bikes have a {}": ("contains", False),
        "what stuff is the {}": ("made_of", True),
        "what is made of {}": ("made_of", False),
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
def route():
    """`route(schema, "a", "-b")` goes forward along a, then backward along b."""

    def of(schema: Schema, *names, returns=True):
        steps = (2 * schema.relations.index(n.lstrip("-")) + n.startswith("-") for n in names)
        return Route(tuple(steps), returns)

    return of


@pytest.fixture(scope="session")
def bikes(tiny, tmp_path_factory):
    """The `training` of a model on pairs about the sample graph, the loaded `model`, and more."""
    from types import SimpleNamespace

    folder, pairs = tmp_path_factory.mktemp("bikes"), make_pairs()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHYFOR_HOME", str(folder / "home"))
        graph = whyfor.graph.build(FACTS, out=folder / "graph")
        options = {"model": tiny("roberta"), "answer_kind": "nodes", "synthetic_questions": 3000}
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
