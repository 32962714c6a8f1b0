"""Time `whyfor graph build` on a generated dump of ConceptNet 5.7's size and format.

python benchmarks/graph_import.py [--lines 34074917]
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import WHYFOR, measured

OFFICIAL_LINES = 34_074_917
ENGLISH_SHARE = 3_423_004 / OFFICIAL_LINES
TERMS_PER_EDGE = 0.4
BLOCK_LINES = 100_000
SENSES = ("", "", "/n", "/v", "/n/wn/artifact", "/a/wikt/en_1")
DETAILS = (
    '{"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": [{"contributor": '
    '"/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}], "weight": '
)
LIMITS = {"seconds": 300, "peak_gb": 2}


def make_terms(count: int, random: np.random.Generator) -> list[str]:
    letters = random.integers(ord("a"), ord("z") + 1, (count, 18), dtype=np.uint8)
    letters[::3, 5] = ord("_")
    lengths = random.integers(7, 19, count).tolist()
    return [row.tobytes()[:length].decode() for row, length in zip(letters, lengths, strict=True)]


def make_block(lines: int, language: str, terms: list[str], random: np.random.Generator) -> bytes:
    """One gzip member. Heads are spread evenly; tails crowd on a few hubs."""
    heads = np.sort(random.integers(len(terms), size=lines)).tolist()
    tails = (len(terms) * random.random(lines) ** 6).astype(int).tolist()
    text = []
    for head, tail, draw in zip(
        heads, tails, random.integers(9999, size=lines).tolist(), strict=True
    ):
        relation = f"/r/Relation{draw % 47}"
        start, end = f"/c/{language}/{terms[head]}{SENSES[draw % 6]}", f"/c/en/{terms[tail]}"
        weight = 1.0 if draw % 5 else draw / 1000
        text.append(
            f"/a/[{relation}/,{start}/,{end}/]\t{relation}\t{start}\t{end}\t{DETAILS}{weight}}}\n"
        )
    return gzip.compress("".join(text).encode(), compresslevel=1)


def write_dump(path: Path, lines: int) -> None:
    random = np.random.default_rng(0)
    english = round(lines * ENGLISH_SHARE)
    terms = make_terms(round(english * TERMS_PER_EDGE), random)
    blocks, rest = divmod(lines - english, BLOCK_LINES)
    with path.open("wb") as dump:
        # Gzip members are read as one stream, so one block stands for all the skipped lines.
        dump.writelines([make_block(BLOCK_LINES, "fr", terms, random)] * blocks)
        dump.write(make_block(rest, "de", terms, random))
        for done in range(0, english, BLOCK_LINES):
            dump.write(make_block(min(BLOCK_LINES, english - done), "en", terms, random))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=OFFICIAL_LINES)
    lines = parser.parse_args().lines
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "assertions.csv.gz")
        write_dump(dump, lines)
        command = [*WHYFOR, "graph", "build", dump, "--out", f"{folder}/graph", "--json"]
        output, cost = measured(command)
        graph = json.loads(output)
        figures = {
            "lines": lines,
            "dump_mb": round(dump.stat().st_size / 1e6),
            "nodes": graph["nodes"],
            "edges": graph["edges"],
            **cost,
        }
    print(json.dumps({**figures, "limits": LIMITS}, indent=2))
    sys.exit(any(figures[name] >= limit for name, limit in LIMITS.items()))


if __name__ == "__main__":
    main()
