"""Turn pairs into examples for the scorer, and say which pairs are of no use, and why."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from whyfor.core.progress import tracked
from whyfor.graph.store import Graph
from whyfor.routing.examples import RouteExample, Target
from whyfor.routing.marks import NodePair
from whyfor.routing.names import name_words
from whyfor.routing.schema import Route, Schema, reverse
from whyfor.routing.search import explained
from whyfor.routing.synthetic import misreadings, swapped
from whyfor.routing.topics import OTHER, LinkedQuestion
from whyfor.text.words import is_filler

_COMMON_SHARE = 0.25


@dataclass
class Supervision:
    examples: list[RouteExample] = field(default_factory=list)
    #: The pairs that gave none, as their places, by cause.
    unusable: dict[str, list[int]] = field(
        default_factory=lambda: {"no_topic": [], "no_node": [], "no_route": []}
    )


def nodes_named(graph: Graph, answers: Sequence[str]) -> np.ndarray:
    """A name is one node's. A label that several share may mean any of them."""
    found: set[int] = set()
    for answer in answers:
        node = graph.find(answer)
        if node is not None:
            found.update([node] if graph.name(node) == answer else graph.find_all(answer))
    return np.array(sorted(found), np.int64)


def supervise(schema: Schema, pairs: Sequence[NodePair]) -> Supervision:
    graph, found = schema.graph, Supervision()
    wording = {word for relation in schema.relations for word in name_words(relation)}
    counts = Counter(word for question, _ in pairs for word in set(question.lower().split()))
    wording |= {word for word, count in counts.items() if count > 3 + _COMMON_SHARE * len(pairs)}
    for place, (text, answers) in enumerate(tracked(pairs, "Finding routes")):
        question, nodes = LinkedQuestion(text, graph, wording), nodes_named(graph, answers)
        if not len(nodes):
            found.unusable["no_node"].append(place)
        elif explanation := explained(schema, question, nodes):
            masked = question.masked(explanation.reading)
            found.examples += map(RouteExample, masked, map(_targets, explanation.routes))
        else:
            best = question.mentions[:1]
            has_topic = best and best[0].nodes and best[0].log_odds > 0
            found.unusable["no_route" if has_topic else "no_topic"].append(place)
    return found


def _targets(routes: dict[Route, float]) -> tuple[Target, ...]:
    targets: dict[Target, None] = {}
    for route, weight in routes.items():
        either = routes.get(Route(route.steps, not route.returns)) == weight
        targets[route.steps, None if either else route.returns, weight] = None
    return tuple(targets)


def augmented(
    schema: Schema, examples: Sequence[RouteExample], count: int, names: Sequence[str], seed: int
) -> list[RouteExample]:
    """The examples over and over, with some misread, and some joined into two-topic questions."""
    chance = random.Random(seed)
    single = [row for row in examples if OTHER not in row.words and len(row.targets[0][0]) == 1]
    found = list(examples)
    while examples and len(found) < count:
        row, draw = chance.choice(examples), chance.random()
        if draw < 0.05:
            found += misreadings(row, chance, names)
        elif draw < 0.12 and single:
            found += _joined(schema, chance.choice(single), chance.choice(single), chance)
        else:
            found.append(row)
    return found


def _joined(
    schema: Schema, one: RouteExample, other: RouteExample, chance: random.Random
) -> list[RouteExample]:
    """`which parts does A make` and `which parts does B sell` give `… make and does B sell`."""
    ends = [reverse(row.targets[0][0][-1]) for row in (one, other)]
    if schema.alike[ends[0], ends[1]] < 0.2:
        return []
    second = list(swapped(other.words))
    for _ in range(chance.randrange(4)):
        if second[0] != OTHER and (is_filler(second[0]) or second[0] in one.words):
            second.pop(0)
    words = (*one.words, "and", *second)
    return [RouteExample(words, one.targets), RouteExample(swapped(words), other.targets)]
