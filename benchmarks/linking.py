"""Time linking, with two-hop neighbourhoods, on questions that the linker has not seen.

python benchmarks/linking.py GRAPH QUESTIONS [--rows 1000] [--extractor rake]
"""

import argparse
import json
import sys
import time
from itertools import islice

import numpy as np

from whyfor.data.tables import read_table
from whyfor.graph import Graph
from whyfor.graph.linking import Linker

HUB_CAP = 256
LIMIT_MS = 5


def neighbours(graph: Graph, node: int) -> np.ndarray:
    return graph.neighbours[graph.offsets[node] : graph.offsets[node + 1]][:HUB_CAP].copy()


def measure(graph: Graph, questions: list[str], extractor: str, exact: bool) -> dict[str, float]:
    linker = Linker(graph, extractor=extractor, exact=exact)
    times, linked, unmatched = [], [], []
    for question in questions:
        started = time.perf_counter()
        linking = linker.link(question)
        for link in linking.links:  # what a walk reads: the root's edges, then its choice's
            neighbours(graph, neighbours(graph, link.node)[0])
        times.append(1000 * (time.perf_counter() - started))
        linked.append(len(linking.links))
        unmatched.append(len(linking.unmatched))
    figures = {
        "first_ms": times[0],
        "median_ms": np.median(times),
        "p99_ms": np.percentile(times, 99),
        "links_per_question": np.mean(linked),
        "unmatched_per_question": np.mean(unmatched),
        "share_without_links": np.mean(np.equal(linked, 0)),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("questions", help="a table with a `question` column")
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--extractor", default="rake")
    options = parser.parse_args()
    rows = islice(read_table(options.questions).rows(), options.rows)
    questions = [row["question"] for _, row in rows]
    started = time.perf_counter()
    graph = Graph.open(options.graph)
    opened = round(1000 * (time.perf_counter() - started), 1)
    default, exact = (measure(graph, questions, options.extractor, way) for way in (False, True))
    figures = {"questions": len(questions), "open_ms": opened, "default": default, "exact": exact}
    print(json.dumps({**figures, "limit_median_ms": LIMIT_MS}, indent=2))
    sys.exit(default["median_ms"] >= LIMIT_MS)


if __name__ == "__main__":
    main()
