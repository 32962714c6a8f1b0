"""Turn DrugMechDB's paths into a graph and questions, for `whyfor study revelio-paths`.

    python scripts/drugmechdb.py indication_paths.json mechanisms

The paths are the curators' (Gonzalez-Cavazos et al. 2023, CC0). The questions are synthetic, and so
are the answers, which spell each path out. No drug is in two splits.
"""

import csv
import json
import random
import sys
from pathlib import Path

WORDINGS = (
    "How does {} treat {}?",
    "Why is {} given for {}?",
    "Explain how {} acts on {}.",
    "What is the mechanism of {} in {}?",
)


def rows_of(records):
    chance = random.Random(0)
    for record in records:
        names = {node["id"]: node["name"] for node in record["nodes"]}
        links = [link for link in record["links"] if {link["source"], link["target"]} <= set(names)]
        edges = [[names[link["source"]], link["key"], names[link["target"]]] for link in links]
        heads, tails = [edge[0] for edge in edges], [edge[2] for edge in edges]
        firsts, lasts = set(heads) - set(tails), set(tails) - set(heads)
        if len(edges) > 1 and len(firsts) == len(lasts) == 1:
            (drug,), (disease,) = firsts, lasts
            sentences = (" ".join(edge) for edge in edges)
            yield (
                drug,
                {
                    "question": chance.choice(WORDINGS).format(drug, disease),
                    "answer": " ".join(f"{text[0].upper()}{text[1:]}." for text in sentences),
                    "gold_path": edges,
                    "drug": drug,
                },
            )


def main(source, folder):
    rows = list(rows_of(json.loads(source.read_bytes())))
    folder.mkdir()
    for split in ("train", "validation", "test"):
        own = [json.dumps(row) + "\n" for drug, row in rows if split_of(drug) == split]
        (folder / f"{split}.jsonl").write_text("".join(own))
    edges = sorted({tuple(edge) for _, row in rows for edge in row["gold_path"]})
    with Path(f"{folder}_graph.csv").open("x", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("head", "relation", "tail"), *edges])


def split_of(drug):
    place = random.Random(drug.casefold()).random()
    return "train" if place < 0.65 else "validation" if place < 0.75 else "test"


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
