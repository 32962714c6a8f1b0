"""The names of one graph's kinds and relations, and the words of a question that may mean them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, cached_property, lru_cache, reduce
from operator import or_

import numpy as np
from rapidfuzz.distance import Prefix

from whyfor.answers.plans.index import Index, members
from whyfor.answers.plans.lexicon import SYNONYM, Lexicon, examples
from whyfor.answers.plans.question import Question, Span, covered
from whyfor.answers.plans.steps import Link, Links, Types
from whyfor.graph.wording import name_words
from whyfor.text.words import is_common_word, is_stop_word, lemma

_KEY_WORDS = ("id", "code", "key", "number", "no")
_LABEL_WORDS = ("name", "title", "label", "description", "details")
_MOST_UNNAMED_TYPES, _LABELS_READ = 60, 8
_LONGEST_SPAN, _MOST_TERMS_A_WORD, _MOST_TERMS_TO_GUESS = 5, 10, 60
#: The cosine from which two nouns for people who do something name the same end of a verb.
_SAME_ROLE = 0.5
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
    def doers(self) -> list[str]:
        """If it is a verb, the nouns for that verb's subject: `owner` for `owns`."""
        verb, *rest = self.words
        base = lemma(verb)
        if self.owner or base == verb or "by" in rest or not {*rest} <= {*PREPOSITIONS}:
            return []
        roots = (re.sub("(?<=[^aeo])y$", "i", base.removesuffix("e")), base + base[-1])
        return [root + end for root in roots for end in ("er", "or") if is_common_word(root + end)]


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
            if term.doers:
                self._verbs.setdefault(lemma(term.words[0]), []).append(term)
        self._lemmas = [lemma(word) for word in self.terms_with]
        doers = (doer for term in self.relations for doer in term.doers)
        lexicon.read_names([*self.terms_with, *self._lemmas, *doers])
        self._vectors = lexicon.vectors(self.terms_with), lexicon.vectors(self._lemmas)
        # These caches belong to one graph, and go when it does.
        self.levels = lru_cache(maxsize=20_000)(self._levels)
        self.cells, self.fits = cache(self._cells), cache(self._fits)
        self._description = cache(self._describe)

    def best_level(self, word: str, term: Term) -> Closeness:
        levels = self.levels(word, lemma(word))
        return min(levels.get(own, Closeness.none) for own in term.words)

    def names_doer(self, noun: str, term: Term) -> bool:
        """Whether a noun is for a relation's head, as `manager` and `boss` are of `manages`."""
        if not (term.links and term.doers):
            return False
        if {*term.doers} & {noun, *examples().asks.get(noun, ())}:
            return True
        # An `employer` is near a `worker`, and is the other end of `works_for`.
        if not noun.endswith(("er", "or")) or term.words[1:] not in ((), ("of",)):
            return False
        vectors = self.lexicon.vectors([noun, *term.doers])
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
            doers = {doer for term in self._verbs.get(other_base, ()) for doer in term.doers}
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


@dataclass(frozen=True)
class Naming(Span):
    term: Term
    features: tuple[str, ...]
    #: That of its best word.
    level: Closeness
    #: Whether it has all the words of the term, and each matches well.
    is_whole: bool = False
    #: Whether it is a noun for the relation's head. Other nouns are for its tail.
    is_doer: bool = False


def namings(
    question: Question, vocabulary: Glossary, learnt: Mapping[str, Sequence[str]], guess: int
) -> list[Naming]:
    """`learnt` has the terms that pairs gave each word. Those in `guess` may name any term."""
    reader = _Reader(question, vocabulary)
    found: list[Naming] = []
    for place, word in enumerate(question.words):
        meant = learnt.get(word.lemma, ())
        # A word whose meaning has left the graph must not pass to a relation that sounds like it.
        is_bereft = bool(meant) and vocabulary.keys.isdisjoint(meant) and not word.light
        terms = reader.likeliest(place, Closeness.stem if is_bereft else Closeness.c3)
        for term in terms:
            found += reader.spans(term, place, term is terms[0])
        if guess >> place & 1:
            others = vocabulary.terms[:_MOST_TERMS_TO_GUESS]
        else:
            others = [term for term in vocabulary.terms if term.key in meant] if meant else []
        found += [
            Naming(place, place, term, ("match none", f"~{word.lemma}~{term.key}"), Closeness.none)
            for term in others
            if term not in terms
        ]
    # Where `first name` names a term word for word, neither word names anything by itself. In
    # `highest point`, the superlative may also rank.
    graded = {own.first for own in question.operators if own.phrase == "-est"}
    whole = [own for own in found if own.is_whole and own.last > own.first]
    whole = [own for own in whole if own.first not in graded or "name" in own.term.words]
    return [
        own
        for own in found
        if not any(own.is_inside(o) and (o.term is own.term or not own.is_whole) for o in whole)
    ]


