"""Write a decision down: the answers, their paths, and the routes that lost."""

from typing import Any

import numpy as np

from whyfor.routing.choosing import Choice, RouteDecision
from whyfor.routing.following import Followed
from whyfor.routing.schema import Schema
from whyfor.routing.scope import beyond_routes
from whyfor.routing.topics import LinkedQuestion, TopicMention

#: The first so many answers are spelled out in `answer`, and have their paths given.
SHOWN = 10
_RUNNERS_UP, _RUNNER_UP_ANSWERS = 3, 3
#: A question is declined if it is this likely to be off topic.
_MOST_DOUBT = 0.5


def answer_record(
    schema: Schema, question: LinkedQuestion, decision: RouteDecision | None
) -> dict[str, Any]:
    record: dict[str, Any] = {
        "question": question.text,
        "answer": "I don't know: the question names nothing that is in the graph.",
        "answers": [],
        "route": [],
        "confidence": 0.0,
        "abstained": "no_topic",
        "topics": [],
        "paths": [],
        "runners_up": [],
        "unmatched": [],
        "truncated": question.truncated,
        "partial": False,
    }
    if decision is None:
        return record
    best, *others = decision.choices
    same = [c for c in others if np.array_equal(c.answers, best.answers) and len(best.answers)]
    probability = best.probability + sum(choice.probability for choice in same)
    fits = decision.declined < _MOST_DOUBT and probability >= _least_probability(best)
    reading = best.reading if fits else decision.reading
    if unmatched := [question.keyword(mention) for mention in reading if not mention.nodes]:
        said = f"I don't know: the graph has no node called {' or '.join(unmatched)}."
        return record | {"answer": said, "unmatched": unmatched}
    if not fits and max(mention.log_odds for mention in reading) < 0:
        return record
    if (lacking := beyond_routes(question, reading)) or not fits:
        names = " and ".join(question.keyword(mention) for mention in reading)
        why = f", which needs {lacking}" if lacking else ""
        return record | {
            "answer": f"I don't know: no route from {names} fits the question{why}.",
            "abstained": "no_route",
            "topics": [_topic(schema, question, mention, []) for mention in reading],
            "runners_up": _runners_up(schema, question, decision.choices),
        }
    routes = [schema.described(route.steps) for route in best.routes]
    record |= {
        "route": routes[0],
        "topics": [_topic(schema, question, *both) for both in zip(reading, routes, strict=True)],
        "runners_up": _runners_up(schema, question, others),
        "partial": any(walk.cut for walk in best.followed),
    }
    if not len(best.answers):
        return record | _missing(schema, question, best)
    return record | _found(schema, question, best) | {"confidence": probability, "abstained": None}


def _least_probability(choice: Choice) -> float:
    """Below it, the choice is a guess. A longer route has more rivals to share it with."""
    if max(mention.log_odds for mention in choice.reading) <= 0:
        return 0.8  # a word such as `what` or `first` that happens to be a label
    return 0.4 if sum(len(route.steps) for route in choice.routes) == 1 else 0.1


def _found(schema: Schema, question: LinkedQuestion, choice: Choice) -> dict[str, Any]:
    firsts: dict[str, int] = {}
    for node in choice.answers.tolist():
        firsts.setdefault(schema.graph.label(node), node)
    labels, said, paths = list(firsts), "", []
    for label in labels[:SHOWN]:
        said += ", " * bool(said) + label
        mark = {
            "node": schema.graph.name(firsts[label]),
            "span": [len(said) - len(label), len(said)],
        }
        for mention, walk in zip(choice.reading, choice.followed, strict=True):
            path = _path(schema, question, mention, walk.path(firsts[label]), choice.probability)
            paths.append(path | {"marks": [mark]})
    more = f" and {len(labels) - SHOWN:,} more" if len(labels) > SHOWN else ""
    return {"answer": said + more, "answers": labels, "paths": paths}


def _missing(schema: Schema, question: LinkedQuestion, choice: Choice) -> dict[str, Any]:
    """Say where the route broke off, and give a path as far as it goes."""
    graph = schema.graph
    for mention, route, walk in zip(choice.reading, choice.routes, choice.followed, strict=True):
        if len(walk.ends):
            continue
        hops = len(walk.frontiers) - 2
        reached, hop = walk.frontiers[hops].nodes, schema.described(route.steps)[hops]
        name = graph.label(reached[0])
        if hops and len(reached) > 1:
            name += f" or the {len(reached) - 1:,} more that the route reached"
        fact = f"{hop['relation']} edge {'from' if hop['direction'] == 'forward' else 'to'} {name}"
        if _only_leads_back(schema, walk, route.steps[hops]):
            fact += ", other than the topic's own"
        path = _path(
            schema, question, mention, walk.path(int(reached[0]), hops), choice.probability
        )
        said, paths = f"the graph has no {fact}", [path] * (hops > 0)
        break
    else:
        names = " and ".join(question.keyword(mention) for mention in choice.reading)
        said, paths = f"the routes from {names} reach no node in common", []
    return {"answer": f"I don't know: {said}.", "abstained": "missing_fact", "paths": paths}


def _only_leads_back(schema: Schema, walk: Followed, step: int) -> bool:
    return bool(np.isin(walk.frontiers[-2].nodes, schema.sources(step)).any())


def _topic(
    schema: Schema, question: LinkedQuestion, mention: TopicMention, route: list[dict[str, str]]
) -> dict[str, Any]:
    return {
        "keyword": question.keyword(mention),
        "span": list(question.span(mention)),
        "route": route,
    }


def _runners_up(
    schema: Schema, question: LinkedQuestion, choices: list[Choice]
) -> list[dict[str, Any]]:
    return [
        {
            "topics": [
                _topic(schema, question, mention, schema.described(route.steps))
                for mention, route in zip(choice.reading, choice.routes, strict=True)
            ],
            "probability": round(choice.probability, 4),
            "count": len(choice.answers),
            "answers": [schema.graph.label(n) for n in choice.answers[:_RUNNER_UP_ANSWERS]],
        }
        for choice in choices[:_RUNNERS_UP]
    ]


def _path(
    schema: Schema,
    question: LinkedQuestion,
    mention: TopicMention,
    walked: tuple[list[int], list[int]],
    probability: float,
) -> dict[str, Any]:
    """In the form of a walk's path. Each step has the probability of the whole route."""
    graph, (nodes, edges) = schema.graph, walked
    return {
        "keyword": question.keyword(mention),
        "span": list(question.span(mention)),
        "nodes": [graph.name(node) for node in nodes],
        "labels": [graph.label(node) for node in nodes],
        "steps": [
            dict(zip(("head", "relation", "tail"), graph.edge(node, edge), strict=True))
            | {"probability": round(probability, 4)}
            for node, edge in zip(nodes, edges, strict=False)
        ],
        "runners_up": [[] for _ in edges],
        "marks": [],
    }
