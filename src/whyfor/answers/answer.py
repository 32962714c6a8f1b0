"""An answer, as every finder gives it and `whyfor.ask` returns it."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from whyfor.answers.views.drawing import draw, route
from whyfor.answers.views.terminal import with_tree
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.results import Listed, Result


class RouteHop(Record):
    relation: str
    #: `forward` goes from an edge's head to its tail, and `backward` the other way.
    direction: str


class Topic(Record):
    keyword: str
    #: Of the keyword in the question.
    span: list[int]
    route: list[RouteHop]


class LabelledEdge(Record):
    """An edge as the graph states it, with the labels of its ends."""

    head: str
    relation: str
    tail: str


class PlanStep(Record):
    text: str
    #: The words of the question that it came from, and where they stand.
    words: list[str]
    spans: list[list[int]]
    #: How many nodes it left.
    count: int
    #: The first few of the facts that it read, those that decided first, and how many it read.
    facts: list[LabelledEdge]
    facts_read: int


class AnswerTable(Record):
    columns: list[str]
    rows: list[list[str]]


class OtherRoute(Record):
    """A plan that lost."""

    topics: list[Topic]
    probability: float
    #: How many answers it gives, and the first few.
    count: int
    answers: list[str]
    #: Its steps on one line.
    plan: str = omitted("")


class PathStep(Record):
    """An edge as the graph states it. A path may walk it from tail to head."""

    head: str
    relation: str
    tail: str
    probability: float


class RunnerUp(PathStep):
    """An edge that was not taken, and the node that it leads to."""

    node: str
    label: str


class NodeMark(Record):
    """Where the answer names a node of the path."""

    node: str
    span: list[int]


class AnswerWithoutPath(Record):
    answer: str
    #: Runs of words, each as [kept, removed or added, the words].
    changes: list[list[str]]


class WalkedPath(Record):
    keyword: str
    #: Of the keyword in the question.
    span: list[int]
    nodes: list[str]
    labels: list[str]
    steps: list[PathStep]
    #: For each step, where the finder weighs one step at a time.
    runners_up: list[list[RunnerUp]] = []
    marks: list[NodeMark] = []
    #: With `ablate`.
    without: AnswerWithoutPath | None = omitted(None)
    #: True, if `via` chose its first hop.
    forced: bool = omitted(False)


class PassedFact(PathStep):
    """A step that the writer was given."""

    text: str


class Sentence(Record):
    span: list[int]
    #: Those that it states. With none, it is unsupported.
    steps: list[PathStep]
    #: True where the writer failed to state a step, and its plain wording stands in.
    plain: bool = omitted(False)


class _Drawn(Result):
    """A result whose answers are shown as text with trees, or as a drawing."""

    suffixes = (".svg", ".json")

    def _answers(self) -> "list[Answer]":
        raise NotImplementedError

    def _text(self) -> str:
        return "\n\n\n".join(map(with_tree, self._answers()))

    def _repr_html_(self) -> str:
        return draw(self._answers())

    def _export(self, path: Path, suffix: str) -> None:
        path.write_text(self._repr_html_(), encoding="utf-8")

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [answer.flat() for answer in self._answers()]


class Answer(_Drawn):
    """The answer to one question, and the paths that it rests on."""

    kind = "answer"

    question: str
    answer: str = ""
    paths: list[WalkedPath] = []
    #: Of an answer that tells its paths step by step: up to two other ways that the graph offers.
    rivals: list[WalkedPath] | None = omitted(None)
    #: What was taken for what, and other things to know about the paths.
    notes: list[str] = omitted([])
    #: Keywords that are not in the graph.
    unmatched: list[str] = []
    #: Whether the question was cut to length.
    truncated: bool = False
    #: Whether the question has characters that the model cannot read.
    unknown_tokens: bool = False
    #: False, for a model that walks no graph.
    walks: bool = omitted(True)
    #: Of a steered answer: each keyword, and the node that its first hop had to reach.
    via: dict[str, str] = omitted({})
    #: Of a steered answer from a folder, and of any that the page saved.
    model: str | None = omitted(None)
    #: The page saves these too: how the unsteered answer differs, and all that it said beside it.
    changes: list[list[str]] | None = omitted(None)
    notices: list[str] = omitted([])
    #: The chat model that worded the facts, if one did.
    writer: str | None = omitted(None)
    #: These three come with an answer that is worded from facts, by a writer or plainly.
    facts: list[PassedFact] = omitted([])
    sentences: list[Sentence] | None = omitted(None)
    #: The writer's sentences that the facts do not support, and that `answer` therefore lacks.
    left_out: list[str] = omitted([])
    #: Of the reply: `complete`, `empty`, `cut_off`, `filtered`, `prompt_too_long` or `error`.
    ending: str = omitted("complete")

    # The rest are of an answer that a plan gave.
    #: Labels, numbers, yes or no, or all the cells of `table`, best first. It is empty if the
    #: question was declined, and None for an answer that is text.
    answers: list[str] | None = omitted(None)
    #: The steps that gave the answer, or that found nothing.
    plan: list[PlanStep] = omitted([])
    #: Of an answer with several columns.
    table: AnswerTable | None = omitted(None)
    #: The hops from the first topic.
    route: list[RouteHop] = ABSENT
    #: The chance that the answer is right; 0 with none.
    confidence: float = ABSENT
    #: None, or why there is no answer: `no_topic`, `no_route` or `missing_fact`.
    abstained: str | None = omitted(None)
    topics: list[Topic] = ABSENT
    runners_up: list[OtherRoute] = ABSENT
    #: Whether a hop met the limit on edges. The question is then declined.
    partial: bool = ABSENT
    #: The words of substance that no plan accounts for.
    unexplained: list[str] = omitted([])

    def flat(self) -> dict[str, Any]:
        """The answer as a row of a data frame, with each path as a line of text."""
        return {**self, "paths": list(map(route, self.paths))}

    def _answers(self) -> "list[Answer]":
        return [self]


class Answers(_Drawn, Listed[Answer]):
    """The answers to several questions: a sequence of `Answer`."""

    kind = "answers"
    _listed = "answers"

    answers: list[Answer]

    def _answers(self) -> list[Answer]:
        return self.answers

    def _repr_html_(self) -> str:
        return draw(self.answers, self.warnings)

    def _document(self) -> Any:
        return self.to_dict()["answers"]


def answer_without(answer: Answer, other: str) -> AnswerWithoutPath:
    return AnswerWithoutPath(answer=other, changes=changes(answer.answer, other))


def changes(before: str, after: str) -> list[list[str]]:
    """Runs of words in reading order, each `kept`, `removed` or `added`."""
    old, new, runs = before.split(), after.split(), []
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        both = (
            [("kept", old[a:b])]
            if kind == "equal"
            else [("removed", old[a:b]), ("added", new[c:d])]
        )
        runs += [[name, " ".join(run)] for name, run in both if run]
    return runs
