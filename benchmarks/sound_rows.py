"""How many sound rows does `select` lose, on every real set?

A row is sound if people wrote it, if all its raters accepted it, or if its publishers label it
right. Copies and leaks are counted apart: those rows are sound, and go rightly.
"""

import json
import logging
import re
import sys
from collections import Counter
from pathlib import Path

from curation import data_dir_parser, solutions, sound_processbench
from ranking_sets import rows_of

import whyfor

_REPEATS = ("copy", "in_benchmark")
MOST_LOST = 0.02


def sets(folder):
    """Yield each set's name, data and options, and whether each row is sound (None: all are)."""
    yield "OpenBookQA", folder / "facts/openbookqa", {"rationale": "fact1"}, None
    yield "StrategyQA", folder / "facts/strategyqa", {}, None
    for name in ("ecqa", "esnli", "comve", "cose-v1.0", "cose-v1.11"):
        yield name, name, {"data_dir": folder}, None
    for name in ("cqa", "snli"):
        rows = rows_of(folder / f"rated/{name}/train.jsonl.gz")
        yield f"rated {name}", rows, {}, [row["raters_accepting"] == 3 for row in rows]
    yield "GSM8K, people's", folder / "chains/gsm8k_train.jsonl.gz", {}, None
    rows, labels = solutions(folder)
    yield "GSM8K, models'", rows, {}, labels
    yield "ProcessBench", sound_processbench(folder), {}, None
    rows = rows_of(folder / "chains/mmlu_pro_llama.jsonl.gz")
    yield "MMLU-Pro", rows, {}, [row["pred"] == row["answer"] for row in rows]
    rows = rows_of(folder / "chains/bigbench_multistep_arithmetic.jsonl.gz")
    labels = [row["mistake_index"] is None and row["answer"] == row["target"] for row in rows]
    yield "BIG-Bench Mistake", rows, {"question": "input", "answer": "target"}, labels
    # These have no labels, so a trace counts as sound if its last box holds the gold answer.
    rows = rows_of(folder / "chains/aime2024_traces.jsonl.gz")
    boxed = [re.findall(r"boxed\{0*(\d+)\}", row["response"])[-1:] for row in rows]
    labels = [box == [str(int(row["answer"]))] for box, row in zip(boxed, rows, strict=True)]
    yield "AIME", rows, {}, labels


def loss(data, options, labels):
    result = whyfor.select(data, **options)
    sound = [row for row in result.per_row if labels is None or labels[row.position]]
    count = len(sound) + result.rows.untouched
    reasons = Counter(row.reason for row in sound if row.reason)
    doubts = Counter(kind for row in sound for kind in row.doubts)
    lost = sum(n for reason, n in reasons.items() if reason not in _REPEATS)
    return {
        "sound": count,
        "lost": round(lost / count, 4),
        "with copies and leaks": round(reasons.total() / count, 4),
        "reasons": dict(reasons),
        "ranked down": {kind: round(n / len(sound), 3) for kind, n in doubts.items()},
    }


def main():
    parser = data_dir_parser(__doc__)
    parser.add_argument("--sets", nargs="+", help="Only the sets whose names start so.")
    parser.add_argument("--rank", action="store_true", help="Run the default ranking too.")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    worst = 0
    for name, data, options, labels in sets(Path(given.data_dir)):
        if name.startswith(tuple(given.sets or [""])):
            found = loss(data, options | {"audit_only": not given.rank}, labels)
            print(json.dumps({"set": name} | found), flush=True)
            worst = max(worst, found["lost"])
    sys.exit(worst >= MOST_LOST)


if __name__ == "__main__":
    main()
