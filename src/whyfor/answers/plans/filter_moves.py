"""The moves that test values: comparisons, ranges, substrings, and words that stand for cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.lexicon import examples
from whyfor.answers.plans.moves import ANY, VAGUE, Move, Parts, Subject, operator_features
from whyfor.answers.plans.question import Numeral, Operator, Span, covered
from whyfor.answers.plans.vocabulary import Term

_LARGEST_COUNT, _MOST_TEXTS = 1_000, 12


@dataclass(frozen=True)
class Threshold:
    """A word that pairs showed to mean a limit, as `major` may for a city's population."""

    word: str
    relation: str
    kind: str
    operator: str
    limit: float


def filter_moves(parts: Parts, thresholds: Sequence[Threshold]) -> Iterator[Move]:
    numbers = parts.question.numbers
    for number, after in zip(numbers, [*numbers[1:], None], strict=False):
        for operator, last in _operators_of(parts, number, after):
            yield from _comparisons(parts, operator, number, last)
    yield from _exceeding(parts)
    for operator in parts.question.with_role("contains", "starts", "ends"):
        yield from _substrings(parts, operator)
    yield from _thresholds(parts, thresholds)
    yield from _states(parts)


def _operators_of(
    parts: Parts, number: Numeral, after: Numeral | None
) -> Iterator[tuple[Operator | None, Numeral]]:
    """What a number may be compared by, and the number that ends its range."""
    question, is_free = parts.question, True
    for operator in question.with_role(">", "<", ">=", "<="):
        is_placed = (operator.first > number.last) == operator.phrase.startswith("or ")
        if is_placed and (operator.gap(number) & question.content).bit_count() <= 3:
            is_free &= bool(operator.gap(number))
            yield operator, number
    if after and after.first - number.last <= 2:
        between = [own for own in question.with_role("between") if own.last + 1 == number.first]
        yield from ((operator, after) for operator in between)
    if is_free:
        yield None, number


def _sign(parts: Parts, operator: Operator | None, term: Term | None) -> str:
    if operator is None or operator.role == "between":
        return "between" if operator else "="
    return (">" if parts.points_up(operator, term) else "<") + operator.role[1:]


def _comparisons(
    parts: Parts, operator: Operator | None, first: Numeral, last: Numeral
) -> Iterator[Move]:
    index, span = parts.index, Span(first.first, last.last)
    used, said = span.mask | (operator.mask if operator else 0), parts.question.said(span)
    own = operator_features(operator, "compare") if operator else ["equals"]
    own += ["compare apart"] * bool(operator and operator.gap(first) & parts.question.content)
    is_year = first.is_date or 1500 <= first.value <= 2100
    subjects = parts.beside(parts.numeric, span, "number", used) + parts.unsaid(operator, "compare")
    subjects += [] if operator else _keys(parts, first)
    for subject in subjects:
        term, link, is_named = subject.term, subject.term.links[-1], bool(subject.mask)
        least, most = index.span(link)
        inside = least - 1 <= first.value <= most + 1
        of_dates = index.relations[link >> 1].type == "date"
        is_adjacent = any(own.startswith("beside 0") for own in subject.features)
        is_guess = "unsaid compare none" in subject.features
        if (of_dates and not is_year) or (first.is_date and not index.is_time(link)):
            continue
        if is_guess and (not inside or is_year > index.is_time(link)):
            continue
        if is_named and not operator and not is_adjacent and not (is_year and index.is_time(link)):
            continue  # In `the population of Corve in 1950`, the population is not 1950.
        low, high = sorted([*first.covered(of_dates), *last.covered(of_dates)])[::3]
        step = s.Compare(s.Measure(term.links), _sign(parts, operator, term), low, high, said)
        features = [*own, *subject.features, f"inside {inside} {is_named}"]
        features.append(f"year {is_year} {index.is_time(link)}")
        features += [f"equals unsaid {is_year}"] * (not operator and not is_named)
        yield from parts.filters(span, used | subject.mask, term.types, step, features)
    if first.value.is_integer() and 0 <= first.value < _LARGEST_COUNT:
        sign = _sign(parts, operator, None)
        step = s.Compare(s.Measure((), "count"), sign, first.value, last.value, said)
        features = [*own, f"having {first.value < 20} {bool(operator)}"]
        yield parts.move("filter", span, used, ANY, step, features, counts=True)


