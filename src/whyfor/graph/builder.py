"""Collects edges, labels and synonyms, and writes them as the folder that `Graph` opens."""

import hashlib
import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from whyfor.core.errors import InputError
from whyfor.data.cells import quoted
from whyfor.graph import store
from whyfor.graph.adjacency import Declaration, Manifest, label_key, name_key
from whyfor.graph.result import SourceSummary, TableSummary
from whyfor.graph.values import Value, parse, read_column
from whyfor.text.words import normalise


class GraphBuilder:
    """Edges are kept as packed numbers, 16 bytes each, so that millions of them fit."""

    def __init__(self) -> None:
        self._nodes: dict[str, int] = defaultdict(count().__next__)
        self._relations: dict[str, int] = defaultdict(count().__next__)
        self._triples = array("i")
        self._weights = array("f")
        self._labels: dict[str, str] = {}
        self._suggested: dict[str, str] = {}
        self._stand_ins: dict[str, str] = {}
        self._relation_nodes: dict[str, str] = {}
        self._synonyms: dict[str, set[str]] = defaultdict(set)
        self._loops: set[tuple[int, int]] = set()
        self._values: dict[str, Value | None] = {}
        self._kinds: dict[str, set[str]] = {}
        self._spelled: dict[str, str] = {}
        #: What is known of each relation, beside its edges.
        self.declared: dict[str, Declaration] = defaultdict(Declaration)
        self.tables: list[TableSummary] = []
        self.self_loops = 0
        #: How many labels and synonyms were added.
        self.texts = 0

    @property
    def triples(self) -> int:
        """How many triples were added, duplicates and self-loops included."""
        return len(self._weights) + self.self_loops

    def __contains__(self, name: str) -> bool:
        return name in self._nodes

    def add_edge(self, head: str, relation: str, tail: str, weight: float = 1.0) -> None:
        start, end = self._nodes[head], self._nodes[tail]
        if start == end:
            self.self_loops += 1
            self._loops.add((self._relations[relation], start))
        else:
            self._triples.extend((start, self._relations[relation], end))
            self._weights.append(weight)

    def add_value(self, text: str, value: Value | None, *, in_quotes: bool = False) -> str:
        """Give the name of the node for a cell or a literal. Its label is its exact spelling.

        `in_quotes` keeps the value 1 apart from a node whose id is 1.
        """
        name = f'"{text}"' if in_quotes else text
        if value and value != parse(text):  # the same spelling may mean another value elsewhere
            name = f"{text} ({value.number!r})"
        if name != text:
            self._spelled[name] = text
        self._values[name] = value or self._values.get(name)
        return name

    def add_values(self, relation: str, cells: list[tuple[str, str]], *, in_quotes: bool) -> None:
        """An edge from each node to its text. The texts are typed together, as one column."""
        texts = {text for _, text in cells}
        values = read_column(texts).values
        names = {
            text: self.add_value(text, values.get(text), in_quotes=in_quotes) for text in texts
        }
        for node, text in cells:
            self.add_edge(node, relation, names[text])

    def add_kind(self, kind: str, names: Iterable[str]) -> None:
        """Put nodes in a kind. Each is then a node of the graph, even with no edge."""
        members = self._kinds.setdefault(kind, set())
        for name in names:
            self._nodes[name]
            members.add(name)

    def label_row(self, name: str, label: str) -> None:
        """Give a row a label that keeps the exact spelling of its cell."""
        self._spelled[name] = label

    def add_label(self, name: str, label: str, *, replace: bool = False) -> None:
        """A node has one label; any other that it is given becomes a synonym."""
        self.texts += 1
        kept = self._labels.setdefault(name, label)
        if kept != label:
            self._labels[name] = label if replace else kept
            self._synonyms[name].add(kept if replace else label)

    def suggest_label(self, name: str, label: str) -> None:
        """Give a node a label that holds only if no source gives one."""
        self.texts += 1
        self._suggested[name] = label

    def expect_label(self, name: str, stand_in: str) -> None:
        """The name is an id, and `stand_in` is all that the id itself says."""
        self._stand_ins[name] = stand_in

    def add_synonym(self, name: str, synonym: str) -> None:
        self.texts += 1
        self._synonyms[name].add(synonym)

    def name_relation_after(self, relation: str, name: str) -> None:
        """The relation is an id. It takes the label that any source gives to `name`."""
        self._relation_nodes[relation] = name

    def mark_symmetric(self, relations: list[str], symmetric: bool) -> None:
        """Obey `--symmetric` or `--directed`, which name relations as the built graph does."""
        names = {self._relation_name(name): name for name in self._relations}
        for relation in relations:
            if relation not in names:
                flag = "--symmetric" if symmetric else "--directed"
                raise InputError(
                    f"{flag} {relation}: there is no such relation among {quoted(sorted(names))}."
                )
            self.declared[names[relation]]["symmetric"] = symmetric

    def has_relation(self, name: str) -> bool:
        return name in self._relations

    def relation_nodes(self) -> set[str]:
        return set(self._relation_nodes.values())

    def label_of(self, name: str) -> str | None:
        return self._labels.get(name) or self._suggested.get(name)

    def all_texts(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each name's label and synonyms, as its name, their kind and their texts."""
        for name, label in (self._suggested | self._labels).items():
            yield name, "label" if name in self._labels else "suggestion", [label]
        yield from ((name, "synonyms", sorted(texts)) for name, texts in self._synonyms.items())

    def stand_in_labels(self) -> list[str]:
        """The stand-ins of the nodes that still have no other label."""
        return [text for n, text in self._stand_ins.items() if n in self and not self.label_of(n)]

    def unlabelled_relations(self) -> list[str]:
        coded = (name for name in self._relation_nodes if re.search(r"(\b\w|\d)\d$", name))
        return [name for name in coded if self._relation_name(name) == name]

    def _relation_name(self, relation: str) -> str:
        label = self.label_of(self._relation_nodes.get(relation, ""))
        # Sentences take a relation with a slash or a colon for an IRI, and keep only its end.
        return " ".join(label.replace("/", " or ").replace(":", " ").split()) if label else relation

    def write(self, out: Path, sources: list[SourceSummary]) -> None:
        if not self._weights:
            raise InputError(
                "Every triple joins a node to itself, so there is nothing to walk. "
                "Check that --head and --tail name different columns."
            )
        # Numbering by name makes the store, and its fingerprint, independent of input order.
        names, node_numbers = _sorted(list(self._nodes))
        relations, relation_numbers = _sorted(list(map(self._relation_name, self._relations)))
        triples = np.frombuffer(self._triples, np.intc).reshape(-1, 3)
        heads, kinds, tails, weights = _merged(
            node_numbers[triples[:, 0]],
            relation_numbers[triples[:, 1]],
            node_numbers[triples[:, 2]],
            np.frombuffer(self._weights, np.float32),
        )
        name_keys = np.fromiter(map(name_key, names), np.int64, len(names))
        arrays = _adjacency(heads, kinds, tails, weights, name_keys)
        labels = self._final_labels(names)
        index, longest = self._index(names, labels, name_keys, np.diff(arrays["offsets"]))
        arrays |= index | _packed("name", names) | _packed("label", labels)

        arrays |= self._declared_arrays(node_numbers, relation_numbers)
        kind_sizes = {kind: len(members) for kind, members in sorted(self._kinds.items())}
        declared = {
            self._relation_name(name): said
            for name, said in sorted(self.declared.items())
            if name in self._relations
        }
        # With nothing declared, the same triples keep the fingerprint that format 1 gave them.
        digest = hashlib.sha256(json.dumps(relations).encode())
        for name in store.EDGE_ARRAYS + store.DECLARED_ARRAYS:
            digest.update(arrays[name].data)
        if declared or kind_sizes:
            digest.update(json.dumps([declared, kind_sizes], sort_keys=True).encode())
        counts = np.bincount(kinds, minlength=len(relations)).tolist()
        manifest = Manifest(
            fingerprint=digest.hexdigest()[:16],
            nodes=len(names),
            edges=len(heads),
            relations=dict(zip(relations, counts, strict=True)),
            declared=declared,
            kinds=kind_sizes,
            duplicates=len(self._weights) - len(heads),
            self_loops=self.self_loops,
            longest_label=longest,
            sources=sources,
            tables=self.tables,
            lengths={name: len(content) for name, content in arrays.items()},
        )
        store.write(out, manifest, arrays)

    def _final_labels(self, names: list[str]) -> list[str]:
        given = self._suggested | self._labels

        def label(name: str) -> str:
            if name not in given and (name in self._spelled or name in self._values):
                return self._spelled.get(name, name)
            text = given.get(name) or self._stand_ins.get(name, name)
            is_address = "@" in text or "://" in text
            return " ".join((text if is_address else text.replace("_", " ")).split()) or name

        return list(map(label, names))

    def _declared_arrays(self, nodes: np.ndarray, relations: np.ndarray) -> dict[str, np.ndarray]:
        """`nodes` and `relations` give the final number for each number here."""

        def numbered(names: Iterable[str]) -> np.ndarray:
            return nodes[[self._nodes[name] for name in sorted(names) if name in self]]

        loops = sorted({(relations[relation], nodes[node]) for relation, node in self._loops})
        values = [self._values[name] for name in sorted(self._values) if name in self]
        members = [numbered(names) for _, names in sorted(self._kinds.items())]
        return {
            "loop_nodes": np.array([node for _, node in loops], np.int32),
            "loop_relations": np.array([relation for relation, _ in loops], np.int32),
            "kind_nodes": np.concatenate([np.empty(0, np.int32), *members]),
            "value_nodes": numbered(self._values),
            "value_numbers": np.array([value.number if value else np.nan for value in values]),
            "value_dates": np.array(
                [bool(value and value.type == "date") for value in values], bool
            ),
        }

    def _index(
        self, names: list[str], labels: list[str], name_keys: np.ndarray, degrees: np.ndarray
    ) -> tuple[dict[str, np.ndarray], int]:
        """Sorted hashes of all names, labels and synonyms, and the most words in a label."""
        keys, nodes, is_synonym, longest = array("q"), array("i"), array("b"), 1
        for node, (name, label) in enumerate(zip(names, labels, strict=True)):
            for place, text in enumerate((label, *self._synonyms.get(name, ()))):
                if normalised := normalise(text):
                    keys.append(label_key(normalised))
                    nodes.append(node)
                    is_synonym.append(place > 0)
                    longest = max(longest, normalised.count(" ") + 1)
        all_keys = np.concatenate([keys, name_keys])
        owners = np.concatenate([nodes, np.arange(len(names))]).astype(np.int32)
        synonyms = np.pad(is_synonym, (0, len(names)))
        degree = degrees[owners]
        order = np.lexsort((-degree, synonyms, degree == 0, all_keys))
        return {"keys": all_keys[order], "key_nodes": owners[order]}, longest


def _sorted(numbered: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct names in order, and each old number's place among them."""
    names = sorted(set(numbered))
    places = {name: place for place, name in enumerate(names)}
    return names, np.fromiter(map(places.__getitem__, numbered), np.int32, len(numbered))


def _merged(
    heads: np.ndarray, kinds: np.ndarray, tails: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """Each edge once, with its highest weight: merging a source twice changes nothing."""
    order = np.lexsort((-weights, tails, kinds, heads))
    heads, kinds, tails, weights = (column[order] for column in (heads, kinds, tails, weights))
    first = np.r_[True, (np.diff(heads) | np.diff(kinds) | np.diff(tails)) != 0]
    return [column[first] for column in (heads, kinds, tails, weights)]


def _adjacency(
    heads: np.ndarray, kinds: np.ndarray, tails: np.ndarray, weights: np.ndarray, keys: np.ndarray
) -> dict[str, np.ndarray]:
    near, far = np.concatenate([heads, tails]), np.concatenate([tails, heads])
    degrees = np.bincount(near, minlength=len(keys))
    # Many weights tie. Then well-connected neighbours lead, and a hash settles the rest, so that
    # capping a hub does not keep just the start of the alphabet.
    standing = np.lexsort((keys, -degrees)).argsort().astype(np.int32)
    weights = np.tile(weights, 2)
    order = np.lexsort((standing[far], -weights, near))
    return {
        "offsets": np.r_[0, degrees.cumsum()],
        "neighbours": far[order],
        "edge_relations": np.tile(kinds, 2)[order],
        "forward": order < len(heads),
        "weights": weights[order],
    }


def _packed(kind: str, texts: list[str]) -> dict[str, np.ndarray]:
    encoded = [text.encode(errors="replace") for text in texts]
    return {
        f"{kind}_bytes": np.frombuffer(b"".join(encoded), np.uint8),
        f"{kind}_offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
    }
