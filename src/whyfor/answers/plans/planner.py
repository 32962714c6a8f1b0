"""From a question to its best plan, what that gives, and how far to trust it."""

import copy
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NotRequired, TypedDict

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import Index, TooManyEdges
from whyfor.answers.plans.lexicon import Lexicon
from whyfor.answers.plans.moves import Parts, node_moves
from whyfor.answers.plans.namings import namings
from whyfor.answers.plans.operator_moves import Threshold, answer_moves, filter_moves
from whyfor.answers.plans.question import Question, covered
from whyfor.answers.plans.running import PlanOutcome, run
from whyfor.answers.plans.search import BEAM, Candidate, Search
from whyfor.answers.plans.vocabulary import Glossary
from whyfor.graph.store import Graph

#: A feature that starts so is about one graph: `~word~relation`. None of those is shipped.
OWN = "~"
#: A sign of confidence that starts so is no feature of the plan, but says how it fared.
SIGN = "!"
#: A word is tried as a name for a term if their feature weighs this much.
LEAST_LEARNT = 0.5
#: It is part of the keys of cached work. Raise it when a question may get another answer.
VERSION = 3
#: Only so many of the likeliest plans are run, and none that is less likely than this.
_MOST_RUN, _NEGLIGIBLE = 10, 0.01
#: The features by which a plan guesses at a word, or does without one.
_GUESSES = (
    "match c",
    "match none",
    "skip kind",
    "unsaid vaguely",
    "skip link",
    "skip thing",
    "read False",
)
_LOOSE = ("match c3", "match c4", "match c5")
#: The sign of a plan that rests on loose matches alone, as `hamsters` is for `breed`.
ALL_GUESSED = "all guessed"
_AGREEMENT = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)


class Changes(TypedDict):
    """What a model stores. Its weights are added to the shipped ones, which a release may refit."""

    ranking: dict[str, float]
    confidence: dict[str, float]
    least_confidence: NotRequired[float]
    skippable: list[str]
    thresholds: list[dict[str, Any]]


@dataclass(frozen=True)
class Weights:
    #: Of the features that rank plans, and of those that say whether the best one is right.
    ranking: dict[str, float]
    confidence: dict[str, float] = field(default_factory=dict)
    #: A plan answers if it is at least this likely to be right.
    least_confidence: float = 0.0
    #: Words that right plans were seen to leave out.
    skippable: list[str] = field(default_factory=list)
    thresholds: list[Threshold] = field(default_factory=list)
    credit: str = ""

    @cached_property
    def meanings(self) -> dict[str, list[str]]:
        """For each word, the terms that pairs showed it to name."""
        found: dict[str, list[str]] = {}
        for feature, weight in self.ranking.items():
            if feature.startswith(OWN) and weight >= LEAST_LEARNT:
                _, word, term = feature.split(OWN, 2)
                if word != "skip":
                    found.setdefault(word, []).append(term)
        return found

    def confidence_of(self, signs: Iterable[str]) -> float:
        return 1 / (1 + math.exp(-sum(self.confidence.get(sign, 0.0) for sign in signs)))

    def changes(self, start: "Weights") -> Changes:
        return {
            "ranking": _summed(self.ranking, start.ranking, -1),
            "confidence": _summed(self.confidence, start.confidence, -1),
            "least_confidence": self.least_confidence,
            "skippable": self.skippable,
            "thresholds": list(map(asdict, self.thresholds)),
        }

    def updated(self, changes: Changes) -> "Weights":
        return Weights(
            _summed(self.ranking, changes["ranking"]),
            _summed(self.confidence, changes["confidence"]),
            changes.get("least_confidence", self.least_confidence),
            changes["skippable"],
            [Threshold(**own) for own in changes["thresholds"]],
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=0, sort_keys=True, ensure_ascii=False) + "\n"


def _summed(first: dict[str, float], second: dict[str, float], sign: int = 1) -> dict[str, float]:
    sums = {name: first.get(name, 0) + sign * second.get(name, 0) for name in first | second}
    return {name: round(weight, 2) for name, weight in sums.items() if round(weight, 2)}


