"""A stock backbone with walk layers between its encoder blocks."""

import copy
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from whyfor.answers.answer_index import AnswerIndex
from whyfor.answers.config import Decoding, Lengths, Walk
from whyfor.answers.folders import TRAINED_ON, TextManifest, check_target, write_manifest
from whyfor.answers.paths import Step
from whyfor.answers.walk.hops import WalkLayer, Walks
from whyfor.answers.walk.neighbours import NeighbourCandidates
from whyfor.answers.walk.questions import MARKERS, EncodedQuestion, tokenize
from whyfor.core.files import expanded, replacing
from whyfor.graph.linking import Linker, ProseLinker
from whyfor.graph.store import Graph
from whyfor.models.backbones import Backbone
from whyfor.models.batches import map_in_passes
from whyfor.models.hardware import Hardware
from whyfor.models.packing import Memory
from whyfor.models.randomness import own_random_state
from whyfor.models.training.checkpoints import write_tensors
from whyfor.models.training.loop import Task, tokens_a_pass

WALK_WEIGHTS = "walk.safetensors"


@dataclass(frozen=True)
class TrainingExample:
    question: EncodedQuestion
    target: list[int]
    cut: bool
    #: The nodes that the answer names and the question does not.
    added: set[int]


class Walked(Protocol):
    """The walks of one batch."""

    guide_loss: Tensor

    def steps(self) -> list[list[list[Step]]]: ...


