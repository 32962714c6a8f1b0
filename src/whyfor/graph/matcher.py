"""Finds the nodes that a text names, as people type them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, Protocol

import numpy as np

from whyfor.graph.adjacency import Adjacency
from whyfor.graph.label_search import LabelSearch
from whyfor.graph.wording import AUXILIARIES, name_words
from whyfor.text.words import (
    Word,
    is_coined,
    is_common_word,
    is_stop_word,
    lemma,
    normalise,
    words,
)

#: A longer question loses its end, and a longer label is not found.
MOST_WORDS, MOST_LABEL_WORDS = 200, 40
#: Of a name that is typed in part or with a slip, and of the label that it is a part of.
_MOST_TYPED_WORDS, _MOST_WHOLE_WORDS = 4, 8
#: A word that more labels hold than this is no name.
_MOST_HOLDERS = 2000
_MOST_LISTED = 8

POSSESSIVE = re.compile(r"['’][sS]$")
#: What may stand between two words of one name.
PLAIN_GAP = re.compile(r"(?:['’][sS]?)?[ \t\u00a0]+|[-‐‑_]")
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'([^']+)'|“([^”]+)”|‘([^’]+)’|\[([^]]+)\])(?!\w)""")
#: It makes another name, as in `Falcon+` and `O-`, though labels are indexed without it.
_SIGN = re.compile(r"(?<=\w)(?:\++|[-*])(?![\w+*-])")
#: After a name, it makes another: `Falcon 3`, `Falcon IV`, `Falcon X2`.
_VERSION = re.compile(r"\d{1,3}(\.\d+)?|[A-Za-z]{1,2}\d+|\d+[A-Z]{1,2}|[IVX]{2,4}|[B-HJ-Z]")

How = Literal["exact", "inflected", "id", "part", "slip", "unknown"]


