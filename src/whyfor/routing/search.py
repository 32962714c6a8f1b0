"""Work out, from a pair's answers alone, its topics and the routes that it may have meant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from whyfor.routing.following import edges_of
from whyfor.routing.schema import MOST_HOPS, Route, Schema, Steps
from whyfor.routing.topics import LinkedQuestion, Reading

#: The search goes on from no set of more nodes than this, and from only so many sets a hop.
MOST_NODES, MOST_SETS = 5000, 300
#: Below this F1 against the answers, a route does not count as reaching them.
_LEAST_F1 = 0.1
#: Answer lists have gaps, so a route with this share of the best F1 stays in the running.
_NEAR_BEST = 0.6
_MOST_ROUTES = 48

_Sets = list[tuple[Steps, np.ndarray]]


@dataclass(frozen=True)
class Explanation:
    reading: Reading
    f1: float
    #: For each topic, the routes that it may have taken, with weights up to 1, best first.
    routes: list[dict[Route, float]]


def explained(schema: Schema, question: LinkedQuestion, answers: np.ndarray) -> Explanation | None:
    """The likeliest reading among those whose routes best match the answers."""
    best = None
    for reading in question.readings():
        if all(mention.nodes for mention in reading):
            topics = [np.array(question.spelled(m.nodes)) for m in reading]
            found = _search(schema, reading, topics, answers)
            if found is None and any(len(m.nodes) > 1 for m in reading):
                found = _search(schema, reading, [np.array(m.nodes) for m in reading], answers)
            if found and (best is None or found.f1 > best.f1 + 0.15):
                best = found
        if best and best.f1 >= 0.85:
            break
    return best


def _search(
    schema: Schema, reading: Reading, topics: Sequence[np.ndarray], answers: np.ndarray
) -> Explanation | None:
    wanted = np.zeros(schema.graph.nodes, bool)
    wanted[answers] = True

    def f1(ends: np.ndarray) -> float:
        return 2 * int(wanted[ends].sum()) / (len(ends) + len(answers))

    scored: list[tuple[float, tuple[Route, ...]]]
    if len(topics) == 1:
        scored = [(f1(ends), (route,)) for route, ends in _reaching(schema, topics[0], answers)]
    else:
        sides = [list(_reaching(schema, topic, answers, 2))[:_MOST_ROUTES] for topic in topics]
        scored = [
            (f1(np.intersect1d(left, right, assume_unique=True)), (one, other))
            for (one, left), (other, right) in product(*sides)
        ]
    best = max((score for score, _ in scored), default=0.0)
    if best < _LEAST_F1:
        return None
    weights: list[dict[Route, float]] = [{} for _ in topics]
    for score, routes in sorted(scored, key=lambda pair: -pair[0]):
        for own, route in zip(weights, routes, strict=True):
            if score >= _NEAR_BEST * best and len(own) < _MOST_ROUTES:
                own.setdefault(route, (score / best) ** 6)
    return Explanation(reading, best, weights)


def _reaching(
    schema: Schema, topic: np.ndarray, answers: np.ndarray, hops: int = MOST_HOPS
) -> Iterator[tuple[Route, np.ndarray]]:
    """Routes that reach an answer, shortest first, with their ends.

    The last hop is looked for backward from the answers, so few sets are ever built.
    """
    graph = schema.graph
    edges, _ = edges_of(schema, answers)
    before, last_steps = graph.neighbours[edges], schema.edge_steps[edges] ^ 1
    inside, is_topic = np.zeros(graph.nodes, bool), np.zeros(graph.nodes, bool)
    is_topic[topic] = True
    sets: _Sets = [((), topic)]
    for hop in range(hops):
        for steps, nodes in sets:
            inside[nodes] = True
            useful = set(last_steps[inside[before]].tolist())
            inside[nodes] = False
            if not useful:
                continue
            edges, owners = edges_of(schema, nodes)
            taken, far = schema.edge_steps[edges], graph.neighbours[edges]
            again = is_topic[nodes][owners] & (hop > 0) | is_topic[far]
            for step in sorted(step for step in useful if step >= 0):
                along = taken == step
                ends = np.unique(far[along])
                yield Route((*steps, step), True), ends
                if (along & again).any():
                    ends = np.unique(far[along & ~again])
                yield Route((*steps, step), False), ends
        if hop + 1 < hops:
            sets = _longer(schema, sets)


def existing_routes(schema: Schema, topic: np.ndarray) -> list[Steps]:
    """The routes that reach anything, shortest first, within the limits of the search."""
    found: list[Steps] = []
    sets: _Sets = [((), topic)]
    for hop in range(1, MOST_HOPS + 1):
        for steps, nodes in sets:
            taken = np.unique(schema.edge_steps[edges_of(schema, nodes)[0]]).tolist()
            found += [(*steps, step) for step in taken if step >= 0]
        sets = _longer(schema, sets) if hop < MOST_HOPS else []
    return found


def _longer(schema: Schema, sets: _Sets) -> _Sets:
    longer = [each for steps, nodes in sets for each in _onward(schema, steps, nodes)]
    return sorted(longer, key=lambda each: len(each[1]))[:MOST_SETS]


def _onward(schema: Schema, steps: Steps, nodes: np.ndarray) -> _Sets:
    edges, _ = edges_of(schema, nodes)
    count = schema.graph.nodes
    keys = np.unique(
        schema.edge_steps[edges].astype(np.int64) * count + schema.graph.neighbours[edges]
    )
    taken, starts = np.unique(keys // count, return_index=True)
    return [
        ((*steps, step), ends)
        for step, ends in zip(taken.tolist(), np.split(keys % count, starts[1:]), strict=False)
        if step >= 0 and len(ends) <= MOST_NODES
    ]
