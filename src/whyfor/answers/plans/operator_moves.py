"""The moves of a question's operators, which test values, rank nodes, or say what is shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import members
from whyfor.answers.plans.lexicon import examples
from whyfor.answers.plans.moves import ANY, VAGUE, Move, Parts, Sort, Subject, operator_features
from whyfor.answers.plans.question import Numeral, Operator, Span, covered
from whyfor.answers.plans.vocabulary import Term

_LARGEST_COUNT, _MOST_TEXTS = 1_000, 12
_LARGEST_TOP, _MOST_COLUMNS = 1_000, 30
_TALLY = re.compile("num|count|total|qty|quantity|amount|sum$|no$|nr$|n$")
_COUNT = s.Measure((), "count")
#: `The number of rooms` is their sum, where a column holds each one's number.
_AGGREGATES: dict[str, s.Aggregate] = {"mean": "mean", "sum": "sum", "count": "sum"}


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


def answer_moves(parts: Parts) -> Iterator[Move]:
    question = parts.question
    for operator in question.with_role("most", "least"):
        word = question.lower(operator.first)
        columns = [own for own in parts.values if own.first == operator.first < own.last]
        is_a_column = any(word in own.term.words for own in columns) or (
            question.lower(operator.last + 1) in ("and", ",")  # `first and last name`
        )
        if not is_a_column or word not in ("first", "last"):
            yield from _superlatives(parts, operator)
    yield from _sorts(parts)
    yield from _columns(parts)
    for operator in question.with_role("count"):
        yield parts.move("total", operator, 0, ANY, s.Show(_COUNT, for_each=False), ["count all"])
        yield parts.move("each", operator, 0, ANY, s.Show(_COUNT), ["count each"], counts=True)
    for chain in _aggregate_chains(parts):
        yield from _aggregates(parts, chain)
    for operator in question.with_role("whether"):
        yield parts.move("whether", operator, 0, ANY, s.Whether(), [])


def _sizes(parts: Parts, operator: Operator) -> Iterator[tuple[int, int, list[str]]]:
    """How many a superlative may ask for, with the words and the features of that number."""
    yield 1, 0, []
    for number in parts.question.numbers:
        if number.value.is_integer() and 0 < number.value <= _LARGEST_TOP:
            before = parts.question.lower(number.first - 1)
            mask = number.mask | number.mask >> (before in ("top", "first"))
            where = max(-3, min(number.first - operator.first, 2))
            features = [f"top n {where}", f"top n after {parts.question.cue(number.first - 1)}"]
            features += ["top n large"] * (number.value > 20 and where != 1)
            yield int(number.value), mask, features


def _superlatives(parts: Parts, operator: Operator) -> Iterator[Move]:
    question = parts.question
    is_said = any(own.first == operator.last + 1 and own.is_whole for own in parts.numeric)
    unsaid = parts.unsaid(operator, "top") if operator.adjective and not is_said else []
    # A state has a `highest point`, and of many states the question means one.
    named = [own for own in parts.relations if own.first == operator.first < own.last]
    in_name = [
        Subject(n.term, n.mask, (*n.features, "top in name")) for n in named if n in parts.numeric
    ]
    totals = [o for o in question.with_role(*_AGGREGATES) if o.first == operator.last + 1]
    for (count, mask, own), total in product(_sizes(parts, operator), [None, *totals]):
        role, used = (total.role, mask | total.mask) if total else ("", mask)
        beside = parts.beside(parts.numeric, operator, "top", total.mask if total else 0)
        for subject in (*beside, *unsaid, *in_name):
            if subject.mask & used or (not total and covered(totals) & ~subject.mask):
                continue
            term, echo = subject.term, 0
            measure = s.Measure(term.links, _AGGREGATES[role] if role in ("sum", "mean") else "")
            features = [*own, *subject.features, f"top of {role}"]
            for naming in [n for n in named if n.is_whole and not subject.mask][:1]:
                last, echo = question.words[naming.last], naming.mask
                features.append(f"top of a name {last.lemma == last.lower}")
            step = s.Top(measure, parts.points_up(operator, term), count)
            move = parts.move("top", operator, used | subject.mask, term.types, step, features)
            yield replace(move, echo=move.echo | echo)
        if role == "count" or (not totals and parts.grades_anything(operator)):
            step = s.Top(_COUNT, parts.points_up(operator), count)
            features = [*own, f"top count {operator.phrase} {role}"]
            features.append(f"top count {bool(operator.adjective)} {role}")
            move = parts.move("top", operator, used, ANY, step, features, counts=True)
            yield replace(move, span=Span(operator.first, (total or operator).last))


def _sorts(parts: Parts) -> Iterator[Move]:
    if not (operators := parts.question.with_role("sort", "sort_down")):
        return
    at, mask = operators[0], covered(operators)
    down = any(operator.role == "sort_down" for operator in operators)
    keys = [own for own in parts.values if own.is_whole and own.first > at.first]
    if not any(parts.question.lower(own.first - 1) == "by" for own in keys):
        yield parts.move("sort", at, mask, ANY, s.Top(s.Measure(), down, None), [])
    for naming in parts.values:
        near = min(operators, key=lambda operator: operator.gap(naming).bit_count())
        step = s.Top(s.Measure(naming.term.links), down, None)
        for subject in parts.beside([naming], near, "sort", mask):
            own = [*subject.features, "sort by relation"]
            yield parts.move("sort", at, mask | subject.mask, naming.term.types, step, own)
    step = s.Top(_COUNT, down, None)
    for count in parts.question.with_role("count"):
        yield parts.move("sort", count, mask, ANY, step, ["sort by count"], counts=True)


def _columns(parts: Parts) -> Iterator[Move]:
    question, index = parts.question, parts.index
    for naming in parts.relations:
        term, last = naming.term, naming.term.links[-1]
        own = [
            *naming.features,
            f"show {index.relations[last >> 1].role} {index.holds_values(last)}",
        ]
        own.append(f"show after {question.cue(naming.first - 1)}")
        own.append(f"show before {question.cue(naming.last + 1)}")
        yield parts.move("show", naming, 0, term.types, s.Show(s.Measure(term.links)), own)
    for place, word in enumerate(question.words):
        if word.lower in ("name", "names") and place:
            yield parts.move("show", Span(place, place), 0, ANY, s.Show(s.Measure()), ["label"])
    kinds = [own.term for own in parts.namings if own.term.kind and own.level.is_strong]
    for operator, kind in product(question.with_role("everything"), kinds):
        terms = [term for term in parts.vocabulary.relations if term.types & kind.types]
        links = [term.links for term in terms if index.holds_values(term.links[0])]
        is_qualified = any(n.last + 1 == operator.first and n.level.is_strong for n in parts.values)
        if len(links) > 1 and not is_qualified:  # `contact details` are not all details
            steps = tuple(s.Show(s.Measure(each)) for each in links[:_MOST_COLUMNS])
            yield Move("show", operator, operator.mask, kind.types, steps, ["everything"])


def _aggregate_chains(parts: Parts) -> Iterator[list[Operator]]:
    """Each aggregate by itself, and lists such as `the least, the mean and the most`."""
    chain: list[Operator] = []
    operators = parts.question.with_role(*_AGGREGATES, "most", "least")
    for operator in sorted(operators, key=lambda each: each.first):
        yield [operator]
        if operator.role == "count" or (chain and operator.first <= chain[-1].last):
            continue
        gap = chain[-1].gap(operator) if chain else 0
        chain = [*chain, operator] if gap and not gap & parts.question.content else [operator]
        if len(chain) > 1:
            yield chain


def _aggregates(parts: Parts, chain: list[Operator]) -> Iterator[Move]:
    span = Span(chain[0].first, chain[-1].last)
    # In `the average number of rooms`, `number of` adds nothing.
    rest = covered(own for own in parts.question.with_role("count") if own.first == span.last + 1)
    subjects = parts.beside(parts.numeric, span, "total")
    subjects += parts.beside(parts.numeric, span, "total", rest) if rest else []
    if [parts.question.lower(span.last + n) for n in (1, 2)] == ["of", "all"]:
        named = [own for own in parts.numeric if own.mask == span.mask]  # a column called Total
        subjects += [Subject(own.term, 0, (*own.features, "total of all")) for own in named]
    sorts: tuple[Sort, ...] = ("total", "each")
    for subject, sort in product(subjects, sorts):
        term, steps = subject.term, []
        is_summed = any(_AGGREGATES.get(operator.role) == "sum" for operator in chain)
        if is_summed and parts.index.is_time(term.links[-1]):
            continue
        if chain[-1].role == "count" and not _is_tally(parts, subject):
            continue
        features = [*subject.features, f"move {sort}", f"{sort} of values"]
        for operator in chain:
            extreme: s.Aggregate = "max" if parts.points_up(operator, term) else "min"
            measure = s.Measure(term.links, _AGGREGATES.get(operator.role, extreme))
            steps.append(s.Show(measure, for_each=sort == "each"))
            features += operator_features(operator, "total")
        yield Move(sort, span, span.mask | subject.mask | rest, term.types, tuple(steps), features)


def _is_tally(parts: Parts, subject: Subject) -> bool:
    """Whether a column's sum says how many. That of `advisor` or of `age` does not."""
    words, said = subject.term.words, [parts.question.words[n] for n in members(subject.mask)]
    if not any(parts.vocabulary.best_level(own.lower, subject.term).is_strong for own in said):
        return False
    is_singular = any(own.lemma != own.lower and own.lemma in words for own in said)
    return not is_singular or any(map(_TALLY.match, words))
