"""What a model remembers of its training rows, and which nodes that leads it to expect."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from whyfor.core.cache import fingerprint
from whyfor.graph.linking import ProseLinker
from whyfor.graph.store import Graph
from whyfor.text.words import is_filler, lemma, words

FILE = "experience.json"
#: A question is compared with the training rows, and this many of the likest have a say.
_RETRIEVED_ROWS = 60
#: A word of a training question counts this much more than a word of its answer.
_QUESTION_WEIGHT = 2.0


def question_hash(question: str) -> str:
    from whyfor.data.examples import question_key  # It loads the checks of answers.

    return fingerprint(question_key(question))


def _terms(text: str) -> set[str]:
    return {lemma(w.text) for w in words(text, split_hyphens=True) if not is_filler(w.text)}


@dataclass(frozen=True)
class AnswerIndex:
    """The words of the training rows, in no order, and the nodes that their answers name.

    It holds labels and no node numbers, so that it fits any graph.
    """

    relations: list[str]
    terms: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    #: For each row: its question's hash, the `terms` of its question and of its answer, and the
    #: `labels` that its answer names.
    questions: list[str] = field(default_factory=list)
    asked: list[list[int]] = field(default_factory=list)
    said: list[list[int]] = field(default_factory=list)
    named: list[list[int]] = field(default_factory=list)

    @classmethod
    def of(cls, graph: Graph, pairs: Iterable[tuple[str, str]] = ()) -> "AnswerIndex":
        mentions = ProseLinker(graph)
        terms: dict[str, int] = {}
        labels: dict[str, int] = {}

        def numbered(texts: Iterable[str], numbers: dict[str, int]) -> list[int]:
            return [numbers.setdefault(text, len(numbers)) for text in sorted(texts)]

        questions, asked, said, named = [], [], [], []
        for question, answer in pairs:
            own = _terms(question)
            questions.append(question_hash(question))
            asked.append(numbered(own, terms))
            said.append(numbered(_terms(answer) - own, terms))
            named.append(numbered(set(map(graph.label, mentions(answer))), labels))
        return cls(graph.relations, list(terms), list(labels), questions, asked, said, named)

    @classmethod
    def read(cls, folder: Path) -> "AnswerIndex":
        return cls(**json.loads((folder / FILE).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(vars(self), separators=(",", ":")))


@dataclass(frozen=True)
class Expectation:
    """The nodes that an answer may name, by rising `worth`: that chance times the node's idf."""

    nodes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    worth: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))


