"""Seal a corpus's rationales: hide each mention of a choice, and each stand-in for one.

A stand-in is another name for a choice, as "hooter" is for "owl". No word list could hold them
all, so a sentence encoder finds them. Nothing here looks at which choice is right.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from whyfor.core.cache import Entry
from whyfor.core.options import PathName
from whyfor.core.progress import progress
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.splits import draw, train_and_eval
from whyfor.models.hardware import choose
from whyfor.models.sources import ModelSource, locate
from whyfor.text.sealing import MarkedText, Phrase, label_cues, mark_mentions

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
#: A word is a stand-in if it is nearer to a choice than its text is to the question. So a reason
#: keeps all but the plainest synonyms, and a text that ignores the question keeps little.
#: That limit is a cosine, and it is held between these two.
_LOWEST_LIMIT, _HIGHEST_LIMIT = 0.25, 0.6
#: No one word stands in for a choice of over three words. Such choices hold much of the subject,
#: which a reason may speak of in place of the question, so there the limit is at least this.
_LONG_CHOICE, _LOWEST_WITH_LONG_CHOICES = 3, 0.45
_CUE_ROWS, _ROWS_AT_ONCE = 20_000, 250
_FLAG, _VERSION = "--encoder", 1


class _Compared(NamedTuple):
    """The texts of one row that the encoder compares."""

    words: list[str]
    choices: list[str]
    gist: str
    question: str


class Sealer:
    """With fixed labels, it learns their cues from the training rows, and needs no encoder."""

    def __init__(
        self, corpus: Corpus, encoder: PathName | None = None, device: str = "auto"
    ) -> None:
        self.fixed_labels = corpus.labels is not None
        self._encoder_name, self._device = encoder or ENCODER, device
        self._vectors: dict[str, np.ndarray] = {}
        self._cues: set[Phrase] | None = None
        if self.fixed_labels:
            train, _ = train_and_eval(corpus, 0, fewest=(1, 0))
            rows = draw(train, _CUE_ROWS, 0)
            self._cues = label_cues([(row.question, row.rationale, row.answer) for row in rows])

    def without_mentions(self, row: Example) -> str:
        """The first half of sealing, which runs no model."""
        return self._marked(row).sealed()

    def seal(self, rows: Sequence[Example]) -> list[str]:
        """Each row's text as the controls read it."""
        marked = list(map(self._marked, rows))
        compared = {
            place: _Compared(words, list(text.choices), text.gist(), row.question)
            for place, (row, text) in enumerate(zip(rows, marked, strict=True))
            if not self.fixed_labels and text.choices and (words := text.own_words())
        }
        stand_ins = dict(zip(compared, self._stand_ins(list(compared.values())), strict=True))
        return [text.sealed(stand_ins.get(place, ())) for place, text in enumerate(marked)]

    def signature(self) -> str | None:
        """What tells the encoder from any other, if the user chose one."""
        return None if self._encoder_name == ENCODER else self._source.revision()[:7]

    def _marked(self, row: Example) -> MarkedText:
        # A passage often holds the answer, so its words are not spared as the question's are.
        answers = () if row.choices else (row.answer, *row.also)
        return mark_mentions(
            row.rationale, row.question, row.choices, answers, row.concluded, self._cues
        )

    def _stand_ins(self, rows: list[_Compared]) -> list[set[str]]:
        if not rows:
            return []
        entry = Entry.of("stand-ins", _VERSION, model=self._source.revision(), rows=rows)
        found = []
        for row, (topic, nearest) in zip(
            rows, entry.value(partial(self._cosines, rows)), strict=True
        ):
            is_long = fmean(len(choice.split()) for choice in row.choices) > _LONG_CHOICE
            lowest = _LOWEST_WITH_LONG_CHOICES if is_long else _LOWEST_LIMIT
            limit = min(max(topic, lowest), _HIGHEST_LIMIT)
            found.append(
                {word for word, near in zip(row.words, nearest, strict=True) if near > limit}
            )
        return found

    def _cosines(self, rows: list[_Compared]) -> list[tuple[float, list[float]]]:
        """Each gist's cosine to its question, and each word's to the nearest choice."""
        found, vectors = [], self._vectors
        with progress("Finding stand-ins", len(rows)) as advance:
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                part = rows[start : start + _ROWS_AT_ONCE]
                texts = (
                    t for row in part for t in (*row.words, *row.choices, row.gist, row.question)
                )
                if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
                    vectors.update(zip(new, self._encode(new), strict=True))
                for row in part:
                    words, choices = (np.array([vectors[t] for t in each]) for each in row[:2])
                    topic = float(vectors[row.gist] @ vectors[row.question])
                    found.append((topic, (words @ choices.T).max(1).tolist()))
                advance(len(part))
        return found

    @cached_property
    def _source(self) -> ModelSource:
        return locate(self._encoder_name, _FLAG, families=None)

    @cached_property
    def _encode(self) -> Callable[[Sequence[str]], np.ndarray]:
        from whyfor.models.sentence_encoder import SentenceEncoder

        return SentenceEncoder(self._source, _FLAG, choose(self._device).device)
