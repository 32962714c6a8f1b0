"""A graph as one model sees it: where a walk can go next, and what is known of each step."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whyfor.answering.mentions import Mentions
from whyfor.graph.store import Graph
from whyfor.progress import log, progress
from whyfor.runs.cache import Entry
from whyfor.training.text import Vocabulary

#: A node's vector comes from this many of its label's tokens.
_LABEL_TOKENS = 12
_LABELS_AT_ONCE = 20_000
FEATURES = 5


@dataclass(frozen=True)
class Experience:
    """What a model knows from training, by name and not by id, so that it fits any graph."""

    relations: list[str]
    answers: int
    #: For a label, how many training answers name it where their question does not.
    named: dict[str, int]

    @classmethod
    def of(cls, graph: Graph, pairs: Iterable[tuple[str, str]] = ()) -> "Experience":
        mentions = Mentions(graph)
        added = [mentions(answer) - mentions(question) for question, answer in pairs]
        counts = Counter(node for nodes in added for node in nodes)
        named = {graph.label(node): count for node, count in sorted(counts.items())}
        return cls(graph.relations, len(added), named)


@dataclass(frozen=True)
class Options:
    """The steps open to each walk. All are `[walks, options]`; only the `open` ones count."""

    open: np.ndarray
    #: Positions in the graph's adjacency arrays.
    edges: np.ndarray
    nodes: np.ndarray
    #: Twice the relation's number, plus 1 against the stored direction; -1 if never seen.
    relations: np.ndarray


class Terrain:
    def __init__(self, graph: Graph, words: Vocabulary, experience: Experience) -> None:
        self.graph, self.experience = graph, experience
        entry = Entry.of("node-tokens", 1, graph=graph.fingerprint, words=words.fingerprint())
        folder = entry.make(lambda folder, _: _tokenize_labels(graph, words, folder))
        #: `[nodes, _LABEL_TOKENS]`, filled up with -1.
        self.tokens = np.asarray(np.load(folder / "tokens.npy", mmap_mode="r"))

        known = {name: number for number, name in enumerate(experience.relations)}
        self._relations = np.array([known.get(name, -1) for name in graph.relations])
        self.unseen_relations = [name for name in graph.relations if name not in known]
        if self.unseen_relations:
            log.warning(
                f"The model never saw the relations {', '.join(self.unseen_relations[:20])}. Their "
                "edges can be walked, each with the average weight of the relations that it knows."
            )
        self._named = np.zeros(graph.nodes, dtype=np.float32)
        for label, count in experience.named.items():
            if (node := graph.find_label(label)) is not None:
                self._named[node] = count

    def options(self, visited: np.ndarray, cap: int, forced: np.ndarray | None = None) -> Options:
        """`visited` is `[walks, steps]`, and ends in -1 where a walk has stopped.

        A `forced` edge (-1 for none) past the hub cap takes the last place.
        """
        graph, here = self.graph, visited[:, -1]
        first = graph.offsets[np.maximum(here, 0)]
        counts = np.where(here < 0, 0, np.minimum(graph.offsets[here + 1] - first, cap))
        places = np.arange(max(counts.max(), 1))
        present = places < counts[:, None]
        edges = np.where(present, first[:, None] + places, 0)
        if forced is not None:
            beyond = forced >= first + cap
            edges[beyond, -1] = forced[beyond]
        nodes = graph.neighbours[edges].astype(np.int64)
        relations = self._relations[graph.edge_relations[edges]]
        relations = np.where(relations < 0, -1, 2 * relations + ~graph.forward[edges])
        fresh = (nodes[:, :, None] != visited[:, None, :]).all(-1)
        return Options(present & fresh, edges, nodes, relations)

    def idf(self, nodes: np.ndarray) -> np.ndarray:
        return np.log((self.experience.answers + 2) / (1 + self._named[nodes]))

    def features(self, options: Options, asked: np.ndarray, gold: np.ndarray) -> np.ndarray:
        """`[walks, options, FEATURES]`, each of about unit size.

        A training row's own answer (`gold`) is taken out of the counts, or they would give it away.
        """
        named = np.maximum(self._named[options.nodes] - gold, 0)
        common = np.log1p(named) / np.log(self.experience.answers + 2)
        degree = self.graph.degrees[options.nodes]
        weight = np.maximum(self.graph.weights[options.edges], 0)
        columns = [2 * common, 4 * common**2, np.log1p(degree) / 4, np.log1p(weight), asked]
        return np.stack(columns, axis=-1, dtype=np.float32)

    def among(self, options: Options, owners: np.ndarray, sets: Sequence[set[int]]) -> np.ndarray:
        """Whether each open option is in the set of the row that owns its walk."""
        size = self.graph.nodes
        wanted = [row * size + np.fromiter(nodes, np.int64) for row, nodes in enumerate(sets)]
        return (
            np.isin(owners[:, None] * size + options.nodes, np.concatenate(wanted)) & options.open
        )


def _tokenize_labels(graph: Graph, words: Vocabulary, folder: Path) -> None:
    labels = graph.labels()
    table = np.full((len(labels), _LABEL_TOKENS), -1, dtype=np.int32)
    with progress("Reading the graph's labels, once for this tokenizer", len(labels)) as advance:
        for start in range(0, len(labels), _LABELS_AT_ONCE):
            texts = [f" {label}" for label in labels[start : start + _LABELS_AT_ONCE]]
            for row, ids in zip(table[start:], words.encode(texts), strict=False):
                kept = ids[:_LABEL_TOKENS] or [words.unknown]
                row[: len(kept)] = kept
            advance(len(texts))
    np.save(folder / "tokens.npy", table)
