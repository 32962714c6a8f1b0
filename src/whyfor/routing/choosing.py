"""From the scorer's beliefs and the graph, choose what a question asks for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import product

import numpy as np

from whyfor.routing.examples import MISREAD, OFF_TOPIC
from whyfor.routing.following import Followed, follow
from whyfor.routing.schema import MOST_HOPS, Route, Schema, Steps, reverse
from whyfor.routing.topics import LinkedQuestion, Reading, TopicMention, log_odds

_BEAM, _LOOKED_UP, _NEGLIGIBLE = 10, 12, 2e-3
#: A route with this share of the probability stands even if it reaches nothing. One with less
#: yields to a rival that has answers, and at least `_IN_DOUBT` of its own probability.
_SURE_OF_ONE_HOP, _SURE, _IN_DOUBT = 0.5, 0.9, 0.02
#: How much less likely a question is when the graph cannot answer it.
_UNANSWERABLE = 0.1
#: The prior of a question that is off the graph's subject, and of one whose topics were misread.
_OFF_TOPIC, _MISREAD = 0.3, 0.003
#: Less is asked off topic about a kind of node, such as a colour, that has one step to take.
_OFF_A_VALUE = 0.02
#: The prior of a question that names its own answer.
_GIVEN_ANSWER = 0.05
_NAMESAKE = 0.05

_Weighed = tuple[float, Reading, tuple[Route, ...]]


@dataclass(frozen=True)
class Belief:
    """What the scorer makes of one masked question: a row of `RouteScores`."""

    forms: np.ndarray
    steps: np.ndarray
    returns: bool


@dataclass(frozen=True)
class Choice:
    """A reading of the question, a route from each of its topics, and where they lead."""

    reading: Reading
    routes: tuple[Route, ...]
    followed: tuple[Followed, ...]
    #: Best first.
    answers: np.ndarray
    probability: float


@dataclass(frozen=True)
class RouteDecision:
    #: The one chosen, then the others, likeliest first.
    choices: list[Choice]
    #: The probability that no route is asked for.
    declined: float
    reading: Reading


def decide(
    schema: Schema, question: LinkedQuestion, beliefs: dict[Reading, Sequence[Belief]]
) -> RouteDecision:
    weighed: list[_Weighed] = []
    declined, top = 0.0, max(map(log_odds, beliefs))
    fits = cache(schema.fits)

    def first_steps(mention: TopicMention) -> np.ndarray:
        """The prior of each. Where the question says `Red`, a node called `red` counts for less."""
        if not mention.nodes:
            return np.ones(schema.steps)
        meant = (
            mention.nodes
            if question.keyword(mention).islower()
            else question.spelled(mention.nodes)
        )
        return np.max([fits(n) * (1 if n in meant else _NAMESAKE) for n in mention.nodes], 0)

    for reading, own in beliefs.items():
        prior = math.exp(log_odds(reading) - top)
        forms = np.exp([belief.forms for belief in own]).mean(0)
        priors = list(map(first_steps, reading))
        off_topic = _OFF_TOPIC if max((fit > 0.2).sum() for fit in priors) > 1 else _OFF_A_VALUE
        declined += prior * float(off_topic * forms[OFF_TOPIC] + _MISREAD * forms[MISREAD])
        sides = [_likeliest(schema, *both) for both in zip(own, priors, strict=True)]
        for both in product(*sides):
            ends = [reverse(route.steps[-1]) for _, route in both]
            weight = prior * math.prod(p for p, _ in both) * schema.alike[ends[0], ends[-1]]
            weighed.append((float(weight), reading, tuple(route for _, route in both)))
    weighed = sorted(_without_given_answers(weighed), key=lambda each: -each[0])

    @cache
    def followed(mention: TopicMention, route: Route) -> Followed:
        """Of the nodes that share the topic's label, only those of a fitting kind set out."""
        fit = np.array([fits(node)[route.steps[0]] for node in mention.nodes])
        fitting = [n for n, own in zip(mention.nodes, fit, strict=True) if own >= fit.max() / 2]
        return follow(schema, question.spelled(fitting) if fitting else [], route)

    found: list[Choice] = []
    for weight, reading, routes in weighed[:_LOOKED_UP]:
        if not found or weight > _NEGLIGIBLE * weighed[0][0]:
            walks = tuple(map(followed, reading, routes))
            found.append(Choice(reading, routes, walks, ranked(schema, walks), weight))
    every = sum(weight for weight, _, _ in weighed)
    chosen = _chosen(found, every)
    found.sort(key=lambda choice: choice is not chosen)
    weights = [c.probability * (_UNANSWERABLE if _is_empty(c) else 1) for c in found]
    total = sum(weights) + declined + _UNANSWERABLE * (every - sum(c.probability for c in found))
    choices = [replace(c, probability=w / total) for c, w in zip(found, weights, strict=True)]
    choices[1:] = sorted(choices[1:], key=lambda choice: -choice.probability)
    return RouteDecision(choices, declined / total, next(iter(beliefs)))


