"""Save and load an answerer: the backbone as Transformers saves it, and the walk beside it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors.torch import load_file

from whyfor.answering.aimed_walk import AimedAnswerer
from whyfor.answering.answer_index import AnswerIndex
from whyfor.answering.config import Decoding, Lengths, Walk
from whyfor.answering.folders import (
    TRAINED_ON,
    check_target,
    named_graph,
    read_manifest,
    read_trained_on,
    reading_model,
    write_manifest,
)
from whyfor.answering.joining.precedents import read_links, write_links
from whyfor.answering.model import Answerer
from whyfor.core.files import replacing
from whyfor.core.progress import log
from whyfor.graph.store import Graph
from whyfor.models.backbones import Backbone
from whyfor.training.checkpoints import write_tensors

_WEIGHTS = "walk.safetensors"


def save(model: Answerer, folder: Path) -> None:
    check_target(folder)
    with replacing(folder) as draft:
        model.backbone.save(draft)
        (draft / TRAINED_ON).write_text(json.dumps(model.trained_on))
        if model.walk:
            write_tensors(model.hops.state_dict(), draft / _WEIGHTS)
            model.candidates.answer_index.write(draft)
        walk = model.walk and asdict(model.walk) | {
            "depths": model.depths,
            "layers": len(model.hops),
        }
        if isinstance(model, AimedAnswerer):
            write_links(model.links, draft)
        content: dict[str, Any] = {
            "walk": walk,
            "lengths": vars(model.lengths),
            "decoding": vars(model.decoding),
        }
        if model.with_context:
            content["with_context"] = True
        write_manifest(draft, content, model.candidates.graph if model.walk else None, folder)


def load(folder: Path, graph: Graph | None = None) -> Answerer:
    manifest = read_manifest(folder)
    with reading_model(folder):
        walk = manifest["walk"] and Walk(**manifest["walk"])
        answer_index = AnswerIndex.read(folder) if walk else None
        weights = load_file(folder / _WEIGHTS) if walk else {}
        links = read_links(folder) if walk and walk.aims else []
        lengths, decoding = Lengths(**manifest["lengths"]), Decoding(**manifest["decoding"])
    if walk:
        graph = graph or named_graph(folder, manifest["graph"])
    elif graph:
        log.warning("This model was trained with --no-walk, so it makes no use of the graph.")
    backbone = Backbone.load(folder)
    if walk and graph and walk.aims:
        aimed = AimedAnswerer(backbone, walk, graph, answer_index, lengths, decoding)
        aimed.remember(links)
        model: Answerer = aimed
    else:
        model = Answerer(backbone, walk, graph, answer_index, lengths, decoding)
    model.hops.load_state_dict(weights)
    model.trained_on = sorted(read_trained_on(folder))
    model.with_context = bool(manifest.get("with_context"))
    return model.eval()
