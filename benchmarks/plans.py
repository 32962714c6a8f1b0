"""Answers by plans, on GeoQuery, Spider's databases, MetaQA and PathQuestion.

    python benchmarks/plans.py --data-dir DIR [geoquery databases metaqa pathquestion speed]

DIR has kgqa/ and databases/test/. No model reads a row's `kind`, `columns` or `hops`. A decline is
a miss. With `--develop`, it reads the rows that the engine was developed on, and no test row.
"""

import argparse
import gzip
import json
import logging
import random
import statistics
import time
from pathlib import Path

import numpy as np

import whyfor
from whyfor.answers.meaning import Meaning
from whyfor.answers.plans.finder import Knowledge, PlanFinder
from whyfor.answers.plans.lexicon import ENCODER
from whyfor.answers.plans.marks import answer_set, is_exact, is_hit
from whyfor.answers.plans.teaching import teach
from whyfor.core.files import home
from whyfor.graph.store import Graph

SETS = ("geoquery", "databases", "metaqa", "pathquestion", "speed")


def read(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [row for row in map(json.loads, file) if row["answers"]]


def finder_for(name: str, source: object, meaning: Meaning, **flags: object) -> PlanFinder:
    built = whyfor.graph.build(source, out=home() / "plan-graphs" / name, **flags)
    return PlanFinder.untrained(Graph.open(built), meaning)


def taught(finder: PlanFinder, rows: list[dict]) -> PlanFinder:
    start = time.process_time()
    weights, _ = teach(finder.planner, [(row["question"], row["answers"]) for row in rows])
    print(f"  learnt {len(rows):,} pairs in {time.process_time() - start:.0f} s of CPU")
    return PlanFinder(finder.graph, Knowledge(finder.knowledge.meaning, weights))


def marks(finder: PlanFinder, rows: list[dict]) -> list[dict]:
    found = []
    for row in rows:
        start = time.process_time()
        answer = finder.find([row["question"]])[0]
        own = {"seconds": time.process_time() - start, "confidence": answer.confidence}
        own["exact"] = is_exact(finder.graph, answer.answers, row["answers"])
        # A query's LIMIT picks one of several tied rows, where a plan gives them all.
        is_tied = "LIMIT" in row.get("gold_sql", "") and any(
            s.text.startswith("keep the one") and s.count > 1 for s in answer.plan
        )
        own["tied"] = own["exact"] or (
            is_tied and answer_set(row["answers"]) < answer_set(answer.answers)
        )
        found.append(row | own | {"hit": is_hit(finder.graph, answer.answers, row["answers"])})
    return found


def report(title: str, rows: list[dict], key: str = "exact") -> None:
    given = [row for row in rows if row["confidence"]]
    right, sure = (statistics.fmean(row[own] for row in given) for own in (key, "confidence"))
    median = statistics.median(row["seconds"] for row in rows)
    print(
        f"{title}, {len(rows):,} rows: {key} {right * len(given) / len(rows):.3f}; "
        f"{right:.3f} when it answers, at a mean confidence of {sure:.2f}; {median * 1e3:.0f} ms",
        flush=True,
    )


def geoquery(data: Path, meaning: Meaning, given: argparse.Namespace) -> None:
    folder = data / "kgqa" / "geoquery"
    finder = finder_for("geo", folder / "graph.tsv", meaning, labels=folder / "labels.csv")
    pairs = read(folder / "train.jsonl")
    random.Random(0).shuffle(pairs)
    rows, pairs = (
        (pairs[:150], pairs[150:]) if given.develop else (read(folder / "test.jsonl"), pairs)
    )
    report("GeoQuery, no pairs", marks(finder, rows))
    report("GeoQuery, its pairs", marks(taught(finder, pairs), rows))


def databases(data: Path, meaning: Meaning, given: argparse.Namespace) -> None:
    rows = []
    for path in sorted(
        (data / "databases" / ("develop" if given.develop else "test")).glob("*.sqlite")
    ):
        rows += marks(finder_for(path.stem, path, meaning), read(path.with_suffix(".jsonl")))
    report("Databases, one column", [row for row in rows if row["columns"] == 1])
    report("Databases, all", rows)
    report("The same, with ties, one column", [row for row in rows if row["columns"] == 1], "tied")


def hops(name: str, data: Path, meaning: Meaning, given: argparse.Namespace) -> None:
    folder, draw = data / "kgqa" / name, random.Random(0)
    finder = finder_for(name, folder.with_name(f"{name}_graph.tsv.gz"), meaning)
    rows = read(folder / f"{'validation' if given.develop else 'test'}.jsonl.gz")
    rows = draw.sample(rows, min(given.rows or len(rows), len(rows)))
    for count in given.pairs:
        pairs = draw.sample(read(folder / "train.jsonl.gz"), count)
        report(
            f"{name}, {count:,} pairs",
            marks(taught(finder, pairs) if count else finder, rows),
            "hit",
        )


def speed(meaning: Meaning) -> None:
    """A synthetic firm with a million edges."""
    draw, size = np.random.default_rng(0), 250_000
    columns = {
        "works_for": (f"Firm{n}" for n in draw.integers(500, size=size)),
        "reports_to": (f"Person{n}" for n in draw.integers(20_000, size=size)),
        "salary": map(str, draw.integers(20_000, 99_000, size=size)),
        "hired_in": map(str, draw.integers(1990, 2025, size=size)),
    }
    triples = (
        (f"Person{n}", name, tail) for name in columns for n, tail in enumerate(columns[name])
    )
    finder = finder_for("million", triples, meaning)
    questions = (
        "How many people work for Firm{}?",
        "Who has a higher salary than Person{}?",
        "What is the average salary of the people who work for Firm{}?",
        "Who works for Firm{} and has the lowest salary?",
        "Who was hired before 2001 and does not work for Firm{}?",
    )
    rows = [{"question": own.format(n), "answers": ["0"]} for n in range(4) for own in questions]
    first, *rest = (row["seconds"] for row in marks(finder, rows))
    median, most = statistics.median(rest), max(rest)
    print(f"A million edges: first {first:.1f} s; then {median:.2f} s, and at most {most:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", help=" ".join(SETS))
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--develop", action="store_true")
    parser.add_argument("--pairs", type=int, nargs="+", default=[0, 100, 1000])
    parser.add_argument("--rows", type=int, help="Of MetaQA and PathQuestion, only so many.")
    given, meaning = parser.parse_args(), Meaning(ENCODER, "cpu")
    logging.getLogger("whyfor").setLevel(logging.ERROR)
    for name in given.sets or SETS:
        if name == "speed":
            speed(meaning)
        elif name in ("geoquery", "databases"):
            (geoquery if name == "geoquery" else databases)(given.data_dir, meaning, given)
        else:
            hops(name, given.data_dir, meaning, given)


if __name__ == "__main__":
    main()
