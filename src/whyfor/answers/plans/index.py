"""A graph as a plan sees it: types of node, and the links between them."""

import re
from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from whyfor.answers.plans.steps import Link, Links, Types
from whyfor.core.progress import log
from whyfor.graph.store import Graph

MOST_RELATIONS, MOST_KINDS, MOST_EDGES_A_HOP = 1_000, 500, 2_000_000
#: A plan takes at most so many hops in a row that no word names, and tries so many ways.
MOST_SILENT_HOPS, _MOST_WAYS, _MOST_SILENT_PATHS = 3, 3, 400
#: Two ends of relations hold one type of node if they share this much of the smaller.
_LEAST_OVERLAP = 0.2
#: For more labels than this, it is quicker to decode all the graph's once.
_MANY_LABELS = 20_000


class TooManyEdges(Exception):
    """A hop would read more than `MOST_EDGES_A_HOP` edges."""


def members(types: Types) -> list[int]:
    return [bit for bit in range(types.bit_length()) if types >> bit & 1]


def distinct(values: np.ndarray) -> np.ndarray:
    """Like `np.unique`, whose hash table takes ten times as long on many different values."""
    values = np.sort(values)
    return values[np.r_[True, values[1:] != values[:-1]]] if len(values) else values


class Index:
    """A type is a declared kind, a relation's values, or the nodes that have like relations."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.schema = graph, graph.schema
        self.relations = self.schema.relations
        by_size = sorted(range(len(self.relations)), key=lambda r: -len(self.relations[r].heads))
        self.used = sorted(r for r in by_size[:MOST_RELATIONS] if len(self.relations[r].heads))
        # In a graph such as ConceptNet nearly every node is a kind, and `is_a` a relation like any.
        if len(self.relations) > MOST_RELATIONS:
            log.warning(
                f"The graph has {len(self.relations):,} relations. Plans use only the "
                f"{MOST_RELATIONS:,} with the most edges; to use others, build a graph with fewer."
            )
        self.kinds = list(self.schema.kinds) if len(self.schema.kinds) <= MOST_KINDS else []
        self._kind_of = self.schema.kind_of if self.kinds else np.full(graph.nodes, -1)
        self.is_tables = any(relation.kind for relation in self.relations)
        # These caches belong to one graph, and go when it does.
        self.edges, self.nodes = cache(self._edges), cache(self._nodes)
        self.after, self.ways = cache(self._after), cache(self._ways)
        self.span, self.is_time = cache(self._span), cache(self._is_time)
        self.cover, self._silent_paths = cache(self._cover), cache(self._find_silent_paths)
        self.is_outnumbered = cache(self._is_outnumbered)
        #: The type of the nodes without a kind from which a link sets out.
        self._inferred = self._inferred_types()
        self._leads: dict[Link, dict[int, Types]] = defaultdict(lambda: defaultdict(int))
        for relation in self.used:
            self._note_ends(2 * relation)
        self.sources = {link: sum(1 << t for t in to) for link, to in self._leads.items()}
        self.declared: Types = (1 << len(self.kinds)) - 1
        self.values: Types = 0
        for relation in self.used:
            if self.holds_values(2 * relation):
                self.values |= 1 << self._inferred[2 * relation + 1]
        #: The links whose names say that one thing lies within another.
        self.containing = [
            2 * relation
            for relation in self.used
            if not self.holds_values(2 * relation)
            and re.search(r"\b(in|within|part of)\b", self.relations[relation].words)
        ]
        #: The rows of tables that have no column to call them by.
        self.unlabelled = self.declared if self.is_tables else 0
        for relation in self.used:
            if self.relations[relation].role == "label":
                self.unlabelled &= ~self.sources[2 * relation]
        self.kind_types = {
            kind: sum(
                1 << t for t in np.unique(self._kind_of[self.schema.kinds[kind]]).tolist() if t >= 0
            )
            for kind in self.kinds
        }

    def holds_values(self, link: Link) -> bool:
        return self.relations[link >> 1].type != "node" or self.gives_kinds(link >> 1)

    def gives_kinds(self, relation: int) -> bool:
        return self.relations[relation].role == "kind" and bool(self.kinds)

    def kinds_of(self, types: Types) -> list[str]:
        return [self.kinds[bit] for bit in members(types & self.declared)]

    def stored(self, near: int, link: Link, far: int) -> tuple[int, str, int]:
        """The head, the relation and the tail of an edge that a link leads along."""
        relation = self.relations[link >> 1]
        head, tail = (far, near) if link & 1 else (near, far)
        if relation.symmetric:
            first, end = relation.heads.searchsorted([head, head + 1])
            head, tail = (head, tail) if tail in relation.tails[first:end] else (tail, head)
        return head, relation.name, tail

    def is_numeric(self, link: Link) -> bool:
        return not link & 1 and self.relations[link >> 1].type in ("number", "date")

    def directions(self, relation: int) -> Links:
        one_way = self.relations[relation].symmetric or self.gives_kinds(relation)
        return (2 * relation,) if one_way else (2 * relation, 2 * relation + 1)

    def links_from(self, node: int) -> list[Link]:
        span = slice(self.graph.offsets[node], self.graph.offsets[node + 1])
        links = 2 * self.graph.edge_relations[span].astype(int) + (self.graph.forward[span] == 0)
        return [link for link in np.unique(links).tolist() if link in self.sources]

    def _is_outnumbered(self, link: Link) -> bool:
        """Whether a link with twice the edges joins the same types, as members do beside heads."""
        ends, size = (self.sources[link], self.sources[link ^ 1]), self.relations[link >> 1].heads
        return any(
            (types, self.sources[other ^ 1]) == ends
            and len(self.relations[other >> 1].heads) >= 2 * len(size)
            for other, types in self.sources.items()
        )

    def links_to(self, types: Types) -> list[Link]:
        """The few links between entities that most often end at some types."""
        return [path[0] ^ 1 for path, _ in self._silent_paths(types) if len(path) == 1][:_MOST_WAYS]

    def types_of(self, node: int) -> Types:
        """The types of an entity. A value has none, since many relations may share it."""
        if self._kind_of[node] >= 0:
            return 1 << int(self._kind_of[node])
        own = {1 << self._inferred[link] for link in self.links_from(node)}
        return sum(own) & ~self.values

    def labels(self, nodes: np.ndarray) -> list[str]:
        label = self._all_labels.__getitem__ if len(nodes) > _MANY_LABELS else self.graph.label
        return list(map(label, nodes.tolist()))

    @cached_property
    def _all_labels(self) -> list[str]:
        return self.graph.labels()

    def follow(
        self, link: Link, nodes: np.ndarray, as_written: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each edge from one of `nodes`: that node's place among them, and the other end."""
        starts, ends = self.edges(link, True) if as_written else self.edges(link)
        nodes = nodes.astype(starts.dtype, copy=False)
        first = starts.searchsorted(nodes)
        counts = starts.searchsorted(nodes, "right") - first
        if counts.sum() > MOST_EDGES_A_HOP:
            raise TooManyEdges
        return np.repeat(np.arange(len(nodes)), counts), ends[_ranges(first, counts)]

    def _edges(self, link: Link, as_written: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The starts of a link's edges in order, and their ends."""
        relation = self.relations[link >> 1]
        starts, ends = np.asarray(relation.heads), np.asarray(relation.tails)
        if relation.symmetric and not as_written:
            both = distinct(np.r_[starts, ends].astype(np.int64) << 32 | np.r_[ends, starts])
            return (both >> 32).astype(starts.dtype), (both & 0xFFFFFFFF).astype(ends.dtype)
        if link & 1:
            order = np.argsort(ends, kind="stable")
            return ends[order], starts[order]
        return starts, ends

    def _nodes(self, types: Types) -> np.ndarray:
        found = [np.flatnonzero(np.isin(self._kind_of, members(types & self.declared)))]
        for link, own in self._inferred.items():
            if types >> own & 1:
                starts = self.edges(link)[0]
                found.append(starts[self._end_types(link, starts) == own])
        return distinct(np.concatenate(found))

    def _after(self, link: Link, types: Types) -> Types:
        reached = 0
        for start, ends in self._leads[link].items():
            if types >> start & 1:
                reached |= ends
        return reached

    def _ways(self, types: Types, goal: Types) -> list[tuple[Links, Types]]:
        """The shortest paths between entities to one of the `goal` types, and where they end."""
        found = [(links, end & goal) for links, end in self._silent_paths(types) if end & goal]
        return [way for way in found if len(way[0]) <= len(found[0][0]) + 1][:_MOST_WAYS]

    def _find_silent_paths(self, types: Types) -> list[tuple[Links, Types]]:
        links = [link for r in self.used for link in self.directions(r)]
        links = [link for link in links if not self.holds_values(link)]
        links.sort(key=lambda link: -len(self.relations[link >> 1].heads))
        found: list[tuple[Links, Types]] = []
        level: list[tuple[Links, Types, Types]] = [((), types, types)]
        for _ in range(MOST_SILENT_HOPS):
            level = [
                ((*path, link), end, seen | end)
                for path, at, seen in level
                for link in links
                if self.sources[link] & at
                and path[-1:] != (link ^ 1,)
                and (end := self.after(link, at) & ~seen)
            ][:_MOST_SILENT_PATHS]
            found += [(path, end) for path, end, _ in level]
        return found

    def _span(self, link: Link) -> tuple[float, float]:
        """The least and the greatest of a link's numbers."""
        numbers = self.schema.numbers[self.edges(link)[1]]
        return float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))

    def _is_time(self, link: Link) -> bool:
        """Whether a link leads to dates, or to numbers that look like years."""
        if not self.is_numeric(link):
            return False
        low, high = self.span(link)
        return self.relations[link >> 1].type == "date" or 1500 <= low <= high <= 2100

    def _cover(self, link: Link) -> tuple[float, bool]:
        """The share of its types' nodes that have a link, and whether each has it only once."""
        starts = self.edges(link)[0]
        distinct = 1 + np.count_nonzero(np.diff(starts))
        return distinct / len(self.nodes(self.sources[link])), distinct == len(starts)

    def _end_types(self, link: Link, starts: np.ndarray) -> np.ndarray:
        if link & 1 and self.holds_values(link):
            return np.full(len(starts), self._inferred[link])
        kinds = self._kind_of[starts]
        return np.where(kinds >= 0, kinds, self._inferred[link])

    def _note_ends(self, link: Link) -> None:
        relation = self.relations[link >> 1]
        heads = self._end_types(link, relation.heads).astype(np.int64)
        for pair in distinct(heads << 32 | self._end_types(link + 1, relation.tails)).tolist():
            head, tail = divmod(pair, 1 << 32)
            for way in (0, 1) if relation.symmetric else (0,):
                self._leads[link + way][head] |= 1 << tail
                self._leads[link + 1 - way][tail] |= 1 << head

    def _inferred_types(self) -> dict[Link, int]:
        links = [2 * relation + end for relation in self.used for end in (0, 1)]
        if not links:
            return {}
        held = []
        for link in links:
            relation = self.relations[link >> 1]
            nodes = relation.tails if link & 1 else relation.heads
            if link & 1 and self.holds_values(link):
                nodes = nodes[:0]
            elif relation.symmetric:
                nodes = np.r_[relation.heads, relation.tails]
            held.append(distinct(nodes[self._kind_of[nodes] < 0]))
        return dict(zip(links, (_groups(held) + len(self.kinds)).tolist(), strict=True))


def _groups(sets: list[np.ndarray]) -> np.ndarray:
    """A number for each set of nodes, which is the same for sets that overlap enough.

    SciPy would say this in fewer lines, but takes longer to import than a question to answer.
    """
    sizes = np.array([len(nodes) for nodes in sets])
    nodes, owners = np.concatenate(sets), np.repeat(np.arange(len(sets)), sizes)
    order = np.argsort(nodes, kind="stable")
    nodes, owners = nodes[order], owners[order]
    groups = np.arange(len(sets))
    for number, own in enumerate(sets):
        first, end = nodes.searchsorted(own), nodes.searchsorted(own, "right")
        shared = np.bincount(owners[_ranges(first, end - first)], minlength=len(sets))
        is_near = (shared > 0) & (shared >= _LEAST_OVERLAP * np.minimum(sizes, len(own)))
        is_joined = np.isin(groups, groups[is_near])
        groups[is_joined] = groups[is_joined].min(initial=number)
    return np.unique(groups, return_inverse=True)[1]


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """So many numbers from each start, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
