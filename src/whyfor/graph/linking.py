"""Chooses the keywords from which a walk starts, and the nodes at which it should arrive.

`graph.matcher` finds names for every finder that needs no training. The rules here look up the
same index, and differ for two reasons. They link everyday words too, as `melts` to `melt`, where
a plan must not take a verb for a name. And they never change, since a stored model must get the
keywords that it was trained on.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from whyfor.core.errors import InputError
from whyfor.graph.keywords import load_extractor
from whyfor.graph.matcher import (
    PLAIN_GAP,
    POSSESSIVE,
    Mention,
    apart,
    is_unbroken,
    name_parts,
    overlap,
)
from whyfor.graph.store import Graph
from whyfor.text.words import ACRONYMS, Word, is_filler, is_stop_word, lemma, words

_MOST_WORDS = 10
_MOST_INFLECTED_WORDS = 4
_MOST_PROSE_WORDS = 3
#: Filler is linked only to bring a question up to this many keywords.
_FILL_UP_TO = 2
#: An inflected node with so few edges (`dogs`) yields to a lemma with five times as many.
_STUB_DEGREE = 10
_URL = re.compile(r"https?://\S+|\bURL_\d+")


@dataclass(frozen=True)
class Link:
    """`question[start:end] == keyword`, which names `node`."""

    keyword: str
    start: int
    end: int
    node: int

    def moved(self, by: int) -> "Link":
        return Link(self.keyword, self.start + by, self.end + by, self.node)


@dataclass(frozen=True)
class Linking:
    #: In question order; they do not overlap, and each has its own node, with a neighbour.
    links: list[Link]
    #: Keywords that name no such node.
    unmatched: list[str]
    #: What was taken for what.
    notes: list[str] = field(default_factory=list)


class Linker:
    """Links questions to one graph. It keeps no state between calls, so threads may share it.

    `exact=True` is REVELIO's linking: the extractor's top phrases, matched whole or dropped.
    """

    def __init__(
        self, graph: Graph, *, extractor: str = "rake", max_keywords: int = 5, exact: bool = False
    ) -> None:
        if max_keywords < 1:
            raise InputError(f"--max-keywords must be at least 1, not {max_keywords}.")
        self.graph = graph
        self.extractor = extractor
        self.max_keywords = max_keywords
        self.exact = exact
        self._extract = load_extractor(extractor)

    def link(self, question: str) -> Linking:
        if self.exact:
            links, unmatched = self._link_whole(self._extract(question)[: self.max_keywords])
        else:
            text = _URL.sub(lambda url: "|" * len(url[0]), question)  # keeps the spans
            keywords, parts = self._extract(text), name_parts(text)
            matches = self._longest_matches(text, parts)
            links = self._best(matches, keywords)
            unmatched = _unmatched(text, parts, keywords, matches)
        return Linking(sorted(links, key=lambda link: link.start), unmatched)

    def link_as_typed(self, question: str) -> Linking:
        """Like `link`, but the matcher has the last word on names: "Voss" and "Falcon 3".

        In a graph of everyday words a guess is mostly wrong, so there it is a last resort.
        """
        graph, linking = self.graph, self.link(question)
        mentions = graph.matcher.mentions(question)
        matched = {node for mention in mentions for node in mention.nodes}

        def overrules(mention: Mention) -> bool:
            under = [link for link in linking.links if overlap(link, mention)]
            if not mention.nodes:
                return any(k.node not in matched and _is_name(graph, k.node) for k in under)
            is_whole = all(mention.start <= k.start and k.end <= mention.end for k in under)
            return is_whole and (_is_name(graph, mention.nodes[0]) or not linking.links)

        names = apart(m for m in mentions if m.how not in ("exact", "inflected") and overrules(m))
        if not names:
            return linking
        for name in names:
            question = question[: name.start] + "|" * len(name.text) + question[name.end :]
        rest = self.link(question)
        links = {link.node: link for link in rest.links}
        for name in names:
            if len(name.labels(graph)) == 1:
                node = max(name.nodes, key=graph.degree)
                links.setdefault(node, Link(name.text, name.start, name.end, node))
        notes = [note for name in names if (note := name.note(graph))]
        return Linking(sorted(links.values(), key=lambda link: link.start), rest.unmatched, notes)

    def _link_whole(self, keywords: list[Word]) -> tuple[list[Link], list[str]]:
        links: list[Link] = []
        unmatched = []
        for keyword in keywords:
            node = self._node(keyword.text)
            if node is None:
                unmatched.append(keyword.text)
            elif not any(link.node == node or overlap(link, keyword) for link in links):
                links.append(Link(*keyword, node))
        return links, unmatched

    def _longest_matches(self, text: str, parts: list[Word]) -> list[Link]:
        """Every stretch of words that names a node; a longer one takes its words first."""
        stop = [is_stop_word(part.text) for part in parts]
        filler = [is_filler(part.text) for part in parts]
        stretches = []
        for first in range(len(parts)):
            reach = min(first + min(self.graph.longest_label, _MOST_WORDS), len(parts))
            for last in range(first, reach):
                if all(stop[first : last + 1]):
                    continue
                # `the water` and `use water` are nodes too, but `water` is the one to walk from.
                # They wait, so that `The Beatles` still links where `Beatles` does not.
                loose = stop[first] or (stop[last] and parts[last].text != "A")
                loose = loose or all(filler[first : last + 1])
                stretches.append((loose, first - last, -first, last))
        taken = [False] * len(parts)
        matches = []
        for _, _, negated_first, last in sorted(stretches):  # English puts the head noun last
            span = slice(-negated_first, last + 1)
            if not any(taken[span]) and (link := self._match(text, parts[span])):
                taken[span] = [True] * len(parts[span])
                matches.append(link)
        return matches

    def _match(self, text: str, parts: list[Word]) -> Link | None:
        start, end = parts[0].start, parts[-1].end
        phrase = text[start:end]
        node = self._node(phrase)
        if phrase in ACRONYMS:  # never the pronoun
            if node is None or self.graph.label(node) == phrase.lower():
                return None
        elif not is_unbroken(text, parts):
            # "ice, cream" is two things; "St. Louis" is one because the label says so.
            if node is None or phrase.casefold() not in self.graph.label(node).casefold():
                return None
        elif len(parts) <= _MOST_INFLECTED_WORDS:
            node = self._uninflected(phrase, parts, node)
        if node is None and POSSESSIVE.match(text[end : end + 2]):  # McDonald's
            end += 2
            node = self._node(text[start:end])
        return None if node is None else Link(text[start:end], start, end, node)

    def _uninflected(self, phrase: str, parts: list[Word], exact: int | None) -> int | None:
        degree = 0 if exact is None else self.graph.degree(exact)
        if degree >= _STUB_DEGREE:
            return exact
        last = parts[-1].text
        forms = [phrase.removesuffix(last) + lemma(last), " ".join(lemma(p.text) for p in parts)]
        if exact is None and len(last) > 4:
            forms.append(phrase + "s")  # some graphs label in the plural
        for form in dict.fromkeys(forms):
            node = self._node(form)
            if node is not None and self.graph.degree(node) >= 5 * degree:
                return node
        return exact

    def _node(self, text: str) -> int | None:
        node = self.graph.find_label(text)
        return node if node is not None and self.graph.degree(node) else None

    def _best(self, matches: list[Link], keywords: list[Word]) -> list[Link]:
        """Content before filler; every keyword's main match before any keyword's second."""
        ranked = []
        used: Counter[int] = Counter()
        for link in matches:
            rank = next((i for i, word in enumerate(keywords) if overlap(link, word)), None)
            if rank is not None:
                filler = all(is_filler(word.text) for word in words(link.keyword))
                ranked.append(((filler, used[rank], rank), link))
                used[rank] += not filler
        chosen: dict[int, Link] = {}
        for (filler, *_), link in sorted(ranked, key=lambda pair: pair[0]):
            room = min(self.max_keywords, _FILL_UP_TO) if filler else self.max_keywords
            # The first mention: it is the one that survives truncation.
            if link.start < chosen[link.node].start if link.node in chosen else len(chosen) < room:
                chosen[link.node] = link
        return list(chosen.values())


class ProseLinker:
    """Finds the nodes that an answer names: by a content word's lemma, or by a short phrase."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._find = lru_cache(maxsize=200_000)(graph.find_label)

    def __call__(self, text: str) -> set[int]:
        named = set()
        for _, _, length, nodes in self._phrases(text, _MOST_PROSE_WORDS):
            # One word names one node, or a step from `wall` to `walls` would count as a find.
            named.update(nodes[:1] if length == 1 else nodes)
        return named

    def places(self, text: str, nodes: Collection[int]) -> list[tuple[int, int, int]]:
        """Start, end and node, wherever the text spells one of `nodes` in any form."""
        longest = max(
            (len(words(self._graph.label(n), split_hyphens=True)) for n in nodes), default=0
        )
        places = [
            (start, end, node)
            for start, end, _, found in self._phrases(text, max(longest, _MOST_PROSE_WORDS))
            for node in dict.fromkeys(found)
            if node in nodes
        ]
        # A phrase ends on a content word, and a name such as "synthase 1" does not.
        for node in set(nodes) - {node for _, _, node in places}:
            if " " in (label := self._graph.label(node)):
                spelled = re.finditer(rf"(?<!\w){re.escape(label)}(?!\w)", text, re.IGNORECASE)
                places += [(*found.span(), node) for found in spelled]
        return sorted(places)

    def _phrases(self, text: str, most: int) -> Iterator[tuple[int, int, int, list[int]]]:
        """Each phrase's start, end and length in words, and its nodes as lemmas and as typed."""
        found = words(text, split_hyphens=True)
        typed = [word.text.lower() for word in found]
        lemmas = [lemma(word) for word in typed]
        content = [len(word) > 1 and not is_stop_word(word) for word in typed]
        for first in range(len(typed)):
            for last in range(first, min(first + most, len(typed)) if content[first] else 0):
                if content[last]:
                    forms = (" ".join(form[first : last + 1]) for form in (lemmas, typed))
                    if nodes := [node for node in map(self._find, forms) if node is not None]:
                        yield found[first].start, found[last].end, last + 1 - first, nodes


def _is_name(graph: Graph, node: int) -> bool:
    return not graph.label(node).islower()


def _unmatched(
    text: str, parts: list[Word], keywords: list[Word], matches: list[Link]
) -> list[str]:
    """What is left of the keywords without the matches and the filler."""
    wanted = {place for word in keywords for place in range(word.start, word.end)}
    wanted -= {place for link in matches for place in range(link.start, link.end)}
    spans: list[list[int]] = []
    for part in parts:
        if part.start in wanted and not is_filler(part.text):
            if spans and PLAIN_GAP.fullmatch(text[spans[-1][1] : part.start]):
                spans[-1][1] = part.end
            else:
                spans.append([part.start, part.end])
    return list(dict.fromkeys(text[start:end] for start, end in spans))
