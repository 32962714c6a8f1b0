"""The things that a text names, and the edges that its sentences state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import filterfalse, product

import numpy as np

from whyfor.graph.matcher import Mention, apart
from whyfor.graph.store import Graph
from whyfor.graph.wording import name_words, wording
from whyfor.text.sentences import sentence_spans
from whyfor.text.words import is_filler, is_stop_word, lemma, words

_SENTENCES_REMEMBERED = 50_000


@dataclass(frozen=True)
class Statement:
    """A sentence names both ends of this edge."""

    head: int
    relation: str
    tail: int
    #: Whether it also has the relation's words, and the ends in their order.
    is_exact: bool


def content_lemmas(text: str) -> set[str]:
    found = words(text, split_hyphens=True)
    return {lemma(word.text) for word in found if not is_stop_word(word.text)}


class TopicReader:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._read = lru_cache(_SENTENCES_REMEMBERED)(self._read_sentence)

    @cached_property
    def relation_lemmas(self) -> set[str]:
        return {lemma(word) for name in self.graph.relations for word in name_words(name)}

    def topics(self, text: str) -> list[Mention]:
        """In the text's order. A long name is taken whole, and one with no nodes is unknown."""
        return apart(filterfalse(self._says_little, self.graph.matcher.mentions(text)))

    def _says_little(self, mention: Mention) -> bool:
        """A large graph has nodes for "put" and "treat" too, but no question is about them."""
        parts = mention.text.split()
        return mention.text.islower() and all(
            is_filler(word) or (len(parts) == 1 and f"{lemma(word)}s" in self._verbs)
            for word in parts
        )

    @cached_property
    def _verbs(self) -> set[str]:
        return {name_words(name)[0] for name in self.graph.relations}

    def statements(self, text: str) -> list[list[Statement]]:
        """For each sentence. One that names a single thing may go on from the sentence before."""
        found: list[list[Statement]] = []
        before: Sequence[Mention] = ()
        for start, end in sentence_spans(text):
            sentence = text[start:end]
            named, stated = self._read(sentence)
            if len(named) == 1:
                stated = self._joined(sentence, before, named[0])
            found.append(stated)
            before = named
        return found

    def _read_sentence(self, sentence: str) -> tuple[list[Mention], list[Statement]]:
        named = [m for m in self.topics(sentence) if m.how in ("exact", "inflected", "id")]
        joined = (self._joined(sentence, named[:n], last) for n, last in enumerate(named))
        return named, [statement for each in joined for statement in each]

    def _joined(self, sentence: str, earlier: Sequence[Mention], last: Mention) -> list[Statement]:
        """The edge from the latest thing before `last` that has one, by the likest relation."""
        graph, said = self.graph, content_lemmas(sentence)
        for first in reversed(earlier):
            found: list[tuple[float, int, Statement]] = []
            for start, end in product(first.nodes, last.nodes):
                span = np.arange(*graph.offsets[start : start + 2])
                for edge in span[graph.neighbours[span] == end]:
                    relation = graph.schema.relations[graph.edge_relations[edge]]
                    forms = list(map(content_lemmas, (relation.words, wording(relation.name))))
                    share = max(len(form & said) / len(form) if form else 1.0 for form in forms)
                    in_order = bool(graph.forward[edge]) or relation.symmetric
                    head, tail = (start, end) if graph.forward[edge] else (end, start)
                    statement = Statement(head, relation.name, tail, share == 1 and in_order)
                    found.append((share + in_order / 2, len(forms[0]), statement))
            if found:
                return [max(found, key=lambda each: each[:2])[2]]
        return []
