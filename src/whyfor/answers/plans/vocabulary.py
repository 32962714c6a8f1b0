"""The names of one graph's kinds and relations, and how near a word is to each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, lru_cache, reduce
from operator import or_

import numpy as np
from rapidfuzz.distance import Prefix

from whyfor.answers.plans.index import Index, members
from whyfor.answers.plans.lexicon import SYNONYM, Lexicon, examples
from whyfor.answers.plans.question import Question, covered
from whyfor.answers.plans.steps import Link, Links, Types
from whyfor.graph.wording import name_words
from whyfor.text.words import is_common_word, is_stop_word, lemma

_KEY_WORDS = ("id", "code", "key", "number", "no")
_LABEL_WORDS = ("name", "title", "label", "description", "details")
_MOST_UNNAMED_TYPES, _LABELS_READ = 60, 8
#: The cosine from which two nouns for people who do something name the same end of a verb.
_SAME_ROLE = 0.5
_DOERS = ("er", "or", "ent", "ant")
PREPOSITIONS = ("in", "on", "at", "to", "for", "from", "by", "with", "of", "through", "into", "as")


class Closeness(IntEnum):
    """How a word matches a word of a name, best first. The last are cosines, in tenths."""

    same = 0
    stem = 1
    short = 2
    asks = 3
    synonym = 4
    c6 = 5
    c5 = 6
    c4 = 7
    c3 = 8
    none = 9

    @property
    def is_strong(self) -> bool:
        return self <= Closeness.c6


@dataclass(frozen=True, eq=False)
class Term:
    """Something in the graph that words can name: a kind, or a relation."""

    #: The name under which a model stores what it learnt of this term.
    key: str
    words: tuple[str, ...]
    #: A kind's own types, or those of the nodes that have the relation.
    types: Types
    kind: str = ""
    #: One link, but for a foreign key's own cell, which is a link further.
    links: Links = ()
    #: Of a table's column, the words of the table's name.
    owner: tuple[str, ...] = ()

    @cached_property
    def verb(self) -> str:
        """Its verb, if it is a verb with at most a preposition: `work` of `works_for`."""
        first, *rest = self.words
        is_verb = lemma(first) != first and "by" not in rest and {*rest} <= {*PREPOSITIONS}
        return lemma(first) if is_verb and self.links and not self.owner else ""

    @cached_property
    def head_nouns(self) -> list[str]:
        """What the relation's head is to its tail: `owner` for `owns`, `parent` for `parent_of`."""
        if verb := self.verb:
            roots = (re.sub("(?<=[^aeo])y$", "i", verb.removesuffix("e")), verb + verb[-1])
            found = filter(is_common_word, (root + end for root in roots for end in _DOERS))
            return [*found, *[verb] * (verb in examples().subjects)]
        nouns = [word for word in self.words if not is_stop_word(word)]
        is_role = self.words[-1] == "of" and self.links and not self.owner
        return nouns if is_role and nouns == list(map(lemma, nouns)) else []


