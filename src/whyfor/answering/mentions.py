"""Which nodes a text names."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from whyfor.graph.store import Graph
from whyfor.text.words import is_stop_word, lemma, words

_MOST_WORDS = 3


class Mentions:
    """A node is named when its whole label is the lemma of a content word, or a phrase."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._find = lru_cache(maxsize=200_000)(graph.find_label)

    def __call__(self, text: str) -> set[int]:
        named = set()
        for _, _, length, nodes in self._phrases(text, _MOST_WORDS):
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
            for start, end, _, found in self._phrases(text, max(longest, _MOST_WORDS))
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
