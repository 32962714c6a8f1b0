"""A question's words, with the numbers, operators and names of nodes among them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

from whyfor.answers.plans.lexicon import LIGHT, Lexicon, examples
from whyfor.graph.matcher import Mention
from whyfor.graph.store import Graph
from whyfor.graph.values import parse
from whyfor.text.words import is_common_word, is_stop_word, lemma

MOST_WORDS = 64
_LONGEST_PHRASE, _DAY = 3, 1 / 366
# Unlike labels, a question's marks and endings count: `n't` denies and `'s` says whose.
_WORD = re.compile(
    r"(?<!\w)-?\d+(?:[,.:/-]\d+)*(?![^\W\dk])|\w+(?=n['’]t\b)|n['’]t\b|['’]s\b|(?<=s)['’](?= )"
    r"|\b[gG]rand(?=[a-z]{3})|[^\W_]+|[<>!]=|[<>,.?!;:]"
)
_DISTINCT = ("different", "distinct", "unique")
_ASKS_FOR_A_JOB = re.compile(r"(what (?:do|does|did) .+ )do\b(?: for a living)?\W*$", re.IGNORECASE)
_BEFORE_A_NOUN = re.compile(r"\b(?:on|in|at) $")
_QUOTED = re.compile(r"""["“](.+?)["”]|(?<!\w)['‘](.+?)['’](?!\w)|\[(.+?)\]""")


@dataclass(frozen=True)
class QuestionWord:
    text: str
    start: int
    end: int
    lower: str
    lemma: str
    #: `frame`, `link` or `thing` for a word that a plan may leave out, and otherwise empty.
    light: str
    #: Whether quotes or a capital mark it as a name.
    is_name: bool


@dataclass(frozen=True)
class Span:
    """The words from `first` to `last`, both included."""

    first: int
    last: int

    @property
    def mask(self) -> int:
        return (2 << self.last) - (1 << self.first)

    def is_inside(self, other: "Span") -> bool:
        return self.mask & other.mask == self.mask != other.mask

    def gap(self, other: "Span") -> int:
        """The words between two spans, one bit each."""
        left, right = (self, other) if self.first < other.first else (other, self)
        return max(0, (1 << right.first) - (2 << left.last))


def covered(spans: Iterable[Span]) -> int:
    """The words of all the spans, one bit each."""
    return reduce(or_, (span.mask for span in spans), 0)


@dataclass(frozen=True)
class Operator(Span):
    role: str
    phrase: str
    #: The adjective that it holds, as `old` in `older` and in `most old`.
    adjective: str = ""


@dataclass(frozen=True)
class Numeral(Span):
    value: float
    is_date: bool

    def covered(self, of_dates: bool) -> tuple[float, float]:
        """Among dates, a year stands for all its days, and a day for all its hours."""
        if not of_dates:
            return self.value, self.value
        return self.value, self.value + (_DAY if self.is_date else 1) - 1e-7


@dataclass(frozen=True)
class Name(Span):
    mention: Mention


class Question:
    def __init__(self, text: str, graph: Graph, lexicon: Lexicon) -> None:
        self.text, self._lexicon = text, lexicon
        found = list(_WORD.finditer(text))
        self.truncated = len(found) > MOST_WORDS
        found = found[:MOST_WORDS]
        read = text[: found[-1].end() + 1] if self.truncated else text
        lexicon.read(form for word in found for form in (word[0].lower(), lemma(word[0])))
        quotes = [quote.span(quote.lastindex or 0) for quote in _QUOTED.finditer(read)]
        self.words = [self._word(word, quotes) for word in found]
        self.quotes = [span for start, end in quotes if (span := self._span(start, end))]
        self.numbers = list(self._numbers())
        operators = [*self._listed_operators(), *self._graded_adjectives()]
        # `at least` holds no superlative.
        self.operators = [own for own in operators if not any(own.is_inside(o) for o in operators)]
        self.names = [
            Name(span.first, span.last, mention)
            for mention in graph.matcher.mentions(read)
            if (span := self._span(mention.start, mention.end))
        ]
        self.names += list(self._overlooked_names(graph))
        #: The words that are no part of a question's frame.
        self.content = sum(1 << n for n, word in enumerate(self.words) if word.light != "frame")

    def lower(self, place: int) -> str:
        return self.words[place].lower if 0 <= place < len(self.words) else "$"

    def cue(self, place: int) -> str:
        """A word as far as it says the same on every graph."""
        if not 0 <= place < len(self.words):
            return "$"
        word = self.words[place]
        return word.lemma if word.light == "frame" else word.light or "word"

    def is_asked(self, place: int) -> bool:
        """Whether a noun says what the answer is, as in `which town`, or is someone's."""
        before = self.lower(place - 1 - (self.lower(place - 1) in _DISTINCT))
        word = self.words[place]
        is_telling = word.light == "thing" and "anything" not in examples().roles.get(
            (word.lemma,), ()
        )
        return is_telling and before in ("which", "what", "many", "'s")

    def said(self, span: Span) -> str:
        return self.text[self.words[span.first].start : self.words[span.last].end]

    def with_role(self, *roles: str) -> list[Operator]:
        return [operator for operator in self.operators if operator.role in roles]

    def _word(self, found: re.Match[str], quotes: list[tuple[int, int]]) -> QuestionWord:
        text, (start, end) = found[0], found.span()
        lower = "'s" if text in "'’" else text.lower().replace("’", "'")
        base = lemma(lower) if lower.isalpha() and lower not in ("us", "its") else lower
        if (job := _ASKS_FOR_A_JOB.match(self.text)) and start >= job.end(1):
            return QuestionWord(text, start, end, lower, *_in_job_question(lower), False)
        opens = not self.text[:start].strip() or self.text[:start].rstrip()[-1] in ".?!"
        capital = text[0].isupper() and text != "I" and not opens and not self.text.isupper()
        is_name = capital or any(first <= start < last for first, last in quotes)
        roles = examples().roles.get((lower,)) or examples().roles.get((base,), [])
        if not roles and is_common_word(base):
            near = examples().roles.get((self._lexicon.nearest_example(base) or "",), [])
            # A word near `person` may well narrow it, as `woman` does.
            roles = [role for role in near if role == "link"]
        light = next((role for role in LIGHT if role in roles), "")
        if light == "link" and _BEFORE_A_NOUN.search(self.text, 0, start):
            light = "thing" if "thing" in roles else ""  # `on leave` and `in use` link nothing.
        return QuestionWord(text, start, end, lower, base, light, is_name)

    def _overlooked_names(self, graph: Graph) -> Iterator[Name]:
        """The matcher passes over stop words, but `the us` is no pronoun."""
        for place, word in enumerate(self.words):
            is_free = not any(name.mask >> place & 1 for name in self.names)
            if (
                is_free
                and not word.light
                and self.lower(place - 1) in ("the", "in", "of")
                and is_stop_word(word.lower)
            ):
                nodes = tuple(graph.find_all(word.text))
                yield from [
                    Name(place, place, Mention(word.text, word.start, word.end, nodes, "exact"))
                ] * bool(nodes)

    def _span(self, start: int, end: int) -> Span | None:
        inside = [n for n, word in enumerate(self.words) if word.start < end and start < word.end]
        return Span(inside[0], inside[-1]) if inside else None

    def _numbers(self) -> Iterator[Numeral]:
        place = 0
        while place < len(self.words):
            number = self._number_at(place)
            if number:
                yield number
            place = (number.last if number else place) + 1

    def _number_at(self, first: int) -> Numeral | None:
        for last in range(min(first + 3, len(self.words) - 1), first - 1, -1):
            value = parse(self.said(Span(first, last)))
            if value and value.type == "date":
                return Numeral(first, last, value.number, True)
        value = parse(self.lower(first))
        number = value.number if value else examples().numbers.get(self.lower(first))
        if number is None:
            return None
        power = examples().powers.get(self.lower(first + 1))
        return Numeral(first, first + bool(power), float(number) * (power or 1), False)

    def _listed_operators(self) -> Iterator[Operator]:
        for first in range(len(self.words)):
            for last in range(first, min(first + _LONGEST_PHRASE + 1, len(self.words))):
                own = self.words[first : last + 1]
                phrase = tuple(word.lower for word in own)
                if phrase not in examples().roles and "numbers" not in phrase:
                    phrase = tuple(word.lemma for word in own)
                if self._is_false_friend(phrase, last + 1):
                    continue
                for role in examples().roles.get(phrase, []):
                    if role not in (*LIGHT, "anything") and (role != "whether" or first == 0):
                        than = role[0] in "<>" and self.lower(last + 1) == "than"
                        yield Operator(first, last + than, role, " ".join(phrase))

    def _is_false_friend(self, phrase: tuple[str, ...], after: int) -> bool:
        """`sort of` sorts nothing, and in `or below 5` the 5 comes too late for `or below`."""
        if phrase[0] == "or" and len(phrase) > 1:
            return self.lower(after) == "than" or any(own.first == after for own in self.numbers)
        return (*phrase, self.lower(after)) in (("sort", "of"), ("share", "by"))

    def _graded_adjectives(self) -> Iterator[Operator]:
        """Comparatives and superlatives. `most` and `>` stand for whichever way the word points."""
        degrees = {"most": "most", "least": "least", "more": ">", "less": "<"}
        for place, word in enumerate(self.words):
            inflected = word.lemma != word.lower and word.lower not in ("most", "least")
            if word.lower in ("first", "last") or (inflected and word.lower.endswith("st")):
                yield Operator(place, place, "most", "-est", word.lemma)
            elif word.lower.endswith(("er", "worse")):
                than = self.lower(place + 1) == "than"
                stems = (
                    word.lemma,
                    word.lower[:-2],
                    word.lower[:-1],
                    word.lower[:-3],
                    word.lower[:-3] + "y",
                )
                known = next((stem for stem in stems if stem in examples().scales), "")
                if known or (than and inflected):
                    yield Operator(place, place + than, ">", "-er", known or word.lemma)
            elif self.lower(place - 1) in degrees and not word.light and _is_adjective(word.lower):
                role = degrees[self.lower(place - 1)]
                yield Operator(place - 1, place, role, "most -", word.lower)


def _in_job_question(word: str) -> tuple[str, str]:
    return ("job", "") if word == "do" else (word, "frame")


def _is_adjective(word: str) -> bool:
    return word in examples().scales or word.endswith(("ous", "ed", "ive"))