class Glossary:
    def __init__(self, index: Index, lexicon: Lexicon) -> None:
        self.index, self.lexicon = index, lexicon
        kinds = [(kind, types) for kind, types in index.kind_types.items() if types]
        self.terms = [Term(f"kind {kind}", _words(kind), types, kind) for kind, types in kinds]
        self.kind_words = {word for term in self.terms for word in term.words}
        self.terms += [term for relation in index.used for term in self._terms_of(relation)]
        self.keys = {term.key for term in self.terms}
        #: The relations, and those of them whose numbers measure something.
        self.relations = [term for term in self.terms if len(term.links) == 1]
        self.quantities = [
            term
            for term in self.relations
            if index.is_numeric(term.links[0]) and index.relations[term.links[0] >> 1].role != "key"
        ]
        self.terms_with: dict[str, list[Term]] = {}
        for term in self.terms:
            for word in dict.fromkeys(term.words):
                self.terms_with.setdefault(word, []).append(term)
        self._verbs: dict[str, list[Term]] = {}
        for term in self.relations:
            if term.verb and term.head_nouns:
                self._verbs.setdefault(term.verb, []).append(term)
        self._lemmas = [lemma(word) for word in self.terms_with]
        doers = (doer for term in self.relations for doer in term.head_nouns)
        lexicon.read_names([*self.terms_with, *self._lemmas, *doers])
        self._vectors = lexicon.vectors(self.terms_with), lexicon.vectors(self._lemmas)
        # These caches belong to one graph, and go when it does.
        self.levels = lru_cache(maxsize=20_000)(self._levels)
        self.cells, self.fits = cache(self._cells), cache(self._fits)
        self._description = cache(self._describe)

    def best_level(self, word: str, term: Term) -> Closeness:
        levels = self.levels(word, lemma(word))
        return min(levels.get(own, Closeness.none) for own in term.words)

    def names_head(self, noun: str, term: Term) -> bool:
        """Whether a noun is for a relation's head, as `manager` and `boss` are of `manages`."""
        heads, asks = term.head_nouns, examples().asks
        if any(head in (noun, *asks.get(noun, ())) or noun in asks.get(head, ()) for head in heads):
            return True
        # An `employer` is near a `worker`, and a `daughter` near a `father`, at the other end.
        doers = [
            head for head in heads if head.endswith(_DOERS) and (term.verb or noun not in asks)
        ]
        if not (doers and noun.endswith(_DOERS)) or (term.words[1:] and term.words[-1] != "of"):
            return False
        vectors = self.lexicon.vectors([noun, *doers])
        return bool((vectors[1:] @ vectors[0]).max() >= _SAME_ROLE)

    def echoes(self, question: Question) -> dict[Term, int]:
        """For each term, the words that merely say it again once a plan has it."""
        found: dict[Term, int] = {}
        for place, word in enumerate(question.words):
            for own, level in self.levels(word.lower, word.lemma).items():
                for term in self.terms_with[own] if level.is_strong else ():
                    is_fit = level <= Closeness.synonym or word.light or not term.kind
                    if is_fit and not is_other_unit(word.lemma, term):
                        found[term] = found.get(term, 0) | 1 << place
        return found

    def needed(self, question: Question) -> int:
        """The light words that a plan must account for: what is asked, and the graph's own."""
        labels = covered(name for name in question.names if name.mention.how == "exact")
        found = self.verbs(question)
        for place, word in enumerate(question.words):
            is_own = self.index.is_tables and (word.lemma in self._lemmas or labels >> place & 1)
            if question.is_asked(place) or (word.light == "thing" and is_own):
                found |= 1 << place
        return found

    def verbs(self, question: Question) -> int:
        """The words that elsewhere only link, and here are a relation's own verb.

        With another preposition they are not: `work in` is no `works_on`.
        """
        found = 0
        for place, word in enumerate(question.words):
            after = question.lower(place + 1)
            for term in self._verbs.get(word.lemma, ()) if word.light == "link" else ():
                found |= (after not in PREPOSITIONS or after == term.words[-1]) << place
        return found

    def known(self, question: Question) -> int:
        """The words that are, or nearly are, words of some term."""
        return reduce(or_, self.echoes(question).values(), 0)

    def _terms_of(self, number: int) -> Iterator[Term]:
        index, relation = self.index, self.index.relations[number]
        types, owner = index.sources[2 * number], _words(relation.kind) if relation.kind else ()
        words = ("type",) if index.gives_kinds(number) else _words(relation.name, owner)
        if relation.role == "label" and {*words}.isdisjoint((*owner, *_KEY_WORDS, *_LABEL_WORDS)):
            # A table's rows are what its first column says, whatever its file is called.
            yield Term(f"{relation.name} as a kind", words, types, relation.kind)
        if relation.refers_to:
            key = 2 * index.graph.relations.index(relation.refers_to)
            target = _words(index.relations[key >> 1].kind)
            words = _words(relation.name, target)
            if words[-1] in _KEY_WORDS:
                yield Term(f"{relation.name} itself", words, types, "", (2 * number, key), owner)
                words = words[:-1]
            if all(any(own.startswith(word[:2]) for own in target) for word in words):
                return  # The kind's own name says as much.
        yield Term(relation.name, words, types, "", (2 * number,), owner)

    def _levels(self, word: str, base: str) -> dict[str, Closeness]:
        """The words of terms that a word matches at all, and how."""
        if not word[0].isalnum():
            return {}
        own = self.lexicon.vectors([word, base])
        cosines = np.maximum(self._vectors[0] @ own[0], self._vectors[1] @ own[1]).tolist()
        found, asked = {}, examples().asks.get(base, ())
        for other, other_base, cosine in zip(self.terms_with, self._lemmas, cosines, strict=True):
            doers = {doer for term in self._verbs.get(other_base, ()) for doer in term.head_nouns}
            if word == other or base == other_base:
                found[other] = Closeness.same
            elif base in doers:
                found[other] = Closeness.stem
            elif other_base in asked or not doers.isdisjoint(asked):
                found[other] = Closeness.asks
            elif not (is_stop_word(word) or is_stop_word(other) or word.isdigit()):
                found[other] = _nearness(base, other, other_base, cosine)
        return {other: level for other, level in found.items() if level != Closeness.none}

    def _cells(self, link: Link, word: str) -> tuple[int, ...]:
        """The cells of a column with two or three values that spell a word, as F does `female`."""
        nodes, spellings = np.unique(self.index.edges(link)[1]).tolist(), examples().cells
        if len(nodes) > 3:
            return ()
        labels = {node: self.index.graph.label(node).lower() for node in nodes}
        if word == "true" and not {*labels.values()} <= {*spellings["true"], *spellings["false"]}:
            return ()
        return tuple(node for node in nodes if labels[node] in spellings[word])

    def _fits(self, word: str) -> dict[int, float]:
        """How well a word such as `drug` describes each type that has no name."""
        vector = self.lexicon.vectors([word])[0]
        return {bit: float(self._description(bit) @ vector) for bit in self._samples}

    @cached_property
    def _samples(self) -> dict[int, list[str]]:
        """A few labels of each type that has no name."""
        index, samples = self.index, {}
        unnamed = reduce(or_, index.sources.values(), 0) & ~index.declared & ~index.values
        for bit in members(unnamed)[:_MOST_UNNAMED_TYPES]:
            nodes = index.nodes(1 << bit)
            sample = nodes[:: max(1, len(nodes) // _LABELS_READ)][:_LABELS_READ]
            samples[bit] = list(map(index.graph.label, sample.tolist()))
        self.lexicon.read_names(label for labels in samples.values() for label in labels)
        return samples

    def _describe(self, bit: int) -> np.ndarray:
        """What a type without a name is about: its relations' words, and some of its labels."""
        own = [term for term in self.relations if term.types >> bit & 1]
        words = [word for term in own for word in term.words if not is_stop_word(word)]
        labels = self._samples[bit]
        vector = np.sum([self.lexicon.vectors(own).mean(0) for own in (words, labels) if own], 0)
        return vector / max(np.linalg.norm(vector), 1e-9)


def _words(name: str, kind: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The `p` of a player's `pName` stands for the kind, and the `f` of `fname` for `first`."""
    first, *rest = (part for word in name_words(name) for part in _split(word))
    initials = {word[0]: word for word in reversed(kind)} if rest else {}
    initials |= {"f": "first", "m": "middle", "l": "last"} if rest == ["name"] else {}
    return initials.get(first, first), *rest


def _split(word: str) -> Sequence[str]:
    """Columns are often run together: `clubname` and `fname` are two words each."""
    if word.isalpha() and len(word) > 3 and not is_common_word(word):
        for cut in range(1, len(word) - 1):
            head, tail = word[:cut], word[cut:]
            is_word = len(tail) > 3 and is_common_word(tail)
            if tail == "id" or (is_word and (cut == 1 or (cut > 2 and is_common_word(head)))):
                return head, tail
    return (word,)


def _nearness(base: str, other: str, other_base: str, cosine: float) -> Closeness:
    """Spelling alone misleads, so the encoder must agree, unless the other is an abbreviation."""
    shared = Prefix.similarity(base, other_base)
    if {base, other_base} <= examples().units.keys() and shared < 3:
        return Closeness.none
    if cosine > 0.2:
        root, other_root = (re.sub(r"(?<=...)(er|or|e)$", "", own) for own in (base, other_base))
        starts_alike = shared >= max(4, min(len(base), len(other_base)) - 2)
        if root == other_root or (starts_alike and cosine > 0.35):  # `actor` and `act`
            return Closeness.stem
        if len(other_root) > 3 and root.endswith(other_root):  # `screenwriter` and `write`
            return Closeness.short
    if shared and _abbreviates(other, base):
        return Closeness.short
    if cosine >= SYNONYM:
        return Closeness.synonym
    return Closeness[f"c{min(6, int(cosine * 10))}"] if cosine >= 0.3 else Closeness.none


def is_other_unit(word: str, term: Term) -> bool:
    """`Pound` is near `weight`, and is no word for `weight_kg`."""
    units = examples().units
    own = [each for each in map(lemma, term.words) if units.get(each, -1) == units.get(word)]
    return bool(own) and all(Prefix.similarity(word, each) < min(3, len(each)) for each in own)


def _abbreviates(short: str, word: str) -> bool:
    """Whether `short` is the start of a word, as `enr` is, or its bones, as `apt` is."""
    if not 2 < len(short) < len(word) or (len(short) > 4 and is_common_word(short)):
        return False
    letters = iter(word)
    is_bones = not set(short[1:]) & set("aeiou") and all(own in letters for own in short)
    return word.startswith(short) or is_bones
