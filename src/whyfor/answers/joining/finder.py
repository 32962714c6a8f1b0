"""Answer a how or why question with the path that joins its two things, told in order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from whyfor.answers.answer import Answer, WalkedPath
from whyfor.answers.finder import Via
from whyfor.answers.joining.joiner import EXAMPLES, PATHS_WEIGHED, Declined, Joiner
from whyfor.answers.joining.search import (
    Path,
    chances,
    consensus,
    rivals_of,
)
from whyfor.answers.joining.telling import told
from whyfor.answers.joining.topics import content_lemmas
from whyfor.answers.meaning import QUESTION_CHARACTERS, Meaning
from whyfor.answers.paths import Step, forced_hops, path_record
from whyfor.graph.linking import Link
from whyfor.graph.matcher import Mention, overlap
from whyfor.graph.store import Graph
from whyfor.graph.wording import AUXILIARIES, wording
from whyfor.text.words import is_stop_word, words

_RIVALS, _MOST_HINTS = 2, 3
#: Of the account of one thing: its facts, the hops of a branch, and the edges that a hop weighs.
_FACTS, _BRANCH_HOPS, _EDGES_WEIGHED = 6, 3, 32
#: How much an edge's relevance loses with the log of its far node's degree.
_HUB_PENALTY = 0.02
#: Strange words pass for a missing name in a question that is this near to an example, or that
#: also names a node and is this much nearer than to any other kind.
_SURELY_ASKED, _CLEAR_LEAD = 0.85, 0.08
#: The encoder makes little of question words, so one that seems to ask for nodes needs this lead.
_LEAD_OVER_NODES = 0.15
_ASKS_HOW = re.compile(r"\b(how|why|explain|describe)\b", re.IGNORECASE)
#: "How does" and "Why would", but not "How many".
_OPENS_HOW = re.compile(rf"(how|why) ({'|'.join(sorted(AUXILIARIES))})\b", re.IGNORECASE)
_ASKS_WHO = re.compile(r"\W*(who|whom|whose|which|when|where|what X)\b", re.IGNORECASE)
#: A missing name is taken for a label that has its first so many letters, and is this near to it.
_STEM_LETTERS, _SAME_MEANING = 7, 0.75


class PathFinder:
    """It needs no training. The encoder tells whether a question asks how or why."""

    def __init__(self, graph: Graph, meaning: Meaning) -> None:
        self._graph, self._meaning, self._joiner = graph, meaning, Joiner(graph)

    def attempt(self, question: str, via: Via | None = None) -> Answer | None:
        """`None` for a question of another kind."""
        if len(question) > QUESTION_CHARACTERS:
            return None
        named = self._joiner.reader.topics(question)
        named = [each if each.nodes else self._widened(question, each, named) for each in named]
        topics = named if len(named) > 1 else self._joiner.with_unknown(question, named)
        if len(topics) not in (1, 2) or not (kind := self._kind_of(question, topics, named)):
            return None
        topics = [topic if topic.nodes else self._by_meaning(topic) for topic in topics]
        try:
            if kind == "joins":
                answer = self._joined(question, topics, via)
            else:
                answer = self._account(question, topics[0], via, self._along(kind))
        except Declined as declined:
            answer, hints = declined.answer(question), self._hints(topics)
            return answer.replace(notes=hints) if hints else answer
        return told(answer)

    def _kind_of(
        self, question: str, topics: Sequence[Mention], named: Sequence[Mention]
    ) -> str | None:
        """Its kind in `questions.toml`, if that is a path's. Topics not `named` are guesses."""
        for topic, name in reversed([*zip(topics, "XY", strict=False)]):
            question = question[: topic.start] + name + question[topic.end :]
        vector = self._meaning.vectors([question])[0]
        kinds = ["joins"] if len(topics) == 2 else ["describes"]
        if len(topics) == 1 and _ASKS_HOW.search(question):  # "What causes X?" is for a plan.
            kinds.append("causes")
        nearness = {
            kind: (self._meaning.cached_vectors(EXAMPLES[kind]) @ vector).max()
            for kind in (*kinds, "other")
        }
        kind = max(kinds, key=nearness.__getitem__)
        own, other = nearness[kind], nearness["other"]
        # With one thing and a relation, as in "What does X report to?", the other end is asked for.
        relations = (content_lemmas(question) - {"x"}) & self._joiner.reader.relation_lemmas
        wants_nodes = _ASKS_WHO.match(question) or (relations and len(topics) == 1)
        if wants_nodes and not _ASKS_HOW.search(question):
            other += _LEAD_OVER_NODES
        known = [bool(topic.nodes) for topic in topics]
        if own < _SURELY_ASKED and not any(known):
            return None
        # A how or why with one of the graph's own verbs is plainly meant for the graph.
        is_plain = own >= _SURELY_ASKED or (relations and _OPENS_HOW.match(question))
        if len(named) < len(topics) and not is_plain:
            other += _CLEAR_LEAD
        return kind if own > other else None

    def _widened(self, question: str, name: Mention, named: Sequence[Mention]) -> Mention:
        """The "TLS" of "expired TLS certificate", with the words beside it that one label has."""
        beside = words(question)
        for word in (*beside[::-1], *beside):
            touches = word.end + 1 == name.start or name.end + 1 == word.start
            if touches and not is_stop_word(word.text) and not any(overlap(word, m) for m in named):
                start, end = min(word.start, name.start), max(word.end, name.end)
                if self._holders(question[start:end]):
                    name = replace(name, text=question[start:end], start=start, end=end)
        return name

    def _holders(self, name: str) -> list[int]:
        """Nodes whose label has a word that begins as each of the name's. "Falcon 3" has none."""
        stems = [word.text[:_STEM_LETTERS] for word in words(name, split_hyphens=True)]
        if not stems or not all(map(str.isalpha, stems)):
            return []
        nodes = reduce(np.intersect1d, map(self._graph.matcher.containing, stems))
        return [
            node
            for node in nodes[:_EDGES_WEIGHED].tolist()
            if all(re.search(rf"(?i)\b{stem}", self._graph.label(node)) for stem in stems)
        ]

    def _by_meaning(self, name: Mention) -> Mention:
        """Arteriosclerosis is "Arteriosclerotic vascular disease", and latency "request latency".

        A name that several labels spell out gets them all, so that the user is asked which.
        """
        if not (nodes := self._holders(name.text)):
            return name
        labels = list(map(self._graph.label, nodes))
        nearness = self._meaning.nearness(name.text, labels)
        if nearness.max() < _SAME_MEANING:
            return name
        spelled = [n for n in nodes if name.text.lower() in self._graph.label(n).lower()]
        best = nodes[nearness.argmax()]
        return replace(name, nodes=tuple(spelled) if best in spelled else (best,), how="slip")

    def _hints(self, topics: Sequence[Mention]) -> list[str]:
        """The encoder finds a cloud as near to "cloud bill" as timeouts to "client timeouts"."""
        held = (self._holders(topic.text)[:_MOST_HINTS] for topic in topics if not topic.nodes)
        return [f"Did you mean {' or '.join(map(self._graph.label, n))}?" for n in held if n]

    def _joined(self, question: str, topics: list[Mention], via: Via | None) -> Answer:
        link, ends, paths = self._joiner.paths(question, topics, PATHS_WEIGHED)
        free = paths
        if via:
            (first_hop,) = forced_hops(self._graph, [link], via)[0]
            paths = self._joiner.search.through([link.node, first_hop], ends, PATHS_WEIGHED)
            if not paths:
                label = self._graph.label(first_hop)
                raise Declined(f"I found no path that goes on from {label}", "no_route")
        best = consensus(paths)
        main, *rivals = (
            self._record(link, path, paths, free)
            for path in (best, *rivals_of(best, paths, _RIVALS))
        )
        return Answer(
            question=question,
            paths=[main.replace(forced=True) if via else main],
            rivals=rivals,
            notes=self._joiner.notes(topics, best),
            unmatched=self._joiner.modifiers(question, topics),
        )

    def _record(self, link: Link, path: Path, paths: list[Path], free: list[Path]) -> WalkedPath:
        """A step's probability is its share of the paths that begin as this one does.

        A first hop is weighed among the `free` paths, even if it was forced.
        """
        steps = []
        for hop, (start, end) in enumerate(pairwise(path.nodes), 1):
            shares, among = {end: 0.0}, free if hop == 1 else paths
            for other, weight in zip(among, chances(among), strict=True):
                if other.nodes[:hop] == path.nodes[:hop]:
                    shares[other.nodes[hop]] = shares.get(other.nodes[hop], 0.0) + weight
            total, between = sum(shares.values()) or 1, self._joiner.search.edges_between
            ranked = sorted(shares, key=lambda node: (node != end, -shares[node]))[: _RIVALS + 1]
            own, *others = (Step(int(between(start, n)[0]), n, shares[n] / total) for n in ranked)
            steps.append(Step(own.edge, own.node, own.probability, others))
        return path_record(self._graph, replace(link, node=path.nodes[0]), steps)

    def _along(self, kind: str) -> np.ndarray:
        """For each relation, whether an account follows its edges, or goes against them."""
        if kind == "describes":
            return np.ones(len(self._graph.relations), bool)
        # A cause points to its effect, unless the relation is a passive such as `caused_by`.
        return np.array([wording(r).endswith((" by", " due to")) for r in self._graph.relations])

    def _account(self, question: str, topic: Mention, via: Via | None, along: np.ndarray) -> Answer:
        """A few branches of the most relevant facts, each going on from the one before."""
        self._joiner.check([topic])
        root = max(topic.nodes, key=self._graph.degree)
        link, seen = Link(topic.text, topic.start, topic.end, root), [root]
        firsts = self._ranked(question, root, seen, along)
        firsts = firsts or self._ranked(question, root, seen, ~along)
        if via:
            (node,) = forced_hops(self._graph, [link], via)[0]
            firsts = [Step(int(self._joiner.search.edges_between(root, node)[0]), node, 1.0)]
        if not firsts:
            raise Declined(f"the graph has no fact about {topic.text}", "missing_fact")
        seen += [step.node for step in firsts[:2]]
        # A thing with values is a record, whose own fields say more than those of its neighbours.
        is_record = self._graph.schema.is_value[[step.node for step in firsts]].any()
        paths, left, hops = [], _FACTS, 1 if is_record else _BRANCH_HOPS
        for first in firsts:
            steps = [first]
            seen.append(first.node)
            while len(steps) < min(hops, left) and self._leads_on(steps[-1], along):
                if not (onward := self._ranked(question, steps[-1].node, seen, along)):
                    break
                steps.append(onward[0])
                seen.append(onward[0].node)
            paths.append(path_record(self._graph, link, steps))
            if not (left := left - len(steps)):
                break
        if via:
            paths[0].forced = True
        return Answer(question=question, paths=paths, rivals=[], notes=self._joiner.notes([topic]))

    def _leads_on(self, step: Step, along: np.ndarray) -> bool:
        """What is said of a thing's kind, or of what lies the other way, is not about the thing."""
        number = self._graph.edge_relations[step.edge]
        is_kind = self._graph.schema.relations[number].role == "kind"
        return bool(self._graph.forward[step.edge] == along[number]) and not is_kind

    def _ranked(self, question: str, node: int, seen: list[int], along: np.ndarray) -> list[Step]:
        graph = self._graph
        edges = np.arange(*graph.offsets[node : node + 2])
        edges = edges[~graph.schema.only_names(edges)]
        edges = edges[graph.forward[edges] == along[graph.edge_relations[edges]]]
        edges = edges[~np.isin(graph.neighbours[edges], seen)]
        edges = edges[np.sort(np.unique(graph.neighbours[edges], return_index=True)[1])]
        if not len(edges := edges[:_EDGES_WEIGHED]):
            return []
        far = graph.neighbours[edges]
        facts = [
            (graph.label(node), graph.relations[relation], graph.label(other))
            for relation, other in zip(graph.edge_relations[edges], far, strict=True)
        ]
        facts = [f if graph.forward[e] else f[::-1] for f, e in zip(facts, edges, strict=True)]
        scores = self._meaning.relevance(question, facts)
        weights = np.exp((scores - _HUB_PENALTY * np.log(graph.degrees[far])) / 0.05)
        order = np.argsort(-weights, kind="stable")
        return [Step(int(edges[n]), int(far[n]), float(weights[n] / weights.sum())) for n in order]
