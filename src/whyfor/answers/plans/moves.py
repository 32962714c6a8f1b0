"""A move is what some words of a question could add to a plan.

The moves here name nodes or kinds, or go from some nodes to others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Literal

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import members
from whyfor.answers.plans.namings import Naming, reading_features
from whyfor.answers.plans.question import Name, Operator, Question, Span, covered
from whyfor.answers.plans.vocabulary import Closeness, Glossary, Term
from whyfor.text.words import is_common_word, lemma

#: A relation's name may stand this many words of content from the value that it tests.
REACH, _MOST_WORDS_APART = 2, 6
_MOST_UNSAID = 24
#: These grade any number, whatever else they measure.
_OF_ANY_AMOUNT = ("big", "large", "small", "high", "low", "little", "good", "bad")
ANY: s.Types = -1
#: A move with this feature guesses its quantity, which must then be the present nodes' own.
VAGUE = "unsaid vaguely"

Sort = Literal[
    "named", "kind", "hop", "again", "alike", "group", "exceed", "not",
    "filter", "or", "top", "sort", "show", "each", "total", "whether",
]  # fmt: skip
#: Of more nodes with one name, only so many are looked at to tell their types.
_MOST_NAMESAKES = 5_000


@dataclass(frozen=True, eq=False)
class Move:
    sort: Sort
    #: The words by which it is placed in the question, and all that it accounts for.
    span: Span
    mask: int
    #: The types of node to which it applies.
    hosts: s.Types
    steps: tuple[s.Step, ...]
    features: Sequence[str]
    #: Whether it counts the nodes that the plan has just come from.
    counts: bool = False
    #: Whether it narrows a set by a name from which a plan could have started.
    is_second: bool = False
    naming: Naming | None = None
    name: Name | None = None
    #: Further words that only say it again.
    echo: int = 0


@dataclass(frozen=True)
class Subject:
    """A relation that an operator may be about. Its mask is 0 if the question leaves it unsaid."""

    term: Term
    mask: int
    features: tuple[str, ...]


def operator_features(operator: Operator, sort: str) -> list[str]:
    words = operator.last - operator.first + 1 if operator.role != "whether" else 0
    own = [f"operator {sort} {operator.role}", f"operator {sort} {operator.phrase}"]
    return own + ["operator word"] * words


class Parts:
    """A question's words as they bear on one graph, from which moves are made."""

    def __init__(self, question: Question, vocabulary: Glossary, namings: Sequence[Naming]) -> None:
        self.question, self.vocabulary, self.index = question, vocabulary, vocabulary.index
        self.namings = namings
        self.relations = [own for own in namings if own.term.links]
        self.values = [own for own in self.relations if self.index.holds_values(own.term.links[-1])]
        #: The relations that some word clearly names.
        clear = (own for own in self.relations if own.level.is_strong)
        self.said = {own.term.links[0] >> 1 for own in clear if own.mask & question.content}
        #: The words that may name a term or a node.
        self.named = covered([*namings, *question.names])
        self.needed = vocabulary.needed(question)
        self.numeric = [own for own in self.values if self.index.is_numeric(own.term.links[-1])]

    def move(
        self,
        sort: Sort,
        at: Span,
        mask: int,
        hosts: s.Types,
        step: s.Step,
        features: Sequence[str],
        counts: bool = False,
    ) -> Move:
        own, echo = [*features, f"move {sort}"], 0
        if isinstance(at, Operator):
            own += operator_features(at, sort)
            # `How many are there in total` says one thing twice.
            echo = covered(self.question.with_role(at.role, "sum" if at.role == "count" else ""))
        naming = at if isinstance(at, Naming) and sort in ("hop", "group", "show") else None
        name = at if isinstance(at, Name) else None
        return Move(
            sort, at, at.mask | mask, hosts, (step,), own, counts, False, naming, name, echo
        )

    def filters(
        self, at: Span, mask: int, hosts: s.Types, step: s.Filter, features: Sequence[str]
    ) -> Iterator[Move]:
        """A filter as it stands, after `or`, and after `not`."""
        yield self.move("filter", at, mask, hosts, step, features)
        question, words = self.question, at.mask | mask
        start, joins = members(words)[0], question.with_role("or")
        # A comma lists alternatives only before a last `or`. `Brask, Varnia` is one place.
        is_listed = any(own.phrase != "," and own.first > start for own in joins)
        for join in [own for own in joins if 0 < start - own.first <= 4][-1:]:
            if join.phrase != "," or is_listed:
                own = [*features, f"or {join.phrase}", f"or gap {start - join.first}"]
                own += ["or after both"] * any(word.lower == "both" for word in question.words)
                yield self.move("or", at, mask | join.mask, hosts, replace(step, join="or"), own)
        for denial in question.with_role("not"):
            gap = (denial.gap(at) & ~words & question.content).bit_count()
            is_parted = any(question.lower(n) in ("and", "but") for n in members(denial.gap(at)))
            if denial.last < at.first and gap <= REACH and not (denial.mask & words or is_parted):
                own = [*features, *operator_features(denial, "not"), f"denied {gap}"]
                denied = replace(step, join="not")
                yield self.move("filter", at, mask | denial.mask, hosts, denied, own)

    def beside(self, among: Sequence[Naming], at: Span, what: str, used: int = 0) -> list[Subject]:
        """The relations that are named near some words. The `used` words are no distance."""
        found = []
        for naming in among:
            gap = naming.gap(at) & ~used
            between, apart = (gap & self.question.content).bit_count(), gap.bit_count()
            if naming.mask & (at.mask | used) or between > REACH or apart > _MOST_WORDS_APART:
                continue
            side = "before" if naming.first < at.first else "after"
            features = [f"beside {what} {side} {between}", f"beside {between} {min(apart, 3)}"]
            features += [f"beside {side} {self.question.cue(place)}" for place in members(gap)]
            found.append(Subject(naming.term, naming.mask, (*naming.features, *features)))
        return found

    def unsaid(self, operator: Operator | None, what: str) -> list[Subject]:
        """The quantities that an operator may leave unsaid, as `older` does the age."""
        word, quantities = operator.adjective if operator else "", self.vocabulary.quantities
        is_particular = operator is not None and not self.grades_anything(operator)
        found = []
        for term in quantities:
            level = self._fit(operator, term) if operator and word else "none"
            rivals = sum(bool(other.types & term.types) for other in quantities)
            is_alone = rivals == 1 and not self.index.is_time(term.links[0])
            if level == "none" and is_particular and not is_alone:
                continue  # The dearest flat is not the one with the largest area.
            features: tuple[str, ...] = (f"unsaid {what} {level}", f"unsaid among {min(rivals, 3)}")
            is_clear = level == "same" or (self.index.is_tables and level in ("asks", "time"))
            features += () if is_clear else (VAGUE,)
            found.append(Subject(term, 0, features + (f"~{word}~{term.key}",) * bool(word)))
        return sorted(found, key=lambda own: own.features[0].endswith("none"))[:_MOST_UNSAID]

    def _fit(self, operator: Operator, term: Term) -> str:
        """How well an adjective suits a quantity. `cheap` is far from `rent`, and `price` near."""
        measures, best_level = self._measures(operator), self.vocabulary.best_level
        if measures and self.index.is_time(term.links[0]):
            if "age" in measures and best_level("birth", term).is_strong:
                return "asks"
            # The oldest person is not the first to be hired.
            is_of_age = "age" in measures and self.question.lower(0) == "who"
            return "time" if "date" in measures and not is_of_age else "none"
        if "date" in measures and "age" not in measures:
            return "none"  # The most recent is not the one with the highest age.
        near = (max(best_level(word, term), Closeness.asks) for word in measures)
        level = min([best_level(operator.adjective, term), *near]).name
        if operator.phrase == "-est" and term.words[0].endswith("est"):
            is_own = self.question.lower(operator.first) == term.words[0]
            return "same" if is_own else "c4" if level == "asks" else level
        return level

    def _measures(self, operator: Operator) -> set[str]:
        """The words for what its adjective measures."""
        scales = self.vocabulary.lexicon.scales(operator.adjective) if operator.adjective else []
        return {word for scale in scales for word in scale.of}

    def grades_anything(self, operator: Operator) -> bool:
        """The largest team has the most members, but the cheapest has not the fewest."""
        return not self._measures(operator) or operator.adjective in _OF_ANY_AMOUNT

    def points_up(self, operator: Operator, term: Term | None = None) -> bool:
        """Whether an operator asks for more. The oldest has the most years, and the least date."""
        scales = self.vocabulary.lexicon.scales(operator.adjective) if operator.adjective else []
        is_time = term is not None and self.index.is_time(term.links[-1])
        fitting = [scale for scale in scales if ("date" in scale.of) == is_time] or scales
        return (fitting[0].more if fitting else True) == (operator.role in ("most", ">", ">="))

    def reading(self, naming: Naming, source: Span, link: s.Link) -> list[str]:
        if self.index.relations[link >> 1].symmetric:
            return ["read both ways"]
        is_loop = bool(self.index.sources[link] & self.index.sources.get(link ^ 1, 0))
        return reading_features(self.question, naming, source, link, is_loop)


