"""Time and memory at the usual size and at ten times that, start-up included."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from audit_speed import write_rows
from graph_import import make_terms
from measuring import WHYFOR, measured, processor
from numpy.random import default_rng

ROWS, EDGES = 10_000, 350_000
QUESTION = "Why does salt melt ice?"
#: Sorting grows a little faster than its input.
MOST_GROWTH = 12


def write_triples(path, count):
    """Tails crowd on a few hubs, and the question's words are the largest."""
    random = default_rng(0)
    terms = ["salt", "ice", "melt", *make_terms(count * 2 // 5, random)]
    heads = random.integers(len(terms), size=count).tolist()
    tails = (len(terms) * random.random(count) ** 6).astype(int).tolist()
    with path.open("w") as file:
        file.write("head,relation,tail\n")
        file.writelines(
            f"{terms[h]},RelatedTo,{terms[t]}\n" for h, t in zip(heads, tails, strict=True)
        )


def commands(folder, times, model):
    rows, triples, graph = folder / "rows.jsonl", folder / "triples.csv", folder / f"graph{times}"
    write_rows(rows, ROWS * times)
    write_triples(triples, EDGES * times)
    ask = [*WHYFOR, "ask", model, QUESTION, "--graph", graph]
    # A real score's report, with its rows repeated.
    report = (
        "import sys, whyfor; score = whyfor.load(sys.argv[1]); rows = score.per_row\n"
        f"rows *= {ROWS * times} // len(rows); score.save(sys.argv[2])"
    )
    return {
        "convert": [*WHYFOR, "convert", rows, "--out", folder / "converted.jsonl"],
        "audit": [*WHYFOR, "audit", rows, "--out", folder / "audit.html"],
        "graph build": [*WHYFOR, "graph", "build", triples, "--out", graph],
        "first ask": ask,
        "ask": ask,
        "report": [sys.executable, "-c", report, folder / "score.json", folder / "score.html"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder from `whyfor train`")
    parser.add_argument("score", type=Path, help="a .json file from `whyfor score`")
    options, found = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as home:
        Path(home, "score.json").write_bytes(options.score.read_bytes())
        for times in (1, 10):
            for name, command in commands(Path(home), times, options.model).items():
                found.setdefault(name, []).append(measured(command, WHYFOR_HOME=home)[1])
        report_mb = round(Path(home, "score.html").stat().st_size / 1e6, 1)
    help_seconds = sorted(measured([*WHYFOR, "--help"])[1]["seconds"] for _ in range(5))[2]
    figures = {"processor": processor(), **found, "report_mb": report_mb, "--help": help_seconds}
    print(json.dumps(figures, indent=2))
    growth = max(large[key] / usual[key] for usual, large in found.values() for key in usual)
    sys.exit(growth > MOST_GROWTH or help_seconds >= 0.5)


if __name__ == "__main__":
    main()
