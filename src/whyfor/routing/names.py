"""Read a relation's name as English: the nouns and predicates that can stand for it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from whyfor.text.words import is_stop_word, lemma, normalise

PREPOSITIONS = ("of", "in", "by", "to", "with", "for", "from", "on", "at", "as", "into", "about")
_AUXILIARIES = ("has", "have", "had", "is", "are", "was", "were", "a", "an", "the")
_NO_NOUN = ("ly", "al", "ic", "ed", "ing", "ive", "ble", "ful", "ish", "ian", "ese")
_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def name_words(relation: str) -> list[str]:
    """`ex:hasSideEffect`, `/drug/side_effect` and `HAS-SIDE-EFFECT` end in `side`, `effect`."""
    last = re.split(r"[/#:.](?=\S)", relation.rstrip("/"))[-1]
    return normalise(_CAMEL.sub(" ", last)).split() or [relation.casefold()]


def gist(relation: str) -> str:
    """The words that carry the name's meaning."""
    found = name_words(relation)
    return " ".join(word for word in found if not is_stop_word(word)) or " ".join(found)


@dataclass(frozen=True)
class Predicate:
    """`A supplies B` has the forms `supplies`, `does` … `supply`, and `supplying`."""

    head_is_subject: bool
    finite: str
    auxiliary: str
    bare: str
    reduced: str


@dataclass
class Phrasing:
    """Ways to speak of one relation. With no tagger, a name is read every way that it can be."""

    #: The tail is the head's …, and the head is the tail's …
    tail_nouns: list[str] = field(default_factory=list)
    head_nouns: list[str] = field(default_factory=list)
    predicates: list[Predicate] = field(default_factory=list)


