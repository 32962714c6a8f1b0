"""Ask."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field, StringConstraints
from starlette.concurrency import run_in_threadpool

from whyfor.answers.answer import Answer, PathStep, WalkedPath
from whyfor.answers.views import notices
from whyfor.answers.views import plans as route_view
from whyfor.answers.views.citations import (
    CitedSentence,
    citation_of,
    cited_sentences,
    source_lines,
)
from whyfor.answers.views.drawing import hops, is_long, route
from whyfor.core.cache import fingerprint
from whyfor.web import asking, limits
from whyfor.web.asking import Questions, QueuedQuestion
from whyfor.web.catalog import Catalog, ServedCatalog, listed
from whyfor.web.pages import Json, download, existing, page

pages, api = APIRouter(), APIRouter(tags=["ask"])

_SECONDS_BETWEEN_LOOKS = 0.01

Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.QUESTION_CHARACTERS),
]


class AskRequest(BaseModel, extra="forbid"):
    model: str
    question: Text
    via: dict[Text, Text] = Field({}, max_length=20)
    #: An id from `/writers`. With none, a model answers in its own words, and a graph in facts.
    writer: str | None = None


@api.get("/models")
def models(catalog: ServedCatalog) -> list[dict[str, str]]:
    """The trained models and the graphs that can be asked."""
    return listed(catalog.askable())


@api.get("/writers")
def writers(catalog: ServedCatalog) -> list[dict[str, str]]:
    """The chat models that `serve` was given."""
    return listed(catalog.writers())


def _questions(request: Request) -> Questions:
    return request.app.state.questions


Asked = Annotated[Questions, Depends(_questions)]


def _started(form: AskRequest, catalog: Catalog, questions: Questions) -> QueuedQuestion:
    entry = existing(catalog.askable().get(form.model), "model")
    writer = catalog.given_writers[0]
    if form.writer:
        writer = existing(catalog.writers().get(form.writer), "writer").value
    question = QueuedQuestion(form.model, entry.name, entry.value, form.question, form.via, writer)
    questions.start(question)
    return question


def _status(question: QueuedQuestion) -> Json:
    if question.cancelled.is_set():
        return {"id": question.id, "state": "cancelled"}
    if question.outcome.done():
        question.outcome.result()  # its failure is this request's
        return {"id": question.id, "state": "answered"}
    return _waiting(question)


def _waiting(question: QueuedQuestion) -> Json:
    return {
        "id": question.id,
        "state": "waiting",
        "question": question.text,
        "waiting_for": question.waiting_for,
        "seconds": int(time.monotonic() - question.since),
        "longest": question.longest,
    }


async def _ended(question: QueuedQuestion, seconds: float) -> Json:
    """Its status, as soon as it ends or else after those seconds. No thread waits for it."""
    until = time.monotonic() + seconds
    while question.is_open and time.monotonic() < until:
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
    return _status(question)


@api.post("/answers", status_code=201)
async def ask(form: AskRequest, catalog: ServedCatalog, questions: Asked) -> Any:
    """Ask a model, and wait. `via` maps keywords to the nodes that their first hops must reach."""
    question = await run_in_threadpool(_started, form, catalog, questions)
    if (await _ended(question, math.inf))["state"] == "cancelled":
        raise HTTPException(409, "The question was cancelled.")
    return await run_in_threadpool(answer, question.id)


@api.post("/questions", status_code=202)
def start(form: AskRequest, catalog: ServedCatalog, questions: Asked) -> Json:
    """Ask as `POST /answers` does, without waiting. The answer will have the question's `id`."""
    return _waiting(_started(form, catalog, questions))


@api.get("/questions")
def waiting(questions: Asked) -> list[Json]:
    """What each open question is `waiting_for`, for how many `seconds`, and the `longest` wait."""
    return list(map(_waiting, questions.open()))


@api.get("/questions/{id}")
async def status(id: str, questions: Asked) -> Json:
    """Its `state` within half a second: waiting, answered or cancelled. A failure is an error."""
    return await _ended(existing(questions.find(id), "question"), 0.5)


@api.delete("/questions/{id}", status_code=204)
def cancel(id: str, questions: Asked) -> None:
    """Give up on a question. No answer is stored."""
    if (question := existing(questions.find(id), "question")).is_open:
        question.cancelled.set()