class Answerer(Task[TrainingExample]):
    """What `whyfor.attach` returns: a torch module, with `loss` to train it and `save`.

    Without `walk` and `graph` it is the plain backbone, and so it is while `walking` is false.
    """

    backbone: Backbone

    def __init__(
        self,
        backbone: Backbone,
        walk: Walk | None = None,
        graph: Graph | None = None,
        answer_index: AnswerIndex | None = None,
        lengths: Lengths | None = None,
        decoding: Decoding | None = None,
    ) -> None:
        super().__init__()
        self.backbone, self.walk = backbone, walk
        self.lengths, self.decoding = lengths or Lengths(), decoding or Decoding()
        self.walking = walk is not None
        #: Whether it was trained on questions with their context after them.
        self.with_context = False
        self.walk_learning_rate = 1e-3
        #: Hashes of the questions that it was trained on.
        self.trained_on: list[str] = []
        self._markers = [backbone.add_token(marker) for marker in MARKERS] if walk else []
        self.words = backbone.words
        self.depths = walk.placed(backbone.depth) if walk else []
        self.hops = nn.ModuleList()
        if walk and graph:
            self._enter(graph, walk, answer_index or AnswerIndex.of(graph))
            relations = len(self.candidates.answer_index.relations)
            has_features = walk.guided and not walk.aims
            with own_random_state():
                self.hops.extend(
                    WalkLayer(backbone.width, relations, has_features) for _ in self.depths
                )
            self.hops.to(backbone.device)

    def loss(self, questions: Sequence[str], answers: Sequence[str]) -> Tensor:
        """The mean loss a token, with the guide's: for a training loop of your own."""
        examples = [self.training_example(*pair) for pair in zip(questions, answers, strict=True)]
        return self(examples) / sum(map(self.weight, examples))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder that `whyfor.ask` opens."""
        check_target(folder := expanded(folder))
        with replacing(folder) as draft:
            self._write(draft)
            walk = self.walk and replace(self.walk, depths=self.depths, layers=len(self.hops))
            content = TextManifest(walk, self.lengths, self.decoding, self.with_context)
            write_manifest(draft, content, self.candidates.graph if self.walk else None, folder)

    def _write(self, folder: Path) -> None:
        self.backbone.save(folder)
        (folder / TRAINED_ON).write_text(json.dumps(self.trained_on))
        if self.walk:
            write_tensors(self.hops.state_dict(), folder / WALK_WEIGHTS)
            self.candidates.answer_index.write(folder)

    def on_graph(self, graph: Graph) -> "Answerer":
        """The same weights on another graph. This model stays on its own."""
        other = copy.copy(self)
        if self.walk:
            other._enter(graph, self.walk, self.candidates.answer_index)
        return other

    def _enter(self, graph: Graph, walk: Walk, answer_index: AnswerIndex) -> None:
        self.candidates = NeighbourCandidates(graph, self.words, answer_index)
        self.mentions = ProseLinker(graph)
        self._linker = Linker(
            graph, extractor=walk.extractor, max_keywords=walk.max_keywords, exact=walk.exact
        )

    def question(self, text: str) -> EncodedQuestion:
        walk = self.walk if self.walking else None
        room = self._room(markers=2 * walk.max_keywords if walk else 0)
        linker = self._linker.link if walk else None
        question, kept = tokenize(text, self.words, room, linker, self._markers, self.with_context)
        if not (walk and question.links):
            return question
        named = self.mentions(kept) | {link.node for link in question.links}
        if not walk.guided:
            return replace(question, named=named)
        return replace(
            question, named=named, expected=self.candidates.retriever.expect(text, named)
        )

    def _room(self, markers: int) -> int:
        """For a question's own tokens."""
        reserved = len(self.words.enclose([])) + markers
        return max(min(self.lengths.question, self.backbone.longest_input - reserved), 1)

    def training_example(self, question: str, answer: str) -> TrainingExample:
        asked = self.question(question)
        ((ids, spans),) = self.words.encode_with_spans([answer])
        room = min(self.lengths.answer, self.backbone.longest_input - 2)
        cut = len(ids) > room
        # A cut answer gets no end token, or the model would learn to stop in mid-sentence.
        target = [*self.words.opening, *ids[:room]] if cut else self.words.enclose(ids)
        shown = answer[: spans[room - 1][1]] if cut else answer
        return self._example(asked, target, cut, shown)

    def _example(
        self, question: EncodedQuestion, target: list[int], cut: bool, shown: str
    ) -> TrainingExample:
        added = self.mentions(shown) - question.named if question.links else set()
        return TrainingExample(question, target, cut, added)

    def encode(
        self, questions: Sequence[EncodedQuestion], answers: Sequence[set[int]] | None = None
    ) -> tuple[Memory, Walked | None]:
        rows = [question.ids for question in questions]
        if not (self.walk and self.walking):
            return self.backbone.encode(rows), None
        cap, hops = self.walk.max_neighbours, len(self.hops)
        walks = Walks(self.candidates, self.backbone.embeddings, questions, cap, hops, answers)

        def after_block(number: int, states: Tensor) -> Tensor:
            for depth, layer in zip(self.depths, self.hops, strict=True):
                if depth == number:
                    assert isinstance(layer, WalkLayer)
                    states = walks.hop(layer, states)
            return states

        return self.backbone.encode(rows, after_block), walks

    def forward(self, examples: Sequence[TrainingExample]) -> Tensor:
        # A validation loss walks unaided.
        teacher_forcing = self.training and torch.is_grad_enabled()
        answers = [example.added for example in examples] if teacher_forcing else None
        memory, walks = self.encode([example.question for example in examples], answers)
        loss = -self.backbone.log_probs(memory, [[example.target] for example in examples]).sum()
        return loss + walks.guide_loss if walks else loss

    def likelihoods(self, examples: Sequence[TrainingExample], hardware: Hardware) -> list[float]:
        """Each answer's log-likelihood. The walks do not see it."""

        def compute(batch: list[TrainingExample]) -> list[float]:
            memory, _ = self.encode([example.question for example in batch])
            return self.backbone.log_probs(memory, [[example.target] for example in batch]).tolist()

        budget = tokens_a_pass(hardware)
        return map_in_passes(
            compute, examples, self.size, budget, hardware, "Weighing gold answers"
        )

    def before_training(self, examples: Sequence[TrainingExample]) -> None:
        """Fit whatever needs no gradient steps."""

    def size(self, row: TrainingExample) -> int:
        return len(row.question.ids) + len(row.target)

    def weight(self, row: TrainingExample) -> int:
        return len(row.target)

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        return [
            {"params": list(self.backbone.parameters()), "lr": learning_rate},
            {"params": list(self.hops.parameters()), "lr": self.walk_learning_rate},
        ]
