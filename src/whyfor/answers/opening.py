"""Which finder and which writer a command was given."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from whyfor.answers.answer import Answer
from whyfor.answers.finder import Finder, Via, Walker, refuse_text_options
from whyfor.answers.folders import answers_with_nodes
from whyfor.answers.joining.finder import PathFinder
from whyfor.answers.lookup.expectation import known_pairs
from whyfor.answers.lookup.finder import Lookup
from whyfor.answers.meaning import Meaning
from whyfor.answers.plans.finder import PlanFinder
from whyfor.answers.plans.planner import VERSION
from whyfor.answers.settings import AskingOptions, DecodingOptions
from whyfor.answers.walk.finder import WalkFinder
from whyfor.answers.writing.writer import Writer
from whyfor.core.cache import Entry
from whyfor.core.files import expanded
from whyfor.core.options import PathName
from whyfor.graph.store import Graph
from whyfor.version import __version__

if TYPE_CHECKING:
    from whyfor.answers.walk.model import Answerer


def open_finder(model: "Answerer | PlanFinder | PathName", options: AskingOptions) -> Finder:
    """The finder of a trained model, given as its folder or as what `load` or `attach` gave."""
    graph = None if options.graph is None else Graph.open(options.graph)
    if isinstance(model, str | os.PathLike):
        folder = expanded(model)
        if not answers_with_nodes(folder):
            return WalkFinder(folder, options)
        model = PlanFinder.load(folder, graph)
    if not isinstance(model, PlanFinder):
        return WalkFinder(model, options)
    of_the_writer = ["max_tokens"] if options.writer is not None else []
    refuse_text_options(options.given(DecodingOptions, but=of_the_writer))
    return model.on_graph(graph) if graph else model


def graph_finder(
    graph: Graph,
    meaning: Meaning,
    pairs: object = None,
    data_dir: PathName | None = None,
    plans: bool = True,
) -> "GraphFinder":
    """The finder of a graph with no model. `pairs` are answered questions that guide it."""
    if pairs is None:
        key = (GraphFinder, meaning.revision, meaning.device, plans)
        if not isinstance(finder := graph.derived.get(key), GraphFinder):
            finder = graph.derived[key] = GraphFinder(graph, meaning, plans=plans)
        return finder
    from whyfor.data.corpus import load_pairs

    return GraphFinder(graph, meaning, known_pairs(load_pairs(pairs, data_dir=data_dir)))


def open_writer(options: AskingOptions) -> Writer:
    """The writer that the options name, or else one that gives the facts as plain sentences."""
    if isinstance(options.writer, Writer):
        return options.writer
    return Writer(options.writer, options, options.device, options.precision, options.max_tokens)


class GraphFinder(Walker):
    """Tries the joining path, then a plan, then the lookup.

    Given `pairs`, which are answered questions, it uses only the lookup, which they guide.
    """

    graph: Graph

    def __init__(
        self,
        graph: Graph,
        meaning: Meaning,
        pairs: Sequence[tuple[str, str]] = (),
        plans: bool = True,
    ) -> None:
        self._lookup = lookup = Lookup(graph, meaning, pairs)
        self._paths = None if pairs else PathFinder(graph, meaning)
        self._plans = PlanFinder.untrained(graph, meaning) if plans and not pairs else None
        self.graph, self.name, self.hops = graph, lookup.name, lookup.hops
        self.answer_index, self.trained_on = lookup.answer_index, lookup.trained_on

    def signature(self) -> str:
        return (
            self._lookup.signature()
            + ("|paths:2" if self._paths else "")
            + (f"|plans:{VERSION}" if self._plans else "")
        )

    def find(self, questions: Sequence[str], via: Via | None = None) -> list[Answer]:
        found = [self._attempt(question, via) for question in questions]
        left = [question for question, answer in zip(questions, found, strict=True) if not answer]
        looked_up = iter(self._lookup.find(left, via))
        return [answer or next(looked_up) for answer in found]

    def entry(self, rows: Sequence[str]) -> Entry:
        """Where the answers to these questions are cached."""
        finder = [self.signature(), __version__]
        return self._lookup.entry("graph-answers", finder=finder, rows=rows)

    def for_writer(self, found: Sequence[Answer], writer: Writer) -> list[Answer]:
        """Where no plan fits a question's wording, a chat model gets the relevant facts, if any.

        A sentence says which fact it states, so unlike a bare node it passes for no other answer.
        """

        def nearest(declined: Answer) -> Answer:
            (other,) = self._lookup.find([declined.question])
            note = f"{declined.answer} These facts are the nearest, and may not be what you asked."
            has_facts = writer.facts([other])[0]
            return other.replace(notes=[note, *other.get("notes", ())]) if has_facts else declined

        def fits_no_plan(answer: Answer) -> bool:
            return answer.answers is not None and answer.abstained == "no_route"

        return [nearest(a) if writer.generator and fits_no_plan(a) else a for a in found]

    def _attempt(self, question: str, via: Via | None) -> Answer | None:
        answer = self._paths.attempt(question, via) if self._paths else None
        if answer is None and self._plans and not via:
            return self._plans.attempt(question)
        return answer
