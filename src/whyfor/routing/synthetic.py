"""Make questions up from a graph's routes and the names of its relations."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from whyfor.routing.examples import MISREAD, RouteExample
from whyfor.routing.names import PREPOSITIONS, Phrasing, Predicate, phrasing, plural
from whyfor.routing.schema import Schema, Steps, is_forward, reverse
from whyfor.routing.topics import OTHER, TOPIC
from whyfor.routing.vocabulary import GraphVocabulary
from whyfor.text.words import FILLER, lemma

# {x} is what a step starts from, {k} the kind of node that it reaches, and {n} the relation's noun.
_NOUN_PHRASES = (
    *["the {n} of {x}"] * 4,
    *["{x} 's {n}"] * 3,
    *("the {n} {in} {x}", "{x} {n}", "the {k} that is the {n} of {x}", "the {n} that {x} has"),
)
_SUBJECT_PHRASES = (
    *["the {k} that {finite} {x}", "the {k} {reduced} {x}"] * 2,
    "those {reduced} {x}",
)
_OBJECT_PHRASES = (
    "the {k} that {x} {finite}",
    "the {k} {x} {finite}",
    "{x} {past} {k}",
    "{x} {past} {k}",
    "what {x} {finite}",
)
_ASKING_FOR = (
    *["{wh} is {p}"] * 4,
    *(
        "{p}",
        "{p}",
        "{p} is {wh}",
        "name {p}",
        "list {p}",
        "tell me {p}",
        "give me {p}",
        "show {p}",
    ),
    *("find {p}", "which {k} is {p}", "what is the name of {p}", "i want to know {p}"),
    *("{wh} counts as {p}", "how many of {p} are there", "what is {p} called"),
)
_NOUN_QUESTIONS = (
    *("which {n} does {x} have", "which {n} is {x}", "which {n} is {x} {in}", "{x} has which {n}"),
    *("{in} which {n} is {x}", "{x} is {in} which {n}", "which {n} does {x} {any} {in}"),
    *(
        "what sort of {n} is {any} {in} {x}",
        "for {x} {wh} is the {n}",
        "which {n} is {x} known for",
    ),
)
_SUBJECT_QUESTIONS = (
    "{wh} {finite} {x}",
    "{wh} {finite} {x}",
    "which {k} {finite} {x}",
    "which {k} {finite} {x}",
)
_OBJECT_QUESTIONS = (
    *["{wh} {auxiliary} {x} {bare}", "which {k} {auxiliary} {x} {bare}"] * 2,
    *("{x} {finite} {wh}", "{x} {finite} which {k}", "{last} which {k} {auxiliary} {x} {short}"),
    *("{wh} {auxiliary} {x} {short}", "{wh} {auxiliary} {x} {short}"),
)
# Two steps, out and back: {m} is the kind of node in between.
_SHARING = (
    *("the {k} with the same {n} as {x}", "the {k} that share {n} with {x}"),
    *("the {k} that have {n} in common with {x}", "the {k} that have the same {n} as {x}"),
    *("the {k} whose {n} is also the {n} of {x}", "the other {k} of the {n} of {x}"),
    *("the {k} {in} the {n} of {x}", "the {k} {in} the same {n} {in} {x}"),
)
_SHARING_SUBJECT = (
    "the {k} that {finite} the same {m} as {x}",
    "the {k} that {finite} {m} together with {x}",
    "the {k} that {finite} with {x}",
    "the {k} {reduced} {m} along with {x}",
)
_SHARING_OBJECT = (
    "the {k} whose {n} also {finite} {x}",
    "the other {k} that the {n} of {x} {finite}",
)
_FELLOWS = ("the fellow {n} of {x}", "the co {n} of {x}", "the other {n} of the {m} of {x}")
_SWAPS = {
    "is": ("is", "is", "are", "was", "were", "'s"), "was": ("was", "were", "is", "are"),
    "which": ("which", "what"), "that": ("that", "that", "which", "who"), "does": ("does", "do", "did"),
    "has": ("has", "have", "had"), "the": (*["the"] * 9, "", "", "a", "all the", "some"),
    "of": (*["of"] * 12, "for", "in"), "who": (*["who"] * 9, "whom", "which person"), "sort": ("sort", "kind", "type"),
}  # fmt: skip
_OPENINGS = ("please", "can you tell me", "do you know", "could you say", "so", "i wonder")
_KINDS = ("thing", "one", "item", "entry")
_SMALL_TALK = (
    *("what is {x}", "tell me a {any} {in} {x}", "why is {x} {any}", "how do i {any} {x}"),
    *("is {x} {any}", "how {any} is {x}", "how much does {x} {any}", "should i {any} {x}"),
    *("how many {any} does {x} have", "{x}", "what is the {any} like {in} {x}", "do you {any} {x}"),
)
_FILLER = sorted(FILLER)


class QuestionMaker:
    """No word of the `real` questions is taught as having no meaning."""

    def __init__(
        self, schema: Schema, vocabulary: GraphVocabulary, seed: int, real: Sequence[RouteExample]
    ) -> None:
        known = {word for row in real for word in row.words}
        votes = Counter(row.targets[0][1] for row in real)
        #: Whether a route may return to its topic where the wording does not say.
        self._returns = votes[True] >= votes[False]
        self._schema, self._vocabulary, self._random = schema, vocabulary, random.Random(seed)
        self.unrelated = sorted(set(vocabulary.unrelated) - known) or _FILLER
        #: Of the question in the making: relations under other names, and whether it keeps to nouns.
        self._replaced: dict[int, Phrasing] = {}
        self._plain = False
        # A route seldom goes on through a hub: few ask about all who share someone's country.
        sizes = [len(schema.sources(step)) for step in range(schema.steps)]
        edges = np.bincount(schema.edge_steps[schema.edge_steps >= 0], minlength=schema.steps)
        self._fan_out = edges / np.maximum(sizes, 1)
        # Nor does it often take a step for which English has no short way.
        fluent = np.array([1 if self._is_fluent(step) else 0.3 for step in range(schema.steps)])
        self._weights = np.sqrt(edges / edges.max()).clip(0.3) * fluent
        likely = (schema.follows > 0.2) * schema.follows * self._weights * fluent
        self._next = (likely / np.sqrt(self._fan_out.clip(1))).cumsum(1).tolist()

    def _is_fluent(self, step: int) -> bool:
        words = self._vocabulary.phrasings[step // 2]
        return bool(self._nouns(words, step) or _verbal(words))

    def examples(self, count: int) -> list[RouteExample]:
        kinds = {
            self._one_topic: 62,
            self._two_topics: 7,
            self._renamed: 8,
            self._off_topic: 9,
            self._misread: 7,
        }
        found: list[RouteExample] = []
        while len(found) < count:
            self._replaced, self._plain = {}, self._chance(0.4)
            found += self._random.choices(list(kinds), list(kinds.values()))[0]()
        return found[:count]

    def _one_topic(self) -> list[RouteExample]:
        steps = self._route()
        text, returns = self._question(steps, self._topic(steps[0], TOPIC))
        return [RouteExample(self._varied(text), ((steps, returns, 1.0),))]

    def _renamed(self) -> list[RouteExample]:
        steps = self._route()
        name = self._invent(relation := self._pick(steps) // 2)
        text, returns = self._question(steps, TOPIC)
        return [
            RouteExample(self._varied(text), ((steps, returns, 1.0),), renamed=(relation, name))
        ]

    def _off_topic(self) -> list[RouteExample]:
        steps = self._route()[: self._pick((1, 1, 1, 2))]
        self._invent(steps[-1] // 2)
        text, _ = self._question(steps, self._topic(steps[0], TOPIC))
        if self._chance(0.3):
            text = self._filled(self._pick(_SMALL_TALK), steps[0], TOPIC)
        return [RouteExample(self._varied(text))]

    def _misread(self) -> list[RouteExample]:
        """A word of the wording is taken for a topic, in place of the real one or beside it."""
        example = self._one_topic()[0]
        return misreadings(example, self._random, self.unrelated)

    def _two_topics(self) -> list[RouteExample]:
        one = self._route(1)[-1]
        other = one if self._chance(0.25) else reverse(self._after(one))
        routes = [(one,), (other,)]
        if self._chance(0.15):
            place = self._pick((0, 1))
            routes[place] = (reverse(self._after(reverse(routes[place][0]))), *routes[place])
        a, b = (self._phrase(r[:-1], x)[0] for r, x in zip(routes, (TOPIC, OTHER), strict=True))
        kind, choice = self._kind(one), self._random.random()
        if one == other and choice < 0.7:
            both = self._pick(("both {} and {}", "{} and {}", "{} as well as {}")).format(a, b)
            text = self._asked(one, both) + self._pick(("", "", "", " in common", " together"))
        elif choice < 0.2:
            text = (
                f"{self._pick(('which', 'list', 'name the'))} {kind} {self._clause(one, a, True)} "
            )
            text += self._clause(other, b, self._chance(0.4))
        elif choice < 0.3 and len(routes[0]) == 1:
            text = f"which {a} {kind} {self._clause(other, b)}"
        else:
            opening = self._asked(one, a)
            if self._chance(0.5):
                opening = f"{self._pick((f'which {kind}', self._wh(one)))} {self._clause(one, a)}"
            joint = self._pick(("and", "and", "and", "and also", "and that", "but also"))
            second = self._pick(
                (*[self._clause(other, b, self._chance(0.2))] * 4, self._phrase((other,), b)[0])
            )
            text = f"{opening} {joint} {second}"
        words = self._varied(text)
        return [
            RouteExample(masked, ((steps, None, 1.0),))
            for masked, steps in zip((words, swapped(words)), routes, strict=True)
        ]

    def _route(self, hops: int = 0) -> Steps:
        steps = self._random.choices(range(self._schema.steps), self._weights)
        for _ in range(1, hops or self._pick((1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3))):
            if self._fan_out[steps[-1]] > 50 and len(steps) > 1:
                break
            back = (
                self._chance(0.15 if self._is_fluent(reverse(steps[-1])) else 0.05)
                and len(steps) == 1
            )
            steps.append(reverse(steps[-1]) if back else self._after(steps[-1]))
        return tuple(steps)

    def _after(self, step: int) -> int:
        return self._random.choices(range(self._schema.steps), cum_weights=self._next[step])[0]

    def _question(self, steps: Steps, topic: str) -> tuple[str, bool | None]:
        """The text, and whether its wording lets the route return to the topic."""
        if len(steps) == 2 and steps[1] == reverse(steps[0]) and self._chance(0.6):
            phrase = self._sharing(steps[0], topic)
            if " that " in phrase and self._chance(0.6):
                opening = self._pick((f"which {self._kind(steps[1])}", self._wh(steps[1])))
                return f"{opening} {phrase.partition(' that ')[2]}", False
            return self._filled(self._pick(_ASKING_FOR), steps[1], topic, p=phrase), False
        inner, returns = self._phrase(steps[:-1], topic)
        if returns is None and len(steps) > 1:
            returns = self._returns
        text = self._asked(steps[-1], inner)
        # A long relative clause may be put off to the end.
        for opener in (" whose ", " that "):
            noun, found, clause = inner.partition(opener)
            if found and not text.endswith(inner) and self._chance(0.2):
                return text.replace(inner, noun) + opener + clause, returns
        return text, returns

    def _phrase(self, steps: Steps, topic: str) -> tuple[str, bool | None]:
        """A noun phrase for the nodes that these steps reach."""
        if not steps:
            return topic, None
        if len(steps) == 2 and steps[1] == reverse(steps[0]) and self._chance(0.5):
            return self._sharing(steps[0], topic), False
        inner, _ = self._phrase(steps[:-1], topic)
        roles = self._nouns(self._phrasing(steps[-1]), reverse(steps[-1]))
        if roles and inner == TOPIC and self._chance(0.12):
            return self._filled(
                "the {k} {in} the {n} {x}", steps[-1], inner, n=self._pick(roles)
            ), None
        return self._worded(
            steps[-1], inner, _NOUN_PHRASES, _SUBJECT_PHRASES, _OBJECT_PHRASES
        ), None

    def _asked(self, step: int, x: str) -> str:
        if self._chance(0.65 if self._plain else 0.25):
            phrase = self._phrase((step,), x)[0]
            return self._filled(self._pick(_ASKING_FOR), step, x, p=phrase)
        if x == TOPIC and not is_forward(step) and self._chance(0.08):  # the kinds alone tell
            return self._filled(
                self._pick(("which {k} is {in} {x}", "{x} {k}", "list the {k} {in} {x}")), step, x
            )
        by_noun = (*_NOUN_QUESTIONS, *["{wh} is the {n} of {x}", "{wh} is {x} 's {n}"] * 3)
        return self._worded(step, x, by_noun, _SUBJECT_QUESTIONS, _OBJECT_QUESTIONS)

    def _clause(self, step: int, x: str, reduced: bool = False) -> str:
        """What is said of the nodes that the step reaches."""
        if reduced:
            return self._worded(
                step, x, ("that is the {n} of {x}",), ("{reduced} {x}",), ("that {x} {finite}",)
            )
        as_object = (
            "{auxiliary} {x} {bare}",
            "{auxiliary} {x} {bare}",
            "{x} {bare}",
            "{x} {finite}",
        )
        return self._worded(
            step, x, ("is the {n} of {x}", "is {x} 's {n}"), ("{finite} {x}",), as_object
        )

    def _sharing(self, out: int, x: str) -> str:
        """The others that reach the same nodes by this step as the topic does."""
        words, back = self._phrasing(out), reverse(out)
        shared, own = self._nouns(words, out), self._nouns(words, back)
        predicate = self._pick(words.predicates)
        between = self._kind(out)
        if shared and self._chance(0.55):
            template = self._pick(_SHARING)
        elif own and self._chance(0.3):
            template, shared = self._pick(_FELLOWS), own
        elif predicate.head_is_subject == is_forward(out):
            template = self._pick(_SHARING_SUBJECT)
        else:
            template = self._pick(_SHARING_OBJECT)
        noun = self._numbered(self._pick(shared)) if shared else between
        return self._filled(template, back, x, predicate, n=noun, m=between)

    def _worded(
        self,
        step: int,
        x: str,
        by_noun: Sequence[str],
        as_subject: Sequence[str],
        as_object: Sequence[str],
    ) -> str:
        words = self._phrasing(step)
        nouns = self._nouns(words, step)
        verbal = _verbal(words)
        if nouns and (self._plain or self._chance(0.3 if verbal else 0.8)):
            return self._filled(
                self._pick(
                    _fitting(
                        by_noun[:7] if self._plain and by_noun is _NOUN_PHRASES else by_noun, x
                    )
                ),
                step,
                x,
                n=self._numbered(self._pick(nouns)),
            )
        predicate = self._pick(verbal if verbal and self._chance(0.7) else words.predicates)
        if predicate.head_is_subject != is_forward(step):
            template = self._pick(as_subject)
        else:
            template = self._pick(_fitting(as_object, x))
        return self._filled(template, step, x, predicate)

    def _filled(
        self, template: str, step: int, x: str, predicate: Predicate | None = None, **slots: str
    ) -> str:
        slots |= {"x": x, "k": self._kind(step), "wh": self._wh(step)}
        slots["in"] = self._pick(
            ("in", "in", "in", "for", "of", "from", "on", "under", "to", "at", "by")
        )
        slots["any"] = self._pick(_FILLER if self._chance(0.5) else self.unrelated)
        if predicate:
            *start, last = predicate.bare.split()
            ends_loose = last in PREPOSITIONS
            slots |= vars(predicate) | {"last": last * ends_loose}
            slots["short"] = " ".join(start) if ends_loose else predicate.bare
            slots["past"] = predicate.finite.removeprefix("is ").removeprefix("was ")
        return template.format(**slots)

    def _phrasing(self, step: int) -> Phrasing:
        relation, vocabulary = step // 2, self._vocabulary
        if relation in self._replaced:
            return self._replaced[relation]
        others, (nouns, weights) = (
            vocabulary.paraphrases[relation],
            vocabulary.loose_nouns[relation],
        )
        if nouns and vocabulary.phrasings[relation].tail_nouns and self._chance(0.25):
            return phrasing(["has", self._random.choices(nouns, weights)[0]], vocabulary.forms)
        return (
            self._pick(others) if others and self._chance(0.35) else vocabulary.phrasings[relation]
        )

    def _invent(self, relation: int) -> str:
        word = self._pick(self.unrelated)
        name = self._pick(
            ([word], [word], [word], [word, "by"], [word, "in"], [self._pick(self.unrelated), word])
        )
        self._replaced[relation] = phrasing(name, self._vocabulary.forms)
        return " ".join(part for part in name if part not in PREPOSITIONS)

    def _nouns(self, words: Phrasing, step: int) -> list[str]:
        return words.tail_nouns if is_forward(step) else words.head_nouns

    def _kind(self, step: int) -> str:
        named = self._nouns(self._phrasing(step), step)
        guessed = self._vocabulary.kind_nouns[step] if step // 2 not in self._replaced else []
        pools = [(_KINDS, 1), (self.unrelated, 1), (guessed, 5), (named, 3)]
        pool = self._random.choices(*zip(*((p, w) for p, w in pools if p), strict=True))[0]
        return self._numbered(self._pick(pool))

    def _wh(self, step: int) -> str:
        if step // 2 in self._replaced or self._chance(0.1):
            return self._pick(("what", "what", "what", "who", "who", "where", "when", "how"))
        return self._pick((*[self._vocabulary.wh_words[step]] * 2, "what"))

    def _topic(self, step: int, marker: str) -> str:
        return f"the {lemma(self._kind(reverse(step)))} {marker}" if self._chance(0.15) else marker

    def _numbered(self, noun: str) -> str:
        return self._pick((noun, plural(noun), noun if " " in noun else lemma(noun)))

    def _varied(self, text: str) -> tuple[str, ...]:
        """With other function words, and now and then a word that adds nothing."""
        found = self._pick(_OPENINGS).split() if self._chance(0.06) else []
        for word in text.split():
            found += self._pick(_SWAPS[word]).split() if word in _SWAPS else [word]
            if self._chance(0.025):
                found.append(self._pick(_FILLER if self._chance(0.7) else self.unrelated))
        return tuple(found)

    def _pick(self, options):  # type: ignore[no-untyped-def]
        return options[int(self._random.random() * len(options))]

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def _verbal(words: Phrasing) -> list[Predicate]:
    return [predicate for predicate in words.predicates if " the " not in predicate.finite]


def _fitting(templates: Sequence[str], x: str) -> Sequence[str]:
    """`the a of B's c` is always read as `the a of (B's c)`, so only a short phrase may modify."""
    if x in (TOPIC, OTHER):
        return templates
    barred = ("{x} {n}", "{x} {past}") + ("{x} 's",) * (
        not x.startswith((TOPIC, OTHER)) or " 's " not in x
    )
    return [template for template in templates if not any(part in template for part in barred)]


def swapped(words: Sequence[str]) -> tuple[str, ...]:
    return tuple({TOPIC: OTHER, OTHER: TOPIC}.get(word, word) for word in words)


def misreadings(
    example: RouteExample, chance: random.Random, names: Sequence[str]
) -> list[RouteExample]:
    from whyfor.text.words import is_stop_word

    words = list(example.words)
    places = [n for n, word in enumerate(words) if word not in (TOPIC, OTHER, "'s")]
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
