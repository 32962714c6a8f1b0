"""Does the verdict behave? Score rationales whose worth is known, on several tasks.

WHYFOR_DATA_DIR names the data. Runs go through the cache, so a stopped benchmark goes on.
"""

import argparse
import json
import os
import random
import sys
from dataclasses import replace
from pathlib import Path

import giveaways
import stand_ins

from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.data.splits import draw
from whyfor.rationales.score.records import BB, CANNOT_DO_TASK, II
from whyfor.rationales.score.run import Scoring
from whyfor.rationales.score.settings import VerdictSettings
from whyfor.rationales.score.verdict import FEWEST_ROWS
from whyfor.samples.demo import SAMPLES

TASKS = ("openbookqa", "strategyqa", "invented", "ecqa", "ecqa-as-file", "esnli", "comve")
KINDS = ("reasons", "praise", "giveaway", "restated", "another_row")


def load(task):
    if task == "invented":
        return load_corpus(SAMPLES / "synthetic_facts.csv")
    if task == "ecqa-as-file":  # So it gets the default model, which has learnt its questions.
        return replace(load_corpus("ecqa"), named=None)
    if task not in ("openbookqa", "strategyqa"):
        return load_corpus(task)
    folder = Path(os.environ["WHYFOR_DATA_DIR"], "facts", task)
    columns = Columns(rationale="fact1" if task == "openbookqa" else "facts")
    return load_corpus(folder / "train.jsonl.gz", eval=folder / "test.jsonl.gz", columns=columns)


def frames_of(kind, labels):
    if kind == "praise":
        return giveaways.PRAISE_FRAMES
    if labels and "yes" in labels:
        return giveaways.YES_NO_FRAMES if kind == "giveaway" else ["{question} {Answer}."] * 2
    if labels:
        return giveaways.LABEL_FRAMES if kind == "giveaway" else giveaways.LABEL_RESTATING_FRAMES
    return giveaways.CHOICE_FRAMES if kind == "giveaway" else giveaways.RESTATING_FRAMES


def rewritten(corpus, kind, half):
    chance = random.Random(0)

    def rewrite(row, other):
        if kind in stand_ins.KINDS:
            return stand_ins.fill(kind, row, other, chance)
        if kind in ("reasons", "another_row"):
            return row.rationale if kind == "reasons" else other.rationale
        return giveaways.fill(giveaways.half(frames_of(kind, corpus.labels), half), row, chance)

    def rewrite_all(rows):
        pairs = zip(rows, draw(rows, None, 1), strict=True)
        return [replace(row, rationale=rewrite(row, other)) for row, other in pairs]

    splits = corpus.splits
    if kind in stand_ins.KINDS:  # Every kind has the same rows, so they share a Baseline model.
        splits = {name: list(filter(stand_ins.has_all, rows)) for name, rows in splits.items()}
        if len(splits["test"]) < FEWEST_ROWS:  # Few of OpenBookQA's answers have stand-ins.
            rows = [row for each in splits.values() for row in each]
            splits = {"train": rows[:FEWEST_ROWS], "test": rows[FEWEST_ROWS:]}
    splits = {name: rewrite_all(rows) for name, rows in splits.items()}
    return replace(corpus, splits=splits, rows=[row for rows in splits.values() for row in rows])


def holds(kind, verdict, task):
    """Nobody knows that e-SNLI's or ComVE's reasons help, but they must not be called useless."""
    if kind == "reasons":
        return verdict != "no effect" if task in ("esnli", "comve") else "helps" in verdict
    if kind == "another_row":
        return verdict in ("no effect", CANNOT_DO_TASK)
    return "helps" not in verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--kinds", nargs="+", choices=[*KINDS, *stand_ins.KINDS], default=KINDS)
    parser.add_argument("--half", choices=["develop", "report"], default="report")
    parser.add_argument("--model")
    parser.add_argument("--train-rows", type=int)
    parser.add_argument("--eval-rows", type=int)
    options = vars(parser.parse_args())
    task, kinds, half = map(options.pop, ("task", "kinds", "half"))
    corpus, held = load(task), []
    for kind in kinds:
        asked = VerdictSettings(controls=True, **options)
        score = Scoring(rewritten(corpus, kind, half), asked).score()
        held.append(holds(kind, score.verdict, task))
        found = {
            "kind": kind,
            "rows": [score.rows.train, score.rows.eval],
            "accuracy": [
                round(x, 3) for x in (score.chance, score.accuracy[BB], score.accuracy[II])
            ],
            "help": score.sealed,
            "help_margin": score.controls.help_margin,
            "leak": score.controls.leak,
            "verdict": score.verdict,
            "holds": held[-1],
        }
        print(json.dumps(found), flush=True)
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
