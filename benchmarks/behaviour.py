"""Does the verdict behave? Score rationales whose worth is known, on several tasks.

WHYFOR_DATA_DIR names the data. Runs go through the cache, so a stopped benchmark goes on.
"""

import argparse
import gzip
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

NAMED = ("ecqa", "esnli", "comve")
#: As a file, a named set gets the default model, which has learnt its questions.
AS_FILES = tuple(f"{name}-as-file" for name in NAMED)
TASKS = ("openbookqa", "strategyqa", "drugs", "invented", *NAMED, *AS_FILES)
KINDS = ("reasons", "praise", "giveaway", "restated", "another_row")


def load(task, half):
    if task == "invented":
        return load_corpus(SAMPLES / "synthetic_facts.csv")
    if task in AS_FILES:
        return replace(load_corpus(task.removesuffix("-as-file")), named=None)
    if task == "drugs":
        scored = "test" if half == "develop" else "validation"  # The first set the help's margin.
        return load_corpus(list(drug_rows("train")), eval=list(drug_rows(scored)))
    if task not in ("openbookqa", "strategyqa"):
        return load_corpus(task)
    folder = Path(os.environ["WHYFOR_DATA_DIR"], "facts", task)
    columns = Columns(rationale="fact1" if task == "openbookqa" else "facts")
    return load_corpus(folder / "train.jsonl.gz", eval=folder / "test.jsonl.gz", columns=columns)


def drug_rows(split):
    """A task that Flan-T5 has not learnt. The facts are DrugMechDB's curators', in a template.

    The facts that name the right condition are left out, so the others must lead to it.
    """
    with gzip.open(Path(os.environ["WHYFOR_DATA_DIR"], "mechanisms", f"{split}.jsonl.gz")) as lines:
        paths = [(*row["gold_topics"], row["gold_path"]) for row in map(json.loads, lines)]
    chance = random.Random(0)
    for drug, condition, path in paths:
        own = {other for name, other, _ in paths if name == drug}
        # Wrong choices are drawn as often as they are right, so their frequency tells nothing.
        drawn = dict.fromkeys(other for _, other, _ in chance.sample(paths, 50) if other not in own)
        yield {
            "question": f"Which condition is {drug} given for?",
            "choices": chance.sample([condition, *list(drawn)[:3]], 4),
            "answer": condition,
            "rationale": " ".join(" ".join(edge) + "." for edge in path if condition not in edge),
            "group": drug,
        }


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
        return verdict != "no effect" if task.startswith(("esnli", "comve")) else "helps" in verdict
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
    corpus, held = load(task, half), []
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
            "leak": score.controls.leak,
            "verdict": score.verdict,
            "holds": held[-1],
        }
        print(json.dumps(found), flush=True)
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