def node_moves(parts: Parts) -> Iterator[Move]:
    question = parts.question
    texts = covered(question.quotes) if question.with_role("contains", "starts", "ends") else 0
    for name in question.names:
        is_hidden = any(_hides(parts, other, name) for other in question.names)
        # In `contains 'brake'`, the word is no short name for the disc brake.
        is_text = name.mention.how in ("part", "slip") and name.mask & texts
        if not (is_hidden or is_text) and len(name.mention.nodes) <= _MOST_NAMESAKES:
            yield from _from_name(parts, name)
    yield from (kinds := list(_kinds(parts)))
    for naming in parts.relations:
        if len(naming.term.links) == 1:
            yield from _hops(parts, naming)
            yield from _roles(parts, naming)
    for same in question.with_role("same"):
        yield from _alike(parts, same, kinds)
    for operator in question.with_role("not"):
        yield parts.move("not", operator, 0, ANY, s.Others(0), [])
    for operator in question.with_role("again"):
        yield parts.move("again", operator, 0, ANY, s.Hop(0), [])


def _hides(parts: Parts, longer: Name, name: Name) -> bool:
    """A label within a longer one is not meant, unless the rest is a kind: `Ohio river`."""
    if not name.is_inside(longer) or longer.mention.how not in ("exact", "inflected"):
        return False
    rest, question = longer.mask & ~name.mask, parts.question
    if any(question.words[place].is_name for place in members(rest)):
        return True
    return bool(rest & question.content & ~covered(n for n in parts.namings if n.level.is_strong))


