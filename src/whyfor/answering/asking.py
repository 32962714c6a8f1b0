"""Answer questions, and say which paths were walked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from whyfor.answering.model import Answerer
from whyfor.answering.questions import Question
from whyfor.answering.settings import Decoding
from whyfor.answering.walk import Step
from whyfor.errors import InputError
from whyfor.graph.linking import Link
from whyfor.graph.store import Graph
from whyfor.graph.words import normalise
from whyfor.progress import log
from whyfor.training.backbones import evaluating
from whyfor.training.batches import map_in_passes
from whyfor.training.hardware import Hardware

#: Decoding is bound by reading the weights, so many questions share each read.
_TOKENS_A_PASS = 8000


@torch.no_grad()
def answer(
    model: Answerer,
    texts: Sequence[str],
    decoding: Decoding,
    hardware: Hardware,
    via: Mapping[str, str] | None = None,
) -> list[dict[str, Any]]:
    questions = [model.question(text) for text in texts]
    if via:
        questions = [_forcing(model, question, via) for question in questions]
    if cut := sum(question.cut for question in questions):
        log.warning(
            f"{cut} of the questions ran past {model.lengths.question} tokens, and were cut."
        )
    longest = min(decoding.max_tokens, model.backbone.longest_input - 2)

    def compute(batch: list[Question]) -> list[dict[str, Any]]:
        memory, walks = model.encode(batch)
        written = model.backbone.generate(
            memory,
            longest,
            shortest=min(decoding.min_tokens, longest),
            beams=decoding.beams,
            no_repeat=decoding.no_repeat,
        )
        steps = walks.steps() if walks else [[] for _ in batch]
        return [
            {
                "answer": model.words.decode(ids),
                "paths": [
                    _path(model.terrain.graph, link, taken)
                    for link, taken in zip(question.links, paths, strict=True)
                ],
                "unmatched": question.unmatched,
                "truncated": question.cut,
            }
            for question, ids, paths in zip(batch, written, steps, strict=True)
        ]

    def size(question: Question) -> int:
        return (len(question.ids) + longest) * decoding.beams

    with hardware.autocast(), evaluating(model):
        if len(questions) == 1:
            answers = compute(questions)
        else:
            answers = map_in_passes(compute, questions, size, _TOKENS_A_PASS, hardware, "Answering")
    return [{"question": text, **found} for text, found in zip(texts, answers, strict=True)]


def _path(graph: Graph, link: Link, taken: Sequence[Step]) -> dict[str, Any]:
    nodes = [link.node, *(step.node for step in taken)]
    steps = []
    for node, step in zip(nodes, taken, strict=False):
        head, relation, tail = graph.edge(node, step.edge)
        probability = round(step.probability, 4)
        steps.append({"head": head, "relation": relation, "tail": tail, "probability": probability})
    return {
        "keyword": link.keyword,
        "span": [link.start, link.end],
        "nodes": [graph.name(node) for node in nodes],
        "labels": [graph.label(node) for node in nodes],
        "steps": steps,
    }


def _forcing(model: Answerer, question: Question, via: Mapping[str, str]) -> Question:
    if not model.walking:
        raise InputError("--via needs a model that walks; this one was trained with --no-walk.")
    graph, forced = model.terrain.graph, {}
    for keyword, name in via.items():
        numbers = [
            number
            for number, link in enumerate(question.links)
            if normalise(keyword) == normalise(link.keyword) or graph.find(keyword) == link.node
        ]
        if not numbers:
            linked = ", ".join(link.keyword for link in question.links) or "none"
            raise InputError(
                f"--via: {keyword!r} is no keyword here. The question's are: {linked}."
            )
        root = question.links[numbers[0]].node
        first, last = graph.offsets[root : root + 2]
        neighbours = graph.neighbours[first:last]
        matching = np.flatnonzero(neighbours == graph.find(name))
        if not len(matching):
            some = list(dict.fromkeys(graph.name(node) for node in neighbours[:40]))[:10]
            raise InputError(
                f"--via: {name!r} is no neighbour of {graph.name(root)}. "
                f"Some that are: {', '.join(some)}."
            )
        forced[numbers[0]] = int(first + matching[0])
    return replace(question, forced=forced)
