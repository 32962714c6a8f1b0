"""A finder turns questions into answers with paths. A writer may then word them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from whyfor.answers.answer import Answer
from whyfor.answers.answer_index import AnswerIndex
from whyfor.core.errors import InputError
from whyfor.core.options import flag_of
from whyfor.graph.store import Graph

#: For a keyword, the node that its first hop must reach.
Via = Mapping[str, str]


class Finder(ABC):
    name: str
    #: A model that was trained with `--no-walk` has none.
    graph: Graph | None
    #: The hashes of the questions that it has learnt from.
    trained_on: Collection[str] = ()

    @abstractmethod
    def find(self, questions: Sequence[str], via: Via | None = None) -> list[Answer]:
        """Each question's paths. The text of an answer may be left for a writer."""

    def answer(
        self, questions: Sequence[str], via: Via | None = None, ablate: bool = False
    ) -> list[Answer]:
        """Answer in the finder's own words. With `ablate`, also answer without each path."""
        return self.find(questions, via)

    @abstractmethod
    def signature(self) -> str:
        """A text that is equal for two finders that give the same answers."""


class Walker(Finder):
    """A finder whose paths start at the question's keywords, and go on for so many hops."""

    hops: int
    #: What the training answers name. It sets the rivals of `evaluate`.
    answer_index: AnswerIndex | None


def refuse_text_options(given: Mapping[str, object]) -> None:
    """Refuse any of the `given` options: they are for a model that writes its answers."""
    if name := next((name for name, value in given.items() if value not in (None, {})), None):
        raise InputError(
            f"{flag_of(name)} is for a model that writes its answers, and this one answers with "
            "the nodes and values that a plan finds. Leave it out."
        )
