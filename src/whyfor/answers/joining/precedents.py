"""What the training answers say of a path: how often they state its links, and two in a row."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from pathlib import Path as Folder

import numpy as np
from scipy.optimize import minimize

from whyfor.answers.joining.joiner import Declined, Joiner
from whyfor.answers.joining.search import Path, links_of, overlap

_FILE = "links.json"
#: The weights of `features` that give the untrained finder's order.
FIRST_WEIGHTS = (-1.0, -0.5, -0.5, 0.0, 0.0, 0.0, -5.0)
_SHRINKAGE = 5.0
_ROWS_LOOKED_AT, _PATHS_LOOKED_AT = 100, 20

#: For each training row: the names of its question's topics, and of the ends of its answer's links.
StatedLinks = list[tuple[list[str], list[tuple[str, str]]]]


def stated_links(joiner: Joiner, rows: Iterable[tuple[str, str]]) -> StatedLinks:
    name, reader = joiner.graph.name, joiner.reader
    return [
        (
            [name(node) for topic in reader.topics(question) for node in topic.nodes],
            [(name(s.head), name(s.tail)) for each in reader.statements(answer) for s in each],
        )
        for question, answer in rows
    ]


def write_links(links: StatedLinks, folder: Folder) -> None:
    (folder / _FILE).write_text(json.dumps(links, separators=(",", ":")))


def read_links(folder: Folder) -> StatedLinks:
    return json.loads((folder / _FILE).read_bytes())


def answers_tell_paths(joiner: Joiner, rows: Sequence[tuple[str, str]]) -> bool:
    """Whether most questions name two things, and their answers tell a path between them."""

    def tells(question: str, answer: str) -> bool:
        if len(topics := joiner.reader.topics(question)) != 2:
            return False
        try:
            _, _, paths = joiner.paths(question, topics, _PATHS_LOOKED_AT)
        except Declined:
            return False
        stated = links_of([(s.head, s.tail) for ss in joiner.reader.statements(answer) for s in ss])
        return any(len(path.links) > 1 and overlap(path.links, stated) >= 0.5 for path in paths)

    sample = rows[:: max(len(rows) // _ROWS_LOOKED_AT, 1)]
    return 2 * sum(tells(*row) for row in sample) > len(sample)


class Precedents:
    def __init__(self, joiner: Joiner, links: StatedLinks) -> None:
        self._search, find = joiner.search, joiner.graph.find
        self._counts: Counter[tuple[int, ...]] = Counter()
        self._of_topic: dict[int | None, Counter[tuple[int, ...]]] = defaultdict(Counter)
        for topics, named in links:
            pairs = [(find(head), find(tail)) for head, tail in named]
            own = links_of([(a, b) for a, b in pairs if a is not None and b is not None])
            runs = [*own, *_runs_of_two(own)]
            self._counts.update(runs)
            for topic in set(topics):
                self._of_topic[find(topic)].update(runs)

    def features(self, paths: Sequence[Path], is_training: bool) -> np.ndarray:
        """`[paths, features]`. In training, the rows about the path's own start have no say."""
        outs, ins, table = self._search.out_degrees, self._search.in_degrees, []
        for path in paths:
            nodes, own = np.array(path.nodes), Counter[tuple[int, ...]]()
            if is_training:
                own = self._of_topic.get(path.nodes[0], own)
            links = [self._counts[link] - own[link] for link in path.links]
            runs = ((min(a, c), b, max(a, c)) for (a, b), (_, c) in pairwise(pairwise(path.nodes)))
            table.append(
                [
                    len(links),
                    np.log(np.maximum(outs[nodes[:-1]], 1)).sum(),
                    np.log(np.maximum(ins[nodes[1:]], 1)).sum(),
                    np.log1p(ins[nodes[:-1]]).sum(),
                    # A link that no answer states counts as stated once. In a graph that was made
                    # from all the rows, its absence would mark it as a held-out row's own.
                    np.log(np.maximum(links, 1)).sum(),
                    np.log1p([self._counts[run] - own[run] for run in runs]).sum(),
                    path.backward,
                ]
            )
        return np.array(table, dtype=np.float32)


def fitted_weights(rows: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Those that make gold paths likeliest. A row is its paths' features, and which are gold."""
    first = np.array(FIRST_WEIGHTS)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        # A few rows must not carry the weights far from those that need no training.
        total, slope = (
            _SHRINKAGE * np.square(weights - first).sum(),
            2 * _SHRINKAGE * (weights - first),
        )
        for features, is_gold in rows:
            scores = features @ weights
            of_all, of_gold = (np.logaddexp.reduce(each) for each in (scores, scores[is_gold]))
            total += of_all - of_gold
            slope += np.exp(scores - of_all) @ features
            slope -= np.exp(scores[is_gold] - of_gold) @ features[is_gold]
        return total, slope

    return minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x


def _runs_of_two(links: Iterable[tuple[int, int]]) -> list[tuple[int, int, int]]:
    around = defaultdict(list)
    for first, second in links:
        around[first].append(second)
        around[second].append(first)
    return [(a, node, c) for node in around for a, c in combinations(sorted(around[node]), 2)]
