"""Train an answerer through the run cache, and hand over a copy that stands by itself."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyfor.answering.experience import Experience, question_hash
from whyfor.answering.folders import MANIFEST, read_manifest, write_manifest
from whyfor.answering.settings import Lengths, Settings
from whyfor.data.pairs import Pair
from whyfor.files import replacing
from whyfor.graph.store import Graph
from whyfor.progress import log
from whyfor.runs.cache import Entry
from whyfor.training.hardware import Hardware, choose, keeping_freed_memory

if TYPE_CHECKING:
    from whyfor.answering.model import Answerer, Lesson

_VERSION = 1

Texts = list[tuple[str, str]]


def texts(pairs: Sequence[Pair], with_context: bool) -> Texts:
    if with_context:
        return [(f"{pair.question} {pair.context}".strip(), pair.answer) for pair in pairs]
    return [(pair.question, pair.answer) for pair in pairs]


def fit(
    train: Sequence[Pair],
    validation: Sequence[Pair],
    graph: Graph | None,
    settings: Settings,
    out: Path,
) -> dict[str, Any]:
    """Write the model to `out`, and give the figures of its training."""
    hardware = choose(settings.device, settings.precision)
    rows, held_out = (texts(pairs, settings.with_context) for pairs in (train, validation))
    entry = Entry.of(
        "answerer",
        _VERSION,
        model=settings.model.revision(),
        rows=rows,
        validation=held_out if settings.keep_best_epoch else None,
        graph=graph and graph.fingerprint,
        walk=settings.walk and [asdict(settings.walk), settings.walk_learning_rate],
        lengths=[settings.max_length, settings.target_length],
        recipe=settings.recipe.key(),
        precision=hardware.precision,
        seed=settings.seed,
    )

    def build(folder: Path, scratch: Path) -> None:
        from whyfor.training.loop import fine_tune

        log.info("%s on %s in %s", settings.model.name, hardware.device, hardware.precision)
        model = untrained(rows, graph, settings)
        model.trained_on = sorted({question_hash(pair.question) for pair in train})
        lessons = [model.lesson(*row) for row in rows]
        fine_tune(
            model,
            lessons,
            settings.recipe,
            seed=settings.seed,
            hardware=hardware,
            scratch=scratch,
            label="Fine-tuning",
            validation=[model.lesson(*row) for row in held_out if settings.keep_best_epoch],
        )
        model.save(folder / "model")
        (folder / "figures.json").write_text(json.dumps(_figures(model, lessons)))

    with keeping_freed_memory():
        cached = entry.make(build)
        with replacing(out) as draft:
            shutil.copytree(cached / "model", draft, ignore=shutil.ignore_patterns(MANIFEST))
            asking = {"decoding": vars(settings.decoding), "with_context": settings.with_context}
            content = read_manifest(cached / "model") | asking
            write_manifest(draft, content, graph, out)
        measured = Entry.of("validation-loss", _VERSION, model=entry.key, rows=held_out)
        loss = measured.value(lambda: _loss(out, graph, held_out, hardware)) if held_out else None
    figures = json.loads((cached / "figures.json").read_bytes())
    return {**figures, "validation_loss": loss, "precision": hardware.precision}


def untrained(rows: Texts, graph: Graph | None, settings: Settings) -> "Answerer":
    import torch

    from whyfor.answering.model import Answerer
    from whyfor.training.backbones import Backbone

    backbone, walk = Backbone.load(settings.model), settings.walk
    experience = Experience.of(graph, rows) if walk and graph else None
    lengths = Lengths(settings.max_length, settings.target_length)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        model = Answerer(backbone, walk, graph, experience, lengths, settings.decoding)
    model.walk_learning_rate = settings.walk_learning_rate
    return model


def _figures(model: "Answerer", lessons: Sequence["Lesson"]) -> dict[str, Any]:
    questions = [lesson.question for lesson in lessons]
    linking = {
        "linked_questions": sum(bool(question.links) for question in questions),
        "linked_keywords": sum(len(question.links) for question in questions),
        "unmatched_keywords": sum(len(question.unmatched) for question in questions),
    }
    return {
        "depths": model.depths,
        "walk_parameters": sum(weight.numel() for weight in model.hops.parameters()),
        "linking": linking if model.walk else None,
        "truncated": {
            "questions": sum(question.cut for question in questions),
            "answers": sum(lesson.cut for lesson in lessons),
        },
    }


def _loss(folder: Path, graph: Graph | None, rows: Texts, hardware: Hardware) -> float:
    from whyfor.answering.storage import load
    from whyfor.training.loop import mean_loss

    model = load(folder, graph).to(hardware.device)
    return mean_loss(model, [model.lesson(*row) for row in rows], hardware)
