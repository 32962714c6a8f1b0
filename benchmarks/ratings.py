"""Do the signals agree with people? On rated GPT-3 rationales, and on ProcessBench's labels.

The data folder holds rated/{cqa,snli}/{train,test}.jsonl.gz and chains/processbench_*.json.gz.
"""

import argparse
import gzip
import json
import os
from pathlib import Path

import numpy as np

import whyfor
from whyfor.ratings.precision import lowest_cut

RATING = {"rating": "raters_accepting", "good": 3}
TRIALS = 100


def rows_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return json.load(file) if ".json." in path.name else list(map(json.loads, file))


def show(label, result, names):
    for name in names:
        found = result.signals[name]
        keys = ("average_precision", "auroc", "over_chance", "over_length")
        figures = {key: found[key] and [round(x, 3) for x in found[key].values()] for key in keys}
        print(
            json.dumps({"on": label, "signal": name, "rows": found.scored, **figures}), flush=True
        )


def unrated(folder, options):
    result = whyfor.validate(folder / "test.jsonl.gz", signal=options.signal, **RATING)
    show(folder.name, result, result.signals)


def learned(folder, options):
    """The first rows of the training file, in which a question's five rationales stand together."""
    train = rows_of(folder / "train.jsonl.gz")
    for count in options.ratings:
        result = whyfor.validate(
            folder / "test.jsonl.gz", ratings=train[:count], signal=options.signal, **RATING
        )
        show(f"{folder.name}, {len(train[:count])} ratings", result, ["learned"])


def promise(folder, options):
    """Half of the training questions promise a precision of 0.9 for the other half."""
    rows = rows_of(folder / "train.jsonl.gz")
    scores = -np.array([row["gpt3_nll"] or 9 for row in rows])  # an empty rationale has none
    good = np.array([row["raters_accepting"] >= 1 for row in rows])
    questions, chance, held = np.arange(len(rows)) // 5, np.random.default_rng(0), []
    for _ in range(TRIALS):
        rated = (chance.random(questions.max() + 1) < 0.5)[questions]
        if cut := lowest_cut(scores[rated], good[rated], questions[rated], scores[~rated], 0.9)[0]:
            held.append(bool(good[~rated & (scores >= cut.score)].mean() >= 0.9))
    figures = {"trials": TRIALS, "promised": len(held), "held": sum(held)}
    print(json.dumps({"on": folder.name, **figures}), flush=True)


def processbench(chains, options):
    for name in ("gsm8k", "math"):
        rows = rows_of(chains / f"processbench_{name}.json.gz")
        rated = [
            {"problem": row["problem"], "steps": row["steps"], "sound": row["label"] < 0}
            for row in rows[:: options.every]
        ]
        judge = {"judge": options.judge, "judge_url": options.judge_url}
        result = whyfor.validate(rated, rating="sound", signal=options.signal, **judge)
        show(f"processbench {name}", result, result.signals)


def main():
    parts = {part.__name__: part for part in (unrated, learned, promise, processbench)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("WHYFOR_DATA_DIR"))
    parser.add_argument("--sets", nargs="+", default=["cqa", "snli"])
    parser.add_argument("--signal", action="append")
    parser.add_argument("--ratings", nargs="+", type=int, default=[200, 1000, 5000])
    parser.add_argument("--every", type=int, default=1, help="Take every Nth row of ProcessBench.")
    parser.add_argument("--judge")
    parser.add_argument("--judge-url")
    options = parser.parse_args()
    if not options.data_dir:
        parser.error("give --data-dir, or set WHYFOR_DATA_DIR")
    if options.part == "processbench":
        return processbench(options.data_dir / "chains", options)
    for name in options.sets:
        parts[options.part](options.data_dir / "rated" / name, options)
    return None


if __name__ == "__main__":
    main()
