"""A graph with no trained model: each question goes to the finder that is made for its kind."""

from collections.abc import Sequence

from whyfor.answering.answer_result import Answer
from whyfor.answering.finder import Via, Walker
from whyfor.answering.joining.finder import PathFinder
from whyfor.answering.lookup.walker import Lookup
from whyfor.answering.meaning import Meaning
from whyfor.answering.plan_finder import PlanFinder
from whyfor.graph.store import Graph
from whyfor.plans.planner import VERSION


class GraphFinder(Walker):
    """`pairs` are answered questions. They ask for the lookup, which they guide."""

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
            + ("|paths:1" if self._paths else "")
            + (f"|plans:{VERSION}" if self._plans else "")
        )

    def find(self, questions: Sequence[str], via: Via | None = None) -> list[Answer]:
        found = [self._attempt(question, via) for question in questions]
        left = [question for question, answer in zip(questions, found, strict=True) if not answer]
        looked_up = iter(self._lookup.find(left, via))
        return [answer or next(looked_up) for answer in found]

    def _attempt(self, question: str, via: Via | None) -> Answer | None:
        answer = self._paths.attempt(question, via) if self._paths else None
        if answer is None and self._plans and not via:
            return self._plans.attempt(question)
        return answer
