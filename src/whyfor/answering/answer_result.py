"""What `whyfor.ask` returns."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from whyfor.answering.drawing import draw, route
from whyfor.core.records import ABSENT, Record
from whyfor.core.results import Listed, Result
from whyfor.routing.result import NodeAnswerFields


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
    runners_up: list[list[RunnerUp]]
    marks: list[NodeMark]
    #: With `ablate`.
    without: AnswerWithoutPath = ABSENT
    #: True, if `via` chose its first hop.
    forced: bool = ABSENT


class PassedFact(PathStep):
    """A step that the writer was given."""

    text: str


class Sentence(Record):
    span: list[int]
    #: Those that it states. With none, it is unsupported.
    steps: list[PathStep]


class _AnswerFields(NodeAnswerFields):
    question: str
    answer: str
    paths: list[WalkedPath]
    #: Keywords that are not in the graph.
    unmatched: list[str]
    #: Whether the question was cut to length.
    truncated: bool
    #: Whether the question has characters that the model cannot read.
    unknown_tokens: bool
    #: False, for a model that walks no graph.
    walks: bool = ABSENT
    #: Of a steered answer: each keyword, and the node that its first hop had to reach.
    via: dict[str, str] = ABSENT
    #: Of a steered answer from a folder, and of any that the page saved.
    model: str = ABSENT
    #: The page saves these too: how the unsteered answer differs, and all that it said beside it.
    changes: list[list[str]] = ABSENT
    notices: list[str] = ABSENT
    #: These four come with a writer, or from a bare graph, whose `writer` may be None.
    writer: str | None = ABSENT
    facts: list[PassedFact] = ABSENT
    sentences: list[Sentence] = ABSENT
    #: Of the reply: `complete`, `empty`, `cut_off`, `filtered` or `prompt_too_long`.
    ending: str = ABSENT


class AnswerRecord(_AnswerFields, Record):
    """An answer as a part of another result."""

    def flat(self) -> dict[str, Any]:
        """For a frame. Each path is a line of text."""
        return self | {"paths": list(map(route, self.paths))}


class _Drawn(Result):
    suffixes = (".svg", ".json")

    def _answers(self) -> list[AnswerRecord]:
        raise NotImplementedError

    def _text(self) -> str:
        from whyfor.answering.trees import with_tree

        return "\n\n\n".join(map(with_tree, self._answers()))

    def _repr_html_(self) -> str:
        return draw(self._answers())

    def _export(self, path: Path, suffix: str) -> None:
        path.write_text(self._repr_html_(), encoding="utf-8")

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [answer.flat() for answer in self._answers()]


class Answer(_AnswerFields, _Drawn):
    """The answer to one question, and the paths that the model walked."""

    kind = "answer"

    def _answers(self) -> list[AnswerRecord]:
        return [AnswerRecord.of(self)]


class Answers(_Drawn, Listed[Answer]):
    """The answers to several questions: a sequence of `Answer`."""

    kind = "answers"
    _listed = "answers"

    answers: list[AnswerRecord]

    def _answers(self) -> list[AnswerRecord]:
        return self.answers

    def _repr_html_(self) -> str:
        return draw(self.answers, self.warnings)

    def _item(self, plain: dict[str, Any]) -> Answer:
        return Answer.of(plain)

    def _document(self) -> Any:
        return self.to_dict()["answers"]