def _from_name(parts: Parts, name: Name) -> Iterator[Move]:
    index, words = parts.index, parts.question.words[name.first : name.last + 1]
    entities: dict[s.Types, list[int]] = {}
    cells: dict[s.Link, list[int]] = {}
    for node in name.mention.nodes:
        if types := index.types_of(node):
            entities.setdefault(types, []).append(node)
        if not types or not index.is_tables:
            for link in index.links_from(node):
                if link & 1 and index.holds_values(link) and not index.is_numeric(link - 1):
                    cells.setdefault(link - 1, []).append(node)
    features = _name_features(parts, name)
    is_ordinary = all(word.light in ("frame", "link") and not word.is_name for word in words)
    busiest = sorted(entities, key=lambda own: -index.graph.degrees[entities[own]].max())
    for types, nodes in entities.items():
        spelled = [node for node in nodes if index.graph.label(node) == name.mention.text]
        if is_ordinary and not spelled:
            continue  # `fall` is not the film Fall.
        own = [*features, f"namesake {min(busiest.index(types), 1)} {bool(spelled)}"]
        own += [f"~{name.mention.text.lower()} is~{kind}" for kind in index.kinds_of(types)]
        named = tuple(spelled or nodes)
        yield parts.move("named", name, 0, types, s.Named(named), own)
        for move in _narrowing(parts, name, named, types, own):
            yield replace(move, is_second=True)
    for link, nodes in cells.items():
        role = index.relations[link >> 1].role
        if role != "label" or not any(types & index.sources[link] for types in entities):
            yield from _cell(parts, name, link, tuple(nodes), [*features, f"cell {role}"])