class _Reader:
    def __init__(self, question: Question, vocabulary: Glossary) -> None:
        self.question, self.vocabulary, self.index = question, vocabulary, vocabulary.index
        self.levels = [vocabulary.levels(word.lower, word.lemma) for word in question.words]
        #: The words of terms that the question has anywhere.
        self.said = {own for each in self.levels for own, level in each.items() if level.is_strong}
        self._taken = covered([*question.operators, *question.numbers, *question.quotes])
        self._unknown = covered(name for name in question.names if not name.mention.nodes)
        self._inflected = covered(own for own in question.names if own.mention.how == "inflected")
        self._labels = covered(name for name in question.names if name.mention.how == "exact")

    def likeliest(self, place: int, weakest: Closeness) -> list[Term]:
        ranks: dict[Term, float] = {}
        for own, level in self.levels[place].items():
            if level > weakest or (level != Closeness.asks and is_stop_word(own)):
                continue
            for term in self.vocabulary.terms_with[own]:
                if level <= self._weakest(place, term) and not self._lacks_its_of(place, term):
                    unsaid = len(set(term.words) - self.said - {own, *term.owner})
                    rank = (
                        level + unsaid * 0.7 - bool(term.owner and self.said >= {*term.owner}) * 0.5
                    )
                    ranks[term] = min(rank, ranks.get(term, rank))
        last = min(max(min(ranks.values(), default=0) + 2, Closeness.asks + 0.6), Closeness.none)
        near = [term for term in ranks if ranks[term] <= last]
        return sorted(near, key=ranks.__getitem__)[:_MOST_TERMS_A_WORD]

    def _weakest(self, place: int, term: Term) -> Closeness:
        """A word that has another job must match a term the better."""
        word = self.question.words[place]
        if is_other_unit(word.lemma, term):
            return Closeness.same
        if word.is_name and self._unknown >> place & 1:
            return Closeness.asks  # A name that the graph lacks is no loose word for a relation.
        if word.light == "thing":
            return Closeness.c5 if term.kind or term.owner else Closeness.asks
        if term.kind and not word.light:  # `Dog` is near `pet`, and narrows it.
            is_a_label = (self._labels | self._inflected) >> place & 1
            return Closeness.asks if is_a_label else Closeness.synonym
        if self._labels >> place & 1 and not word.light and not is_common_word(word.lower):
            return Closeness.asks  # `Texas` is near `state` in meaning, and is no word for it.
        return Closeness.c4 if word.light == "frame" or self._taken >> place & 1 else Closeness.c3

    def _lacks_its_of(self, place: int, term: Term) -> bool:
        """A thing's maker, and where it is made, are not what it is `made_of`."""
        if not term.doers or term.words[-1] != "of":
            return False
        word = self.question.words[place]
        if word.light == "link":
            return self.question.lower(place + 1) not in ("of", "from", "with", "out", "up")
        return self.vocabulary.names_doer(word.lemma, term)

    def _adds_nothing(self, place: int) -> bool:
        """Whether a noun only says the one before it again, as in `email address`."""
        if place == len(self.levels) or (word := self.question.words[place]).light:
            return False
        if word.lemma in ("number", "code"):
            return True
        if self._taken >> place & 1 or any(own.is_strong for own in self.levels[place].values()):
            return False
        first = self.question.words[place - 1].lemma
        one, both = self.vocabulary.lexicon.vectors([first, f"{first} {word.lemma}"])
        return bool(one @ both >= SYNONYM)

    def spans(self, term: Term, first: int, is_best: bool) -> Iterator[Naming]:
        """The spans from one word on, in which each word matches another word of the term."""
        left, matched, features = list(term.words), [], [f"best {is_best}"]
        is_doer = self.vocabulary.names_doer(self.question.words[first].lemma, term)
        for place in range(first, min(first + (1 if is_doer else _LONGEST_SPAN), len(self.levels))):
            word, levels = self.question.words[place], self.levels[place]
            own = min(left, key=lambda each: levels.get(each, Closeness.none), default="")
            level = levels.get(own, Closeness.none)
            has_a_job = word.is_name or word.light or self._labels >> place & 1
            if place > first and level > (Closeness.asks if has_a_job else Closeness.c5):
                if word.lower in ("of", "the", "in", "to"):
                    continue
                return
            left.remove(own)
            matched.append(level)
            features += [f"match {level.name}", f"~{word.lemma}~{term.key}"]
            if word.light:
                features.append(
                    f"match {word.light} {'weak' if level > Closeness.asks else 'strong'}"
                )
            if not self._is_misnamed(term, left):
                is_whole = max(matched) <= Closeness.short and not self._telling(term, left)
                rest = self._features(term, Span(first, place), left)
                after, last = self.question.lower(place + 1), term.words[-1]
                if word.light and after != last and {after, last} <= {*PREPOSITIONS}:
                    is_whole, rest = False, [*rest, "other preposition"]  # `work in`, `works_on`
                rest = [*features, *rest]
                naming = Naming(first, place, term, tuple(rest), min(matched), is_whole, is_doer)
                yield naming
                is_value = is_whole and term.links and self.index.holds_values(term.links[-1])
                if is_value and self._adds_nothing(place + 1):
                    yield replace(naming, last=place + 1)
            if word.light and level > Closeness.asks:
                return

    def _telling(self, term: Term, words: Sequence[str]) -> list[str]:
        """Those that are neither stop words nor the name of the term's own table."""
        owner = set(map(lemma, term.owner))
        return [word for word in words if not is_stop_word(word) and lemma(word) not in owner]

    def _features(self, term: Term, span: Span, left: Sequence[str]) -> list[str]:
        missing = [word for word in self._telling(term, left) if word not in self.said]
        what = "kind" if term.kind else "column" if term.owner else "relation"
        features = [f"unsaid {what} {min(len(missing), 2)}"]
        if term.owner and (kinds := self._kinds_beside(span)):
            features.append(f"owner beside {bool(kinds & {*term.owner})} {kinds >= {*term.owner}}")
        return features

    def _is_misnamed(self, term: Term, left: Sequence[str]) -> bool:
        """`student` alone does not name `student_id`, nor does `city` name `city_in_state`."""
        if term.kind or not left:
            return False
        if term.words[-1] == "id" and "id" in left:
            return True
        named = {lemma(word) for word in term.words if word not in left and not is_stop_word(word)}
        if not named and term.words[-1] == "in" and not self.said >= {*left}:
            # In `where does she work`, the place is not where anything was founded.
            return bool(self.vocabulary.verbs(self.question))
        is_of_kinds = bool(named) and named <= set(map(lemma, self.vocabulary.kind_words))
        return is_of_kinds and not self.index.holds_values(term.links[-1])

    def _kinds_beside(self, span: Span) -> set[str]:
        """The words of kinds that stand as in `student ids` or in `ids of all the students`."""
        question, places = self.question, []
        if question.cue(span.first - 1) in ("word", "thing", "link", "'s"):
            places = [place for place in (span.first - 1, span.first - 2) if place >= 0]
        elif question.lower(span.last + 1) in ("of", "for"):
            places = [place for place in members(question.content) if place > span.last][:2]
        return {
            own
            for place in places
            for own, level in self.levels[place].items()
            if level <= Closeness.short and own in self.vocabulary.kind_words
        }