class Stretch(Protocol):
    """A word, a mention, or anything else that has a place in a text."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Mention:
    """`question[start:end] == text`. A name that the graph lacks is unknown, and has no nodes."""

    text: str
    start: int
    end: int
    nodes: tuple[int, ...]
    how: How

    def labels(self, graph: Adjacency) -> list[str]:
        """The different labels of its nodes. Several mean that the user should choose."""
        found = {normalise(label): label for label in map(graph.label, reversed(self.nodes))}
        return list(reversed(found.values()))

    def note(self, graph: Adjacency) -> str:
        """What was taken for what, as a sentence. It is empty where that is plain."""
        labels = self.labels(graph)
        if not labels:
            return f"'{self.text}' is not in the graph."
        if len(labels) > _MOST_LISTED:
            labels[_MOST_LISTED - 1 :] = [f"{len(labels) - _MOST_LISTED + 1:,} more"]
        if len(labels) > 1:
            return f"'{self.text}' could be {', '.join(labels[:-1])} or {labels[-1]}."
        if self.how == "inflected" or normalise(labels[0]) == normalise(self.text):
            return ""
        return f"Took '{self.text}' for {labels[0].removesuffix('.')}."


class Matcher:
    """Matches texts against one graph's labels. Threads may share it."""

    def __init__(self, graph: Adjacency) -> None:
        self._graph, self._search = graph, LabelSearch(graph)

    def mentions(self, question: str) -> list[Mention]:
        """Every stretch that may be a name, longest first. They may overlap.

        A part or a slip is tried only where some word is in no whole label.
        """
        typed = _TypedQuestion(question)
        found = list(self._whole(typed))
        covered = {n for mention in found for n in typed.within(mention)}
        strange = {n for n in range(len(typed.words)) if n not in covered}
        strange = {n for n in strange if self._may_be_name(typed, n)}
        found += self._guessed(typed, strange)
        found = [self._versioned(typed, mention, found) for mention in found]
        unknown = [mention for mention in found if not mention.nodes]
        # The 3 of `Falcon 3` is no value, and the Ada of `Ada Smith` is not Ada Voss.
        found = [m for m in found if not any(m.nodes and _holds(other, m) for other in unknown)]
        strange -= {n for mention in found for n in typed.within(mention)}
        for first, last in typed.capital_runs():
            if strange.intersection(range(first, last + 1)):
                name = typed.mention(first, last, [], "unknown")
                found = [m for m in found if m.how != "part" or not _holds(name, m)] + [name]
        return sorted(dict.fromkeys(found), key=lambda m: (m.start - m.end, m.start))

    def containing(self, text: str) -> np.ndarray:
        """The sorted nodes whose label holds `text`, in any case."""
        return self._search.containing(text)

    def _whole(self, typed: "_TypedQuestion") -> Iterator[Mention]:
        longest = min(self._graph.longest_label, MOST_LABEL_WORDS)
        for first in range(len(typed.words)):
            for last in range(first, min(first + longest, len(typed.words))):
                if mention := self._spelled(typed, first, last):
                    yield mention
        for code in re.finditer(r"[^\s?!,;\"'“”\[\]()]*\w", typed.text[: typed.end]):
            is_code = not code[0].isalpha() and any(map(str.isalpha, code[0]))
            if is_code or code.span() in typed.quoted:
                node = self._graph.find(code[0])
                if node is not None and node not in self._graph.find_all(code[0]):
                    yield Mention(code[0], *code.span(), (node,), "id")

    def _spelled(self, typed: "_TypedQuestion", first: int, last: int) -> Mention | None:
        graph, mention = self._graph, typed.mention(first, last, [], "exact")
        phrase = mention.text
        if POSSESSIVE.match(typed.text[mention.end : mention.end + 2]):
            owner = typed.text[mention.start : mention.end + 2]
            if (nodes := graph.find_all(owner)) and not graph.find_all(phrase):  # McDonald's
                return replace(mention, text=owner, end=mention.end + 2, nodes=tuple(nodes))
        nodes = graph.find_all(phrase)
        if all(typed.is_stop[first : last + 1]):
            if (mention.start, mention.end) not in typed.quoted and phrase not in ("yes", "no"):
                is_title = last > first or (first > 0 and phrase != "I")
                is_title = is_title and not phrase.islower()
                nodes = [node for node in nodes if is_title and graph.label(node) == phrase]
        elif not nodes and last - first < _MOST_TYPED_WORDS:
            forms = _other_numbers(phrase, typed.words[last].text)
            nodes = next(filter(None, map(graph.find_all, forms)), [])
            mention = replace(mention, how="inflected")
        if nodes and not typed.is_unbroken(first, last):
            # "Brask, Varnia" is two names, but "St. Louis" is one, because its label says so.
            nodes = [node for node in nodes if not graph.label(node).replace(" ", "").isalnum()]
        if not nodes:
            return None
        if sign := _SIGN.match(typed.text, mention.end):
            mention = replace(mention, text=phrase + sign[0], end=sign.end())
        signed = [node for node in nodes if _sign(graph.label(node)) == _sign(mention.text)]
        if not signed:
            return replace(
                mention, nodes=() if sign else tuple(nodes), how="unknown" if sign else "part"
            )
        signed.sort(key=lambda node: graph.label(node) != mention.text)
        return replace(mention, nodes=tuple(signed))

    def _may_be_name(self, typed: "_TypedQuestion", place: int) -> bool:
        """An everyday word in lower case is not: "women" is no part of "Women's Club"."""
        word = typed.words[place]
        if typed.is_stop[place] or word.text.isdigit() or lemma(word.text) in self._schema_words:
            return False
        return typed.is_marked(place) or not is_common_word(word.text)

    def _guessed(self, typed: "_TypedQuestion", strange: set[int]) -> list[Mention]:
        """The longest parts and slips that hold a strange word."""
        stretches = [
            (first, first + length - 1)
            for length in range(_MOST_TYPED_WORDS, 0, -1)
            for first in range(len(typed.words) - length + 1)
        ]
        found: list[Mention] = []
        slips = {place: self._slips(typed, place) for place in sorted(strange)[:_MOST_TYPED_WORDS]}
        for first, last in stretches:
            mention = typed.mention(first, last, [], "part")
            places = [place for place in slips if first <= place <= last]
            if not places or not typed.is_unbroken(first, last):
                continue
            if any(_holds(longer, mention) for longer in found):
                continue
            is_trimmed = not (typed.is_stop[first] or typed.is_stop[last])
            plain = [normalise(word.text) for word in typed.words[first : last + 1]]
            # On its own, "Iran" is no slip for "Iraq".
            mended = [
                [*plain[: place - first], word, *plain[place - first + 1 :]]
                for place in places
                if last > first or _is_misspelt(typed.words[place].text)
                for word in slips[place]
            ]
            if is_trimmed and (nodes := self._holding(plain)):
                found.append(replace(mention, nodes=tuple(nodes)))
                continue
            nodes = [node for each in mended for node in self._graph.find_all(" ".join(each))]
            if is_trimmed and not nodes and all(_is_misspelt(typed.words[p].text) for p in places):
                nodes = [node for each in mended for node in self._holding(each)]
            if nodes:
                found.append(replace(mention, nodes=tuple(dict.fromkeys(nodes)), how="slip"))
        return found

    def _slips(self, typed: "_TypedQuestion", place: int) -> list[str]:
        word = typed.words[place].text
        is_word = len(word) > 2 and word.isalpha() and not word.isupper()
        return self._search.near_words(word) if is_word else []

    def _holding(self, typed: list[str]) -> list[int]:
        """The nodes whose label has these words in this order, the best connected first."""
        found = []
        for node in self._search.containing(max(typed, key=len), _MOST_HOLDERS).tolist():
            if "@" in (text := self._graph.label(node)) or "://" in text:
                continue
            label = [POSSESSIVE.sub("", word) for word in normalise(text).split()]
            rest = iter(label)
            if len(label) <= _MOST_WHOLE_WORDS and all(word in rest for word in typed):
                found.append(node)
        return sorted(found, key=lambda node: -self._graph.degree(node))

    def _versioned(
        self, typed: "_TypedQuestion", mention: Mention, found: list[Mention]
    ) -> Mention:
        """`Falcon 3` in the place of `Falcon`, unless a longer name or a fact explains the 3."""
        last = max(typed.within(mention), default=len(typed.words))
        if not mention.nodes or last + 1 >= len(typed.words):
            return mention
        graph, version, rest = self._graph, typed.words[last + 1], typed.words[last + 2 :]
        is_named = not (mention.text.islower() and graph.label(mention.nodes[0]).islower())
        if not (
            is_named and any(map(str.isalpha, mention.text)) and _VERSION.fullmatch(version.text)
        ):
            return mention
        whole = replace(mention, text=typed.text[mention.start : version.end], end=version.end)
        if typed.text[mention.end : version.start] not in (" ", "-"):
            return mention
        if any(m.start <= version.start < m.end and m.text != version.text for m in found):
            return mention
        # "Is the age of Ada 30?" and "Who gave Ada 3 books?" hold no version.
        asks_if = not rest and typed.words[0].text.lower() in AUXILIARIES
        counts = bool(rest) and _is_plural(rest[0].text) and not typed.is_stop[last + 2]
        is_schema = lemma(typed.words[last].text) in self._schema_words and mention.text.islower()
        if is_schema or (version.text[0].isdigit() and (asks_if or counts)):
            return mention
        return replace(whole, nodes=(), how="unknown")

    @cached_property
    def _schema_words(self) -> set[str]:
        """The words of the relations' and the tables' names."""
        names = [*self._graph.relations, *self._graph.manifest["kinds"]]
        return {lemma(word) for name in names for word in name_words(name)}


