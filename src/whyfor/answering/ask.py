"""`whyfor.ask`."""

import os
from dataclasses import replace

from whyfor.answering.answer_result import Answer, Answers
from whyfor.answering.folders import read_manifest
from whyfor.answering.settings import AskSettings, DecodingOptions
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.settings import command
from whyfor.data.cells import whole_characters
from whyfor.graph.store import Graph
from whyfor.models.hardware import choose
from whyfor.models.sources import warn_of_unknown_tokens


@command(AskSettings)
def ask(settings: AskSettings) -> Answer | Answers:
    """Answer a question, or each of several, and give the paths that the model walked.

    `model` may also be one from `load` or `attach`, which spares loading it for each call. `via`
    maps a keyword to the node that its first hop must reach. `graph` stands in for the model's
    own, with no retraining. With `ablate`, each path has the answer written `without` it.
    """
    model, question, graph, via = settings.model, settings.question, settings.graph, settings.via
    device, precision = settings.device, settings.precision
    texts = [question] if isinstance(question, str) else list(question)
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError("A question is empty. Type one, or give --questions a file of them.")
    if via and len(texts) > 1:
        raise InputError("--via steers one question. Ask that one by itself.")
    if isinstance(model, str | os.PathLike):
        folder = expanded(model)
        read_manifest(folder)  # a wrong path is refused before torch loads
        opened = None if graph is None else Graph.open(graph)
        from whyfor.answering.storage import load

        hardware = choose(device, precision)
        answerer = load(folder, opened).to(hardware.device)
    else:
        answerer = model if graph is None else model.on_graph(Graph.open(graph))
        held = model.backbone.device
        own = str(held) if held.type == "cuda" else held.type
        hardware = choose(own if device == "auto" else device, precision)
        answerer.to(hardware.device)

    from whyfor.answering.asking import answer

    decoding = replace(answerer.decoding, **settings.given(DecodingOptions))
    answers = answer(
        answerer, list(map(whole_characters, texts)), decoding, hardware, via, settings.ablate
    )
    warn_of_unknown_tokens(sum(found["unknown_tokens"] for found in answers), "questions")
    return Answer.of(answers[0]) if isinstance(question, str) else Answers.of({"answers": answers})