def _keys(parts: Parts, number: Numeral) -> list[Subject]:
    """In `invoice 17`, the number is the key of a row of that kind."""
    kinds = [own.term for own in parts.namings if own.last + 1 == number.first and own.is_whole]
    return [
        Subject(term, 0, ("key of the kind before",))
        for term in parts.vocabulary.relations
        if parts.index.relations[term.links[0] >> 1].role == "key"
        and parts.index.is_numeric(term.links[0])
        and any(kind.kind and kind.types & term.types for kind in kinds)
    ]


def _exceeding(parts: Parts) -> Iterator[Move]:
    """A comparison with other nodes, or with the mean."""
    for operator in parts.question.with_role(">", "<"):
        subjects = parts.beside(parts.numeric, operator, "exceed")
        subjects += parts.unsaid(operator, "exceed") if operator.adjective else []
        means = [own for own in parts.question.with_role("mean") if own.first > operator.last]
        for subject, mean in product(subjects, [None, *means[:1]]):
            term, mask = subject.term, subject.mask | (mean.mask if mean else 0)
            step = s.Exceed(s.Measure(term.links), _sign(parts, operator, term), 0, bool(mean))
            own = [*subject.features, f"exceed mean {bool(mean)}"]
            yield parts.move("exceed", operator, mask, term.types, step, own)


def _substrings(parts: Parts, operator: Operator) -> Iterator[Move]:
    question, index = parts.question, parts.index
    following = range(operator.last + 1, min(operator.last + 5, len(question.words)))
    spans = [quote for quote in question.quotes if quote.first in following]
    spans += [
        Span(place, place)
        for place in following
        if question.words[place].is_name or question.lower(place - 1) in ("letter", "word")
    ]
    texts = [
        t for t in parts.vocabulary.relations if index.relations[t.links[0] >> 1].type == "text"
    ]
    for span in spans[:1]:
        text, named = question.said(span), [own for own in parts.values if own.term in texts]
        mask = span.mask | covered(question.with_role("contains")) & operator.gap(span)
        subjects = parts.beside(named, Span(operator.first, span.last), "text")
        subjects += [Subject(term, 0, ("text unnamed",)) for term in texts[:_MOST_TEXTS]]
        for subject in subjects:
            step = s.Contain(s.Measure(subject.term.links), operator.role, text)
            own = ["substring", *subject.features]
            yield from parts.filters(operator, mask | subject.mask, subject.term.types, step, own)
        step = s.Contain(s.Measure(), operator.role, text)
        yield from parts.filters(operator, mask, ANY, step, ["substring", "text of label"])


def _thresholds(parts: Parts, thresholds: Sequence[Threshold]) -> Iterator[Move]:
    terms = {term.key: term for term in parts.vocabulary.quantities}
    for (place, word), own in product(enumerate(parts.question.words), thresholds):
        if word.lemma == own.word and (term := terms.get(own.relation)):
            said = f"{own.limit:,.10g}"
            step = s.Compare(s.Measure(term.links), own.operator, own.limit, own.limit, said)
            hosts = parts.index.kind_types.get(own.kind, term.types)
            yield parts.move("filter", Span(place, place), 0, hosts, step, ["threshold", VAGUE])


def _states(parts: Parts) -> Iterator[Move]:
    """A word may stand for a cell, as `female` does for F, or say that a column is filled."""
    vocabulary, question = parts.vocabulary, parts.question
    for place, word in enumerate(question.words):
        for term in vocabulary.relations if word.lemma in examples().cells else ():
            if nodes := vocabulary.cells(term.links[0], word.lemma):
                step = s.Match(s.Measure(term.links), nodes)
                yield from parts.filters(Span(place, place), 0, term.types, step, ["coded cell"])
    for naming in parts.values:
        term, measure = naming.term, s.Measure(naming.term.links)
        if not naming.level.is_strong or len(term.links) > 1:
            continue
        if nodes := vocabulary.cells(term.links[0], "true"):
            features = [*naming.features, "flag"]
            yield from parts.filters(naming, 0, term.types, s.Match(measure, nodes), features)
        elif parts.index.cover(term.links[0])[0] < 1:
            features = [*naming.features, "filled", f"filled {question.cue(naming.first - 1)}"]
            yield from parts.filters(naming, 0, term.types, s.Has(measure), features)
