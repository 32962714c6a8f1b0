"""Which nodes an answer will name, by the answers to questions that mean much the same."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from whyfor.answering.answer_index import AnswerIndex, AnswerRetriever, Expectation
from whyfor.answering.meaning import QUESTION_CHARACTERS, Meaning
from whyfor.core.cache import Entry, fingerprint
from whyfor.core.progress import progress
from whyfor.data.corpus import Corpus
from whyfor.data.pairs import Pair
from whyfor.data.split_names import roles_of
from whyfor.graph.store import Graph
from whyfor.text.sentences import end_of

_LIKE_ROWS, _TEMPERATURE = 60, 0.1
_TEXTS_AT_ONCE = 1000
#: Keeps the logarithm of a share finite.
_SMOOTHING = 0.005
#: A logistic regression for whether an answer names a node, fitted on ELI5's training rows with
#: all-MiniLM-L6-v2. The weights go in the order of the features in `expect`.
_BIAS, _WEIGHTS = -4.85, (0.22, 0.51, 5.68, 0.73)


def known_pairs(corpus: Corpus[Pair]) -> list[tuple[str, str]]:
    """The training split, if there is one."""
    rows = corpus.splits[roles.train] if (roles := roles_of(corpus.splits)) else corpus.rows
    return [(pair.question, pair.answer) for pair in rows]


class PairRetriever:
    """Nothing is trained. The pairs are read once for each graph, and cached."""

    def __init__(self, graph: Graph, meaning: Meaning, pairs: Sequence[tuple[str, str]]) -> None:
        self._graph, self._meaning, self._pairs = graph, meaning, pairs
        self.fingerprint = fingerprint(list(pairs))

    def expect(self, question: str, known: set[int]) -> Expectation:
        questions, labels, nodes = self._arrays
        by_words, vector = self._by_words, self._meaning.vectors([question])[0]
        found, of_like_wording = by_words.expect(question, known), np.zeros(self._graph.nodes)
        of_like_wording[found.nodes] = found.worth / by_words.value(found.nodes)

        nearness, of_like_meaning = questions @ vector, np.zeros(len(nodes))
        like = np.argsort(-nearness, kind="stable")[:_LIKE_ROWS]
        says = np.exp(nearness[like] / _TEMPERATURE)
        for row, say in zip(like, says / says.sum(), strict=True):
            of_like_meaning[self.index.named[row]] += say

        features = (
            np.log(of_like_wording[nodes] + _SMOOTHING),
            np.log(of_like_meaning + _SMOOTHING),
            labels @ vector,
            np.log(by_words.held[nodes] + 0.5),
        )
        chance = 1 / (1 + np.exp(-_BIAS - np.dot(_WEIGHTS, features)))
        worth = (chance * by_words.value(nodes) * ~np.isin(nodes, list(known))).astype(np.float32)
        order = np.argsort(worth, kind="stable")[np.count_nonzero(worth == 0) :]
        return Expectation(nodes[order], worth[order])

    @cached_property
    def index(self) -> AnswerIndex:
        return AnswerIndex.read(self._folder)

    @cached_property
    def _by_words(self) -> AnswerRetriever:
        return AnswerRetriever(self.index, self._graph)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The vectors of the questions and of the index's labels, and those labels' nodes."""
        vectors = np.load(self._folder / "vectors.npy")
        nodes = np.array([self._graph.find_label(label) for label in self.index.labels], np.int64)
        return vectors[: len(self._pairs)], vectors[len(self._pairs) :], nodes

    @cached_property
    def _folder(self) -> Path:
        def build(folder: Path, _scratch: Path) -> None:
            index = AnswerIndex.of(self._graph, self._pairs)
            index.write(folder)
            texts = [end_of(question, QUESTION_CHARACTERS) for question, _ in self._pairs]
            texts, parts = texts + index.labels, []
            with progress("Reading the pairs, once for this graph", len(texts)) as advance:
                for start in range(0, len(texts), _TEXTS_AT_ONCE):
                    parts.append(self._meaning.vectors(texts[start : start + _TEXTS_AT_ONCE]))
                    advance(len(parts[-1]))
            np.save(folder / "vectors.npy", np.concatenate(parts))

        sources = {"graph": self._graph.fingerprint, "model": self._meaning.revision}
        return Entry.of("pair-vectors", 1, pairs=self.fingerprint, **sources).make(build)
