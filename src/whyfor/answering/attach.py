"""`whyfor.attach`."""

from collections.abc import Iterable, Sequence
from typing import Any

from whyfor.answering.answer_index import AnswerIndex
from whyfor.answering.config import Walk
from whyfor.answering.model import Answerer
from whyfor.core.options import PathName
from whyfor.graph.store import Graph
from whyfor.models.backbones import Backbone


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
