"""How near a label or a fact is to a question, in meaning."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from whyfor.core.cache import Entry
from whyfor.core.options import PathName
from whyfor.graph.wording import fact_text, wording
from whyfor.models.sources import ModelSource, locate
from whyfor.text.words import is_coined

RELEVANCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
#: A question is read for about as long as the encoder reads: from its end.
QUESTION_CHARACTERS = 1000
_FLAG = "--relevance-model"
_MOST_REMEMBERED = 100_000
#: Such an edge repeats a keyword, and so sounds relevant, but tells of words and not of things.
_ABOUT_WORDS = re.compile(
    r"is the opposite of|means the same as|is a (?:form|term) of"
    r"|derived from|etymolog|distinct from"
)
_WORD_PENALTY, _VAGUE_PENALTY = 0.2, 0.08
#: A keyword in the wrong sense still makes its fact sound relevant. The fact's other end does not.
_END_WEIGHT = 0.25
#: What stands in for a coined name that the question has, and for one that it has not.
_ASKED, _UNASKED = "item", "something"


class Meaning:
    """A sentence encoder that loads when it is first needed, and remembers what it encoded."""

    def __init__(self, model: PathName | None, device: str) -> None:
        self._source, self.device = locate(model or RELEVANCE_MODEL, _FLAG, None), device
        self.revision = self._source.revision()
        self._known: dict[str, np.ndarray] = {}

    def signature(self) -> str:
        return f"{self._source.short_name}@{self.revision[:7]}"

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._encoder(new), strict=True))
        if len(known) > _MOST_REMEMBERED:
            self._known = {}  # and not cleared, since another thread may be reading it
        return np.stack([known[text] for text in texts])

    def cached_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Like `vectors`, but kept on disk. It is for what every question needs, such as names."""

        def build(folder: Path, _scratch: Path) -> None:
            np.save(folder / "vectors.npy", self.vectors(texts))

        if not all(text in self._known for text in texts):
            entry = Entry.of("name-vectors", 1, model=self.revision, texts=list(texts))
            with suppress(OSError):  # A service whose home cannot be written still answers.
                stored = np.load(entry.make(build) / "vectors.npy")
                self._known.update(zip(texts, stored, strict=True))
        return self.vectors(texts)

    def nearness(self, question: str, texts: Sequence[str]) -> np.ndarray:
        vectors = self.vectors([question, *texts])
        return vectors[1:] @ vectors[0]

    def relevance(self, question: str, edges: Sequence[tuple[str, str, str]]) -> np.ndarray:
        """How much each edge, given by its labels, bears on the question, up to 1."""
        penalties = [_penalty(wording(relation)) for _, relation, _ in edges]
        texts = [text for edge in edges for text in (fact_text(*edge), edge[0], edge[2])]
        of_fact, *of_ends = self.nearness(question, texts).reshape(-1, 3).T
        scores = (1 - _END_WEIGHT) * of_fact + _END_WEIGHT * np.minimum(*of_ends)
        for number, edge in enumerate(edges):
            if plain := _without_coined_names(question, edge):
                scores[number] = self.nearness(plain[0], [plain[1]])[0]
        return scores - penalties

    @cached_property
    def _encoder(self) -> Callable[[Sequence[str]], np.ndarray]:
        return _shared_encoder(self._source, self.revision, self.device)


@lru_cache(maxsize=1)
def _shared_encoder(
    source: ModelSource, _revision: str, device: str
) -> Callable[[Sequence[str]], np.ndarray]:
    """The latest is kept, so that a program's second question does not load it again."""
    from whyfor.models.sentence_encoder import SentenceEncoder

    return SentenceEncoder(source, _FLAG, device, quick_start=True)


def _without_coined_names(question: str, edge: tuple[str, str, str]) -> tuple[str, str] | None:
    """The question and the fact in plain words, if both ends are coined and it names one.

    The encoder knows such names only by their spelling, which drowns out the relation.
    """
    head, relation, tail = edge
    if not (is_coined(head) and is_coined(tail)):
        return None
    ends = []
    for label in (head, tail):
        name = rf"(?<!\w){re.escape(label)}(?=s?(?!\w))"
        question, count = re.subn(name, _ASKED, question, flags=re.IGNORECASE)
        ends.append(_ASKED if count else _UNASKED)
    return (question, fact_text(ends[0], relation, ends[1])) if _ASKED in ends else None


def _penalty(worded: str) -> float:
    if _ABOUT_WORDS.search(worded):
        return _WORD_PENALTY
    return _VAGUE_PENALTY if worded in ("is related to", "is similar to") else 0.0