class Inflections:
    """The forms of words, as far as a vocabulary holds them, or else by the regular rules."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self.words = set(vocabulary)
        self._forms: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self.words):
            self._forms[lemma(word)].append(word)

    def pasts(self, verb: str) -> list[str]:
        found = [w for w in self._forms.get(verb, ()) if w != verb and not w.endswith(("s", "ing"))]
        return found or [verb.removesuffix("e") + "ed"]

    def gerund(self, verb: str) -> str:
        found = (word for word in self._forms.get(verb, ()) if word.endswith("ing"))
        return next(found, verb.removesuffix("e") + "ing")

    def is_verb(self, word: str) -> bool:
        return any(w != word and w.endswith(("ing", "ed")) for w in self._forms.get(word, ()))

    def has_plural(self, word: str) -> bool:
        """Or may have: a vocabulary lacks the plurals of rarer nouns."""
        return plural(word) in self.words or not (self.is_verb(word) or word.endswith(_NO_NOUN))

    def agents(self, verb: str) -> list[str]:
        """`supply` gives `supplier`."""
        stems = (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
        found = [stem + end for stem in stems for end in ("er", "or") if stem + end in self.words]
        return found or [stems[0] + "er"]

    def verb_of(self, noun: str) -> str | None:
        """`supplier` gives `supply`."""
        stem = noun[:-2]
        verbs = (stem, stem + "e", stem[:-1], stem[:-1] + "y") if len(stem) > 2 else ()
        return next((v for v in verbs if self.is_verb(v) and noun in self.agents(v)), None)


def plural(phrase: str) -> str:
    if phrase.endswith(("s", "x", "ch", "sh")):
        return phrase if phrase.endswith("s") else phrase + "es"
    return phrase[:-1] + "ies" if re.search("[^aeiou]y$", phrase) else phrase + "s"


def is_past(word: str) -> bool:
    return word.endswith("ed") or (lemma(word) != word and word.endswith(("n", "t", "de", "ld")))


def phrasing(name: Sequence[str], forms: Inflections) -> Phrasing:
    found, whole = Phrasing(), " ".join(name)
    words = list(name)
    while len(words) > 1 and words[0] in _AUXILIARIES:
        words.pop(0)
    owned = name[0] in ("has", "have", "had")
    if len(words) > 1 and words[0] in PREPOSITIONS:
        found.predicates += _states(" ".join(words), True)
        words, owned = words[1:], True
    first, rest, phrase = words[0], " ".join(words[1:]), " ".join(words)
    verb = lemma(first)
    if words[-1] in PREPOSITIONS or is_stop_word(words[-1]):
        if first.endswith("s") and forms.is_verb(verb) and name[0] == first:
            found.predicates += _actions(verb, rest, True, forms)
        else:
            found.predicates += _states(phrase, True)
        if is_past(first) and rest == "by":
            found.predicates += _actions(verb, "", False, forms)
            found.tail_nouns += forms.agents(verb)
        elif is_past(first):
            found.predicates += _actions(verb, rest, True, forms)
            found.predicates += _states(first, True)
        elif words[-1] == "of" and len(words) > 1:
            found.head_nouns.append(" ".join(words[:-1]))
            found.predicates += _ownings(" ".join(words[:-1]), False)
        return found
    acts = not owned and (is_past(first) or (first.endswith("s") and forms.is_verb(verb)))
    if acts:
        found.predicates += [*_actions(verb, "", True, forms), *_actions(verb, rest, True, forms)]
        if rest or is_past(first):
            found.predicates += _actions(verb, "in", False, forms)[:2]
            found.predicates += _states(f"{forms.pasts(verb)[0]} by", True)[:1] * bool(rest)
        else:
            found.predicates += _states(f"{forms.pasts(verb)[-1]} by", False)
            found.head_nouns += [agent for agent in forms.agents(verb) if agent in forms.words]
    elif name[0] in ("is", "are", "was", "were"):
        found.predicates += _states(whole.partition(" ")[2], True)
    for noun in _shortenings(words[1:] if acts and rest else words):
        found.tail_nouns.append(noun)
        found.predicates += _ownings(noun, True)
    for word in [] if acts and not rest else words[acts:]:
        if done := forms.verb_of(lemma(word)):
            found.predicates += _actions(done, "", False, forms)
            found.predicates += _actions(done, "in", False, forms)[:2]
            found.predicates += _states(f"{forms.pasts(done)[-1]} by", True)
        elif len(words) > 1 and forms.is_verb(word):
            found.predicates += _states(f"{forms.pasts(word)[-1]} in", True)
            found.predicates += _actions(word, "in", True, forms)[:1]
    return found


def verb_phrasing(verb: str, head_is_subject: bool, forms: Inflections) -> Phrasing:
    passive = _states(f"{forms.pasts(verb)[0]} by", not head_is_subject)
    return Phrasing(predicates=_actions(verb, "", head_is_subject, forms) + passive)


def _shortenings(words: Sequence[str]) -> Iterator[str]:
    """`country of origin` is also `origin country`, and `origin`."""
    phrase = " ".join(words)
    yield from (phrase, phrase)
    if len(words) == 3 and words[1] in PREPOSITIONS:
        yield from (f"{words[2]} {words[0]}", words[2])
    elif len(words) > 1:
        yield words[-1]


def _states(phrase: str, head: bool) -> list[Predicate]:
    return [Predicate(head, f"{be} {phrase}", be, phrase, phrase) for be in ("is", "was")]


def _actions(verb: str, rest: str, head: bool, forms: Inflections) -> list[Predicate]:
    tenses = [(past, "did") for past in forms.pasts(verb)[-2:]] + [(plural(verb), "does")]
    bare, reduced = f"{verb} {rest}", f"{forms.gerund(verb)} {rest}"
    return [Predicate(head, f"{form} {rest}", do, bare, reduced) for form, do in tenses[::-1]]


def _ownings(noun: str, head: bool) -> list[Predicate]:
    return [
        Predicate(head, f"has the {noun}", "does", f"have as {noun}", f"with the {noun}"),
        Predicate(not head, f"is the {noun} of", "is", f"the {noun} of", f"being the {noun} of"),
    ]
