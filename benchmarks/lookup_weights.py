"""Fit the weights with which a lookup expects nodes, on ELI5's training rows alone.

python benchmarks/lookup_weights.py GRAPH [--data-dir FOLDER]

A tenth of the rows are asked, and the rest are their pairs. Exits 1 if the shipped weights differ.
"""

import argparse
import json
import sys

import numpy as np

from whyfor.answers.lookup.expectation import WEIGHTS, PairRetriever, known_pairs
from whyfor.answers.meaning import Meaning
from whyfor.data.corpus import load_pairs
from whyfor.graph import Graph
from whyfor.graph.linking import ProseLinker

#: Nearly all nodes go unnamed, so this share of them stands for the rest.
SAMPLED = 0.05


def fitted(graph: Graph, meaning: Meaning, pairs: list[tuple[str, str]]) -> np.ndarray:
    retriever = PairRetriever(graph, meaning, [p for n, p in enumerate(pairs) if n % 10])
    mentions, chance, rows = ProseLinker(graph), np.random.default_rng(0), []
    for question, answer in pairs[::10]:
        nodes, features = retriever.features(question, mentions(question))
        named = np.isin(nodes, list(mentions(answer)))
        rows.append(np.c_[features, named][named | (chance.random(len(nodes)) < SAMPLED)])
    table = np.concatenate(rows)
    features, named, weights = table[:, :-1], table[:, -1], np.zeros(table.shape[1] - 1)
    counts = np.where(named, 1, 1 / SAMPLED)
    for _ in range(20):  # Newton's method
        guess = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * counts * guess * (1 - guess)) @ features
        weights += np.linalg.solve(curvature, features.T @ (counts * (named - guess)))
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--data-dir")
    given = parser.parse_args()
    known = known_pairs(load_pairs("eli5", data_dir=given.data_dir))
    found = fitted(Graph.open(given.graph), Meaning(None, "auto"), known)
    print(json.dumps({"fitted": found.round(2).tolist(), "shipped": WEIGHTS.tolist()}))
    sys.exit(not np.allclose(found, WEIGHTS, atol=0.02))
