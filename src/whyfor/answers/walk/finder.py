"""A trained T5 or BART as a finder. A saved one loads only when it is first asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from whyfor.answers.answer import Answer
from whyfor.answers.answer_index import AnswerIndex
from whyfor.answers.finder import Via, Walker
from whyfor.answers.folders import named_graph, read_text_manifest, read_trained_on, reading_model
from whyfor.answers.joining.telling import told
from whyfor.answers.settings import AskingOptions, DecodingOptions
from whyfor.graph.store import Graph
from whyfor.models.hardware import Hardware, choose, remembered_precision
from whyfor.models.sources import ModelSource

if TYPE_CHECKING:
    from whyfor.answers.walk.model import Answerer


@dataclass(frozen=True)
class Steered:
    """What is written when the walks are forced through other nodes."""

    answer: str
    #: How much likelier the gold answer is with the model's own paths. A writer gives none.
    gain: float | None = None


class WalkFinder(Walker):
    def __init__(self, model: "Answerer | Path", options: AskingOptions) -> None:
        self._given, self._device, self._precision = model, options.device, options.precision
        self._other_graph = graph = None if options.graph is None else Graph.open(options.graph)
        if isinstance(model, Path):
            manifest, self.name = read_text_manifest(model), model.resolve().name
            self.hops, decoding = manifest.walk.layers if manifest.walk else 0, manifest.decoding
            with reading_model(model):
                self.answer_index = AnswerIndex.read(model) if self.hops else None
            self.graph = (graph or named_graph(model, manifest.graph)) if self.hops else None
            self.with_context = manifest.with_context
            trained_on = read_trained_on(model)
        else:
            self.name, self.hops, self.with_context = "model", len(model.hops), model.with_context
            self.answer_index = model.candidates.answer_index if self.hops else None
            self.graph = (graph or model.candidates.graph) if self.hops else None
            decoding, trained_on = model.decoding, set(model.trained_on)
        # A model from `attach` was told its training pairs, and kept them in its index.
        self.trained_on = trained_on or set(
            self.answer_index.questions if self.answer_index else ()
        )
        self.decoding = replace(decoding, **options.given(DecodingOptions))

    def find(self, questions: Sequence[str], via: Via | None = None) -> list[Answer]:
        from whyfor.answers.walk.asking import answer

        found = answer(self._model, questions, None, self._hardware, via)
        if not (self._model.walk and self._model.walk.aims):
            return found
        # Every step of such a path belongs to the answer, and not only the most relevant.
        return [told(each.replace(rivals=[])) if each.paths else each for each in found]

    def answer(
        self, questions: Sequence[str], via: Via | None = None, ablate: bool = False
    ) -> list[Answer]:
        from whyfor.answers.walk.asking import answer

        return answer(self._model, questions, self.decoding, self._hardware, via, ablate)

    def steered(self, rows: Sequence[tuple[str, str, list[list[int]]]]) -> list[Steered]:
        """Each row is a question, its gold answer, and the nodes that each walk must reach."""
        from whyfor.answers.walk.asking import write

        model, hardware = self._model, self._hardware
        own = [model.training_example(question, gold) for question, gold, _ in rows]
        forced = [
            replace(example, question=replace(example.question, forced=dict(enumerate(walks))))
            for example, (_, _, walks) in zip(own, rows, strict=True)
        ]
        written = write(model, [example.question for example in forced], self.decoding, hardware)
        gains = zip(*(model.likelihoods(each, hardware) for each in (own, forced)), strict=True)
        return [
            Steered(said, free - steered if walked else 0.0)
            for (said, walked), (free, steered) in zip(written, gains, strict=True)
        ]

    def signature(self) -> str:
        decoding = ",".join(map(str, vars(self.decoding).values()))
        graph = self.graph.fingerprint[:7] if self.graph else "none"
        model = f"{self.name}@{self.revision[:7]}"
        return f"model:{model}|graph:{graph}|decoding:{decoding}|precision:{self.precision}"

    @cached_property
    def revision(self) -> str:
        assert isinstance(self._given, Path), "only a saved model is evaluated"
        return ModelSource.in_folder(self._given).revision()

    @cached_property
    def precision(self) -> str:
        """Known without torch where it can be, so that a cached evaluation loads none."""
        return remembered_precision(self._device, self._precision) or self._hardware.precision

    @cached_property
    def _hardware(self) -> Hardware:
        device = self._device
        if device == "auto" and not isinstance(self._given, Path):  # A held model stays put.
            held = self._given.backbone.device
            device = str(held) if held.type == "cuda" else held.type
        return choose(device, self._precision)

    @cached_property
    def _model(self) -> "Answerer":
        from whyfor.answers.walk.opening import load

        if isinstance(self._given, Path):
            model = load(self._given, self.graph or self._other_graph)
        else:
            model = self._given.on_graph(self._other_graph) if self._other_graph else self._given
        return model.to(self._hardware.device)
