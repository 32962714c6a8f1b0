"""Ask."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, StringConstraints
from starlette.concurrency import run_in_threadpool

from whyfor.answering import notices, route_view
from whyfor.answering.answer_result import Answer
from whyfor.answering.drawing import hops
from whyfor.answering.writing.sources import CitedSentence, cited_sentences, source_lines
from whyfor.core.cache import fingerprint
from whyfor.web import answers, limits
from whyfor.web.catalog import ServedCatalog, listed
from whyfor.web.pages import download, existing, page

pages, api = APIRouter(), APIRouter(tags=["ask"])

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


@api.post("/answers", status_code=201)
async def ask(form: AskRequest, catalog: ServedCatalog, request: Request) -> Any:
    """Ask a model. `via` maps keywords to the nodes that their first hops must reach."""
    entry = existing((await run_in_threadpool(catalog.askable)).get(form.model), "model")
    writer = catalog.given_writers[0]
    if form.writer:
        writer = existing(catalog.writers().get(form.writer), "writer").value
    queue = request.app.state.inference_queue
    id = await queue.ask(form.model, entry, form.question, form.via, writer)
    return await run_in_threadpool(answer, id)


@api.get("/answers/{id}")
def answer(id: str) -> dict[str, Any]:
    """A stored answer. If it was steered, `changes` says how it differs from the free one."""
    return existing(answers.find(id), "answer")


@api.get("/answers/{id}/export.{format}")
def export(id: str, format: Literal["svg", "json"]) -> Response:
    """The drawing, or the record that `whyfor.load` opens."""
    return download(f"answer-{id}.{format}", answers.as_shown(answer(id)).save)


@pages.get("/ask")
def empty_page(catalog: ServedCatalog) -> Response:
    return page(
        "ask.html",
        models=models(catalog),
        writers=writers(catalog),
        recent=answers.recent(),
        found=None,
    )


@pages.get("/ask/{id}")
def answer_page(id: str, catalog: ServedCatalog) -> Response:
    found = answer(id)
    result = answers.as_shown(found)
    keywords: list[Any] = []
    marks: list[Any] = []
    if of_nodes := result.answers is not None:
        keywords = [(*topic["span"], f"{n}-topic") for n, topic in enumerate(result["topics"])]
        marks = [(*m["span"], _answer_id(m["node"])) for p in result["paths"] for m in p["marks"]]
    for number, path in enumerate([] if of_nodes else result["paths"]):
        keywords.append((*path["span"], f"{number}-0"))
        marks += [(*m["span"], f"{number}-{path['nodes'].index(m['node'])}") for m in path["marks"]]
    return page(
        "ask.html",
        models=models(catalog),
        writers=writers(catalog),
        recent=answers.recent(),
        found=found,
        result=result,
        notices=notices,
        asked=_pieces(result["question"], keywords),
        said=_pieces(result["answer"], marks),
        passages=_passages(result, marks),
        sources=source_lines(result),
        hops=hops,
        routes=route_view if of_nodes else None,
        answer_id=_answer_id,
    )


def _answer_id(node: str) -> str:
    """What ties a node to its place in an answer of nodes. Its name may hold spaces."""
    return f"2-{fingerprint(node)[:8]}"


def _passages(
    result: Answer, marks: Sequence[tuple[int, int, str]]
) -> list[tuple[list[tuple[str, list[str]]], CitedSentence | None]]:
    """The pieces of each sentence that a writer wrote, and of the text around them."""
    sentences = {(each.start, each.end): each for each in cited_sentences(result)}
    cuts = sorted({0, len(result["answer"]), *chain(*sentences)})
    passages = []
    for a, b in pairwise(cuts):
        inside = [(start - a, end - a, node) for start, end, node in marks if a <= start < end <= b]
        passages.append((_pieces(result["answer"][a:b], inside), sentences.get((a, b))))
    return passages


def _pieces(text: str, marks: Sequence[tuple[int, int, str]]) -> list[tuple[str, list[str]]]:
    """The text, cut wherever a mark starts or ends, with the nodes that each piece belongs to."""
    cuts = sorted({0, len(text), *(place for start, end, _ in marks for place in (start, end))})
    return [
        (text[a:b], [node for start, end, node in marks if start <= a and b <= end])
        for a, b in pairwise(cuts)
    ]
