"""What `select --audit-only` keeps of real chains, against the labels that came with them."""

import argparse
import gzip
import json
import logging
import os
import sys
from pathlib import Path

import whyfor

MODELS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")


def rows_of(folder, name):
    with gzip.open(Path(folder, "chains", name), "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file] if ".jsonl" in name else json.load(file)


def solutions(folder):
    """GSM8K's model solutions, one a row, and whether each is right."""
    asked = rows_of(folder, "gsm8k_model_solutions.jsonl.gz")
    rows = [
        {"question": q["question"], "solution": q[m]["solution"]}
        | {"answer": q["ground_truth"].rpartition("A:")[2].strip()}
        for q in asked
        for m in MODELS
    ]
    return rows, [q[m]["is_correct"] for q in asked for m in MODELS]


def sound_processbench(folder):
    rows = [r for n in ("gsm8k", "math") for r in rows_of(folder, f"processbench_{n}.json.gz")]
    return [{"problem": r["problem"], "solution": r["steps"]} for r in rows if r["label"] == -1]


def against_labels(rows, labels, **options):
    result = whyfor.select(rows, audit_only=True, **options)
    kept = [labels[row.position] for row in result.per_row if row.kept]
    return {
        "kept": len(kept),
        "kept_that_are_right": round(sum(kept) / len(kept), 4),
        "right_that_are_kept": round(sum(kept) / sum(labels), 4),
        "right_ones_dropped_for": _reasons(r for r in result.per_row if labels[r.position]),
        "answers": result.answers,
    }


def of_sound_rows(rows):
    result = whyfor.select(rows, audit_only=True)
    share = round(result.rows.dropped / len(rows), 4)
    return {"rows": len(rows), "dropped": share, "reasons": result.reasons}


def _reasons(rows):
    reasons = [row.reason for row in rows if row.reason]
    return {reason: reasons.count(reason) for reason in sorted(set(reasons))}


def data_dir_parser(description):
    parser = argparse.ArgumentParser(description=description)
    known = os.environ.get("WHYFOR_DATA_DIR")
    parser.add_argument("--data-dir", default=known, required=not known)
    return parser


def main():
    folder = data_dir_parser(__doc__).parse_args().data_dir
    logging.disable(logging.WARNING)
    rows, labels = solutions(folder)
    unlabelled = [{key: row[key] for key in ("question", "solution")} for row in rows]
    figures = {
        "with gold answers": against_labels(rows, labels),
        "by vote": against_labels(unlabelled, labels),
        "by vote, --min-agreement 3": against_labels(unlabelled, labels, min_agreement=3),
        "GSM8K train": of_sound_rows(rows_of(folder, "gsm8k_train.jsonl.gz")),
        "ProcessBench's sound chains": of_sound_rows(sound_processbench(folder)),
    }
    print(json.dumps(figures, indent=1))
    gold, voted, _, *sound = figures.values()
    reached = gold["kept_that_are_right"] >= 0.99 and gold["right_that_are_kept"] >= 0.98
    reached &= voted["kept_that_are_right"] >= 0.75 and all(s["dropped"] < 0.01 for s in sound)
    sys.exit(not reached)


if __name__ == "__main__":
    main()