def _name_features(parts: Parts, name: Name) -> list[str]:
    question, how = parts.question, name.mention.how
    words = question.words[name.first : name.last + 1]
    marked = any(word.is_name for word in words)
    light = all(word.light for word in words) and words[-1].light
    features = [f"name {how}", f"name {how} {marked} {light}"]
    features += ["name word"] * sum(word.light != "frame" or word.is_name for word in words)
    if any(name.is_inside(other) for other in question.names if other.mention.nodes):
        features.append("name inside another")
    if any(quote.mask == name.mask for quote in question.quotes):
        features.append("name is quoted")
    within = [own for own in parts.namings if not name.mask & ~own.mask]
    if not marked and any(own.is_whole for own in within):
        features.append("name is a term")
    elif not marked and any(own.level <= Closeness.short for own in within):
        features.append("name is near a term")
    if not marked and all(is_common_word(word.lower) for word in words):
        features.append(f"name is plain {len(words) > 1} {any(w.is_name for w in question.words)}")
    return features


def _narrowing(
    parts: Parts, name: Name, nodes: tuple[int, ...], types: s.Types, features: Sequence[str]
) -> Iterator[Move]:
    """A second name narrows a set, by a relation that is named beside it or by silent hops."""
    index = parts.index
    yield from parts.filters(name, 0, types, s.Match(s.Measure(), nodes), [*features, "second"])
    for naming in parts.relations:
        if index.holds_values(naming.term.links[-1]):
            continue
        for subject in parts.beside([naming], name, "node"):
            for link in index.directions(naming.term.links[0] >> 1):
                if index.after(link, ANY) & types:
                    own = [*features, *subject.features, *parts.reading(naming, name, link ^ 1)]
                    step, hosts = s.Match(s.Measure((link,)), nodes), index.sources[link]
                    yield from parts.filters(name, naming.mask, hosts, step, [*own, "second named"])


def _cell(
    parts: Parts, name: Name, link: s.Link, nodes: tuple[int, ...], features: Sequence[str]
) -> Iterator[Move]:
    if parts.index.gives_kinds(link >> 1):
        return
    terms = [term for term in parts.vocabulary.relations if term.links == (link,)]
    subjects = [Subject(term, 0, ("cell unnamed",)) for term in terms]
    subjects += parts.beside([own for own in parts.values if own.term in terms], name, "cell")
    for subject in subjects:
        step, own = s.Match(s.Measure((link,)), nodes), [*features, *subject.features]
        yield from parts.filters(name, subject.mask, subject.term.types, step, own)


def _kinds(parts: Parts) -> Iterator[Move]:
    for naming in parts.namings:
        if term := naming.term.kind and naming.term:
            yield parts.move("kind", naming, 0, term.types, s.OfKind(term.kind), naming.features)
    heads = reduce(or_, (term.types for term in parts.vocabulary.relations), 0)
    declared = covered(own for own in parts.namings if own.term.kind and own.is_whole)
    if parts.question.with_role("whether"):  # An undeclared kind filters nothing, and gives a yes.
        declared |= covered(own for own in parts.question.names if own.mention.how == "exact")
    for place, word in enumerate(parts.question.words):
        is_general = word.light == "thing" and not declared >> place & 1
        fits = parts.vocabulary.fits(word.lemma) if is_general else {}
        for bit, cosine in fits.items():
            behind = min(int((max(fits.values()) - cosine) * 12), 4)
            features = ["thing", f"thing has relations {bool(heads >> bit & 1)}"]
            features += ["thing behind"] * behind
            step = s.OfKind(word.lower, declared=False)
            yield parts.move("kind", Span(place, place), 0, 1 << bit, step, features)


