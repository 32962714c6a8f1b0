"""The finder that answers with a plan, on a bare graph or from a model's folder."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from whyfor.answers.answer import Answer
from whyfor.answers.finder import Finder, Via, refuse_text_options
from whyfor.answers.folders import (
    NodeManifest,
    named_graph,
    read_manifest,
    read_trained_on,
    reading_model,
)
from whyfor.answers.meaning import Meaning
from whyfor.answers.plans import steps as s
from whyfor.answers.plans.answer import written
from whyfor.answers.plans.lexicon import Lexicon
from whyfor.answers.plans.planner import VERSION, Decision, Planner, Weights, shipped
from whyfor.answers.plans.question import covered
from whyfor.answers.plans.routers import Router
from whyfor.core.cache import fingerprint
from whyfor.core.progress import tracked
from whyfor.graph.store import Graph

_MOST_HOPS, _MOST_ROUTES, _MOST_NODES = 3, 200, 5_000
#: Each relation's name, and whether it is followed forward.
Route = Sequence[tuple[str, bool]]
WEIGHTS, ENCODER_FOLDER = "weights.json", "encoder"
#: With only these words beside a name, a question asks for all that is known of it.
_ABOUT = ("what", "who", "be", "a", "an", "the", "tell", "me", "i", "about", "do", "you", "know")
_FEW_QUESTIONS = 100
#: A question that opens so wants an explanation, unless a plan finds a node that is one.
_EXPLAINING = ("why", "explain", "describe")


def rival_answers(
    planner: Planner, text: str, span: Sequence[int] | None, usual: Sequence[Route]
) -> dict[str, list[str]]:
    """What the `commonest` of the `usual` routes reaches, and the nearest by `cosine`.

    They start from the name at `span` of the question, or else from its longest name.
    """
    mentions = [own for own in planner.graph.matcher.mentions(text) if own.nodes]
    if not mentions:
        return {"commonest": [], "cosine": []}
    topic = next(
        (own for own in mentions if span and [own.start, own.end] == list(span)), mentions[0]
    )
    index = planner.index
    routes = {
        tuple((index.relations[link >> 1].name, not link & 1) for link in links): links
        for links in _existing(planner, np.array(topic.nodes))
    }

    def reached(links: s.Links) -> list[str]:
        outcome = planner.run(s.Plan((s.Named(topic.nodes), *map(s.Hop, links)), ()))
        return outcome.cells if outcome else []

    known = (routes.get(tuple((name, forward) for name, forward in route)) for route in usual)
    found = {"commonest": next(filter(None, map(reached, filter(None, known))), []), "cosine": []}
    if every := list(routes.values()):
        names = [" ".join(index.relations[link >> 1].words for link in links) for links in every]
        asked, *vectors = planner.lexicon.vectors(
            [f"{text[: topic.start]}it{text[topic.end :]}", *names]
        )
        found["cosine"] = reached(every[int((vectors @ asked).round(5).argmax())])
    return found


def _existing(planner: Planner, topic: np.ndarray) -> Iterator[s.Links]:
    index = planner.index
    links = [link for relation in index.used for link in index.directions(relation)]
    level: list[tuple[s.Links, np.ndarray]] = [((), topic)]
    for _ in range(_MOST_HOPS):
        level = [
            ((*route, link), np.unique(ends)[:_MOST_NODES])
            for route, nodes in level
            for link in links
            if len(ends := index.follow(link, nodes)[1])
        ][:_MOST_ROUTES]
        yield from (route for route, _ in level)


@dataclass(frozen=True)
class Knowledge:
    """All that a plan finder has beside its graph."""

    meaning: Meaning
    weights: Weights
    trained_on: Collection[str] = ()
    #: The commonest routes of its pairs, for a rival in `evaluate`.
    routes: Sequence[Route] = ()
    #: Of a stored model of format 2.
    router: Router | None = None

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.meaning.vectors, self.meaning.cached_vectors)


class PlanFinder(Finder):
    """What `whyfor.load` gives for a model that answers with nodes. Threads may share it."""

    graph: Graph

    def __init__(self, graph: Graph, knowledge: Knowledge, name: str = "plans") -> None:
        self.graph, self.knowledge, self.name = graph, knowledge, name
        self.trained_on = knowledge.trained_on
        self._elsewhere: PlanFinder | None = None

    @classmethod
    def untrained(cls, graph: Graph, meaning: Meaning) -> "PlanFinder":
        return cls(graph, Knowledge(meaning, shipped()))

    @classmethod
    def load(cls, folder: Path, graph: Graph | None = None) -> "PlanFinder":
        manifest = read_manifest(folder)
        assert isinstance(manifest, NodeManifest)
        graph = graph or named_graph(folder, manifest.graph)
        with reading_model(folder):
            if manifest.encoder is None:  # format 2
                meaning = Meaning(folder, "cpu")
                router = Router(folder, meaning.vectors)
                learnt = shipped(), read_trained_on(folder), router.routes, router
                return cls(graph, Knowledge(meaning, *learnt), folder.resolve().name)
            own = folder / ENCODER_FOLDER
            meaning = Meaning(own if own.is_dir() else manifest.encoder, "cpu")
            weights = shipped().updated(json.loads((folder / WEIGHTS).read_bytes()))
            knowledge = Knowledge(meaning, weights, read_trained_on(folder), manifest.routes)
        return cls(graph, knowledge, folder.resolve().name)

    def __repr__(self) -> str:
        return f"<PlanFinder over {len(self.graph.relations):,} relations of {self.graph.path}>"

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.graph, self.knowledge.lexicon, self.knowledge.weights)

    def on_graph(self, graph: Graph) -> "PlanFinder":
        """The same model over other nodes, edges or relations."""
        for known in (self, self._elsewhere):
            if known and known.graph.fingerprint == graph.fingerprint:
                return known
        self._elsewhere = found = PlanFinder(graph, self.knowledge, self.name)
        return found

    def signature(self) -> str:
        learnt = fingerprint(
            [VERSION, self.knowledge.weights.to_json(), self.knowledge.meaning.revision]
        )
        return f"model:{self.name}@{learnt[:7]}|graph:{self.graph.fingerprint[:7]}"

    def find(self, questions: Sequence[str], via: Via | None = None) -> list[Answer]:
        refuse_text_options({"via": via})
        asked = tracked(questions, "Answering") if len(questions) > _FEW_QUESTIONS else questions
        return [written(self.planner, self._decide(question)) for question in asked]

    def answer(
        self, questions: Sequence[str], via: Via | None = None, ablate: bool = False
    ) -> list[Answer]:
        refuse_text_options({"ablate": ablate or None})
        return self.find(questions, via)

    def attempt(self, question: str) -> Answer | None:
        """`None` for a question that asks for no node or value, such as why something is so."""
        decision = self._decide(question)
        answer, read = written(self.planner, decision), decision.question
        wants_a_way = read.lower(0) == "how" and read.cue(1) not in ("word", "thing")
        names = covered(name for name in read.names if name.mention.nodes)
        rest = {word.lemma for n, word in enumerate(read.words) if not names >> n & 1}
        is_about_a_name = bool(names) and all(word in _ABOUT or not word.isalpha() for word in rest)
        wants_words = wants_a_way or read.lower(0) in _EXPLAINING or is_about_a_name
        return None if wants_a_way or (wants_words and not answer.answers) else answer

    def rivals(self, answer: Answer) -> dict[str, list[str]]:
        """What the `commonest` route and the nearest by `cosine` reach from the answer's topic."""
        span = answer.topics[0].span if answer.topics else None
        return rival_answers(self.planner, answer.question, span, self.knowledge.routes)

    def _decide(self, question: str) -> Decision:
        decision, router = self.planner.decide(question), self.knowledge.router
        return router.revised(self.planner, decision) if router else decision
