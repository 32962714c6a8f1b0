"""`whyfor.ask`."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

from whyfor.answers.answer import Answer, Answers
from whyfor.answers.opening import graph_finder, open_finder, open_writer
from whyfor.answers.settings import AskSettings
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.settings import command
from whyfor.data.cells import whole_characters
from whyfor.graph.store import Graph
from whyfor.models.sources import warn_of_unknown_tokens

Options = ParamSpec("Options")


class _Asks(Protocol[Options]):
    """Tells a type checker that one question gives an `Answer`, and several give `Answers`."""

    @overload
    def __call__(
        self, model: Any, question: str, *more: Options.args, **options: Options.kwargs
    ) -> Answer: ...

    @overload
    def __call__(
        self, model: Any, question: Iterable[str], *more: Options.args, **options: Options.kwargs
    ) -> Answers: ...


def _one_or_many(asks: Callable[Concatenate[Any, Any, Options], Any]) -> _Asks[Options]:
    return cast(Any, asks)


@_one_or_many
@command(AskSettings)
def ask(settings: AskSettings) -> Answer | Answers:
    """Answer a question, or each of several, and give the paths that the model walked.

    `model` may also be one from `load` or `attach`, which spares loading it for each call. `via`
    maps a keyword to the node that its first hop must reach. `graph` stands in for the model's
    own, with no retraining. With `ablate`, each path has the answer written `without` it.

    With a `writer`, a chat model words the answer from the relevant facts on the paths. A built
    graph may then stand in `model`'s place: its facts are looked up, with no training.
    """
    question = settings.question
    texts = [question] if isinstance(question, str) else list(question)
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError("A question is empty. Type one, or give --questions a file of them.")
    if settings.via and len(texts) > 1:
        raise InputError("--via steers one question. Ask that one by itself.")
    texts = list(map(whole_characters, texts))
    answers = _answers(settings, texts)
    if settings.via:
        # A saved answer must not pass for the model's own choice.
        answers[0].via = dict(settings.via)
        if isinstance(settings.model, str | os.PathLike):
            answers[0].model = expanded(settings.model).resolve().name
    warn_of_unknown_tokens(sum(answer.unknown_tokens for answer in answers), "questions")
    return answers[0] if isinstance(question, str) else Answers(answers=answers)


def _answers(settings: AskSettings, questions: list[str]) -> list[Answer]:
    graph, via, ablate = settings.bare_graph(settings.model), settings.via, settings.ablate
    if graph:
        writer = open_writer(settings)
        finder = graph_finder(graph, writer.meaning, settings.pairs, settings.data_dir, not ablate)
        return writer.word(finder.for_writer(finder.find(questions, via), writer), ablate)
    assert not isinstance(settings.model, Graph)
    if settings.writer is None:
        return open_finder(settings.model, settings).answer(questions, via, ablate)
    writer = open_writer(settings)
    return writer.word(open_finder(settings.model, settings).find(questions, via), ablate)
