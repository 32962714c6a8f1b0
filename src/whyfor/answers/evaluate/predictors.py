"""What answers at a test: a model in its own words, or a writer on a finder's paths."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from whyfor.answers.answer import Answer
from whyfor.answers.evaluate.figures import EvaluatedRow, WritingMetrics
from whyfor.answers.evaluate.metrics.paths import ratio
from whyfor.answers.opening import GraphFinder
from whyfor.answers.paths import forced_path
from whyfor.answers.views.citations import ENDINGS, cited_sentences
from whyfor.answers.walk.finder import Steered, WalkFinder
from whyfor.answers.walk.training import texts
from whyfor.answers.writing.facts import each_once, facts_on
from whyfor.answers.writing.writer import Writer
from whyfor.core.cache import Entry
from whyfor.data.examples import Example

_VERSION = 1
#: A run that is stopped loses at most this many answers.
_ROWS_AN_ENTRY = 100

#: For each of a question's keywords, the nodes that its walk must reach.
Forced = list[list[int]]


class OwnWords:
    """A trained model. Its answers come from the cache, and it loads only for new ones."""

    def __init__(self, finder: WalkFinder) -> None:
        self.finder, self.name, self.trained_on = finder, finder.name, finder.trained_on

    def signature(self) -> str:
        return self.finder.signature()

    def answers(self, pairs: Sequence[Example]) -> list[Answer]:
        questions = [question for question, _ in texts(pairs, self.finder.with_context)]
        return list(map(Answer.of, _cached(self.finder, "answers", questions, self.finder.answer)))

    def steered(self, pairs: Sequence[Example], walks: Sequence[Forced]) -> list[Steered]:
        def compute(rows: Sequence[Any]) -> list[dict[str, Any]]:
            return list(map(asdict, self.finder.steered(rows)))

        asked = texts(pairs, self.finder.with_context)
        rows = [(*both, nodes) for both, nodes in zip(asked, walks, strict=True)]
        return [Steered(**row) for row in _cached(self.finder, "steered-answers", rows, compute)]


class Worded:
    """A writer, with the facts that a finder found or with none."""

    def __init__(
        self, finder: WalkFinder | GraphFinder, writer: Writer, with_facts: bool = True
    ) -> None:
        self.finder, self._writer, self._with_facts = finder, writer, with_facts
        self.trained_on = finder.trained_on
        both = " + ".join(filter(None, (finder.name, writer.name)))
        self.name = both if with_facts else f"{writer.name} with no facts"

    def signature(self) -> str:
        facts = self.finder.signature() if self._with_facts else "facts:none"
        return f"{facts}|{self._writer.signature()}"

    def answers(self, pairs: Sequence[Example]) -> list[Answer]:
        found = self._found(pairs)
        if self._with_facts:
            return self._writer.word(found)
        return self._writer.write(found, [[] for _ in found])

    def steered(self, pairs: Sequence[Example], walks: Sequence[Forced]) -> list[Steered]:
        """Every forced step is passed on, as `via`'s is. With no chat model, none is steered."""
        graph = self.finder.graph
        if not (self._writer.name and graph):
            return []
        found, facts = self._found(pairs), []
        for answer, own in zip(found, walks, strict=True):
            paths = [forced_path(graph, *both) for both in zip(answer.paths, own, strict=True)]
            facts.append(each_once(facts_on(paths)))
        return [Steered(reply.text) for reply in self._writer.replies(found, facts)[0]]

    def _found(self, pairs: Sequence[Example]) -> list[Answer]:
        # A context would hide the question from the writer.
        finder, questions = self.finder, [pair.question for pair in pairs]
        if isinstance(finder, WalkFinder):
            return list(map(Answer.of, _cached(finder, "paths", questions, finder.find)))
        found = Entry.in_parts(finder.entry, questions, _ROWS_AN_ENTRY, finder.find)
        return finder.for_writer(list(map(Answer.of, found)), self._writer)


Predictor = OwnWords | Worded


def _cached(
    finder: WalkFinder, step: str, rows: Sequence[Any], compute: Callable[[Any], list[Any]]
) -> list[Any]:
    entry = partial(
        Entry.of,
        step,
        _VERSION,
        model=finder.revision,
        graph=finder.graph and finder.graph.fingerprint,
        decoding=vars(finder.decoding),
        precision=finder.precision,
    )
    return Entry.in_parts(entry, rows, _ROWS_AN_ENTRY, compute)


def writing_metrics(rows: Sequence[EvaluatedRow], groups: Sequence[str]) -> WritingMetrics:
    """Measure the writer's own sentences. Those that were left out count, and plain ones do not."""
    own = (row.replace(sentences=[s for s in row.sentences or () if not s.plain]) for row in rows)
    cited = [[sentence.numbers for sentence in cited_sentences(row)] for row in own]
    written = [len(each) + len(row.left_out) for each, row in zip(cited, rows, strict=True)]
    supported = np.c_[[sum(map(bool, each)) for each in cited], written]
    stated = [len({number for numbers in each for number in numbers}) for each in cited]
    passed = [len(row.facts) for row in rows]
    endings = Counter(row.ending for row in rows)
    return WritingMetrics(
        supported=ratio(supported, groups, counted=True, within=(0, 1)),
        facts_stated=ratio(np.c_[stated, passed], groups, counted=True, within=(0, 1)),
        facts=sum(passed),
        no_facts=passed.count(0),
        endings={ending: endings[ending] for ending in ENDINGS},
    )
