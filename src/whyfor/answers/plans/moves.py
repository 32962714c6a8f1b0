"""A move is what some words of a question could add to a plan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import members
from whyfor.answers.plans.naming import Naming, reading_features
from whyfor.answers.plans.question import Name, Operator, Question, Span, covered
from whyfor.answers.plans.vocabulary import Closeness, Glossary, Term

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
        return reading_features(self.question, naming, source, link)
