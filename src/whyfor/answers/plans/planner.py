"""From a question to its best plan, what that gives, and how far to trust it."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.answer_moves import answer_moves
from whyfor.answers.plans.filter_moves import filter_moves
from whyfor.answers.plans.index import Index, TooManyEdges
from whyfor.answers.plans.lexicon import Lexicon
from whyfor.answers.plans.moves import Parts
from whyfor.answers.plans.naming import namings
from whyfor.answers.plans.node_moves import node_moves
from whyfor.answers.plans.question import Question, covered
from whyfor.answers.plans.running import PlanOutcome, run
from whyfor.answers.plans.search import BEAM, Candidate, Search
from whyfor.answers.plans.vocabulary import Glossary
from whyfor.answers.plans.weights import Weights
from whyfor.graph.store import Graph
from whyfor.text.words import lemma

#: It is part of the keys of cached work. Raise it when a question may get another answer.
VERSION = 1
#: Only so many of the likeliest plans are run, and none that is less likely than this.
_MOST_RUN, _NEGLIGIBLE = 10, 0.01


@dataclass(frozen=True)
class Reading:
    """One way to read a question. Its outcome is `None` if a hop was too wide to take."""

    candidate: Candidate
    probability: float
    outcome: PlanOutcome | None

    @cached_property
    def given(self) -> frozenset[str]:
        return frozenset(self.cells)

    @property
    def cells(self) -> list[str]:
        return self.outcome.cells if self.outcome else []


@dataclass(frozen=True)
class Decision:
    question: Question
    #: Likeliest first. Only the first may answer, whatever it finds.
    readings: Sequence[Reading]
    #: The places of the words of substance that the first leaves out.
    unexplained: Sequence[int] = ()
    #: What its confidence is reckoned from.
    signs: Sequence[str] = ()
    confidence: float = 0.0


class Planner:
    """Threads may share it."""

    def __init__(self, graph: Graph, lexicon: Lexicon, weights: Weights) -> None:
        self.graph, self.lexicon, self.weights = graph, lexicon, weights
        self.index = Index(graph)
        self.vocabulary = Glossary(self.index, lexicon)

    def with_weights(self, weights: Weights) -> "Planner":
        other = copy.copy(self)
        other.weights = weights
        return other

    def read(self, text: str) -> Question:
        return Question(text, self.graph, self.lexicon)

    def candidates(self, question: Question, guess: int = 0) -> list[Candidate]:
        """The words in the mask `guess` may name anything, and the search is then wider."""
        named = namings(question, self.vocabulary, self.weights.meanings, guess)
        parts, limits = Parts(question, self.vocabulary, named), self.weights.thresholds
        moves = [*node_moves(parts), *filter_moves(parts, limits), *answer_moves(parts)]
        return Search(parts, moves, self.weights.ranking).candidates(BEAM * (2 if guess else 1))

    def run(self, plan: s.Plan, most_nodes: float = math.inf) -> PlanOutcome | None:
        try:
            return run(self.index, plan, most_nodes)
        except TooManyEdges:
            return None

    def decide(self, text: str) -> Decision:
        question = self.read(text)
        return self.decide_among(question, self.candidates(question))

    def decide_among(self, question: Question, candidates: Sequence[Candidate]) -> Decision:
        if not candidates:
            return Decision(question, [], self._unexplained(question, range(len(question.words))))
        odds = [math.exp(candidate.score - candidates[0].score) for candidate in candidates]
        readings = [
            Reading(candidate, own / sum(odds), self.run(candidate.plan))
            for candidate, own in zip(candidates[:_MOST_RUN], odds, strict=False)
            if own >= _NEGLIGIBLE
        ]
        signs = self._signs(question, readings)
        logit = sum(self.weights.confidence.get(sign, 0.0) for sign in signs)
        unexplained = self._unexplained(question, candidates[0].skipped)
        return Decision(question, readings, unexplained, signs, 1 / (1 + math.exp(-logit)))

    def _unexplained(self, question: Question, skipped: Sequence[int]) -> list[int]:
        quoted = covered(question.quotes)

        def is_of_substance(place: int) -> bool:
            word = question.words[place]
            if not (word.text[0].isalnum() or word.text[0] in "<>" or word.text == "!="):
                return False
            if quoted >> place & 1 or (word.is_name and word.light != "frame"):
                return True
            is_light = word.light and not question.is_asked(place)
            return not is_light and word.lemma not in self.weights.skippable

        return list(filter(is_of_substance, skipped))

    def _signs(self, question: Question, readings: Sequence[Reading]) -> list[str]:
        best = readings[0]
        agreed = sum(own.probability for own in readings if own.given == best.given)
        signs = ["always", *(f"agreed {level}" for level in _AGREEMENT if agreed > level)]
        # A rival that leaves a word out, or finds nothing, casts less doubt than one that does not.
        sound = [
            o for o in readings if o.cells and not self._unexplained(question, o.candidate.skipped)
        ]
        doubt = sum(own.probability for own in sound if own.given != best.given)
        signs += [
            f"unrivalled {level}" for level in _AGREEMENT if agreed > level * (agreed + doubt)
        ]
        signs += [feature for feature in best.candidate.features if feature.startswith(_TELLING)]
        head = best.candidate.moves[-1].span.last
        is_plural = lemma(question.lower(head)) != question.lower(head)
        many = best.outcome is not None and len(best.outcome.rows) > 1
        signs.append(f"rows {many} {is_plural} {question.lower(1) == 'is'}")
        signs += ["zero"] * (best.cells == ["0"])
        return signs


_AGREEMENT = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
#: The features of a plan that bear on whether it is right, and not only on its rank.
_TELLING = (
    *("match c", "match none", "unsaid vaguely", "unsaid head", "read False", "silent hop", "echo"),
    *("skip link", "skip thing", "skip frame term", "skip a label", "own column", "revisits"),
    *("move or", "move exceed", "move not", "top count", "having", "each", "ends", "answer"),
    "~",
)
