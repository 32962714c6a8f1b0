"""Two plain ways to answer with a route, for a planner's figures to stand beside.

Both start from the node that the question names, and take only routes that exist from it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.planner import Planner

_MOST_HOPS, _MOST_ROUTES, _MOST_NODES = 3, 200, 5_000
#: Each relation's name, and whether it is followed forward.
Route = Sequence[tuple[str, bool]]


def rival_answers(
    planner: Planner, text: str, span: Sequence[int] | None, usual: Sequence[Route]
) -> dict[str, list[str]]:
    """What the `commonest` of the `usual` routes reaches, and the nearest by `cosine`.

    They start from the name at `span` of the question, or else from its longest name.
    """
    mentions = [own for own in planner.graph.matcher.mentions(text) if own.nodes]
    if not mentions:
        return {"commonest": [], "cosine": []}
    topic = next(
        (own for own in mentions if span and [own.start, own.end] == list(span)), mentions[0]
    )
    index = planner.index
    routes = {
        tuple((index.relations[link >> 1].name, not link & 1) for link in links): links
        for links in _existing(planner, np.array(topic.nodes))
    }

    def reached(links: s.Links) -> list[str]:
        outcome = planner.run(s.Plan((s.Named(topic.nodes), *map(s.Hop, links)), ()))
        return outcome.cells if outcome else []

    known = (routes.get(tuple((name, forward) for name, forward in route)) for route in usual)
    found = {"commonest": next(filter(None, map(reached, filter(None, known))), []), "cosine": []}
    if every := list(routes.values()):
        names = [" ".join(index.relations[link >> 1].words for link in links) for links in every]
        asked, *vectors = planner.lexicon.vectors(
            [f"{text[: topic.start]}it{text[topic.end :]}", *names]
        )
        found["cosine"] = reached(every[int((vectors @ asked).round(5).argmax())])
    return found


def _existing(planner: Planner, topic: np.ndarray) -> Iterator[s.Links]:
    index = planner.index
    links = [link for relation in index.used for link in index.directions(relation)]
    level: list[tuple[s.Links, np.ndarray]] = [((), topic)]
    for _ in range(_MOST_HOPS):
        level = [
            ((*route, link), np.unique(ends)[:_MOST_NODES])
            for route, nodes in level
            for link in links
            if len(ends := index.follow(link, nodes)[1])
        ][:_MOST_ROUTES]
        yield from (route for route, _ in level)
