"""Planted copies and benchmark leaks among real chains: `select` beside datatrove.

Clean rows are GSM8K's training solutions and ProcessBench's chains, and the benchmark is GSM8K's
test set. Pairs of different model solutions to one question are among the clean rows.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from curation import MODELS, data_dir_parser, rows_of
from measuring import WHYFOR, measured, processor

PREFIX = "Solve this problem, and show each step.\n\nProblem: "
WORDS = ["then", "overall", "simply", "clearly", "next", "thus"]


def reworded(text, count, chance):
    """The last line holds the answer, and stays."""
    body, newline, last = text.rpartition("\n")
    words = body.split(" ")
    for place in chance.sample(range(len(words)), min(count, len(words))):
        words[place] = chance.choice(WORDS)
    return " ".join(words) + newline + last


def respaced(text):
    return " " + text.replace(" ", "  ").replace("\n", " \n\n")


COPIES = {
    "exact": lambda q, s, chance: (q, s),
    "case and spacing": lambda q, s, chance: (q.upper(), respaced(s.lower())),
    "one word": lambda q, s, chance: (q, reworded(s, 1, chance)),
    "a word in 20": lambda q, s, chance: (q, reworded(s, -(-len(s.split()) // 20), chance)),
    "an added sentence": lambda q, s, chance: (q, f"Let us think step by step. {s}"),
    "question's prefix": lambda q, s, chance: (PREFIX + q, s),
}
LEAKS = {
    "exact": lambda q, chance: q,
    "case and spacing": lambda q, chance: respaced(q.upper()),
    "prefix": lambda q, chance: PREFIX + q,
    "suffix": lambda q, chance: f"{q}\nPut the final answer in a box.",
    "one word": lambda q, chance: q.replace(
        f" {chance.choice([w for w in q.split()[1:-1] if w.isalpha()])} ", " some ", 1
    ),
}


def planted(folder, each, seed):
    """Rows whose id starts with what they are; and the benchmark."""
    chance = random.Random(seed)
    test = rows_of(folder, "gsm8k_test.jsonl.gz")
    sampled = rows_of(folder, "gsm8k_model_solutions.jsonl.gz")[:600]
    clean = [(r["question"], r["answer"]) for r in rows_of(folder, "gsm8k_train.jsonl.gz")]
    long = rows_of(folder, "processbench_math.json.gz")
    clean += [(r["problem"], "\n".join(r["steps"])) for r in long]
    rows = [("clean", *row) for row in clean]
    rows += [("clean sibling", q["question"], q[m]["solution"]) for q in sampled for m in MODELS]
    originals = iter(chance.sample(clean, each * len(COPIES)))
    for kind, change in COPIES.items():
        rows += [(f"copy, {kind}", *change(*next(originals), chance)) for _ in range(each)]
    benchmark = test[len(sampled) :]
    leaked = iter(chance.sample(benchmark, len(benchmark)))
    for kind, change in LEAKS.items():
        some = [next(leaked) for _ in range(len(benchmark) // len(LEAKS))]
        rows += [(f"leak, {kind}", change(r["question"], chance), r["answer"]) for r in some]
    numbered = enumerate(rows)
    return [
        {"id": f"{k}#{n}", "question": q, "solution": s} for n, (k, q, s) in numbered
    ], benchmark


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def shares(rows, dropped):
    """For each kind of row: how many were dropped, of how many, and that share."""
    counts = Counter(row["id"].partition("#")[0] for row in rows)
    gone = Counter(id.partition("#")[0] for id in dropped)
    for whole in ("copy", "leak", "clean"):
        for each in (counts, gone):
            each[f"all: {whole}"] = sum(n for kind, n in each.items() if kind.startswith(whole))
    return {
        kind: [gone[kind], count, round(gone[kind] / count, 4)] for kind, count in counts.items()
    }


def main():
    parser = data_dir_parser(__doc__)
    parser.add_argument(
        "--datatrove", help="a Python with datatrove, spaCy, lighteval and xxhash<4"
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rows, benchmark = planted(options.data_dir, 200, options.seed)
    found = {"processor": processor(), "rows": len(rows)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data, against = write(folder / "rows.jsonl", rows), write(folder / "test.jsonl", benchmark)
        # Among mostly lone chains there is no vote, so only copies and leaks are counted.
        command = [
            "select",
            data,
            "--audit-only",
            "--against",
            against,
            "--out",
            folder / "k.jsonl",
        ]
        _, figures = measured([*WHYFOR, *command], WHYFOR_HOME=str(folder / "home"))
        dropped = map(json.loads, (folder / "k.dropped.jsonl").read_text("utf-8").splitlines())
        ids = [row["id"] for row in dropped if row["whyfor_reason"] in ("copy", "in_benchmark")]
        ours = found["whyfor"] = figures | shares(rows, ids)
        if options.datatrove:
            peer = Path(__file__).with_name("copies_datatrove.py")
            output, figures = measured([options.datatrove, peer, data, against, folder / "peer"])
            found["datatrove"] = figures | shares(rows, json.loads(output))
    print(json.dumps(found))
    copy, leak, clean = (ours[f"all: {whole}"][2] for whole in ("copy", "leak", "clean"))
    sys.exit(min(copy, leak) < 0.98 or clean >= 0.01)


if __name__ == "__main__":
    main()
