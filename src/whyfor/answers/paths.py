"""A walk as the record of an answer holds it, whichever policy chose its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whyfor.answers.answer import NodeMark, PathStep, RunnerUp, WalkedPath
from whyfor.core.errors import InputError
from whyfor.graph.linking import Link
from whyfor.graph.store import Graph
from whyfor.text.words import normalise


@dataclass(frozen=True)
class Step:
    edge: int
    node: int
    probability: float
    #: The likeliest steps to other nodes.
    runners_up: Sequence["Step"] = ()


def path_record(
    graph: Graph, link: Link, taken: Sequence[Step], places: Sequence[tuple[int, int, int]] = ()
) -> WalkedPath:
    """The record of a walk. `places` holds a start, an end and a node for each one named."""

    def shown(start: int, step: Step) -> PathStep:
        head, relation, tail = graph.edge(start, step.edge)
        probability = round(step.probability, 4)
        return PathStep(head=head, relation=relation, tail=tail, probability=probability)

    def runner_up(start: int, step: Step) -> RunnerUp:
        return RunnerUp(
            **shown(start, step), node=graph.name(step.node), label=graph.label(step.node)
        )

    nodes = [link.node, *(step.node for step in taken)]
    hops = list(zip(nodes, taken, strict=False))
    return WalkedPath(
        keyword=link.keyword,
        span=[link.start, link.end],
        nodes=[graph.name(node) for node in nodes],
        labels=[graph.label(node) for node in nodes],
        steps=[shown(start, step) for start, step in hops],
        runners_up=[[runner_up(start, other) for other in step.runners_up] for start, step in hops],
        marks=[
            NodeMark(node=graph.name(node), span=[start, end])
            for start, end, node in places
            if node in nodes[1:]
        ],
    )


def forced_hops(
    graph: Graph, links: Sequence[Link], via: Mapping[str, str]
) -> dict[int, list[int]]:
    """For the number of each link that `via` names, the node that its first hop must reach."""
    forced = {}
    for keyword, name in via.items():
        numbers = [
            number
            for number, link in enumerate(links)
            if normalise(keyword) == normalise(link.keyword) or graph.find(keyword) == link.node
        ]
        if not numbers:
            linked = ", ".join(link.keyword for link in links) or "none"
            raise InputError(
                f"{keyword!r} is no keyword to steer from. The question's are: {linked}.",
                option="via",
            )
        root = links[numbers[0]].node
        first, last = graph.offsets[root : root + 2]
        neighbours = graph.neighbours[first:last]
        node = graph.find(name)
        if node is None or node not in neighbours:
            some = list(dict.fromkeys(map(graph.name, neighbours[:40])))[:10]
            raise InputError(
                f"{name!r} is no neighbour of {graph.name(root)}. "
                f"Some that are: {', '.join(some)}.",
                option="via",
            )
        forced[numbers[0]] = [node]
    return forced


def forced_path(graph: Graph, path: WalkedPath, nodes: Sequence[int]) -> WalkedPath:
    """A path from the root of `path` through `nodes`, by the graph's best edge to each."""
    root, steps = graph.find(path.nodes[0]), []
    assert root is not None
    for here, node in zip([root, *nodes], nodes, strict=False):
        first, last = graph.offsets[here : here + 2]
        steps.append(Step(int(first + (graph.neighbours[first:last] == node).argmax()), node, 1.0))
    start, end = path.span
    return path_record(graph, Link(path.keyword, start, end, root), steps)
