"""`train` and `ask` for a model that answers with nodes."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from whyfor.answering.answer_index import question_hash
from whyfor.answering.folders import (
    NODES,
    TRAINED_ON,
    check_target,
    named_graph,
    read_manifest,
    reading_model,
    write_manifest,
)
from whyfor.answering.settings import TrainSettings
from whyfor.answering.training_result import CutTexts, Training, TrainingRowCounts
from whyfor.core.files import replacing
from whyfor.core.progress import log
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.split_names import roles_of
from whyfor.data.splits import draw, train_and_eval
from whyfor.graph.store import Graph
from whyfor.models.sources import locate
from whyfor.routing.marks import NodePair, separated
from whyfor.routing.run import (
    ENCODER,
    RECIPE,
    SYNTHETIC_BESIDE_PAIRS,
    SYNTHETIC_QUESTIONS,
    RouterRun,
)
from whyfor.training.settings import RecipeOptions

if TYPE_CHECKING:
    from whyfor.routing.router import Router

_NEARLY_ALL = 0.9
_ROWS_LOOKED_AT = 2000


def node_pairs(graph: Graph, pairs: Sequence[Example]) -> list[NodePair]:
    return [(pair.question, separated(graph, pair.answers)) for pair in pairs]


def answers_are_nodes(graph: Graph, corpus: Corpus) -> bool:
    """Whether nearly all are. It says which kind of model that makes."""
    pairs = node_pairs(graph, draw(corpus.rows, _ROWS_LOOKED_AT, 0))
    shares = [sum(graph.find(a) is not None for a in own) / len(own) for _, own in pairs]
    share = sum(shares) / len(shares)
    kind, other = ("nodes", "text") if share >= _NEARLY_ALL else ("text", "nodes")
    log.info(
        f"{share:.0%} of the answers are nodes of the graph, so the model answers with {kind}. "
        f"--answer-kind {other} chooses otherwise."
    )
    return kind == "nodes"


def train_router(
    settings: TrainSettings, corpus: Corpus | None, graph: Graph, out: Path
) -> Training:
    rows: list[Example] = []
    held_out: list[Example] = []
    splits, seed = corpus.splits if corpus else {}, settings.seed or 0
    roles = roles_of(splits) if corpus else None
    if corpus:
        rows, scored = train_and_eval(corpus, 0, fewest=(1, 0))
        rows = draw(rows, settings.train_rows, seed)
        held_out = splits[roles.choosing] if roles and roles.choosing else scored
        held_out = draw(held_out, settings.eval_rows, 0)
    usual = SYNTHETIC_BESIDE_PAIRS if corpus else SYNTHETIC_QUESTIONS
    run = RouterRun(
        graph,
        node_pairs(graph, rows),
        node_pairs(graph, held_out),
        calibrate=not roles or bool(roles.choosing) or roles.scored != "test",
        encoder=locate(settings.model or ENCODER, families=None),
        recipe=replace(RECIPE, **settings.given(RecipeOptions)),
        synthetic_questions=settings.synthetic_questions or usual,
        seed=seed,
    )
    unusable, cached = run.unusable(), run.cached()
    check_target(out)
    with replacing(out) as draft:
        shutil.copytree(cached / "model", draft)
        trained_on = sorted({question_hash(pair.question) for pair in rows})
        (draft / TRAINED_ON).write_text(json.dumps(trained_on))
        write_manifest(draft, NODES, graph, out)
    dropped = corpus.dropped if corpus else 0
    return Training(
        data=corpus.name if corpus else "synthetic questions",
        model=str(out),
        answer_kind="nodes",
        backbone=run.encoder.name,
        graph=str(graph.path),
        rows=TrainingRowCounts(train=len(rows), eval=len(held_out), dropped=dropped),
        epochs=run.recipe.epochs,
        synthetic_questions=run.synthetic_questions,
        unusable=unusable,
        **json.loads((cached / "figures.json").read_bytes()),
        depths=[],
        walk_parameters=0,
        linking=None,
        unknown_tokens=0,
        truncated=CutTexts(questions=0, answers=0),
        validation_loss=None,
        precision="fp32",
    )


def load_router(folder: Path, graph: Graph | None = None) -> "Router":
    graph = graph or named_graph(folder, read_manifest(folder)["graph"])
    from whyfor.routing.storage import read_router

    with reading_model(folder):
        return read_router(folder, graph)
