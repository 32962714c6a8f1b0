"""Does sealed TREU behave? Score rationales whose worth is known, with TREU and LAS beside it.

Runs go through the cache, so a stopped benchmark goes on where it was.
"""

import argparse
import json
import random
import sys
from dataclasses import replace

import giveaways

from whyfor.auditing.sealing import Sealer
from whyfor.core.intervals import estimate
from whyfor.data.corpus import load_corpus
from whyfor.data.splits import draw
from whyfor.scoring.controls import MARGIN, control_arms, control_figures
from whyfor.scoring.fine_tunes import run
from whyfor.scoring.outcomes import Outcome, Sample
from whyfor.scoring.result import BB, BI, IB, II
from whyfor.scoring.settings import ScorerSettings
from whyfor.scoring.treu import treu, treu_arms

KINDS = ("reasons", "giveaway", "restated", "another_row", "reasons_and_answer")


def rewritten(corpus, kind, half):
    chance = random.Random(0)
    frames = (giveaways.CHOICE_FRAMES, giveaways.RESTATING_FRAMES)
    if corpus.labels:
        frames = (giveaways.LABEL_FRAMES, giveaways.LABEL_RESTATING_FRAMES)
    telling, restating = (giveaways.half(each, half) for each in frames)

    def rewrite(row, other):
        if kind == "another_row":
            return other.rationale
        told = giveaways.fill(restating if kind == "restated" else telling, row, chance)
        with_answer = f"{row.rationale.rstrip('. ')}. {told}"
        return {"reasons": row.rationale, "reasons_and_answer": with_answer}.get(kind, told)

    splits = {
        name: [
            replace(row, rationale=rewrite(row, other))
            for row, other in zip(rows, draw(rows, None, 1), strict=True)
        ]
        for name, rows in corpus.splits.items()
    }
    return replace(corpus, splits=splits)


def measure(corpus, settings):
    """What `score --controls` gives, less the two arms that this table has no use for."""
    sample = Sample.of(corpus, settings)
    arms = [*treu_arms(sample), *control_arms(sample, Sealer(corpus), bool(corpus.labels), False)]
    arms = [replace(a, tests={k: v for k, v in a.tests.items() if k != BI}) for a in arms]
    outcomes = {k: Outcome.of(sample.eval, v) for k, v in run(arms, settings).tests.items()}
    figures = control_figures(sample, outcomes)
    plain = treu(*(outcomes[name].right for name in (BB, IB, II)))
    return {
        "treu": estimate(plain, [row.group for row in sample.eval]),
        "las": figures["controls"]["las"],
        "sealed": figures["sealed"],
        "sealed_parts": {
            model: float(
                (outcomes[f"sealed|{model}"].right - outcomes[f"shuffled|{other}"].right).mean()
            )
            for model, other in (("baseline", "baseline"), ("sealed", "shuffled"))
        },
        "leak": figures["controls"]["leak"],
        "verdict": figures["verdict"],
    }


def holds(kind, found, data):
    """`None` where there is no target: nobody knows that e-SNLI's reasons help a model."""
    sealed = found[kind]["sealed"]
    if kind == "reasons":
        return sealed["low"] > 0 if data == "ecqa" else None
    expected = found["reasons"]["sealed"]["value"] if kind == "reasons_and_answer" else 0
    return abs(sealed["value"] - expected) <= MARGIN


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["ecqa", "esnli"])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--half", choices=["develop", "report"], default="report")
    parser.add_argument("--model")
    parser.add_argument("--train-rows", type=int)
    parser.add_argument("--eval-rows", type=int)
    options = vars(parser.parse_args())
    data, kinds, half = map(options.pop, ("data", "kinds", "half"))
    corpus = load_corpus(data)
    if "reasons_and_answer" in kinds:
        kinds = ["reasons", *kinds]
    settings, found = ScorerSettings(**options).config(corpus), {}
    for kind in dict.fromkeys(kinds):
        found[kind] = measure(rewritten(corpus, kind, half), settings)
        found[kind]["holds"] = holds(kind, found, data)
        print(json.dumps({"kind": kind, **found[kind]}), flush=True)
    sys.exit(any(each["holds"] is False for each in found.values()))


if __name__ == "__main__":
    main()
