"""Train an answerer through the run cache, and hand over a copy that stands by itself."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyfor.answers.answer_index import AnswerIndex, question_hash
from whyfor.answers.config import Lengths
from whyfor.answers.folders import MANIFEST, check_target, read_text_manifest, write_manifest
from whyfor.answers.joining.joiner import Joiner
from whyfor.answers.joining.precedents import answers_tell_paths, stated_links
from whyfor.answers.settings import AnswererConfig
from whyfor.core import processes
from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.files import replacing
from whyfor.core.progress import log
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.named import usual_rows
from whyfor.data.split_names import roles_of
from whyfor.data.splits import draw, hold_out, train_and_eval
from whyfor.graph.store import Graph
from whyfor.models.hardware import Hardware, choose, keeping_freed_memory
from whyfor.models.sources import warn_of_unknown_tokens

if TYPE_CHECKING:
    from whyfor.answers.walk.model import Answerer, TrainingExample

_VERSION = 1
_TOKENS_OF_A_PATH = 300

Texts = list[tuple[str, str]]


def texts(pairs: Sequence[Example], with_context: bool) -> Texts:
    if with_context:
        return [(f"{pair.question} {pair.context}".strip(), pair.answer) for pair in pairs]
    return [(pair.question, pair.answer) for pair in pairs]


def training_rows(
    corpus: Corpus, settings: AnswererConfig, eval_rows: int, choosing: bool
) -> tuple[list[Example], list[Example]]:
    """Rows to train on, and to take the loss of. With `choosing`, that loss decides something."""
    rows, held_out = train_and_eval(corpus, 0, fewest=(2, 1))
    roles = roles_of(corpus.splits)
    validation = corpus.splits[roles.choosing] if roles and roles.choosing else []
    if choosing and not validation:
        # The rows that a model is scored on must not choose its epoch or its settings.
        rows, validation = hold_out(rows, 0, share=0.1)
        if not validation:
            raise InputError(f"{corpus.name} has too few different questions to set some aside.")
    count = settings.train_rows or usual_rows(corpus.named, "train", len(rows), "--train-rows")
    return draw(rows, count, settings.seed), draw(validation or held_out, eval_rows, 0)


def fitted(
    settings: AnswererConfig, graph: Graph | None, rows: Sequence[Example]
) -> AnswererConfig:
    """Where the answers tell the path between two things, a guided walk aims along one."""
    walk = settings.walk
    if not (
        walk and walk.guided and graph and answers_tell_paths(Joiner(graph), texts(rows, False))
    ):
        return settings
    log.info("The answers tell paths between two things, so the walk aims from one to the other.")
    # Each sentence repeats a name from the one before, and eight steps take many tokens.
    decoding = replace(settings.decoding, no_repeat=0, max_tokens=_TOKENS_OF_A_PATH)
    return replace(settings, walk=replace(walk, aims=True), decoding=decoding)


@dataclass(frozen=True)
class TrainingRun:
    """One fine-tune. The precision of its `settings` is settled."""

    train: Sequence[Example]
    validation: Sequence[Example]
    graph: Graph | None
    settings: AnswererConfig

    @cached_property
    def rows(self) -> Texts:
        return texts(self.train, self.settings.with_context)

    @cached_property
    def held_out(self) -> Texts:
        return texts(self.validation, self.settings.with_context)

    @cached_property
    def entry(self) -> Entry:
        settings = self.settings
        return Entry.of(
            "answerer",
            _VERSION,
            model=settings.model.revision(),
            rows=self.rows,
            validation=self.held_out if settings.keep_best_epoch else None,
            graph=self.graph and self.graph.fingerprint,
            walk=settings.walk and [asdict(settings.walk), settings.walk_learning_rate],
            lengths=[settings.max_length, settings.target_length],
            recipe=settings.recipe.key(),
            precision=settings.precision,
            seed=settings.seed,
        )

    @property
    def hardware(self) -> Hardware:
        return choose(self.settings.device, self.settings.precision)

    def cached(self) -> Path:
        """A folder with the `model`, its `figures.json` and the `seconds.json` that it took."""
        with keeping_freed_memory():
            return self.entry.make(self._build)

    def _build(self, folder: Path, scratch: Path) -> None:
        hardware = self.hardware
        log.info("%s on %s in %s", self.settings.model.name, hardware.device, hardware.precision)
        model = untrained(self.rows, self.graph, self.settings)
        model.trained_on = sorted({question_hash(pair.question) for pair in self.train})
        with processes.with_workers(partial(self.fit, scratch)) as workers:
            examples, seconds = self.fit(scratch, workers, model)
        model.save(folder / "model")
        (folder / "figures.json").write_text(json.dumps(_figures(model, examples)))
        (folder / "seconds.json").write_text(json.dumps(seconds))

    def fit(
        self,
        scratch: Path,
        workers: processes.ProcessGroup = processes.ALONE,
        model: "Answerer | None" = None,
        after_step: Callable[[int, int], None] | None = None,
    ) -> tuple[list["TrainingExample"], float]:
        from whyfor.models.training.loop import fine_tune

        settings = self.settings
        model = model or untrained(self.rows, self.graph, settings)
        examples = [model.training_example(*row) for row in self.rows]
        model.before_training(examples)
        return examples, fine_tune(
            model,
            examples,
            settings.recipe,
            seed=settings.seed,
            hardware=self.hardware,
            scratch=scratch,
            label="Fine-tuning",
            validation=[
                model.training_example(*row) for row in self.held_out if settings.keep_best_epoch
            ],
            workers=workers,
            after_step=after_step,
        )

    def save(self, out: Path) -> dict[str, Any]:
        """Write the model to `out`, and give the figures of its training."""
        cached, settings = self.cached(), self.settings
        check_target(out)  # again: the fine-tune may have taken hours
        with replacing(out) as draft:
            shutil.copytree(cached / "model", draft, ignore=shutil.ignore_patterns(MANIFEST))
            trained = read_text_manifest(cached / "model")
            asked = replace(trained, decoding=settings.decoding, with_context=settings.with_context)
            write_manifest(draft, asked, self.graph, out)
        measured = Entry.of("validation-loss", _VERSION, model=self.entry.key, rows=self.held_out)
        loss = measured.value(partial(self._loss, out)) if self.held_out else None
        figures = json.loads((cached / "figures.json").read_bytes())
        warn_of_unknown_tokens(figures["unknown_tokens"], "training rows")
        return {**figures, "validation_loss": loss, "precision": settings.precision}

    def _loss(self, folder: Path) -> float:
        from whyfor.answers.walk.opening import load
        from whyfor.models.training.loop import mean_loss

        model = load(folder, self.graph).to(self.hardware.device)
        return mean_loss(
            model, [model.training_example(*row) for row in self.held_out], self.hardware
        )


def untrained(rows: Texts, graph: Graph | None, settings: AnswererConfig) -> "Answerer":
    from whyfor.answers.walk.aimed import AimedAnswerer
    from whyfor.answers.walk.model import Answerer
    from whyfor.models.backbones import Backbone
    from whyfor.models.randomness import own_random_state

    backbone, walk = Backbone.load(settings.model), settings.walk
    answer_index = AnswerIndex.of(graph, rows) if walk and graph else None
    lengths = Lengths(settings.max_length, settings.target_length)
    with own_random_state(seed=settings.seed):
        if walk and graph and walk.aims:
            aimed = AimedAnswerer(backbone, walk, graph, answer_index, lengths, settings.decoding)
            aimed.remember(stated_links(aimed.joiner, rows))
            model: Answerer = aimed
        else:
            model = Answerer(backbone, walk, graph, answer_index, lengths, settings.decoding)
    model.walk_learning_rate = settings.walk_learning_rate
    model.with_context = settings.with_context
    return model


def _figures(model: "Answerer", examples: Sequence["TrainingExample"]) -> dict[str, Any]:
    questions = [example.question for example in examples]
    linking = {
        "linked_questions": sum(bool(question.links) for question in questions),
        "linked_keywords": sum(len(question.links) for question in questions),
        "unmatched_keywords": sum(len(question.unmatched) for question in questions),
    }
    return {
        "depths": model.depths,
        "walk_parameters": sum(weight.numel() for weight in model.hops.parameters()),
        "linking": linking if model.walk else None,
        "unknown_tokens": sum(
            model.words.unknown in (*example.question.ids, *example.target) for example in examples
        ),
        "truncated": {
            "questions": sum(question.cut for question in questions),
            "answers": sum(example.cut for example in examples),
        },
    }