def reading_features(question: Question, naming: Naming, source: Span, link: Link) -> list[str]:
    """Whether English lets a relation be read this way from the words of its `source`."""
    form = "noun" if naming.is_doer else _form(question, naming)
    if form == "unclear":
        return ["read unclear"]
    use = _use(question, naming, source, form)
    from_head = ("object", "by left") if form in ("passive", "agent") else ("subject", "by right")
    is_forward = use in ("owner", "of right", "fronted", "within", *from_head)
    agrees = is_forward != bool(link & 1 ^ naming.is_doer)
    return [
        f"read {agrees}",
        f"read {agrees} {form} {naming.level.is_strong}",
        f"read {agrees} {form} {use}",
        f"~{question.lower(naming.first)} {use} {link & 1}~{naming.term.key}",
    ]


def _form(question: Question, naming: Naming) -> str:
    """What part of speech the relation's name is, as far as its spelling and use show."""
    words, said = naming.term.words, question.words[naming.first]
    if words[-1] in PREPOSITIONS:
        return "passive" if words[-1] == "by" else "preposition"
    verbs = [lemma(word) for word in words[:-1] if word.endswith("ed")]
    if said.lemma in verbs and naming.first == naming.last:
        return "unclear"  # Of `featured_artists`, both a song and an artist may be the subject.
    is_third_person = words[0].endswith("s") and not words[0].endswith(("ers", "ors"))
    if len(words) == 1 and (is_third_person or naming.term.doers):
        return "verb"
    is_verb = naming.level == Closeness.stem and not said.lemma.endswith(("er", "or"))
    # In `who published it`, the verb's subject is the tail of `publisher`.
    return "agent" if is_verb or said.lower.endswith("ed") else "noun"


def _use(question: Question, naming: Naming, source: Span, form: str) -> str:
    """What the source is to the relation's word: its subject, its object, its owner and so on."""
    said, follows = question.words[naming.first], source.first > naming.first
    last = naming.last - (question.lower(naming.last) in PREPOSITIONS)
    before, after = question.lower(naming.first - 1), question.lower(last + 1)
    is_noun = said.lemma.endswith(("er", "or")) or (
        form == "noun" and naming.level == Closeness.same
    )
    is_compound = is_noun and not source.gap(naming) and form != "verb"  # `the Acme supplier`
    side = "right" if follows else "left"
    if not follows and (is_compound or before == "'s"):
        return "owner"
    if is_noun and before in ("which", "what") and form in ("noun", "passive", "agent"):
        return "fronted"  # `by which editor`
    if "by" in (after, question.lower(naming.last + 1)):
        return f"by {side}"
    if after == "of" and (naming.term.words[-1] != "of" or said.lemma == said.lower):
        return f"of {side}"
    if not follows and before in ("a", "an", "the") and after in PREPOSITIONS:
        return "of left"  # `what is she an editor for`
    if follows and form == "noun" and after in ("in", "for"):
        return "within"
    if follows and before != "whose" and question.cue(naming.last + 1) in ("be", "do"):
        return "fronted"  # `what colour is it`
    return "object" if follows else "subject"
