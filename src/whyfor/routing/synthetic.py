"""Make questions up from a graph's routes and the names of its relations."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from whyfor.routing import templates
from whyfor.routing.examples import MISREAD, RouteExample
from whyfor.routing.grammar import Grammar
from whyfor.routing.schema import Schema, Steps, reverse
from whyfor.routing.topics import OTHER, TOPIC, Masked
from whyfor.routing.vocabulary import GraphVocabulary
from whyfor.text.words import is_stop_word, normalise

_HOPS = (1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)
#: No route goes on after a second hop that reaches this many nodes from each.
_HUB = 50
_LABELS_A_STEP = 20


class QuestionMaker:
    """The `real` examples say which words have a meaning, and whether routes tend to return."""

    def __init__(
        self, schema: Schema, vocabulary: GraphVocabulary, seed: int, real: Sequence[RouteExample]
    ) -> None:
        self._schema = schema
        self._steps, self._random = range(schema.steps), random.Random(seed)
        self.grammar = Grammar(vocabulary, self._random, {w for row in real for w in row.words})
        votes = Counter(row.targets[0][1] for row in real)
        self._returns = votes[True] >= votes[False]
        edges = np.bincount(schema.edge_steps[schema.edge_steps >= 0], minlength=schema.steps)
        self._fan_out = edges / np.maximum([len(schema.sources(step)) for step in self._steps], 1)
        # Few ask by a step that is hard to say, or go on through a hub.
        self._fluency = np.array([1 if self.grammar.is_fluent(s) else 0.3 for s in self._steps])
        weights = np.sqrt(edges / edges.max()).clip(0.3) * self._fluency
        onward = (schema.follows > 0.2) * schema.follows * weights * self._fluency
        self._first = weights.cumsum().tolist()
        self._next = (onward / np.sqrt(self._fan_out.clip(1))).cumsum(1)

    def examples(self, count: int) -> list[RouteExample]:
        makers = (self._one_topic, self._two_topics, self._renamed, self._off_topic, self._misread)
        found: list[RouteExample] = []
        while len(found) < count:
            self.grammar.begin()
            found += self._random.choices(makers, (62, 9, 7, 10, 5))[0]()
        return found[:count]

    def _one_topic(self) -> list[RouteExample]:
        return [self._example(self._route())]

    def _renamed(self) -> list[RouteExample]:
        steps = self._route()
        relation = self.grammar.pick(steps) // 2
        return [self._example(steps, (relation, self.grammar.rename(relation)))]

    def _example(self, steps: Steps, renamed: tuple[int, str] | None = None) -> RouteExample:
        text, others = self.grammar.question(steps)
        returns = None if len(steps) == 1 else self._returns and not others
        return RouteExample(self.grammar.varied(text), ((steps, returns, 1.0),), renamed=renamed)

    def _off_topic(self) -> list[RouteExample]:
        grammar = self.grammar
        steps = self._route()[: grammar.pick((1, 1, 1, 2))]
        grammar.rename(steps[-1] // 2)
        text, _ = grammar.question(steps)
        if grammar.chance(0.3):
            text = grammar.filled(grammar.pick(templates.SMALL_TALK), steps[0], TOPIC)
        return [RouteExample(grammar.varied(text))]

    def _misread(self) -> list[RouteExample]:
        return misreadings(self._example(self._route()), self._random, self.grammar.unrelated)

    def _two_topics(self) -> list[RouteExample]:
        grammar, (one, *_) = self.grammar, self._route()
        other = one if grammar.chance(0.25) else reverse(self._after(one))
        routes: list[Steps] = [(one,), (other,)]
        if grammar.chance(0.15):
            place = grammar.pick((0, 1))
            routes[place] = (reverse(self._after(reverse(routes[place][0]))), *routes[place])
        a, b = (grammar.phrase(r[:-1], x)[0] for r, x in zip(routes, (TOPIC, OTHER), strict=True))
        words = grammar.varied(self._joined(one, a, other, b))
        sides = list(zip((words, swapped(words)), routes, routes[::-1], strict=True))
        found = [RouteExample(masked, ((steps, None, 1.0),)) for masked, steps, _ in sides]
        if grammar.chance(0.4):  # to pass over the other topic is to misread the question
            masked, _, others = grammar.pick(sides)
            place, label = masked.index(OTHER), self._label(others[0])
            unmasked = (*masked[:place], *label, *masked[place + 1 :])
            found.append(RouteExample(unmasked, declined=MISREAD))
        return found

    def _label(self, step: int) -> list[str]:
        """The words of one of the first few nodes that take this step."""
        node = self.grammar.pick(self._schema.sources(step)[:_LABELS_A_STEP].tolist())
        return normalise(self._schema.graph.label(node)).split()[:4]

    def _joined(self, one: int, a: str, other: int, b: str) -> str:
        """A question for the nodes that one step reaches from `a`, and the other from `b`."""
        grammar, draw = self.grammar, self._random.random()
        if one == other and draw < 0.7:
            both = grammar.pick(templates.BOTH).format(a, b)
            return grammar.asked(one, both) + grammar.pick(("", "", "", " in common", " share"))
        forms = templates.REDUCED_CLAUSES if grammar.chance(0.25) else templates.CLAUSES
        second = grammar.worded(forms, other, b)
        if draw < 0.25:
            first = grammar.worded(templates.REDUCED_CLAUSES, one, a)
            asking = grammar.pick(("which", "which", "list", "name the"))
            return f"{asking} {grammar.kind(one)} {first} {second}"
        if draw < 0.37 and a == TOPIC:
            return f"which {a} {grammar.kind(one)} {second}"
        if draw < 0.55 and (first := grammar.which_of(one, a)):
            return f"{first} {second}"
        first = grammar.asked(one, a)
        if grammar.chance(0.5):
            first = f"{grammar.opening(one)} {grammar.worded(templates.CLAUSES, one, a)}"
        if grammar.chance(0.2):
            second, _ = grammar.phrase((other,), b)
        return f"{first} {grammar.pick(templates.JOINTS)} {second}"

    def _route(self) -> Steps:
        steps = self._random.choices(self._steps, cum_weights=self._first)
        for hop in range(1, self.grammar.pick(_HOPS)):
            if hop > 1 and self._fan_out[steps[-1]] > _HUB:
                break
            back = reverse(steps[-1])
            turns = hop == 1 and self.grammar.chance(0.15 * self._fluency[back])
            steps.append(back if turns else self._after(steps[-1]))
        return tuple(steps)

    def _after(self, step: int) -> int:
        sums = self._next[step]
        return int(sums.searchsorted(self._random.random() * sums[-1], "right"))


def swapped(words: Sequence[str]) -> Masked:
    return tuple({TOPIC: OTHER, OTHER: TOPIC}.get(word, word) for word in words)


def misreadings(
    example: RouteExample, chance: random.Random, names: Sequence[str]
) -> list[RouteExample]:
    """A word of the wording is taken for a topic, in place of the real one or beside it."""
    words = list(example.words)
    places = [n for n, word in enumerate(words) if word not in (TOPIC, "'s")]
    content = [n for n in places if not is_stop_word(words[n])]
    if not places or OTHER in words:
        return []
    place = chance.choice(content if content and chance.random() < 0.8 else places)
    if chance.random() < 0.5:
        words[words.index(TOPIC)] = chance.choice(names)
        words[place] = TOPIC
        return [RouteExample(tuple(words), declined=MISREAD)]
    words[place] = OTHER
    return [RouteExample(each, declined=MISREAD) for each in (tuple(words), swapped(words))]
