"""Tiny models and rows, from which a release made the search and the job in `stored/1-pins`."""

import shutil
from pathlib import Path

import pytest

import whyfor

STORED = Path(__file__).resolve().with_name("stored")
PINS = STORED / "1-pins"
CPU = {"model": "backbone", "precision": "fp32", "device": "cpu"}
JUDGES = {"bertscore_model": "roberta", "bertscore_layer": 1, "bartscore_model": "bart"}


def holds(found, earlier):
    """Whether all that was there is still there. A later release may add keys."""
    if isinstance(earlier, dict):
        return all(key in found and holds(found[key], value) for key, value in earlier.items())
    if isinstance(earlier, list):
        return len(found) == len(earlier) and all(map(holds, found, earlier))
    return found == (pytest.approx(earlier, abs=2e-4) if isinstance(earlier, float) else earlier)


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