@api.get("/answers/{id}")
def answer(id: str) -> Any:
    """A stored answer. If it was steered, `changes` says how it differs from the free one."""
    return existing(asking.find(id), "answer")


@api.get("/answers/{id}/export.{format}")
def export(id: str, format: Literal["svg", "json"]) -> Response:
    """The drawing, or the record that `whyfor.load` opens."""
    return download(f"answer-{id}.{format}", answer(id).as_shown().save)


def _ask_page(catalog: Catalog, **shown: Any) -> Response:
    offers = {"models": models(catalog), "writers": writers(catalog), "recent": asking.recent()}
    return page("ask.html", **offers, **shown)


@pages.get("/ask")
def empty_page(catalog: ServedCatalog) -> Response:
    return _ask_page(catalog, found=None)


@pages.get("/ask/{id}")
def answer_page(id: str, catalog: ServedCatalog) -> Response:
    found = existing(asking.find(id), "answer")
    result = found.as_shown()
    keywords: list[Any] = []
    marks: list[Any] = []
    if of_nodes := result.answers is not None:
        keywords = [(*topic.span, f"{n}-topic") for n, topic in enumerate(result.topics)]
        marks = [(*m.span, _answer_id(m.node)) for path in result.paths for m in path.marks]
    for number, path in enumerate([] if of_nodes else result.paths):
        keywords.append((*path.span, f"{number}-0"))
        marks += [(*m.span, f"{number}-{path.nodes.index(m.node)}") for m in path.marks]
    return _ask_page(
        catalog,
        found=found,
        result=result,
        notices=notices,
        asked=_pieces(result.question, keywords),
        said=_pieces(result.answer, marks),
        passages=_passages(result, marks),
        sources=source_lines(result),
        hops=hops,
        is_long=is_long,
        on_one_line=route,
        citation_of=citation_of,
        routes=route_view if of_nodes else None,
        answer_id=_answer_id,
        trees=_trees(result.paths) if of_nodes else [],
    )


@dataclass
class _Fork:
    """A node of a tree of paths, with the step that leads to it."""

    node: str
    label: str
    step: PathStep | None = None
    is_forward: bool = True
    is_answer: bool = False
    onward: dict[tuple[str, str, bool], "_Fork"] = field(default_factory=dict)


def _trees(paths: Sequence[WalkedPath]) -> list[tuple[list[int], _Fork]]:
    """Paths that start alike, merged. Each root comes with its keyword's place in the question."""
    roots: dict[tuple[str, int], tuple[list[int], _Fork]] = {}
    for path in paths:
        first = _Fork(path.nodes[0], path.labels[0])
        _, fork = roots.setdefault((first.node, path.span[0]), (path.span, first))
        for node, (step, label, forward) in zip(path.nodes[1:], hops(path), strict=True):
            key = (node, step.relation, forward)
            fork = fork.onward.setdefault(key, _Fork(node, label, step, forward))
        fork.is_answer |= bool(path.marks)
    return list(roots.values())


def _answer_id(node: str) -> str:
    """What ties a node to its place in an answer of nodes. Its name may hold spaces."""
    return f"2-{fingerprint(node)[:8]}"


def _passages(
    result: Answer, marks: Sequence[tuple[int, int, str]]
) -> list[tuple[list[tuple[str, list[str]]], CitedSentence | None]]:
    """The pieces of each sentence that a writer wrote, and of the text around them."""
    sentences = {(each.start, each.end): each for each in cited_sentences(result)}
    cuts = sorted({0, len(result.answer), *chain(*sentences)})
    passages = []
    for a, b in pairwise(cuts):
        inside = [(start - a, end - a, node) for start, end, node in marks if a <= start < end <= b]
        passages.append((_pieces(result.answer[a:b], inside), sentences.get((a, b))))
    return passages


def _pieces(text: str, marks: Sequence[tuple[int, int, str]]) -> list[tuple[str, list[str]]]:
    """The text, cut wherever a mark starts or ends, with the nodes that each piece belongs to."""
    cuts = sorted({0, len(text), *(place for start, end, _ in marks for place in (start, end))})
    return [
        (text[a:b], [node for start, end, node in marks if start <= a and b <= end])
        for a, b in pairwise(cuts)
    ]
