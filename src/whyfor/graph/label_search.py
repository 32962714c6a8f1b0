"""Searches the text of all labels, in any case, where the index finds only whole ones."""

import re
from functools import cached_property

import numpy as np

from whyfor.graph.adjacency import Adjacency
from whyfor.text.words import caseless

_WORD = re.compile(r"[^\W\d_]{3,}")


class LabelSearch:
    def __init__(self, graph: Adjacency) -> None:
        self._graph = graph

    def containing(self, text: str, most: int | None = None) -> np.ndarray:
        """The sorted nodes whose label holds `text`, or none if it occurs over `most` times."""
        wanted = caseless(text).encode(errors="replace")
        if not wanted or b"\0" in wanted or (most and self._text.count(wanted) > most):
            return np.empty(0, np.int64)
        places = [found.start() for found in re.finditer(re.escape(wanted), self._text)]
        return np.unique(self._ends.searchsorted(places))

    def near_words(self, word: str) -> list[str]:
        """The words of labels that one letter added, dropped, changed or swapped makes of it."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = process.extract(
            caseless(word), self._words, scorer=OSA.distance, score_cutoff=1, limit=None
        )
        return sorted(text for text, distance, _ in near if distance)

    @cached_property
    def _text(self) -> bytes:
        """Every label, each followed by a NUL."""
        content, offsets = (self._graph.arrays[name] for name in ("label_bytes", "label_offsets"))
        parted = np.insert(np.where(content, content, np.uint8(ord(" "))), offsets[1:], 0)
        return caseless(parted.tobytes().decode()).encode()

    @cached_property
    def _ends(self) -> np.ndarray:
        return np.flatnonzero(np.frombuffer(self._text, np.uint8) == 0)

    @cached_property
    def _words(self) -> list[str]:
        return list(set(_WORD.findall(self._text.decode())))
