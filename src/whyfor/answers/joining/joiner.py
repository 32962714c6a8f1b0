"""From a question's two topics to the paths between them, or the reason why there is none."""

import re
import tomllib
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from itertools import pairwise

from whyfor.answers.answer import Answer
from whyfor.answers.joining.search import (
    MOST_HOPS,
    Path,
    PathSearch,
    consensus,
)
from whyfor.answers.joining.topics import TopicReader, content_lemmas
from whyfor.graph.linking import Link
from whyfor.graph.matcher import Mention
from whyfor.graph.store import Graph
from whyfor.graph.wording import name_words
from whyfor.text.words import Word, is_filler, lemma, words

EXAMPLES: dict[str, list[str]] = tomllib.loads(
    (files(__package__) / "questions.toml").read_text("utf-8")
)
PATHS_WEIGHED = 60
_LEADS_IN = re.compile(r" ((an?|the) )?")


class Declined(Exception):
    """The reason for "I don't know", and its name in `abstained`."""

    def __init__(self, reason: str, abstained: str, unmatched: Sequence[str] = ()) -> None:
        self.reason, self.abstained, self.unmatched = reason, abstained, list(unmatched)

    def answer(self, question: str) -> Answer:
        return Answer(
            question=question,
            answer=f"I don't know: {self.reason}.",
            unmatched=self.unmatched,
            abstained=self.abstained,
        )


class Joiner:
    """The paths between a question's two topics. A trained walk chooses among the same."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.reader = graph, TopicReader(graph)

    @cached_property
    def search(self) -> PathSearch:
        return PathSearch(self.graph)

    def paths(
        self, question: str, topics: Sequence[Mention], count: int
    ) -> tuple[Link, list[int], list[Path]]:
        """The topic that they start from, the nodes of the other, and the likeliest paths."""
        self.check(topics)
        first, second = topics
        if set(first.nodes) & set(second.nodes):
            label = self.graph.label(min(set(first.nodes) & set(second.nodes)))
            reason = f"'{first.text}' and '{second.text}' are two names for one node, {label}"
            raise Declined(reason, "no_route")
        paths = self.search.either_way(first.nodes, second.nodes, count)
        if not paths:
            names = f"{first.text} and {second.text}"
            raise Declined(f"I found no path of up to {MOST_HOPS} hops between {names}", "no_route")
        start, end = topics if paths[0].nodes[0] in first.nodes else topics[::-1]
        # "X treats Y" does not say how X treats Y.
        asked = content_lemmas(question)
        paths = [path for path in paths if not self._repeats(path, asked)] or paths
        return Link(start.text, start.start, start.end, paths[0].nodes[0]), [*end.nodes], paths

    def two_topics(self, question: str) -> list[Mention]:
        """For a model that can do nothing else but join them."""
        topics = self.reader.topics(question)
        topics = topics if len(topics) > 1 else self.with_unknown(question, topics)
        if len(topics) != 2:
            named = ", ".join(topic.text for topic in topics) or "none"
            reason = f"this model tells what joins two things, and the question names {named}"
            raise Declined(reason, "no_topic")
        return topics

    def notes(self, topics: Sequence[Mention], path: Path | None = None) -> list[str]:
        """What was taken for what, and whether the path runs against its edges."""
        found = [note for topic in topics if (note := topic.note(self.graph))]
        if path and path.nodes[0] not in topics[0].nodes and not path.backward:
            first, second = (topic.text for topic in topics)
            # It speaks of edges and not of causes, since `caused_by` points from effect to cause.
            found.append(f"The graph's edges point from {second} to {first}.")
        if path and path.backward:
            found.append(
                "No short path follows the edges' direction all the way. This one shows how the "
                "two are linked, and may not show how one leads to the other."
            )
        return found

    def best_edges(self, question: str) -> list[tuple[str, str, str]]:
        """Those of the likeliest path, or none unless the question names two joined things."""
        try:
            topics = self.two_topics(question)
            nodes = consensus(self.paths(question, topics, PATHS_WEIGHED)[2]).nodes
        except Declined:
            return []
        between = self.search.edges_between
        return [self.graph.edge(start, between(start, end)[0]) for start, end in pairwise(nodes)]

    def check(self, topics: Sequence[Mention]) -> None:
        """Decline a name that the graph lacks, or that fits several things."""
        if unknown := [topic.text for topic in topics if not topic.nodes]:
            names = " or ".join(f"'{name}'" for name in unknown)
            raise Declined(f"the graph has no node called {names}", "no_topic", unknown)
        for topic in topics:
            if topic.how in ("part", "slip") and len(topic.labels(self.graph)) > 1:
                raise Declined(topic.note(self.graph).removesuffix("."), "no_topic")

    def _repeats(self, path: Path, asked: set[str]) -> bool:
        if len(path.nodes) > 2:
            return False
        relations = self.graph.edge_relations[self.search.edges_between(*path.nodes)]
        names = (" ".join(name_words(self.graph.relations[number])) for number in relations)
        return all(content_lemmas(name) <= asked for name in names)

    def _strange_words(self, question: str, topics: Sequence[Mention]) -> list[Word]:
        """Those that name no node, and that no how or why question needs."""
        return [
            word
            for word in words(question)
            if not any(topic.start < word.end and word.start < topic.end for topic in topics)
            if not is_filler(word.text) and lemma(word.text) not in self._asking_lemmas
        ]

    def with_unknown(self, question: str, topics: list[Mention]) -> list[Mention]:
        """Up to two topics: a run of strange words may be a thing that the graph lacks."""
        runs: list[list[Word]] = []
        for word in self._but_verbs(question, topics):
            # The "hurt" of "hurt the liver" and the "chronic" of "chronic gout" name nothing.
            if any(_LEADS_IN.fullmatch(question[word.end : topic.start]) for topic in topics):
                continue
            if runs and runs[-1][-1].end + 1 == word.start:
                runs[-1].append(word)
            else:
                runs.append([word])
        spans = [(run[0].start, run[-1].end) for run in runs[::-1][: 2 - len(topics)]]
        unknown = [Mention(question[a:b], a, b, (), "unknown") for a, b in spans]
        return sorted([*topics, *unknown], key=lambda topic: topic.start)

    def modifiers(self, question: str, topics: Sequence[Mention]) -> list[str]:
        """The "chest" of "chest pain", where the graph has only pain."""
        found = self._but_verbs(question, topics)
        return [word.text for word in found if any(t.start == word.end + 1 for t in topics[1:])]

    def _but_verbs(self, question: str, topics: Sequence[Mention]) -> list[Word]:
        """The strange words, less one that follows "to", or follows a topic and leads to more."""
        after = {topic.end + 1 for topic in topics[:1]}
        after |= {word.end + 1 for word in words(question) if word.text == "to"}
        return [
            word
            for word in self._strange_words(question, topics)
            if word.start not in after or not words(question[word.end :])
        ]

    @cached_property
    def _asking_lemmas(self) -> set[str]:
        examples = " ".join(EXAMPLES["joins"] + EXAMPLES["describes"])
        return content_lemmas(examples) | self.reader.relation_lemmas
