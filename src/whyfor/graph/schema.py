"""A graph's kinds, typed values and relations, as arrays that a plan runs over.

What a source declared is stored. The rest is read here from the edges and the labels, so plain
triples and a graph of format 1 offer the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from whyfor.graph.adjacency import Adjacency, Role
from whyfor.graph.values import MONTHS, MOST_CELLS, ValueType, is_code, parse
from whyfor.graph.wording import RELATION_NAMES, is_symmetric, name_words

_MOST_CHAINED_KINDS = 2000


@dataclass(frozen=True, eq=False)
class Relation:
    """All the edges of one relation: `heads[i]` to `tails[i]`, sorted by head."""

    name: str
    words: str
    #: What its tails are.
    type: Literal["node"] | ValueType
    heads: np.ndarray
    tails: np.ndarray
    #: Whether each edge also holds the other way round. It is stored as it was written.
    symmetric: bool
    #: Whether it gives a row's key or its label, or a node's kind.
    role: Role
    #: Of a foreign key, the relation that leads on from the tail to the cell's own value.
    refers_to: str
    #: Of a table's column, that table, which is the kind of all its heads.
    kind: str


class Kinds(Mapping[str, np.ndarray]):
    """The sorted nodes of each kind. Those of its narrower kinds are added when it is read."""

    def __init__(self, own: dict[str, list[np.ndarray]], narrower: dict[str, set[str]]) -> None:
        self.own, self._narrower = own, narrower
        self._members: dict[str, np.ndarray] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.own)

    def __len__(self) -> int:
        return len(self.own)

    def __getitem__(self, kind: str) -> np.ndarray:
        if kind not in self._members:
            reached, pending = {kind}, [kind]
            while pending:
                new = self._narrower.get(pending.pop(), set()) - reached
                reached |= new
                pending += new
            parts = [nodes for each in reached for nodes in self.own[each]]
            self._members[kind] = np.unique(np.concatenate([np.empty(0, np.int32), *parts]))
        return self._members[kind]


class Schema:
    """Each part is made when it is first read."""

    def __init__(self, graph: Adjacency) -> None:
        self._graph = graph

    @cached_property
    def relations(self) -> list[Relation]:
        """In the order of `graph.relations`."""
        found = []
        for name, (heads, tails) in zip(self._graph.relations, self._edges, strict=True):
            declared = self._graph.manifest["declared"].get(name, {})
            found.append(
                Relation(
                    name=name,
                    words=" ".join(name_words(name)),
                    type=declared.get("type") or self._type_of(tails),
                    heads=heads,
                    tails=tails,
                    symmetric=self.holds_both_ways(name),
                    role=declared.get("role", "kind" if self._gives_kinds(name) else ""),
                    refers_to=declared.get("refers_to", ""),
                    kind=declared.get("kind", ""),
                )
            )
        return found

    def relation(self, name: str) -> Relation:
        return self.relations[self._graph.relations.index(name)]

    def holds_both_ways(self, name: str) -> bool:
        """A source or a flag may say so. Otherwise the relation's name does."""
        return self._graph.manifest["declared"].get(name, {}).get("symmetric", is_symmetric(name))

    def only_names(self, edges: np.ndarray) -> np.ndarray:
        """Whether each edge only leads from a row to its own key or label, and so tells nothing."""
        return self._is_naming[self._graph.edge_relations[edges]] & self._graph.forward[edges]

    @cached_property
    def _is_naming(self) -> np.ndarray:
        declared = self._graph.manifest["declared"]
        roles = [declared.get(name, {}).get("role", "") for name in self._graph.relations]
        return np.isin(roles, ["key", "label"])

    @property
    def numbers(self) -> np.ndarray:
        """`[nodes]`: each node's number, or its date as a fractional year, or else NaN."""
        return self._values[0]

    @cached_property
    def is_value(self) -> np.ndarray:
        """`[nodes]`: whether the node is a cell, a literal or a number, and no entity."""
        return (self._is_declared_value | ~np.isnan(self.numbers)) & ~self._is_head

    @cached_property
    def kinds(self) -> Kinds:
        graph = self._graph
        sizes = graph.manifest["kinds"]
        declared = np.split(graph.arrays["kind_nodes"], np.cumsum([*sizes.values()], dtype=int))
        own = {kind: [nodes] for kind, nodes in zip(sizes, declared, strict=False)}
        narrower: dict[str, set[str]] = defaultdict(set)
        giving = [relation for relation in self.relations if relation.role == "kind"]
        is_kind = np.zeros(graph.nodes, bool)
        for relation in giving:
            is_kind[relation.tails] = True
        # In a graph of all words, chains of `is_a` lead from almost any kind to any other.
        has_few_kinds = is_kind.sum() <= _MOST_CHAINED_KINDS
        for relation in giving:
            gives_members = relation.words in RELATION_NAMES["instance"]
            order = np.argsort(relation.tails, kind="stable")
            kinds, starts = np.unique(relation.tails[order], return_index=True)
            for kind, nodes in zip(kinds, np.split(relation.heads[order], starts[1:]), strict=True):
                name = graph.label(kind)
                own.setdefault(name, [])
                if gives_members:
                    own[name].append(nodes)
                if relation.words in RELATION_NAMES["subclass"] and (
                    has_few_kinds or not gives_members
                ):
                    narrower[name].update(map(graph.label, nodes[is_kind[nodes]]))
        return Kinds(own, narrower)

    @cached_property
    def kind_of(self) -> np.ndarray:
        """`[nodes]`: the place in `kinds` of each node's rarest stated kind, or else -1."""
        found = np.full(self._graph.nodes, -1, np.int32)
        stated = [(n, nodes) for n, parts in enumerate(self.kinds.own.values()) for nodes in parts]
        for number, nodes in sorted(stated, key=lambda pair: -len(pair[1])):
            found[nodes] = number
        return found

    @staticmethod
    def _gives_kinds(relation: str) -> bool:
        words = " ".join(name_words(relation))
        return words in RELATION_NAMES["instance"] or words in RELATION_NAMES["subclass"]

    @cached_property
    def _edges(self) -> list[tuple[np.ndarray, np.ndarray]]:
        graph, loops = self._graph, self._graph.arrays["loop_nodes"]
        near = np.repeat(np.arange(graph.nodes, dtype=np.int32), graph.degrees)
        heads = np.concatenate([near[graph.forward], loops])
        tails = np.concatenate([graph.neighbours[graph.forward], loops])
        numbers = np.r_[graph.edge_relations[graph.forward], graph.arrays["loop_relations"]]
        order = np.argsort(numbers.astype(np.int64) << 32 | heads, kind="stable")
        ends = np.bincount(numbers, minlength=len(graph.relations)).cumsum()[:-1]
        return list(zip(np.split(heads[order], ends), np.split(tails[order], ends), strict=True))

    @cached_property
    def _is_head(self) -> np.ndarray:
        found = np.zeros(self._graph.nodes, bool)
        found[self._graph.neighbours[~self._graph.forward]] = True
        return found

    @cached_property
    def _is_declared_value(self) -> np.ndarray:
        found = np.zeros(self._graph.nodes, bool)
        found[self._graph.arrays["value_nodes"]] = True
        return found

    @cached_property
    def _values(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each node's number, whether that is a date, and whether its label is a code as `007`."""
        graph, stored = self._graph, self._graph.arrays
        numbers = np.full(graph.nodes, np.nan)
        is_date, is_coded = np.zeros((2, graph.nodes), bool)
        numbers[stored["value_nodes"]] = stored["value_numbers"]
        is_date[stored["value_nodes"]] = stored["value_dates"]
        # A number or a date ends on a digit or has one first or second, so few labels are parsed.
        text, offsets = stored["label_bytes"], stored["label_offsets"]
        places = np.stack([offsets[:-1], offsets[:-1] + 1, offsets[1:] - 2, offsets[1:] - 1])
        is_open = (text[places.clip(0, len(text) - 1)] - ord("0") < 10).any(0)
        # Of those that start with a letter, only a month's date does, so `Part17` is not parsed.
        starts = text[(offsets[:-1, None] + np.arange(3)).clip(0, len(text) - 1)] | ord(" ")
        is_month = np.isin(starts.view("S3")[:, 0], [month[:3].encode() for month in MONTHS])
        is_open &= is_month | (starts[:, 0] - ord("a") >= 26)
        is_open &= ~self._is_declared_value
        is_open[stored["kind_nodes"]] = False
        for node in np.flatnonzero(is_open).tolist():
            if value := parse(label := graph.label(node)):
                numbers[node], is_date[node] = value.number, value.type == "date"
            else:
                is_coded[node] = is_code(label)
        return numbers, is_date, is_coded

    def _type_of(self, tails: np.ndarray) -> Literal["node"] | ValueType:
        numbers, is_date, is_coded = self._values
        tails = np.unique(tails)
        if self._is_head[tails].mean() > 0.5:  # they are things, even if numbers name them
            return "node"
        if (~np.isnan(numbers[tails])).mean() >= MOST_CELLS and not is_coded[tails].any():
            return "date" if is_date[tails].any() else "number"
        return "text" if (self.is_value | is_coded)[tails].mean() >= MOST_CELLS else "node"
