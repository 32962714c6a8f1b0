"""What `whyfor.ask` returns."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from whyfor.answering.drawing import draw, route
from whyfor.answering.plan_fields import NodeAnswerFields
from whyfor.answering.trees import with_tree
from whyfor.core.records import Record, omitted
from whyfor.core.results import Listed, Result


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
    #: For each step.
    runners_up: list[list[RunnerUp]] = omitted([])
    marks: list[NodeMark] = omitted([])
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


class Answer(NodeAnswerFields, _Drawn):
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

    def flat(self) -> dict[str, Any]:
        """For a frame. Each path is a line of text."""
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
