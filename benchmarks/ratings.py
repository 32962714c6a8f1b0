"""Do the signals agree with people? On GPT-3's rationales, on people's own, and on ProcessBench.

The data folder holds rated/{cqa,snli}/{train,test}.jsonl.gz, chains/processbench_*.json.gz and
rationales/{cqa_three_sources,comve}.
"""

import argparse
import csv
import gzip
import json
import os
from itertools import product
from pathlib import Path

import numpy as np

import whyfor
from whyfor.rationales.ratings.precision import lowest_cut
from whyfor.rationales.signals.listing import LEARNT_FROM

RATING = {"rating": "raters_accepting", "good": 3}
TRIALS = 100
#: Of each set that people wrote.
QUESTIONS = 400
#: How many raters must accept a good row, and the precision to promise.
PROMISES = ((1, 0.9), (2, 0.8), (3, 0.5), (3, 0.9))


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
    rows = rows_of(folder / "test.jsonl.gz")[: options.first]
    judge = {"judge": options.judge, "judge_url": options.judge_url}
    result = whyfor.validate(rows, signal=options.signal, **judge, **RATING)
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
    """Some of the training questions promise a precision for the others, by the learnt scores."""
    rows = rows_of(folder / "train.jsonl.gz")
    found = whyfor.validate(rows, signal=[*(options.signal or LEARNT_FROM), "learned"], **RATING)
    scores = np.array([row.signals["learned"] for row in found.per_row])
    raters, questions = np.array([row.rating for row in found.per_row]), np.arange(len(rows)) // 5
    for (fewest, target), share in product(PROMISES, (0.1, 0.5)):
        good, chance, reached = raters >= fewest, np.random.default_rng(0), []
        for _ in range(TRIALS):
            rated = (chance.random(questions.max() + 1) < share)[questions]
            known = scores[rated], good[rated], questions[rated]
            if cut := lowest_cut(*known, scores[~rated], target)[0]:
                kept = ~rated & (scores >= cut.score)
                reached.append((good[kept].mean(), kept.sum() / (~rated).sum()))
        figures = {
            "promised": len(reached),
            "wrongly": sum(bool(precision < target) for precision, _ in reached),
            "kept": round(np.mean([kept for _, kept in reached] or 0), 2),
        }
        case = {"on": folder.name, "raters": fewest, "target": target, "rated": share}
        print(json.dumps(case | figures), flush=True)


def careful_or_terse(folder, split):
    """ECQA's reason and CoS-E's, for the same question."""
    for row in rows_of(folder / "cqa_three_sources" / f"{split}.jsonl.gz")[:QUESTIONS]:
        asked = {key: row[key] for key in ("question", "choices", "answer")}
        for source in ("cose", "ecqa"):
            yield asked | {"rationale": row[source], "good": source == "ecqa"}


def right_or_confusing(folder, split):
    """ComVE's reasons why a statement makes no sense: a right one, and two written to confuse."""
    with (folder / "comve" / f"{split}.csv").open(encoding="utf-8") as file:
        for row in list(csv.DictReader(file))[:QUESTIONS]:
            absurd = row["Incorrect Statement"]
            asked = {"question": "Which statement is against common sense?", "answer": absurd}
            asked["choices"] = sorted((row["Correct Statement"], absurd))
            for name in ("Right Reason1", "Confusing Reason1", "Confusing Reason2"):
                yield asked | {"rationale": row[name], "good": name.startswith("Right")}


def people(folder, options):
    for read in (careful_or_terse, right_or_confusing):
        rows = list(read(folder, "test"))
        result = whyfor.validate(rows, rating="good", signal=options.signal or "select")
        show(read.__name__, result, result.signals)
    train = list(right_or_confusing(folder, "train"))[:200]
    show("the same, 200 ratings", whyfor.validate(rows, ratings=train, rating="good"), ["learned"])


def processbench(chains, options):
    for name in options.sets or ("gsm8k", "math"):
        rows = rows_of(chains / f"processbench_{name}.json.gz")
        rated = [
            {"problem": row["problem"], "steps": row["steps"], "sound": row["label"] < 0}
            for row in rows[:: options.every]
        ]
        judge = {"judge": options.judge, "judge_url": options.judge_url}
        result = whyfor.validate(rated, rating="sound", signal=options.signal, **judge)
        show(f"processbench {name}", result, result.signals)


def main():
    parts = {part.__name__: part for part in (unrated, learned, promise, people, processbench)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("WHYFOR_DATA_DIR"))
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--signal", action="append")
    parser.add_argument("--ratings", nargs="+", type=int, default=[200, 1000, 5000])
    parser.add_argument("--every", type=int, default=1, help="Take every Nth row of ProcessBench.")
    parser.add_argument("--first", type=int, help="Take only so many test rows, in `unrated`.")
    parser.add_argument("--judge")
    parser.add_argument("--judge-url")
    options = parser.parse_args()
    if not options.data_dir:
        parser.error("give --data-dir, or set WHYFOR_DATA_DIR")
    if folder := {"people": "rationales", "processbench": "chains"}.get(options.part):
        return parts[options.part](options.data_dir / folder, options)
    for name in options.sets or ("cqa", "snli"):
        parts[options.part](options.data_dir / "rated" / name, options)
    return None


if __name__ == "__main__":
    main()
