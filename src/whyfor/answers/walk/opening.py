"""Open a saved answerer, or put walk layers on a model that the user holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from safetensors.torch import load_file

from whyfor.answers.answer_index import AnswerIndex
from whyfor.answers.config import Walk
from whyfor.answers.folders import (
    named_graph,
    read_text_manifest,
    read_trained_on,
    reading_model,
)
from whyfor.answers.joining.precedents import read_links
from whyfor.answers.walk.aimed import AimedAnswerer
from whyfor.answers.walk.model import WALK_WEIGHTS, Answerer
from whyfor.core.options import PathName
from whyfor.core.progress import log
from whyfor.graph.store import Graph
from whyfor.models.backbones import Backbone


def load(folder: Path, graph: Graph | None = None) -> Answerer:
    manifest = read_text_manifest(folder)
    walk, lengths, decoding = manifest.walk, manifest.lengths, manifest.decoding
    with reading_model(folder):
        answer_index = AnswerIndex.read(folder) if walk else None
        weights = load_file(folder / WALK_WEIGHTS) if walk else {}
        links = read_links(folder) if walk and walk.aims else []
    if walk:
        graph = graph or named_graph(folder, manifest.graph)
    elif graph:
        log.warning("This model was trained with --no-walk, so it makes no use of the graph.")
    backbone = Backbone.load(folder)
    if walk and graph and walk.aims:
        aimed = AimedAnswerer(backbone, walk, graph, answer_index, lengths, decoding)
        aimed.remember(links)
        model: Answerer = aimed
    else:
        model = Answerer(backbone, walk, graph, answer_index, lengths, decoding)
    model.hops.load_state_dict(weights)
    model.trained_on = sorted(read_trained_on(folder))
    model.with_context = manifest.with_context
    return model.eval()


def attach(
    model: Any,
    tokenizer: Any,
    graph: Graph | PathName,
    *,
    layers: int = 2,
    depths: Sequence[int] | None = None,
    pairs: Iterable[tuple[str, str]] = (),
) -> Answerer:
    """Put untrained walk layers on a T5 or BART that you already hold.

    The model is shared, not copied, and the tokenizer gains two tokens. `pairs`, the questions and
    answers that you will train on, teach the walk which nodes to expect for a question.
    """
    opened = Graph.open(graph)
    walk = Walk(layers=layers, depths=depths)
    return Answerer(Backbone(model, tokenizer), walk, opened, AnswerIndex.of(opened, pairs))
