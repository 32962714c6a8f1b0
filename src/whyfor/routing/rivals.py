"""Two plain ways to choose a route, for a model's figures to stand beside.

Both start from the topic that the model found, and take only routes that exist from it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from whyfor.routing.choosing import ranked
from whyfor.routing.following import follow
from whyfor.routing.names import name_words
from whyfor.routing.router import Router
from whyfor.routing.schema import Route
from whyfor.routing.search import existing_routes


def rival_answers(router: Router, answer: dict[str, Any]) -> dict[str, list[str]]:
    """The labels that the `commonest` route and the `cosine` route reach, best first."""
    schema, graph, question = router.schema, router.graph, router.linked(answer["question"])
    known = [mention for mention in question.mentions if mention.nodes]
    spans = [tuple(topic["span"]) for topic in answer["topics"]]
    mention = next((m for m in known if question.span(m) in spans), known[0] if known else None)
    topic = question.spelled(mention.nodes) if mention else []
    routes = existing_routes(schema, np.array(topic, np.int64)) if topic else []
    if not mention or not routes:
        return {"commonest": [], "cosine": []}

    def labels(route: Route) -> list[str]:
        return list(map(graph.label, ranked(schema, [follow(schema, topic, route)]).tolist()))

    start, end = question.span(mention)
    asked = router.lexicon.vectors([f"{question.text[:start]}it{question.text[end:]}"])[0]
    names = router.lexicon.vectors([" ".join(name_words(name)) for name in schema.relations])
    meanings = np.array([names[[step // 2 for step in steps]].sum(0) for steps in routes])
    cosines = (meanings @ asked / np.linalg.norm(meanings, axis=1)).round(5)
    existing = set(routes)
    usual = (route for route in _commonest(router) if route.steps in existing)
    return {
        "commonest": next(filter(None, map(labels, usual)), []),
        "cosine": labels(Route(routes[int(cosines.argmax())])),
    }


def _commonest(router: Router) -> Sequence[Route]:
    trained, numbers = (
        router.learnt.relations,
        {n: i for i, n in enumerate(router.schema.relations)},
    )
    return [
        Route(tuple(2 * numbers[trained[step // 2]] + step % 2 for step in steps), returns)
        for steps, returns in router.learnt.commonest_routes
        if all(trained[step // 2] in numbers for step in steps)
    ]