def _without_given_answers(weighed: Sequence[_Weighed]) -> Iterator[_Weighed]:
    """In `which part of A has the colour red`, red is a topic, and no colour is asked for."""
    narrowed: dict[tuple[TopicMention, Steps], float] = {}
    for weight, reading, routes in weighed:
        for own, other in ((0, 1), (1, 0)) if len(reading) == 2 else ():
            through = (*routes[own].steps, *map(reverse, routes[other].steps[::-1]))
            narrowed[reading[own], through] = max(weight, narrowed.get((reading[own], through), 0))
    for weight, reading, routes in weighed:
        rival = narrowed.get((reading[0], routes[0].steps), 0) if len(reading) == 1 else 0
        yield weight * (_GIVEN_ANSWER if rival > _GIVEN_ANSWER * weight else 1), reading, routes


def _chosen(choices: Sequence[Choice], total: float) -> Choice:
    """The likeliest route, whether or not it reaches anything.

    Only where the wording leaves the scorer in doubt does the graph settle it.
    """
    best = choices[0]
    is_short = all(len(route.steps) == 1 for route in best.routes)
    if not _is_empty(best) or best.probability > total * (_SURE_OF_ONE_HOP if is_short else _SURE):
        return best
    near = (c for c in choices if c.probability > _IN_DOUBT * best.probability)
    return next((c for c in near if len(c.answers) and c.reading == best.reading), best)


def _is_empty(choice: Choice) -> bool:
    return not len(choice.answers) and all(mention.nodes for mention in choice.reading)


def ranked(schema: Schema, walks: Sequence[Followed]) -> np.ndarray:
    """The nodes that every walk reaches: first those with most paths, then with most edges."""
    nodes = reduce(np.intersect1d, (walk.ends for walk in walks))
    support = np.prod([walk.support(nodes) for walk in walks], axis=0)
    return nodes[np.lexsort((-schema.graph.degrees[nodes], -support))]


def _likeliest(schema: Schema, belief: Belief, fit: np.ndarray) -> list[tuple[float, Route]]:
    """By beam search, from a topic that takes each first step with the prior `fit`."""
    found: list[tuple[float, Steps]] = []
    queries = iter(np.exp(belief.steps.astype(float)))
    for hops in range(MOST_HOPS):
        beam: list[tuple[float, Steps]] = [(math.exp(belief.forms[hops]), ())]
        for _ in range(hops + 1):
            priors = [p * (schema.follows[s[-1]] if s else fit) for p, s in beam]
            table = np.array(priors) * next(queries)
            best = np.unravel_index(np.argsort(-table, axis=None)[:_BEAM], table.shape)
            beam = [(table[r, s], (*beam[r][1], int(s))) for r, s in zip(*best, strict=True)]
        found += beam
    return [(p, Route(steps, belief.returns)) for p, steps in sorted(found, reverse=True)[:_BEAM]]
