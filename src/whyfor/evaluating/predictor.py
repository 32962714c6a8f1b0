"""A saved model at its test: its answers come from the cache, and it loads only for new ones."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyfor.answering.answer_index import AnswerIndex
from whyfor.answering.config import Decoding
from whyfor.answering.folders import TRAINED_ON, damaged, named_graph, read_manifest
from whyfor.answering.training_run import texts
from whyfor.core.cache import Entry
from whyfor.data.pairs import Pair
from whyfor.graph.store import Graph
from whyfor.models.hardware import Hardware
from whyfor.models.sources import ModelSource

if TYPE_CHECKING:
    from whyfor.answering.model import Answerer

_VERSION = 1
#: A run that is stopped loses at most this many answers.
_ROWS_AN_ENTRY = 100

Forced = tuple[str, str, list[list[int]]]


class CachedPredictor:
    def __init__(
        self,
        folder: Path,
        graph: Graph | None,
        hardware: Callable[[], Hardware],
        precision: str,
        with_context: bool | None = None,
        **decoding: int | None,
    ) -> None:
        manifest = read_manifest(folder)
        self.folder, self._hardware, self._precision = folder, hardware, precision
        self.name = folder.resolve().name
        try:
            self.hops: int = manifest["walk"]["layers"] if manifest["walk"] else 0
            self.trained_on = set(json.loads((folder / TRAINED_ON).read_bytes()))
            self.answer_index = AnswerIndex.read(folder) if self.hops else None
            usual = Decoding(**manifest["decoding"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise damaged(folder, error) from error
        if self.answer_index and not self.trained_on:  # from `attach`, which was told its `pairs`
            self.trained_on = set(self.answer_index.questions)
        self.decoding = replace(usual, **{k: v for k, v in decoding.items() if v is not None})
        self.graph = (graph or named_graph(folder, manifest["graph"])) if self.hops else None
        self._source = ModelSource.in_folder(folder)
        self.revision = self._source.revision()
        self._with_context = bool(
            manifest.get("with_context") if with_context is None else with_context
        )

    def signature(self) -> str:
        decoding = ",".join(map(str, vars(self.decoding).values()))
        graph = self.graph.fingerprint[:7] if self.graph else "none"
        model = f"{self.name}@{self.revision[:7]}"
        return f"model:{model}|graph:{graph}|decoding:{decoding}|precision:{self._precision}"

    def answers(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        """As `ask` gives them."""

        def compute(questions: Sequence[str]) -> list[dict[str, Any]]:
            from whyfor.answering.asking import answer

            return answer(self._model, questions, self.decoding, self._hardware())

        questions = [question for question, _ in texts(pairs, self._with_context)]
        return self._cached("answers", questions, compute)

    def steered(
        self, pairs: Sequence[Pair], walks: Sequence[list[list[int]]]
    ) -> list[dict[str, Any]]:
        """With each row forced along its `walks`: the `answer`, and the own paths' `gain` on it."""
        rows = zip(texts(pairs, self._with_context), walks, strict=True)
        return self._cached(
            "steered-answers", [(*both, nodes) for both, nodes in rows], self._steer
        )

    def _steer(self, rows: Sequence[Forced]) -> list[dict[str, Any]]:
        from whyfor.answering.asking import write

        model, hardware = self._model, self._hardware()
        own = [model.training_example(question, gold) for question, gold, _ in rows]
        forced = [
            replace(example, question=replace(example.question, forced=dict(enumerate(walks))))
            for example, (_, _, walks) in zip(own, rows, strict=True)
        ]
        written = write(model, [example.question for example in forced], self.decoding, hardware)
        likelihoods = zip(
            *(model.likelihoods(each, hardware) for each in (own, forced)), strict=True
        )
        return [
            {"answer": said, "gain": free - steered if walked else 0.0}
            for (said, walked), (free, steered) in zip(written, likelihoods, strict=True)
        ]

    def _cached(
        self, step: str, rows: Sequence[Any], compute: Callable[[Sequence[Any]], list[Any]]
    ) -> list[Any]:
        entry = partial(
            Entry.of,
            step,
            _VERSION,
            model=self.revision,
            graph=self.graph and self.graph.fingerprint,
            decoding=vars(self.decoding),
            precision=self._precision,
        )
        return Entry.in_parts(entry, rows, _ROWS_AN_ENTRY, compute)

    @cached_property
    def _model(self) -> "Answerer":
        from whyfor.answering.storage import load

        model = load(self.folder, self.graph)
        model.with_context = self._with_context
        return model.to(self._hardware().device)