class AnswerRetriever:
    """An `AnswerIndex` whose labels are found in one graph."""

    def __init__(self, index: AnswerIndex, graph: Graph) -> None:
        self._answer_index, self.answers = index, len(index.questions)
        found = [graph.find_label(label) for label in index.labels]
        self._nodes = np.array([-1 if node is None else node for node in found], dtype=np.int64)
        _, labels = _flat(index.named)
        nodes = self._nodes[labels]
        #: For each node, how many training answers name it.
        self.held = np.bincount(nodes[nodes >= 0], minlength=graph.nodes).astype(np.float32)
        #: Nodes such as `make` and `people`, which an answer on any subject may name.
        self.filler = np.zeros(graph.nodes, dtype=bool)
        for node, label in zip(found, index.labels, strict=True):
            if node is not None:
                self.filler[node] = all(map(is_filler, label.split()))

    def value(self, nodes: np.ndarray) -> np.ndarray:
        """What finding each node is worth: a smoothed idf, and nothing for filler."""
        return np.log((self.answers + 2) / (1 + self.held[nodes])) * ~self.filler[nodes]

    def expect(self, question: str, known: set[int]) -> Expectation:
        """What the answers to similar questions name. The question's own row is left out."""
        likeness = np.zeros(self.answers)
        numbers, starts, rows, weights, hashes = self._index
        for term in sorted(numbers[term] for term in _terms(question) if term in numbers):
            span = slice(starts[term], starts[term + 1])
            likeness[rows[span]] += weights[span]
        likeness[hashes == int(question_hash(question)[:15], 16)] = 0
        like = np.flatnonzero(likeness)
        like = like[np.argsort(-likeness[like], kind="stable")[:_RETRIEVED_ROWS]]
        owners, labels = _flat([self._answer_index.named[row] for row in like])
        nodes, places = np.unique(self._nodes[labels], return_inverse=True)
        chance = np.bincount(places, likeness[like][owners], len(nodes)) / (
            likeness[like].sum() or 1
        )
        worth = (chance * self.value(nodes)).astype(np.float32)
        wanted = np.flatnonzero((nodes >= 0) & (worth > 0) & ~np.isin(nodes, list(known)))
        wanted = wanted[np.argsort(worth[wanted], kind="stable")]
        return Expectation(nodes[wanted], worth[wanted])

    @cached_property
    def _index(self) -> tuple[dict[str, int], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each term's rows, weighted so that their sums rank as tf-idf cosines do."""
        index = self._answer_index
        asked, said = _flat(index.asked), _flat(index.said)
        rows, terms = (np.concatenate(both) for both in zip(asked, said, strict=True))
        counts = np.bincount(terms, minlength=len(index.terms))
        idf = np.log((self.answers + 1) / counts[terms])
        weights = np.repeat([_QUESTION_WEIGHT, 1], [len(asked[0]), len(said[0])]) * idf
        weights *= idf / np.sqrt(np.bincount(rows, weights**2))[rows]
        order = np.argsort(terms, kind="stable")
        hashes = np.array([int(question[:15], 16) for question in index.questions])
        numbers = {term: number for number, term in enumerate(index.terms)}
        return numbers, np.cumsum([0, *counts]), rows[order], weights[order], hashes


def _flat(rows: Sequence[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    """For each item of each row: the row's number, and the item."""
    items = np.array([item for row in rows for item in row], dtype=np.int64)
    return np.repeat(np.arange(len(rows)), np.array([len(row) for row in rows], int)), items


#: A hop looks ahead to this many of the most expected nodes, and counts them for this much.
_LOOKED_FOR, AHEAD = 64, 0.75


class StepPrior:
    """A prior on steps: the expected worth of a node, and of the best node one hop beyond it."""

    def __init__(self, graph: Graph, expected: Expectation, look_ahead: bool) -> None:
        self.expected = expected
        self._worth = np.zeros(graph.nodes + 1, dtype=np.float32)  # the last stands for no node
        self._worth[expected.nodes] = expected.worth
        self._beyond = np.full(graph.nodes, -1, dtype=np.int32)
        for node in expected.nodes[-_LOOKED_FOR:] if look_ahead else ():  # the best comes last
            self._beyond[graph.neighbours[graph.offsets[node] : graph.offsets[node + 1]]] = node

    def of(self, nodes: np.ndarray, visited: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's prior, and the expected node beyond it, or -1."""
        beyond = self._beyond[nodes]
        beyond[(beyond[:, None] == visited).any(1)] = -1
        return self._worth[nodes] + AHEAD * self._worth[beyond], beyond


def follow_prior(graph: Graph, root: int, priors: list[StepPrior]) -> list[int]:
    """The nodes reached by taking the step with the highest prior at each hop."""
    path = [root]
    for prior in priors:
        nodes = graph.neighbours[graph.offsets[path[-1]] : graph.offsets[path[-1] + 1]]
        if not len(nodes := nodes[~np.isin(nodes, path)]):
            break
        path.append(int(nodes[prior.of(nodes, np.array(path))[0].argmax()]))
    return path[1:]


def step_priors(graph: Graph, expected: Expectation, hops: int) -> list[StepPrior]:
    """A prior for each hop. The last hop has nothing to look ahead to."""
    return [StepPrior(graph, expected, True)] * (hops - 1) + [StepPrior(graph, expected, False)]
