"""Tiny models and rows, from which a release made the search and the job in `stored/1-pins`."""

import shutil
from pathlib import Path

import whyfor

STORED = Path(__file__).resolve().with_name("stored")
PINS = STORED / "1-pins"
CPU = {"model": "backbone", "precision": "fp32", "device": "cpu"}
JUDGES = {"bertscore_model": "roberta", "bertscore_layer": 1, "bartscore_model": "bart"}


def lay_out(folder):
    for name in ("backbone", "graph", "model"):
        shutil.copytree(STORED / "1" / name, folder / name)
    shutil.copy(STORED / "1" / "rows.json", folder)
    shutil.copytree(PINS / "inputs", folder, dirs_exist_ok=True)


def score(data="rows.json", **more):
    return whyfor.score(data, **CPU | {"rationale": "tells"} | more)


def train(**more):
    return whyfor.train("pairs.json", out="trained", **CPU | {"graph": "graph"} | more)


def evaluate(**more):
    return whyfor.evaluate("model", "unseen.json", device="cpu", max_tokens=4, **more)


def tune(trials):
    return whyfor.tune("pairs.json", graph="graph", trials=trials, **CPU)
