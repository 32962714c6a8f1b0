"""Write the synthetic remedies, their graph, and questions on how they work. All is made up."""

import random
from itertools import pairwise, product

from drugmechdb import WORDINGS
from make_samples import write, write_lines

STEMS = ["vel", "dor", "quen", "sab", "tor", "lim", "pax", "ren", "zol", "cal", "fen", "mir"]
PLACES = ["harbour", "mountain", "desert", "orchard", "miller's", "winter"]
RELATIONS = (
    ("decreases activity of", "inhibits"),
    ("produces", "increases abundance of"),
    ("causes", "contributes to"),
    ("manifestation of",),
)


def names(*endings):
    return [stem + ending for ending, stem in product(endings, STEMS)]


def paths(chance):
    """Each layer's node leads to two of the next, so most remedies have rival paths."""
    layers = [
        names("marin", "oxat", "idex", "uvane"),
        names("tokinase", "ase B"),
        names("amide", "olic acid"),
        [f"{part} {sign}" for part in ("joint", "skin", "throat") for sign in ("swelling", "pain")],
        [f"{place} fever" for place in PLACES],
    ]
    onward = {
        node: [(node, chance.choice(relations), far) for far in chance.sample(following, 2)]
        for relations, (layer, following) in zip(RELATIONS, pairwise(layers), strict=True)
        for node in layer
    }
    for remedy in layers[0]:
        by_illness = {}
        for _ in range(12):
            path = [chance.choice(onward[remedy])]
            while path[-1][2] in onward:
                path.append(chance.choice(onward[path[-1][2]]))
            by_illness.setdefault(path[-1][2], path)
        yield from by_illness.values()


def row(path, chance):
    remedy = path[0][0]
    sentences = (" ".join(edge).replace(" manifest", " is a manifest") for edge in path)
    return {
        "split": "test" if remedy.startswith(STEMS[0]) else "train",
        "question": chance.choice(WORDINGS).format(remedy, path[-1][2]),
        "answer": " ".join(f"{text[0].upper()}{text[1:]}." for text in sentences),
        "gold_path": path,
    }


if __name__ == "__main__":
    chance = random.Random(0)
    found = list(paths(chance))
    write_lines("synthetic_mechanisms.jsonl", (row(path, chance) for path in found))
    edges = sorted({edge for path in found for edge in path})
    columns = ("head", "relation", "tail")
    write("synthetic_mechanisms_graph.csv", (dict(zip(columns, e, strict=True)) for e in edges))
