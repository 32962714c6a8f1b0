"""A router's own files: its encoder as Transformers saves it, its scorer, and what it learnt."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_file

from whyfor.graph.store import Graph
from whyfor.models.pretrained import LanguageModel
from whyfor.models.randomness import own_random_state
from whyfor.models.sources import ModelSource
from whyfor.routing.lexicon import Lexicon
from whyfor.routing.network import RouteScorer
from whyfor.routing.router import Learnt, Router
from whyfor.training.checkpoints import write_tensors

_WEIGHTS, _LEARNT = "router.safetensors", "router.json"


def write_router(router: Router, folder: Path) -> None:
    LanguageModel(*router.lexicon.encoder).save(folder)
    write_tensors(router.scorer.state_dict(), folder / _WEIGHTS)
    (folder / _LEARNT).write_text(json.dumps(asdict(router.learnt)), encoding="utf-8")


def read_router(folder: Path, graph: Graph) -> Router:
    learnt = Learnt(**json.loads((folder / _LEARNT).read_bytes()))
    weights = load_file(folder / _WEIGHTS)
    width, word_width = weights["project.weight"].shape
    with own_random_state():
        scorer = RouteScorer(word_width, len(learnt.relations), width)
    scorer.load_state_dict(weights)
    return Router(scorer, Lexicon(ModelSource.in_folder(folder)), learnt, graph)
