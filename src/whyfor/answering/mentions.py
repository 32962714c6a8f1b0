"""Which nodes a text names."""

from functools import lru_cache

from whyfor.graph.store import Graph
from whyfor.graph.words import is_stop_word, lemma, words

_MOST_WORDS = 3


class Mentions:
    """A node is named when its whole label is a content word or phrase, as typed or as lemmas."""

    def __init__(self, graph: Graph) -> None:
        self._find = lru_cache(maxsize=200_000)(graph.find_label)

    def __call__(self, text: str) -> set[int]:
        typed = [word.text.lower() for word in words(text, split_hyphens=True)]
        lemmas = [lemma(word) for word in typed]
        content = [len(word) > 1 and not is_stop_word(word) for word in typed]
        phrases = {
            " ".join(form[first : last + 1])
            for first in range(len(typed))
            for last in range(first, min(first + _MOST_WORDS, len(typed)))
            if content[first] and content[last]
            for form in (typed, lemmas)
        }
        return {node for node in map(self._find, phrases) if node is not None}
