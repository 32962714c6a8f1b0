"""Find what a question is about: the stretches of it that name nodes."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from whyfor.graph.store import Graph
from whyfor.routing.names import plural
from whyfor.text.words import Word, is_filler, is_stop_word, lemma, normalise, words

#: A longer question loses its end.
MOST_WORDS = 64
#: In a masked question: the topic whose route is asked for, and the other topic.
TOPIC, OTHER = "<topic>", "<other>"

_POSSESSIVE = re.compile(r"(?<=.)['’][sS]$")
_PLURAL = re.compile(r"[^\W\d]{3,}s")
_MARKED = re.compile(r"\[([^\[\]]+)\]")
#: Their capital is the sentence's, and makes no name of them.
_REQUESTS = {"Describe", "Enumerate", "Identify", "List", "Show", "State", "Return", "Hi", "Hello"}
#: Log odds that a stretch is a topic: of any stretch, and what each kind of word in it adds.
_ANY, _STOP_WORD, _WORDING, _CONTENT, _CAPITAL, _BRACKETS = -3.0, 0.5, 1.0, 4.5, 3.0, 10.0
_COMPOUND = 2.0
#: Readings that trail the likeliest by more than this are not put to the model.
_REACH, _MOST_READINGS = 7.0, 5

Masked = tuple[str, ...]


@dataclass(frozen=True)
class TopicMention:
    """The words from `first` up to `end`. A name that the graph lacks has no `nodes`."""

    first: int
    end: int
    nodes: tuple[int, ...]
    log_odds: float


#: One topic, or two in the question's order.
Reading = tuple[TopicMention, ...]


def log_odds(reading: Reading) -> float:
    return sum(mention.log_odds for mention in reading)


class LinkedQuestion:
    """`wording` holds the words that questions are known to use outside their topics."""

    def __init__(self, text: str, graph: Graph, wording: Collection[str]) -> None:
        self.text, self._graph, self.wording = text, graph, wording
        every = list(_tokens(text))
        self.words, self.truncated = every[:MOST_WORDS], len(every) > MOST_WORDS
        self.plain = tuple(normalise(w.text) if w.text[0] not in "'’" else "'s" for w in self.words)
        later = [word.text for word in self.words[1:] if word.text != "I"]
        #: Capitals say nothing in a question that has none, or has them on every word.
        self._cased = any(w[0].isupper() for w in later) and any(w[0].islower() for w in later)
        self._cased |= bool(later) and text[:1].isupper() and self._is_content(0)
        self._marked = [
            [n for n, word in enumerate(self.words) if found.start() < word.start < found.end()]
            for found in _MARKED.finditer(text)
        ]
        known = list(self._known())
        if all(mention.log_odds <= 0 for mention in known):
            known += self._singulars()
        found = sorted([*known, *self._unknown(known)], key=lambda m: -m.log_odds)
        self.mentions = [m for m in found if self._is_marked(m.first, m.end)] or found

    def span(self, mention: TopicMention) -> tuple[int, int]:
        return self.words[mention.first].start, self.words[mention.end - 1].end

    def keyword(self, mention: TopicMention) -> str:
        return self.text[slice(*self.span(mention))]

    def readings(self) -> list[Reading]:
        """The likeliest choices of one topic or two, best first."""
        best = self.mentions[:8]
        found: list[Reading] = [(mention,) for mention in best]
        for one, other in combinations(sorted(best, key=lambda m: m.first), 2):
            if one.end <= other.first and min(one.log_odds, other.log_odds) > -2:
                found.append((one, other))
        found.sort(key=lambda reading: -log_odds(reading))
        return [r for r in found[:_MOST_READINGS] if log_odds(r) > log_odds(found[0]) - _REACH]

    def masked(self, reading: Reading) -> list[Masked]:
        """For each topic, the question as the model reads it to choose that topic's route."""
        found = []
        for topic in reading:
            text = list(self.plain)
            for mention in reversed(reading):
                text[mention.first : mention.end] = [TOPIC if mention is topic else OTHER]
            found.append(tuple(text))
        return found

    def spelled(self, nodes: Sequence[int]) -> list[int]:
        """Of namesakes, those whose label the question spells most fully, or else all."""
        labels = [self._graph.label(node) for node in nodes]
        exact = [len(label) * (label in self.text) for label in labels]
        return [node for node, size in zip(nodes, exact, strict=True) if size == max(exact)]

    def _known(self) -> Iterator[TopicMention]:
        graph, longest = self._graph, 2 * self._graph.longest_label  # a possessive is two words
        for first, word in enumerate(self.words):
            for end in range(first + 1, min(first + longest, len(self.words)) + 1):
                last = self.words[end - 1]
                phrase = self.text[word.start : last.end]
                nodes, inflected = graph.find_all(phrase), False
                if not nodes and end - first <= 3 and _PLURAL.fullmatch(last.text):
                    singular = phrase.removesuffix(last.text) + lemma(last.text)
                    nodes = graph.find_all(singular) or graph.find_all(phrase[:-1])
                    inflected = True
                if not nodes and (nodes := self._by_id(first, end, phrase)):
                    inflected = False
                if nodes and self.plain[first] != "'s":
                    odds = self._log_odds(first, end) + self._spelling(phrase, nodes) - inflected
                    yield TopicMention(first, end, tuple(nodes), odds)

    def _by_id(self, first: int, end: int, phrase: str) -> list[int]:
        """A bare word or number is read as an id only in brackets."""
        is_code = " " not in phrase and not phrase.isalpha() and any(map(str.isalpha, phrase))
        node = self._graph.find(phrase) if is_code or self._is_marked(first, end) else None
        return [] if node is None else [node]

    def _singulars(self) -> Iterator[TopicMention]:
        """`statin`, for the label `statins`."""
        for first, word in enumerate(self.words):
            for end, last in enumerate(self.words[first : first + 3], first + 1):
                nodes = self._graph.find_all(plural(self.text[word.start : last.end]))
                if nodes and (odds := self._log_odds(first, end) - 1) > 0:
                    yield TopicMention(first, end, tuple(nodes), odds)

    def _unknown(self, known: Sequence[TopicMention]) -> Iterator[TopicMention]:
        """Runs of capitals, and words in brackets, that are no label and lie within none."""
        runs: list[list[int]] = []
        for place, word in enumerate(self.words):
            plain = is_stop_word(word.text) or self.plain[place] in self.wording
            capital = self._cased and word.text[0].isupper() and not plain
            capital &= place > 0 or self._is_content(place)
            if capital or any(place in marked for marked in self._marked):
                gap = self.text[self.words[place - 1].end : word.start]
                if runs and runs[-1][1] == place and not gap.strip(" -."):
                    runs[-1][1] += 1
                else:
                    runs.append([place, place + 1])
        covered = {p for m in known if m.log_odds > 0 for p in range(m.first, m.end)}
        for first, end in runs:
            named = any(m.first <= first and end <= m.end for m in known)
            if not named and not covered.issuperset(range(first + (first == 0 < end - 1), end)):
                yield TopicMention(first, end, (), self._log_odds(first, end) - 2)

    def _is_content(self, place: int) -> bool:
        text = self.words[place].text
        is_request = place == 0 and text in _REQUESTS
        return not (is_request or self.plain[place] in self.wording or is_filler(text))

    def _log_odds(self, first: int, end: int) -> float:
        odds = _ANY + _BRACKETS * self._is_marked(first, end)
        for place in range(first, end):
            text = self.words[place].text
            if is_stop_word(text) or self.plain[place] == "'s":
                odds += _STOP_WORD
            else:
                odds += _CONTENT if self._is_content(place) or text.isdigit() else _WORDING
            odds += _CAPITAL * (self._cased and place > 0 and text[0].isupper())
        # Words of the wording are seldom a label side by side.
        plain = [self.plain[place] for place in range(first, end)]
        return odds + _COMPOUND * (len(plain) > 1 and all(map(self._is_known_word, plain)))

    def _is_known_word(self, word: str) -> bool:
        return word in self.wording and word != "'s" and not is_stop_word(word)

    def _is_marked(self, first: int, end: int) -> bool:
        return list(range(first, end)) in self._marked

    def _spelling(self, phrase: str, nodes: Sequence[int]) -> float:
        """Where capitals are in use, `the film` is not the title `The Film`."""
        labels = [self._graph.label(node) for node in nodes]
        if any(phrase in label for label in labels):
            return 0.5
        missing = min(_capitals(label) for label in labels) - _capitals(phrase)
        return -2.0 * max(missing, 0) * self._cased


def _capitals(text: str) -> int:
    return sum(word[0].isupper() for word in text.split())


def _tokens(text: str) -> Iterator[Word]:
    """A possessive ending is a word of its own."""
    for word in words(text, split_hyphens=True):
        if _POSSESSIVE.search(word.text):
            yield Word(word.text[:-2], word.start, word.end - 2)
            yield Word(word.text[-2:], word.end - 2, word.end)
        else:
            yield word
