"""What a stored model of format 2 learnt: a network that reads a question as a route.

Its pairs were not stored, so its words cannot be taught to a planner. It is asked instead, and a
route that it is sure of runs as a plan.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, expit, softmax

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.declining import names_only
from whyfor.answers.plans.lexicon import Encode
from whyfor.answers.plans.planner import Decision, Planner, Reading
from whyfor.answers.plans.question import Name, Question
from whyfor.answers.plans.search import Candidate
from whyfor.graph.wording import name_words
from whyfor.text.words import is_stop_word, lemma, normalise

_SURE, _BEAM = 0.5, 10
#: The network has a query for each hop of a route of one, two and three hops.
_QUERIES = ((0,), (1, 2), (3, 4, 5))
_ROUTE_STEPS = s.Named | s.Every | s.OfKind | s.Hop | s.Alike | s.Show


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
        """The router's reading, unless the question needs more than a route or has new words."""
        question, best = decision.question, next(iter(decision.readings), None)
        names = [move.name for move in best.candidate.moves if move.name] if best else []
        names = names or [name for name in question.names if name.mention.nodes][:1]
        if len(names) != 1 or any(
            question.lower(n) not in self._wording for n in decision.unexplained
        ):
            return decision
        if best and not all(map(_is_part_of_a_route, best.candidate.plan.steps)):
            return decision
        probability, links = self._likeliest(planner, question, names[0])
        if probability < _SURE:
            return decision
        steps: tuple[s.Step, ...] = (s.Named(names[0].mention.nodes), *map(s.Hop, links))
        words = (tuple(range(names[0].first, names[0].last + 1)), *[()] * len(links))
        plan = s.Plan(steps, words)
        reading = Reading(Candidate(plan, 0, (), (), ()), probability, planner.run(plan))
        # A route may return to its topic, and a plan that never left it is no account of that.
        if best and not names_only(decision) and set(best.cells) == set(reading.cells):
            reading = replace(best, probability=probability)
        return Decision(question, [reading], confidence=probability)

    def _likeliest(self, planner: Planner, question: Question, name: Name) -> tuple[float, s.Links]:
        index = planner.index
        forms, steps = self._scores(question, name)
        numbers = {relation.name: n for n, relation in enumerate(index.relations)}
        known = [
            (2 * own + way, 2 * numbers[relation] + way)
            for own, relation in enumerate(self.relations)
            for way in (0, 1)
            if 2 * numbers.get(relation, -1) in index.sources
        ]
        start = 0
        for node in name.mention.nodes:
            for link in index.links_from(node):
                start |= index.types_of(node) | index.sources[link] & index.values
        found: list[tuple[float, s.Links]] = []
        for hops, queries in enumerate(_QUERIES):
            beam: list[tuple[float, s.Links, s.Types]] = [(1.0, (), start)]
            for query in queries:
                longer = [
                    (chance * steps[query, own], (*links, link), end)
                    for chance, links, types in beam
                    for own, link in known
                    if (end := index.after(link, types))
                ]
                beam = sorted(longer, reverse=True)[:_BEAM]
            total = sum(chance for chance, _, _ in beam)
            # One hop that the topic's type lacks must not hand its chance to another.
            total = max(total, 1e-30 if hops else 0.02)
            found += [(float(forms[hops] * chance / total), links) for chance, links, _ in beam]
        return max(found, default=(0.0, ()))

    def _scores(self, question: Question, name: Name) -> tuple[np.ndarray, np.ndarray]:
        """The chance of each length of route, and of each step for each of the queries."""
        weights = self._weights
        masked = [
            "" if place == name.first else word.lower
            for place, word in enumerate(question.words)
            if not name.first < place <= name.last and (normalise(word.text) or word.lower == "'s")
        ]
        is_topic = np.array([not word for word in masked])
        words = self._meanings([word or "it" for word in masked]) * ~is_topic[:, None]
        cosines = words @ self._meanings(list(map(_gist, self.relations))).T
        levels = (cosines.max(1, keepdims=True) - [0, 0.3, 0.6]).clip(0)
        states = self._linear("project", words * 8) + self._linear("nearness", levels * 2)
        states += weights["markers.weight"][is_topic.astype(int)]
        for layer in (0, 2):
            context = np.c_[self._lstm(layer, states), self._lstm(layer + 1, states[::-1])[::-1]]
            states = states + 2 * context
        attention = softmax(self._linear("queries", states), 0).T
        pooled = attention @ states
        steps = 12 * weights["sharpness"] * (attention @ cosines)[..., None]
        steps = steps + np.einsum("qw,rdw->qrd", pooled, weights["learnt"])
        steps += self._linear("direction", pooled)[:, None]
        hidden = self._linear("form.0", context.max(0) * 2)
        forms = self._linear("form.2", hidden * (1 + erf(hidden / 2**0.5)) / 2)
        return softmax(forms[:-1]), softmax(steps.reshape(len(steps), -1), 1)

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
            cell = expit(forget) * cell + expit(enter) * np.tanh(new)
            states.append(state := expit(leave) * np.tanh(cell))
        return np.array(states)

    def _meanings(self, texts: Sequence[str]) -> np.ndarray:
        both = self._encode(
            [*texts, *(text if " " in text else lemma(text) or text for text in texts)]
        )
        return _unit(_unit(both[: len(texts)] + 2 * both[len(texts) :]) - self._weights["centre"])


def _is_part_of_a_route(step: s.Step) -> bool:
    if isinstance(step, s.Show):
        return not step.measure.aggregate
    return isinstance(step, _ROUTE_STEPS | s.Match)


def _gist(relation: str) -> str:
    words = name_words(relation)
    return " ".join(word for word in words if not is_stop_word(word)) or " ".join(words)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
