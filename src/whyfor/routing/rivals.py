"""Two plain ways to choose a route, for a model's figures to stand beside.

Both start from the topic that the model found, and take only routes that exist from it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from whyfor.routing.choosing import ranked
from whyfor.routing.following import follow
from whyfor.routing.names import name_words
from whyfor.routing.router import Router
from whyfor.routing.schema import Route, Steps
from whyfor.routing.search import existing_routes

#: Of more routes, only those whose relations are nearest on average are encoded as a whole.
_MOST_ENCODED = 200


class _Start(NamedTuple):
    topic: list[int]
    #: The question with "it" for its topic.
    masked: str


class Rivals:
    def __init__(self, router: Router) -> None:
        self._router, self._schema = router, router.schema
        self._names = [" ".join(name_words(name)) for name in router.schema.relations]
        trained = router.learnt.relations
        numbers = {name: number for number, name in enumerate(router.schema.relations)}
        self._commonest = [
            Route(tuple(2 * numbers[trained[step // 2]] + step % 2 for step in steps), returns)
            for steps, returns in router.learnt.commonest_routes
            if all(trained[step // 2] in numbers for step in steps)
        ]

    def answers(self, found: Sequence[dict[str, Any]]) -> list[dict[str, list[str]]]:
        """For each of the model's answers, the labels that each rival reaches, best first."""
        starts = list(map(self._start, found))
        asked = self._router.lexicon.vectors([start.masked for start in starts])
        return [self._answer(s.topic, meaning) for s, meaning in zip(starts, asked, strict=True)]

    def _start(self, answer: dict[str, Any]) -> _Start:
        question = self._router.linked(answer["question"])
        known = [mention for mention in question.mentions if mention.nodes]
        if not known:
            return _Start([], "it")
        spans = [tuple(topic["span"]) for topic in answer["topics"]]
        mention = next((m for m in known if question.span(m) in spans), known[0])
        start, end = question.span(mention)
        masked = (
            f"{question.text[:start].removesuffix('[')}it{question.text[end:].removeprefix(']')}"
        )
        return _Start(question.spelled(mention.nodes), masked)

    def _answer(self, topic: list[int], asked: np.ndarray) -> dict[str, list[str]]:
        schema = self._schema
        if not (routes := existing_routes(schema, np.array(topic)) if topic else []):
            return {"commonest": [], "cosine": []}

        def labels(route: Route) -> list[str]:
            nodes = ranked(schema, [follow(schema, topic, route)])
            return list(map(schema.graph.label, nodes.tolist()))

        existing = set(routes)
        usual = (route for route in self._commonest if route.steps in existing)
        return {
            "commonest": next(filter(None, map(labels, usual)), []),
            "cosine": labels(Route(self._nearest(routes, asked))),
        }

    def _nearest(self, routes: list[Steps], asked: np.ndarray) -> Steps:
        vectors = self._router.lexicon.vectors
        if len(routes) > _MOST_ENCODED:
            each = (vectors(self._names) @ asked).repeat(2).tolist()
            routes = sorted(routes, key=lambda steps: -sum(each[s] for s in steps) / len(steps))
        texts = [" ".join(self._names[s // 2] for s in steps) for steps in routes[:_MOST_ENCODED]]
        return routes[int((vectors(texts) @ asked).round(5).argmax())]