@cache
def shipped() -> Weights:
    return Weights(**json.loads(files(__package__).joinpath("weights.json").read_bytes()))


@dataclass(frozen=True)
class Reading:
    """One way to read a question. Its outcome is `None` if a hop was too wide to take."""

    candidate: Candidate
    probability: float
    outcome: PlanOutcome | None

    @property
    def has_answer(self) -> bool:
        return bool(self.outcome and self.outcome.size)

    def agrees_with(self, other: "Reading") -> bool:
        if self.outcome and other.outcome and self.has_answer and other.has_answer:
            return self.outcome.is_like(other.outcome)
        return self.has_answer == other.has_answer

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
    #: Whether that is enough to answer on.
    is_sure: bool = False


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

    def run(self, plan: s.Plan) -> PlanOutcome | None:
        try:
            return run(self.index, plan)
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
        unexplained = self._unexplained(question, candidates[0].skipped)
        confidence = self.weights.confidence_of(signs)
        is_sure = confidence >= self.weights.least_confidence
        return Decision(question, readings, unexplained, signs, confidence, is_sure)

    def _unexplained(self, question: Question, skipped: Sequence[int]) -> list[int]:
        quoted, needed = covered(question.quotes), self.vocabulary.needed(question)

        def is_of_substance(place: int) -> bool:
            word = question.words[place]
            if not (word.text[0].isalnum() or word.text[0] in "<>" or word.text == "!="):
                return False
            if quoted >> place & 1 or (word.is_name and word.light != "frame"):
                return True
            is_light = word.light and not needed >> place & 1
            return not is_light and word.lemma not in self.weights.skippable

        return list(filter(is_of_substance, skipped))

    def _signs(self, question: Question, readings: Sequence[Reading]) -> list[str]:
        """Those of the best plan's lead, of its weakest move and of what it found."""
        best, weight = readings[0], self.weights.ranking.get
        agreed = sum(own.probability for own in readings if own.agrees_with(best))
        signs = [f"always {self.index.is_tables}"]
        signs += [f"agreed {level}" for level in _AGREEMENT if agreed > level]
        # A rival that leaves a word out, or finds nothing, casts less doubt than one that does not.
        doubt = sum(
            own.probability
            for own in readings
            if own.has_answer
            and not own.agrees_with(best)
            and not self._unexplained(question, own.candidate.skipped)
        )
        signs += [f"unrivalled {at}" for at in _AGREEMENT if agreed > at * (agreed + doubt)]
        weakest = min(sum(weight(f, 0.0) for f in move.features) for move in best.candidate.moves)
        signs += [f"weakest move {level}" for level in (-2, -1, 0, 1) if weakest > level]
        signs += [own for own in best.candidate.features if own.startswith(_GUESSES)]
        anchors = [own for own in best.candidate.features if own.startswith(("match ", "name "))]
        signs += [ALL_GUESSED] * (bool(anchors) and all(own.startswith(_LOOSE) for own in anchors))
        if best.outcome:
            signs += _outcome_signs(question, best.candidate, best.outcome)
        return [*(SIGN + sign for sign in signs), *best.candidate.features]


def _outcome_signs(question: Question, candidate: Candidate, outcome: PlanOutcome) -> list[str]:
    steps, sizes = candidate.plan.steps, [len(stage.nodes) for stage in outcome.stages]
    head = question.words[candidate.moves[-1].span.last]
    rows, is_ranked = min(outcome.size, 3), any(isinstance(own, s.Top) for own in steps)
    signs = [f"rows {rows > 1} {head.lemma != head.lower} {question.lower(1) == 'is'}"]
    signs.append(f"rows {rows} {is_ranked}")
    for step, before, after in zip(steps[1:], sizes, sizes[1:], strict=False):
        if isinstance(step, s.Filter | s.Top) and before == after:
            signs.append(f"idle {type(step).__name__}")
    if rows == 1 and outcome.cells == ["0"]:
        signs.append("zero")
    return signs
