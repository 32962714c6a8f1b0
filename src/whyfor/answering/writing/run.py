"""`ask` with a writer, or of a bare graph."""

from collections.abc import Callable
from typing import Any

from whyfor.answering.lookup.expectation import known_pairs
from whyfor.answering.lookup.walker import Lookup
from whyfor.answering.settings import AskingOptions, AskSettings
from whyfor.answering.writing.facts import Fact, Plain, each_once, facts_on
from whyfor.answering.writing.writer import Writer
from whyfor.data.pairs import load_pairs
from whyfor.graph.store import Graph

#: Answers with a trained model alone.
AskModel = Callable[[AskSettings, list[str]], list[dict[str, Any]]]
#: A route may reach a thousand answers.
_MOST_ROUTE_FACTS = 30


def writer_of(settings: AskingOptions) -> Writer:
    """From the settings of `ask` or `evaluate`."""
    if isinstance(settings.writer, Writer):
        return settings.writer
    return Writer(
        settings.writer, settings, settings.device, settings.precision, settings.max_tokens
    )


def written_answers(
    settings: AskSettings, texts: list[str], graph: Graph | None, ask_model: AskModel
) -> list[dict[str, Any]]:
    """`graph` is the bare one, if there is no model."""
    writer = writer_of(settings)
    if graph:
        data = settings.pairs
        pairs = () if data is None else known_pairs(load_pairs(data, data_dir=settings.data_dir))
        answers = Lookup(graph, writer.meaning, pairs).answers(texts, settings.via)
    else:
        answers = ask_model(settings, texts)
    if "answers" in answers[0]:
        return _worded(answers, writer)
    facts = writer.relevant(answers)
    if settings.via:
        facts = [each_once(_forced(answers[0]) + facts[0])]
    written = writer.write(answers, facts)
    if settings.ablate:
        writer.ablate(written, facts)
    return written


def _forced(answer: Plain) -> list[Fact]:
    """A hop that the user asked for is passed on, however little it bears on the question."""
    paths = answer["paths"]
    return [fact for fact in facts_on(paths) if not fact.hop and paths[fact.path].get("forced")]


def _worded(answers: list[dict[str, Any]], writer: Writer) -> list[dict[str, Any]]:
    """Answers that are nodes stay the graph's. Where it has none, no writer may guess one."""
    found = [answer for answer in answers if answer["answers"]]
    facts = [each_once(facts_on(answer["paths"]))[:_MOST_ROUTE_FACTS] for answer in found]
    worded = iter(writer.write(found, facts))
    unworded = {"ending": "complete", "writer": writer.name}
    return [
        next(worded) if answer["answers"] else answer | unworded | {"facts": [], "sentences": []}
        for answer in answers
    ]
