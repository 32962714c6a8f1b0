"""What the walk costs: a model against its own backbone with the walk off, turn by turn."""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from measuring import processor

import whyfor
from whyfor.core.processes import claim_process
from whyfor.data.corpus import load_pairs
from whyfor.data.splits import draw
from whyfor.models.hardware import choose, keeping_freed_memory
from whyfor.models.training.loop import fine_tune
from whyfor.models.training.settings import Recipe

LIMITS = {"train": 1.15, "ask": 1.10}


def seconds_by_side(sides, turns, work):
    """The first turn warms both sides up, and is not counted."""
    totals = Counter()
    for number, turn in enumerate(turns):
        for name in sorted(sides, reverse=number % 2):
            started = time.perf_counter()
            work(sides[name], turn)
            totals[name] += (time.perf_counter() - started) * bool(number)
    means = {name: round(total / (len(turns) - 1), 3) for name, total in totals.items()}
    return means | {"ratio": round(totals["walk"] / totals["plain"], 3)}


def main():
    claim_process()  # as the command line does
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder from `whyfor train`")
    parser.add_argument("--data", default="eli5")
    parser.add_argument("--tokens", type=int, default=64, help="the length of every answer")
    options = parser.parse_args()
    pairs, hardware = draw(load_pairs(options.data).splits["train"], 400, 1), choose()
    sides = {name: whyfor.load(options.model) for name in ("walk", "plain")}
    sides["plain"].walking = False

    def ask(model, pair):
        whyfor.ask(model, pair.question, min_tokens=options.tokens, max_tokens=options.tokens)

    def three_steps(model, rows):  # with linking, and finding the nodes that each answer names
        examples = [model.training_example(pair.question, pair.answer) for pair in rows]
        with tempfile.TemporaryDirectory() as folder:
            where = {"hardware": hardware, "scratch": Path(folder), "label": "step"}
            fine_tune(model, examples, Recipe(3e-4), seed=0, **where)

    found = {"ask": seconds_by_side(sides, pairs[-31:], ask)}
    with keeping_freed_memory():
        turns = [pairs[:16], *(pairs[start : start + 48] for start in range(16, 208, 48))]
        found["train"] = seconds_by_side(sides, turns, three_steps)
    print(json.dumps({"processor": processor(), **found, "limits": LIMITS}, indent=2))
    sys.exit(any(found[name]["ratio"] > limit for name, limit in LIMITS.items()))


if __name__ == "__main__":
    main()