def _hops(parts: Parts, naming: Naming) -> Iterator[Move]:
    index, question, term = parts.index, parts.question, naming.term
    for link in index.directions(term.links[0] >> 1):
        hosts, step = index.sources[link], s.Hop(link)
        if not index.holds_values(link):
            yield parts.move("hop", naming, 0, hosts, step, naming.features)
        elif link & 1:
            continue
        elif question.operators:
            is_numeric = index.is_numeric(link)
            own = [*naming.features, f"group by {index.relations[link >> 1].role} {is_numeric}"]
            own += ["group by a vague number"] * (is_numeric and naming.level != Closeness.same)
            yield parts.move("group", naming, 0, hosts, step, own)
        if (
            naming.level == Closeness.none
        ):  # Pairs may show one word, such as `sibling`, to say it all.
            word = question.words[naming.first].lemma
            own = [*naming.features, "alike unsaid", f"~{word} alike {link & 1}~{term.key}"]
            yield parts.move("alike", naming, 0, hosts, s.Alike(link), own)


def _roles(parts: Parts, naming: Naming) -> Iterator[Move]:
    """Where another word names a relation, its noun may be a kind: `which editors edited it`."""
    word, link = parts.question.words[naming.last], naming.term.links[0] ^ naming.is_head
    verbs = [lemma(own) for own in naming.term.words if own.endswith("ed")]
    is_noun = word.lemma not in verbs and (word.lemma == word.lower or word.lower.endswith("s"))
    is_noun &= naming.level.is_strong
    others = (own for own in parts.relations if own.term is naming.term)
    is_repeated = any(not own.mask & naming.mask for own in others)
    if is_noun and is_repeated and word.light != "frame" and not parts.index.holds_values(link):
        hosts, step = parts.index.after(link, ANY), s.OfKind(word.lower, declared=False)
        move = parts.move("kind", naming, 0, hosts, step, [*naming.features, "role"])
        yield replace(move, naming=naming)


def _alike(parts: Parts, same: Operator, kinds: Sequence[Move]) -> Iterator[Move]:
    """What nodes share is named by its relation, by its kind, or by both: `co-wrote books`."""
    index = parts.index
    namings = [own for own in parts.relations if len(own.term.links) == 1]
    if same.phrase == "also":  # `whose editor also edited`
        namings, kinds = [own for own in namings if own.last + 1 == same.first], []
    for subject in parts.beside(namings, same, "same"):
        words = members(subject.mask | same.mask)
        # In `edited by the same editor`, both words name the one relation.
        span, content = Span(words[0], words[-1]), parts.question.content
        twins = (own for own in parts.relations if own.term is subject.term)
        mask = subject.mask | covered(
            own for own in twins if own.level.is_strong and not own.gap(span) & content
        )
        shared = [own for own in kinds if words[0] < own.span.first <= words[-1] + 1]
        for link in index.directions(subject.term.links[0] >> 1):
            if link & 1 and index.holds_values(link):
                continue
            hosts, step = index.sources[link], s.Alike(link)
            own = [*subject.features, f"alike {link & 1}", f"alike {link & 1} {same.phrase}"]
            yield parts.move("alike", same, mask, hosts, step, own)
            for kind in shared:
                if kind.hosts & index.after(link, ANY) and not kind.mask & mask:
                    both = [*own, *kind.features, "alike through a kind"]
                    yield parts.move("alike", same, mask | kind.mask, hosts, step, both)
    for kind in kinds:
        if kind.span.first == same.last + 1:
            for link in index.links_to(kind.hosts):
                own = [*kind.features, f"alike by a kind {link & 1}"]
                yield parts.move("alike", same, kind.mask, index.sources[link], s.Alike(link), own)
