"""Which nodes an answer will name, by the answers to questions that mean much the same."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from whyfor.answers.answer_index import AnswerIndex, AnswerRetriever, Expectation
from whyfor.answers.meaning import QUESTION_CHARACTERS, Meaning
from whyfor.core.cache import Entry, fingerprint
from whyfor.core.progress import progress
from whyfor.graph.store import Graph
from whyfor.text.sentences import end_of

if TYPE_CHECKING:
    from whyfor.data.corpus import Corpus
    from whyfor.data.examples import Example

_LIKE_ROWS, _TEMPERATURE = 60, 0.15
_TEXTS_AT_ONCE = 1000
#: Keeps the logarithm of a share finite.
_SMOOTHING = 0.005
#: For the columns of `features`: a logistic regression for whether an answer names a node.
#: benchmarks/lookup_weights.py fits it, on ELI5's training rows with all-MiniLM-L6-v2.
WEIGHTS = np.array([-6.16, 0.13, 0.64, 8.31, 0.76, -1.22, 2.92])


def known_pairs(corpus: "Corpus", rows: "Sequence[Example] | None" = None) -> list[tuple[str, str]]:
    """The question and answer of each of `rows`, which are by default the training split."""
    from whyfor.data.named import usual_rows
    from whyfor.data.split_names import roles_of
    from whyfor.data.splits import draw

    if rows is None:
        rows = corpus.splits[roles.train] if (roles := roles_of(corpus.splits)) else corpus.rows
    if count := usual_rows(corpus.named, "train", len(rows), "--pairs the set's hub name or files"):
        rows = draw(rows, count, 0)
    return [(pair.question, pair.answer) for pair in rows]


class PairRetriever:
    """Retrieves similar pairs, with no training. They are encoded once for each graph."""

    def __init__(self, graph: Graph, meaning: Meaning, pairs: Sequence[tuple[str, str]]) -> None:
        self._graph, self._meaning, self._pairs = graph, meaning, pairs
        self.fingerprint = fingerprint(list(pairs))

    def expect(self, question: str, known: set[int]) -> Expectation:
        nodes, features = self.features(question, known)
        chance = 1 / (1 + np.exp(-features @ WEIGHTS))
        worth = (chance * self._by_words.value(nodes)).astype(np.float32)
        order = np.argsort(worth, kind="stable")
        return Expectation(nodes[order], worth[order])

    def features(self, question: str, known: set[int]) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that the answers name, but for filler and `known`, and a row for each."""
        rows, labels, nodes = self._arrays
        by_words, vector = self._by_words, self._meaning.vectors([question])[0]
        found, of_like_wording = by_words.expect(question, known), np.zeros(self._graph.nodes)
        of_like_wording[found.nodes] = found.worth / by_words.value(found.nodes)

        nearness, of_like_meaning = rows @ vector, np.zeros(len(nodes), np.float32)
        like = np.argsort(-nearness, kind="stable")[:_LIKE_ROWS]
        votes = np.exp(nearness[like] / _TEMPERATURE)
        for row, vote in zip(like, votes / votes.sum(), strict=True):
            of_like_meaning[self.index.named[row]] += vote

        values, commonness = by_words.value(nodes), np.log(by_words.held[nodes] + 0.5)
        of_label = labels @ vector
        columns = (
            np.ones(len(nodes)),
            np.log(of_like_wording[nodes] + _SMOOTHING),
            np.log(of_like_meaning + _SMOOTHING),
            of_label,
            commonness,
            of_label * commonness,
            labels @ _unit((of_like_meaning * values) @ labels),
        )
        wanted = (values > 0) & ~np.isin(nodes, list(known))
        return nodes[wanted], np.stack(columns, axis=1)[wanted]

    @cached_property
    def index(self) -> AnswerIndex:
        return AnswerIndex.read(self._folder)

    @cached_property
    def _by_words(self) -> AnswerRetriever:
        return AnswerRetriever(self.index, self._graph)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A vector for each pair and for each of the index's labels, and those labels' nodes."""
        questions, labels = np.split(np.load(self._folder / "vectors.npy"), [len(self._pairs)])
        nodes = np.array([self._graph.find_label(label) for label in self.index.labels], np.int64)
        values = self._by_words.value(nodes)
        answers = [_unit(values[named] @ labels[named]) for named in self.index.named]
        return questions + np.stack(answers), labels, nodes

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


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
