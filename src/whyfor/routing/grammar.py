"""Put a route into words, differently each time."""

import random
from collections.abc import Collection, Sequence
from typing import TypeVar

from whyfor.routing import templates
from whyfor.routing.names import PREPOSITIONS, Phrasing, Predicate, phrasing, plural
from whyfor.routing.schema import Steps, is_forward, reverse
from whyfor.routing.templates import Forms
from whyfor.routing.topics import OTHER, TOPIC, Masked
from whyfor.routing.vocabulary import GraphVocabulary
from whyfor.text.words import FILLER, lemma

Option = TypeVar("Option")

_FILLER = sorted(FILLER)


class Grammar:
    """Call `begin` before each question. No `known` word is used as having no meaning."""

    def __init__(
        self, vocabulary: GraphVocabulary, chance: random.Random, known: Collection[str]
    ) -> None:
        self._vocabulary, self._random = vocabulary, chance
        self.unrelated = [word for word in vocabulary.unrelated if word not in known] or _FILLER
        self.begin()

    def begin(self) -> None:
        self._renamed: dict[int, Phrasing] = {}
        self._keeps_to_nouns = self.chance(0.35)

    def rename(self, relation: int) -> str:
        """Give it an unrelated name, for this question."""
        word, other = self.pick(self.unrelated), self.pick(self.unrelated)
        name = self.pick([[word]] * 3 + [[word, "by"], [word, "in"], [other, word]])
        self._renamed[relation] = phrasing(name, self._vocabulary.forms)
        return " ".join(part for part in name if part not in PREPOSITIONS)

    def is_fluent(self, step: int) -> bool:
        """Whether English has a short way to say the step."""
        words = self._vocabulary.phrasings[step // 2]
        return bool(_nouns(words, step) or _verbal(words))

    def question(self, steps: Steps) -> tuple[str, bool]:
        """The text, and whether it asks for others than the topic."""
        topic = TOPIC
        if self.chance(0.15):
            topic = f"the {lemma(self.kind(reverse(steps[0])))} {TOPIC}"
        if _turns_back(steps) and self.chance(0.6):
            phrase = self._sharing(steps[0], topic)
            if " that " in phrase and self.chance(0.6):
                return f"{self.opening(steps[1])} {phrase.partition(' that ')[2]}", True
            return self.filled(self.pick(templates.ASKING_FOR), steps[1], topic, p=phrase), True
        inner, others = self.phrase(steps[:-1], topic)
        text = self.asked(steps[-1], inner)
        for opener in (" whose ", " that "):  # a long clause may be put off to the end
            noun, found, clause = inner.partition(opener)
            if found and not text.endswith(inner) and self.chance(0.2):
                return text.replace(inner, noun) + opener + clause, others
        return text, others

    def phrase(self, steps: Steps, topic: str) -> tuple[str, bool]:
        """A noun phrase for the nodes that these steps reach, and whether it means others."""
        if not steps:
            return topic, False
        if _turns_back(steps) and self.chance(0.5):
            return self._sharing(steps[0], topic), True
        (inner, _), step = self.phrase(steps[:-1], topic), steps[-1]
        roles = _nouns(self._phrasing(step), reverse(step))
        if roles and inner == TOPIC and self.chance(0.12):
            return self.filled(templates.BY_ROLE, step, inner, n=self.pick(roles)), False
        forms = templates.PHRASES
        if self._keeps_to_nouns:
            forms = forms._replace(by_noun=templates.PLAIN_NOUNS)
        return self.worded(forms, step, inner), False

    def asked(self, step: int, x: str) -> str:
        if x.endswith(TOPIC) and x.count(" ") < 3 and self.chance(0.06):
            return self.filled(self.pick(templates.BY_KIND), step, x)
        wh = self._vocabulary.wh_words[step]
        if wh in templates.BY_WH and step // 2 not in self._renamed and self.chance(0.1):
            return self.pick(templates.BY_WH[wh]).format(x=x)
        if self.chance(0.65 if self._keeps_to_nouns else 0.25):
            phrase, _ = self.phrase((step,), x)
            return self.filled(self.pick(templates.ASKING_FOR), step, x, p=phrase)
        return self.worded(templates.QUESTIONS, step, x)

    def which_of(self, step: int, x: str) -> str:
        """A start that narrows the step's nodes down, if the step has a noun."""
        if not (nouns := _nouns(self._phrasing(step), step)):
            return ""
        template = self.pick(_unambiguous(templates.WHICH_OF, x))
        return template.format(n=self._numbered(self.pick(nouns)), x=x)

    def opening(self, step: int) -> str:
        return self.pick((f"which {self.kind(step)}", self._wh(step)))

    def worded(self, forms: Forms, step: int, x: str) -> str:
        words = self._phrasing(step)
        nouns, verbal = _nouns(words, step), _verbal(words)
        if nouns and (self._keeps_to_nouns or self.chance(0.3 if verbal else 0.8)):
            template = self.pick(_unambiguous(forms.by_noun, x))
            return self.filled(template, step, x, n=self._numbered(self.pick(nouns)))
        predicate = self.pick(verbal if verbal and self.chance(0.7) else words.predicates)
        is_subject = predicate.head_is_subject != is_forward(step)
        options = forms.as_subject if is_subject else _unambiguous(forms.as_object, x)
        text = self.filled(self.pick(options), step, x, predicate)
        if is_subject and text.endswith(owns := f"{predicate.finite} {x}") and self.chance(0.3):
            noun = predicate.finite.removeprefix("has the ")
            text = text if noun == predicate.finite else text.replace(owns, f"has {x} as {noun}")
        return text

    def _sharing(self, out: int, x: str) -> str:
        """The others that reach the same nodes by this step as the topic does."""
        words, back = self._phrasing(out), reverse(out)
        nouns, own = _nouns(words, out), _nouns(words, back)
        predicate, between = self.pick(words.predicates), self.kind(out)
        if nouns and self.chance(0.6):
            options = templates.SHARING.by_noun
        elif own and self.chance(0.3):
            options, nouns = templates.FELLOWS, own
        elif predicate.head_is_subject == is_forward(out):
            options = templates.SHARING.as_subject
        else:
            options = templates.SHARING.as_object
        noun = self._numbered(self.pick(nouns)) if nouns else between
        return self.filled(self.pick(options), back, x, predicate, n=noun, m=between)

    def filled(
        self, template: str, step: int, x: str, predicate: Predicate | None = None, **slots: str
    ) -> str:
        slots |= {"x": x, "wh": self._wh(step), "in": self.pick(templates.ANY_PREPOSITION)}
        slots["any"] = self.pick(_FILLER if self.chance(0.5) else self.unrelated)
        if "{k}" in template:
            slots["k"] = self.kind(step)
        if "{own}" in template:
            slots["own"] = self.kind(reverse(step))
        if predicate:
            *start, last = predicate.bare.split()
            is_loose = last in PREPOSITIONS
            slots |= vars(predicate) | {"last": last * is_loose}
            slots["short"] = " ".join(start) if is_loose else predicate.bare
            slots["past"] = predicate.finite.removeprefix("is ").removeprefix("was ")
        return template.format(**slots)

    def kind(self, step: int) -> str:
        """A noun for what the step reaches. Often it is a word that the model must pass over."""
        guessed = [] if step // 2 in self._renamed else self._vocabulary.kind_nouns[step]
        pools = [templates.KINDS, self.unrelated, self.unrelated, *[guessed] * 5]
        pools += [_nouns(self._phrasing(step), step)] * 3
        return self._numbered(self.pick(self.pick(list(filter(None, pools)))))

    def varied(self, text: str) -> Masked:
        """With other function words, and now and then a word that adds nothing."""
        found = self.pick(templates.OPENINGS).split() if self.chance(0.06) else []
        for word in text.split():
            found += self.pick(templates.SWAPS.get(word, (word,))).split()
            if self.chance(0.025):
                found.append(self.pick(_FILLER if self.chance(0.7) else self.unrelated))
        return tuple(found)

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self._random.random() * len(options))]

    def chance(self, share: float) -> bool:
        return self._random.random() < share

    def _phrasing(self, step: int) -> Phrasing:
        relation, vocabulary = step // 2, self._vocabulary
        if relation in self._renamed:
            return self._renamed[relation]
        loose, weights = vocabulary.loose_phrasings[relation]
        if loose and self.chance(0.25):
            return self._random.choices(loose, weights)[0]
        near = vocabulary.paraphrases[relation]
        return self.pick(near) if near and self.chance(0.35) else vocabulary.phrasings[relation]

    def _wh(self, step: int) -> str:
        if step // 2 in self._renamed or self.chance(0.1):
            return self.pick(templates.ANY_WH)
        return self._vocabulary.wh_words[step] if self.chance(0.7) else "what"

    def _numbered(self, noun: str) -> str:
        return self.pick((noun, plural(noun), noun if " " in noun else lemma(noun)))


def _turns_back(steps: Steps) -> bool:
    return len(steps) == 2 and steps[1] == reverse(steps[0])


def _nouns(words: Phrasing, step: int) -> list[str]:
    return words.tail_nouns if is_forward(step) else words.head_nouns


def _verbal(words: Phrasing) -> list[Predicate]:
    return [predicate for predicate in words.predicates if " the " not in predicate.finite]


def _unambiguous(options: Sequence[str], x: str) -> Sequence[str]:
    """`the a of B's c` is always read as `the a of (B's c)`, so only a short phrase may modify."""
    if x in (TOPIC, OTHER):
        return options
    barred = ["{x} {n}", "{x} {past}"]
    if not (x.startswith((TOPIC, OTHER)) and " 's " in x):
        barred.append("{x} 's")
    return [template for template in options if not any(part in template for part in barred)]
