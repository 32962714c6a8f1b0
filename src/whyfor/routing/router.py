"""A trained model that answers with nodes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from whyfor.answering.answer_result import Answer
from whyfor.answering.finder import Finder, Via, refuse_text_options
from whyfor.core.progress import tracked
from whyfor.graph.store import Graph
from whyfor.routing.choosing import Belief, RouteDecision, decide
from whyfor.routing.lexicon import Lexicon
from whyfor.routing.names import name_words
from whyfor.routing.network import RouteScorer, RouteTask
from whyfor.routing.record import answer_record
from whyfor.routing.schema import Schema
from whyfor.routing.topics import LinkedQuestion, Masked

_QUESTIONS_A_PASS = 128


@dataclass(frozen=True)
class Learnt:
    """What training leaves beside the scorer's weights."""

    relations: list[str]
    #: The words that questions used outside their topics.
    wording: list[str]
    #: Steps, and whether they may return to the topic. Only a rival in `evaluate` reads them.
    commonest_routes: Sequence[tuple[Sequence[int], bool]]
    #: The slope and intercept that turn the log odds of an answer into those of its being right.
    calibration: Sequence[float] = (1.0, 0.0)


class Router(Finder):
    """What `whyfor.load` gives for a model that answers with nodes. Threads may share it."""

    name = "model"
    graph: Graph

    def __init__(self, scorer: RouteScorer, lexicon: Lexicon, learnt: Learnt, graph: Graph) -> None:
        self.scorer, self.lexicon, self.learnt, self.graph = scorer, lexicon, learnt, graph
        self.schema = Schema(graph, learnt.relations)
        own = scorer.for_relations(learnt.relations, self.schema.relations)
        self._task = RouteTask(own, lexicon, self.schema).eval()
        named = (word for relation in self.schema.relations for word in name_words(relation))
        self._wording = {*learnt.wording, *named}
        self._elsewhere: Router | None = None

    def __repr__(self) -> str:
        return f"<Router over {len(self.schema.relations):,} relations of {self.graph.path}>"

    def on_graph(self, graph: Graph) -> "Router":
        """The same model over other nodes, edges or relations."""
        for known in (self, self._elsewhere):
            if known and known.graph.fingerprint == graph.fingerprint:
                return known
        self._elsewhere = found = Router(self.scorer, self.lexicon, self.learnt, graph)
        return found

    def linked(self, text: str) -> LinkedQuestion:
        return LinkedQuestion(text, self.graph, self._wording)

    def signature(self) -> str:
        return f"graph:{self.graph.fingerprint[:7]}"

    def answer(
        self, questions: Sequence[str], via: Via | None = None, ablate: bool = False
    ) -> list[Answer]:
        refuse_text_options({"ablate": ablate or None})
        return self.find(questions, via)

    def find(self, texts: Sequence[str], via: Via | None = None) -> list[Answer]:
        refuse_text_options({"via": via})
        found = []
        starts = range(0, len(texts), _QUESTIONS_A_PASS)
        for start in tracked(starts, "Answering") if len(starts) > 1 else starts:
            questions = [self.linked(text) for text in texts[start : start + _QUESTIONS_A_PASS]]
            for question, decision in zip(questions, self.decisions(questions), strict=True):
                record = answer_record(self.schema, question, decision)
                record["confidence"] = self._calibrated(record)
                record["unknown_tokens"] = self.lexicon.is_unknown(" ".join(question.plain))
                found.append(Answer.of(record))
        return found

    def decisions(self, questions: Sequence[LinkedQuestion]) -> list[RouteDecision | None]:
        """`None` for a question that names nothing."""
        masked = [{each: q.masked(each) for each in q.readings()} for q in questions]
        texts = sorted({text for own in masked for both in own.values() for text in both})
        beliefs = dict(zip(texts, self._beliefs(texts), strict=True))
        return [
            decide(self.schema, question, {r: [beliefs[t] for t in own[r]] for r in own})
            if own
            else None
            for question, own in zip(questions, masked, strict=True)
        ]

    @torch.no_grad()
    def _beliefs(self, texts: Sequence[Masked]) -> list[Belief]:
        if not texts:
            return []
        scores = self._task.scores(texts)
        returns = (scores.returns > 0).tolist()
        return list(map(Belief, scores.forms.numpy(), scores.steps.numpy(), returns))

    def _calibrated(self, record: dict[str, Any]) -> float:
        if not record["answers"]:
            return 0.0
        slope, intercept = self.learnt.calibration
        return round(1 / (1 + math.exp(-slope * logit(record["confidence"]) - intercept)), 4)


def logit(probability: float) -> float:
    held = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(held / (1 - held))
