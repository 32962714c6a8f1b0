from concurrent.futures import ThreadPoolExecutor

import pytest

from whyfor.graph.linking import Linker

NODES = """
ice cream ice_cream cancer lung cancer_of_the_lung s&p x_ray ray mouse car_engine water the_water
earth make use thing The_Beatles vitamin vitamin_a St._Louis McDonald's antibiotics dogs us url
"""


@pytest.fixture
def graph(graph_of):
    triples = [(node, "R", "hub") for node in NODES.split()]
    triples += [("dog", "R", f"breed{number}") for number in range(9)]
    return graph_of([*triples, ("orphan", "R", "orphan")], synonyms={"water": ["H2O"]})


@pytest.mark.parametrize(
    ("question", "links", "unmatched"),
    [
        ("Why is Ice Cream cold?", {"Ice Cream": "ice_cream"}, ["cold"]),
        ("ice, cream", {"ice": "ice", "cream": "cream"}, []),
        ("What is cancer of the lung?", {"cancer of the lung": "cancer_of_the_lung"}, []),
        ("Don't X-rays move the S&P?", {"X-rays": "x_ray", "S&P": "s&p"}, ["move"]),
        ("mice—in cars engines", {"mice": "mouse", "cars engines": "car_engine"}, []),
        ("Is the water on Earth’s crust H2O?", {"water": "water", "Earth": "earth"}, ["crust"]),
        ("water-based gel", {"water": "water"}, ["based gel"]),
        ("the Beatles in St. Louis", {"the Beatles": "The_Beatles", "St. Louis": "St._Louis"}, []),
        ("vitamin A at McDonald's", {"vitamin A": "vitamin_a", "McDonald's": "McDonald's"}, []),
        ("an antibiotic for dogs", {"antibiotic": "antibiotics", "dogs": "dog"}, []),
        ("Is the US orphan? URL_0 https://example.org/ice", {}, ["US orphan"]),
        ("ELI5: make a thing to use ice as water", {"ice": "ice", "water": "water"}, []),
        ("How to make ice", {"make": "make", "ice": "ice"}, []),
        ("", {}, []),
    ],
)
def test_links(graph, question, links, unmatched):
    linking = Linker(graph).link(question)
    assert [(link.keyword, graph.name(link.node)) for link in linking.links] == [*links.items()]
    assert all(question[link.start : link.end] == link.keyword for link in linking.links)
    assert linking.unmatched == unmatched


def test_the_cut_spreads_over_phrases(graph):
    linking = Linker(graph, max_keywords=2).link("Do earth water mice get a lung?")
    assert [link.keyword for link in linking.links] == ["mice", "lung"]


def test_exact_linking_drops_what_does_not_match_whole(graph):
    linking = Linker(graph, exact=True).link("Is cold water or Ice Cream for mice?")
    assert [link.keyword for link in linking.links] == ["Ice Cream"]
    assert linking.unmatched == ["cold water", "mice"]


@pytest.mark.parametrize("extractor", ["rake", "yake"])
def test_threads_share_a_linker(graph, extractor):
    linker = Linker(graph, extractor=extractor)
    questions = ["Why do mice like ice cream?", "Is water on Earth old?"] * 20
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(linker.link, questions))
    assert together == [linker.link(question) for question in questions]
    assert [link.keyword for link in together[0].links] == ["mice", "ice cream"]


@pytest.mark.parametrize(
    ("question", "nodes", "notes"),
    [
        ("Why does Voss like ice?", ["Ada Voss", "ice"], ["Took 'Voss' for Ada Voss."]),
        ("Why is Falcno fast?", ["Falcon"], ["Took 'Falcno' for Falcon."]),
        ("Is Falcon 3 famous on ice?", ["ice"], ["'Falcon 3' is not in the graph."]),
        ("Why does Lund like ice?", ["ice"], ["'Lund' could be Ben Lund or Cho Lund."]),
        ("Why does Monty like ice?", ["ice"], []),
        ("Why is Monty funny?", ["monty python"], ["Took 'Monty' for monty python."]),
    ],
)
def test_an_untrained_walk_takes_names_as_a_plan_does(graph_of, question, nodes, notes):
    names = ["Ada Voss", "Falcon", "Ben Lund", "Cho Lund", "ice", "monty python"]
    graph = graph_of([(name, "R", "hub") for name in names])
    linking = Linker(graph).link_as_typed(question)
    assert [graph.name(link.node) for link in linking.links] == nodes
    assert linking.notes == notes
    assert set(linking.unmatched) <= {"fast", "famous", "funny", "Monty"}