class _TypedQuestion:
    """A question's words, and what its capitals and quotes say of them."""

    def __init__(self, text: str) -> None:
        self.text, self.words = text, name_parts(text)[:MOST_WORDS]
        self.end = self.words[-1].end if self.words else 0
        self.is_stop = [is_stop_word(word.text) for word in self.words]
        self.quoted = {found.span(found.lastindex or 0) for found in _QUOTED.finditer(text)}
        self._is_cased = any(word.text[0].islower() for word in self.words)

    def mention(self, first: int, last: int, nodes: list[int], how: How) -> Mention:
        start, end = self.words[first].start, self.words[last].end
        return Mention(self.text[start:end], start, end, tuple(nodes), how)

    def within(self, mention: Mention) -> list[int]:
        return [n for n, word in enumerate(self.words) if mention.start <= word.start < mention.end]

    def is_unbroken(self, first: int, last: int) -> bool:
        return is_unbroken(self.text, self.words[first : last + 1])

    def is_marked(self, place: int) -> bool:
        """Whether the word is in quotes, or has a capital that no sentence's start explains."""
        word = self.words[place]
        if any(start <= word.start < end for start, end in self.quoted):
            return True
        opens = place == 0 or self.text[: word.start].rstrip().endswith((".", "?", "!"))
        return self._is_cased and word.text[0].isupper() and not opens

    def capital_runs(self) -> list[tuple[int, int]]:
        """The first and last word of each run of marked words."""
        runs: list[tuple[int, int]] = []
        for place in range(len(self.words)):
            if self.is_marked(place) and not self.is_stop[place]:
                if runs and runs[-1][1] == place - 1 and self.is_unbroken(place - 1, place):
                    runs[-1] = runs[-1][0], place
                else:
                    runs.append((place, place))
        return runs


def overlap(one: Stretch, other: Stretch) -> bool:
    return one.start < other.end and other.start < one.end


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """Each that overlaps none before it, in the text's order. So a long name is taken whole."""
    found: list[Mention] = []
    for mention in mentions:
        if not any(overlap(mention, other) for other in found):
            found.append(mention)
    return sorted(found, key=lambda mention: mention.start)


def name_parts(text: str) -> list[Word]:
    """The words, split at hyphens and without a possessive ending."""
    parts = []
    for word in words(text, split_hyphens=True):
        bare = POSSESSIVE.sub("", word.text)
        parts.append(Word(bare, word.start, word.start + len(bare)))
    return parts


def is_unbroken(text: str, parts: list[Word]) -> bool:
    """Whether no punctuation parts these words."""
    gaps = (text[before.end : after.start] for before, after in pairwise(parts))
    return all(map(PLAIN_GAP.fullmatch, gaps))


def _other_numbers(phrase: str, last: str) -> list[str]:
    """The phrase's singulars if it may be a plural, or else its plurals."""
    if not last.isalpha() or len(last) < 3:
        return []
    stem, base = phrase.removesuffix(last), lemma(last)
    if last.endswith("s"):
        return [stem + base, phrase[:-1]]
    if base != last.lower():
        return [] if last.endswith(("ed", "ing", "er", "est")) else [stem + base]
    return [phrase + "s", phrase + "es", *([phrase[:-1] + "ies"] if last.endswith("y") else [])]


def _is_plural(word: str) -> bool:
    """An unknown word is taken by its ending, but "famous" is no plural."""
    return word.endswith("s") and (lemma(word) != word.lower() or not is_common_word(word))


def _is_misspelt(word: str) -> bool:
    return len(word) > 3 and is_coined(word)


def _sign(text: str) -> str:
    return text[len(text.rstrip("+-*")) :]


def _holds(outer: Mention, inner: Mention) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
