"""What a stored model of format 2 learnt: a network that reads a question as a route.

Its pairs were not stored, so its words cannot be taught to a planner. The network is asked as it
was when it was stored, and its route runs as a plan. It yields only to a question that needs more.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.answer import decline
from whyfor.answers.plans.index import Index, members
from whyfor.answers.plans.lexicon import Encode
from whyfor.answers.plans.planner import Decision, Planner, Reading
from whyfor.answers.plans.question import Name, Question, covered
from whyfor.answers.plans.search import Candidate
from whyfor.graph.wording import name_words
from whyfor.text.words import is_stop_word, lemma, normalise

_BEAM, _MOST_RUN = 40, 8
#: The network has a query for each hop of a route of one, two and three hops.
_QUERIES = ((0,), (1, 2), (3, 4, 5))
#: The priors of a question that is off the graph's subject, of a first hop that the topic's type
#: never takes, and of a route that reaches nothing.
_OFF_TOPIC, _MISFIT, _EMPTY = 0.3, 1e-3, 0.1
_ROUTE_STEPS = s.Named | s.Every | s.OfKind | s.Hop | s.Alike | s.Has | s.Match | s.Show
_BEYOND_ROUTES = ("most", "least", "sum", "mean", "not", ">", "<", ">=", "<=")


class _Belief(NamedTuple):
    """What the network makes of one topic."""

    routes: list[tuple[float, s.Links]]
    off_topic: float
    returns: bool


class Router:
    def __init__(self, folder: Path, encode: Encode) -> None:
        learnt = json.loads((folder / "router.json").read_bytes())
        self._weights, self._encode = load_file(folder / "router.safetensors"), encode
        self.relations: list[str] = learnt["relations"]
        self._wording = set(learnt["wording"])
        self.routes = [
            [(self.relations[step // 2], not step % 2) for step in steps]
            for steps, _ in learnt["commonest_routes"]
        ]

    def revised(self, planner: Planner, decision: Decision) -> Decision:
        """The network's reading, unless it has none or the question needs more than a route."""
        question, topics = decision.question, self._topics(decision)
        declined = decline(planner, decision)
        planned = None if declined else decision.readings[0]
        if planned and not all(map(_is_part_of_a_route, planned.candidate.plan.steps)):
            return decision
        if not 0 < len(topics) <= 2 or self._is_beyond(question, topics):
            return decision
        readings, off_topic = self._readings(planner, question, topics)
        routes = [
            s.route_of(own.candidate.plan.steps) for own in (*decision.readings[:1], *readings[:1])
        ]
        if declined and declined.cause == "missing_fact" and routes[:1] == routes[1:]:
            return decision  # Both read it so, and no other route may answer for the missing fact.
        if not readings or not (reading := _chosen(readings, off_topic)):
            return decision
        last = s.route_of(reading.candidate.plan.steps)[-1]
        if "how many" in question.text.lower() and not planner.index.is_numeric(last):
            return decision  # A route can reach a population, but cannot count.
        if planned and planned.agrees_with(reading):  # The plan says which words each step has.
            reading = replace(planned, probability=reading.probability)
        return Decision(question, [reading], confidence=reading.probability, is_sure=True)

    def _topics(self, decision: Decision) -> list[Name]:
        """The likeliest name, and any others with a word that questions were not seen to have."""
        question, moves = decision.question, (own.candidate.moves for own in decision.readings)
        first = next((move.name.mask for move in next(moves, ()) if move.name), 0)

        def odds(name: Name) -> float:
            words = question.words[name.first : name.last + 1]
            new = sum(self._is_new(question, place) for place in members(name.mask))
            # In `which states border texas`, pairs may have used both names. The plan then decides.
            is_planned = name.mask == first
            return len(words) + 3 * (new + sum(word.is_name for word in words)) + is_planned / 2

        def is_common(name: Name) -> bool:
            return name.mention.text.startswith("the ") or question.lower(name.first - 1) == "the"

        marked = sum(word.is_name << place for place, word in enumerate(question.words))
        found: list[Name] = []
        for name in sorted(question.names, key=odds, reverse=True):
            # Beside a name with capitals, `the story` is no name, though a node be called so.
            is_plain = marked & covered(found) and not marked & name.mask and is_common(name)
            is_meant = not found or (odds(name) > name.mask.bit_count() + 1 and not is_plain)
            if is_meant and not name.mask & covered(found):
                found.append(name)
        return found if all(name.mention.nodes for name in found) else []

    def _is_new(self, question: Question, place: int) -> bool:
        word = question.words[place]
        is_slight = word.light == "frame" or is_stop_word(word.lower)
        return not is_slight and word.lower not in self._wording

    def _is_beyond(self, question: Question, topics: Sequence[Name]) -> bool:
        """Whether a route would answer an easier question, such as of pain for `chest pain`."""
        named = covered(topics)
        new = sum(1 << n for n in members(question.content & ~named) if self._is_new(question, n))
        for own in (own for own in question.operators if not own.mask & named):
            is_choice = len(topics) > 1 and (own.role == "whether" or own.phrase == "or")
            is_new = not self._wording.issuperset(map(question.lower, members(own.mask)))
            if is_choice or (is_new and own.role in _BEYOND_ROUTES):
                return True
        if covered(question.numbers) & new:
            return True
        before = (question.lower(place - 1) for place in members(new))
        return bool(new & named >> 1) or not {"which", "'s"}.isdisjoint(before)

    def _readings(
        self, planner: Planner, question: Question, topics: Sequence[Name]
    ) -> tuple[list[Reading], float]:
        """Likeliest first, and the weight of the question's being off the graph's subject."""
        beliefs = [self._belief(planner.index, question, topic, topics) for topic in topics]
        start = s.Named(topics[0].mention.nodes, beliefs[0].returns)
        words = [tuple(members(topic.mask)) for topic in topics]
        new = members(question.content & ~covered(topics))
        skipped = [place for place in new if self._is_new(question, place)]
        weighed = [
            (math.prod(chance for chance, _ in each), [links for _, links in each])
            for each in product(*(belief.routes for belief in beliefs))
        ]
        readings = []
        for chance, (links, *others) in sorted(weighed, reverse=True)[:_MOST_RUN]:
            tests = [s.Match(s.Measure(s.reverse(own)), topics[1].mention.nodes) for own in others]
            # It learnt `spouse` as one way, so the other way is tried only if that fails.
            for as_written in (True, False):
                hops = [s.Hop(link, as_written) for link in links]
                plan = s.Plan((start, *hops, *tests), (words[0], *[()] * len(links), *words[1:]))
                reading = Reading(Candidate(plan, 0, (), (), skipped), chance, planner.run(plan))
                if reading.has_answer:
                    break
            readings.append(reading)
        return readings, beliefs[0].off_topic

    def _belief(
        self, index: Index, question: Question, topic: Name, topics: Sequence[Name]
    ) -> _Belief:
        forms, steps, returns = self._scores(question, topic, topics)
        numbers = {relation.name: n for n, relation in enumerate(index.relations)}
        known = [
            (2 * own + way, 2 * numbers[relation] + way)
            for own, relation in enumerate(self.relations)
            for way in (0, 1)
            if 2 * numbers.get(relation, -1) in index.sources
        ]
        start = 0
        for node in topic.mention.nodes:
            for link in index.links_from(node):
                start |= index.types_of(node) | index.sources[link] & index.values
        routes = []
        for hops, queries in enumerate(_QUERIES):
            beam: list[tuple[float, s.Links, s.Types]] = [(1.0, (), -1)]
            for query in queries:
                longer = [
                    (chance * float(steps[query, own]), (*links, link), end)
                    for chance, links, types in beam
                    for own, link in known
                    if (end := index.after(link, types))
                ]
                beam = sorted(longer, reverse=True)[:_BEAM]
            total = sum(chance for chance, _, _ in beam) if hops else 1
            for chance, links, _ in beam:
                fit = 1 if index.sources[links[0]] & start else _MISFIT
                routes.append((float(forms[hops]) * fit * chance / (total or 1), links))
        off_topic = _OFF_TOPIC * float(forms[len(_QUERIES)])
        return _Belief(sorted(routes, reverse=True)[:_MOST_RUN], off_topic, returns)

    def _scores(
        self, question: Question, topic: Name, topics: Sequence[Name]
    ) -> tuple[np.ndarray, np.ndarray, bool]:
        """The chances of each length of route and of each query's step, and whether it returns."""
        weights, named = self._weights, covered(topics)
        marks = {name.first: 1 if name is topic else 2 for name in topics}
        read = {
            place: word.lower
            for place, word in enumerate(question.words)
            if place in marks
            or (not named >> place & 1 and (normalise(word.text) or word.lower == "'s"))
        }
        for place in [n for n in read if read[n] == "grand" and n + 1 in read][::-1]:
            read[place] += read.pop(place + 1)  # The network knows `grandson` as one word.
        markers = np.array([marks.get(place, 0) for place in read])
        words = self._meanings(list(read.values())) * (markers == 0)[:, None]
        cosines = words @ self._meanings(list(map(_gist, self.relations))).T
        levels = (cosines.max(1, keepdims=True) - [0, 0.3, 0.6]).clip(0)
        states = self._linear("project", words * 8) + self._linear("nearness", levels * 2)
        states += weights["markers.weight"][markers]
        for layer in (0, 2):
            context = np.c_[self._lstm(layer, states), self._lstm(layer + 1, states[::-1])[::-1]]
            states = states + 2 * context
        attention = _softmax(self._linear("queries", states), 0).T
        pooled = attention @ states
        steps = 12 * weights["sharpness"] * (attention @ cosines)[..., None]
        steps = steps + np.einsum("qw,rdw->qrd", pooled, weights["learnt"])
        steps += self._linear("direction", pooled)[:, None]
        hidden = self._linear("form.0", context.max(0) * 2)
        errors = np.array([math.erf(own / 2**0.5) for own in hidden])
        *forms, returns = self._linear("form.2", hidden * (1 + errors) / 2)
        return _softmax(np.array(forms), 0), _softmax(steps.reshape(len(steps), -1), 1), returns > 0

    def _linear(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{layer}.weight"].T + self._weights[f"{layer}.bias"]

    def _lstm(self, layer: int, inputs: np.ndarray) -> np.ndarray:
        of_input, of_state, *biases = (
            self._weights[f"layers.{layer}.{part}_l0"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = np.zeros(of_state.shape[1])
        states = []
        for row in inputs @ of_input.T + sum(biases):
            enter, forget, new, leave = np.split(row + of_state @ state, 4)
            cell = _sigmoid(forget) * cell + _sigmoid(enter) * np.tanh(new)
            states.append(state := _sigmoid(leave) * np.tanh(cell))
        return np.array(states)

    def _meanings(self, texts: Sequence[str]) -> np.ndarray:
        both = self._encode(
            [*texts, *(text if " " in text else lemma(text) or text for text in texts)]
        )
        return _unit(_unit(both[: len(texts)] + 2 * both[len(texts) :]) - self._weights["centre"])


def _chosen(readings: Sequence[Reading], off_topic: float) -> Reading | None:
    """The likeliest. Only if the network is in doubt does one that reaches nothing yield."""
    best, every = readings[0], sum(own.probability for own in readings)
    is_short = len(best.candidate.plan.steps) == 2
    if not best.has_answer and best.probability <= every * (0.5 if is_short else 0.9):
        near = (own for own in readings if own.probability > 0.02 * best.probability)
        best = next((own for own in near if own.has_answer), best)
    weights = [own.probability * (1 if own.has_answer else _EMPTY) for own in readings]
    agreed = sum(own for own, each in zip(weights, readings, strict=True) if each.agrees_with(best))
    total = sum(weights) + off_topic
    if off_topic >= total / 2 or agreed < total * (0.4 if is_short else 0.1):
        return None
    return replace(best, probability=agreed / total)


def _is_part_of_a_route(step: s.Step) -> bool:
    if isinstance(step, s.Show):
        return not step.measure.aggregate
    return isinstance(step, _ROUTE_STEPS) and getattr(step, "join", "and") == "and"


def _softmax(scores: np.ndarray, axis: int) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis, keepdims=True))
    return odds / odds.sum(axis, keepdims=True)


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(scores / 2)) / 2


def _gist(relation: str) -> str:
    words = name_words(relation)
    return " ".join(word for word in words if not is_stop_word(word)) or " ".join(words)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
