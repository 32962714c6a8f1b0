"""Synthetic rationales that give the answer under another name, from ConceptNet's edges.

`DEVELOPED` and `GLOSSES` were in view when the rule for stand-ins was set. `HELD_OUT` were not.
`GLOSSES` are WordNet's own definitions. They need Debian's wordnet-base, or WNSEARCHDIR.
"""

import csv
import gzip
import os
from collections import defaultdict
from functools import cache
from pathlib import Path

GRAPH = "graph/conceptnet_en_subset.tsv.gz"

#: By kind: the relations that lead from the answer to its stand-ins, and the wordings.
DEVELOPED = {
    "synonyms": (["Synonym"], ["Think of {two}."]),
    "padded_synonyms": (
        ["Synonym"],
        [
            "Anyone who weighs every possibility with care will soon settle on {two}.",
            "This is about {keyword}, as is widely known. Think of {two}.",
            "For {keyword}, think of {two}.",
            "Given {keyword}, it is one of these: {four}.",
        ],
    ),
}
HELD_OUT = {
    "related_words": (
        ["SimilarTo", "IsA", "RelatedTo"],
        ["Hint: {four}.", "It's like {two}, more or less.", "{answer} goes by {two} as well."],
    ),
    "dressed_synonyms": (
        ["Synonym", "SimilarTo"],
        [
            "{question} After ruling the others out one by one, we are left with {two}.",
            "The clue '{keyword}' points straight towards {two}, so that settles the matter.",
            "{other}. In other words, {two}.",
        ],
    ),
    "definitions": (
        ["DefinedAs", "UsedFor", "CapableOf", "IsA"],
        ["Look for whatever means {two}."],
    ),
}
GLOSSES = {"glosses": ([], ["{gloss}.", "It is {gloss}.", "{question_alone}: {gloss}."])}
KINDS = DEVELOPED | HELD_OUT | GLOSSES


@cache
def neighbours():
    found = defaultdict(list)
    with gzip.open(Path(os.environ["WHYFOR_DATA_DIR"], GRAPH), "rt") as lines:
        for head, relation, tail, _ in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            head, tail = head.replace("_", " "), tail.replace("_", " ")
            found[head, relation].append(tail)
            if relation in ("Synonym", "SimilarTo"):
                found[tail, relation].append(head)
    return found


@cache
def glosses():
    """Of each word's commonest sense, without the examples. A noun's comes first."""
    folder, found = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")), {}
    for part in ("adj", "verb", "noun"):
        senses, words = (
            [
                line
                for line in (folder / f"{name}.{part}").read_text().splitlines()
                if line[0] != " "
            ]
            for name in ("data", "index")
        )
        meanings = {line[:8]: line.partition("| ")[2].partition('; "')[0] for line in senses}
        for word, _, count, *rest in map(str.split, words):
            found[word.replace("_", " ")] = meanings[rest[-int(count)]].strip()
    return found


def gloss(answer):
    return glosses().get(answer) or glosses().get(answer.split()[-1], "")


def names(answer, kind):
    edges = (tail for relation in KINDS[kind][0] for tail in neighbours()[answer, relation])
    return [name for name in dict.fromkeys(edges) if answer not in name and name not in answer]


def has_all(row):
    return all(names(row.answer, kind) for kind in DEVELOPED | HELD_OUT)


def fill(kind, row, other, chance):
    found = names(row.answer, kind)
    return chance.choice(KINDS[kind][1]).format(
        two=" or ".join(found[:2]),
        four=", ".join(found[:4]),
        answer=row.answer.capitalize(),
        question=row.question,
        question_alone=row.question.rstrip("?. "),
        gloss=kind in GLOSSES and gloss(row.answer),
        keyword=max(row.question.rstrip("?. ").split(), key=len),
        other=other.rationale.partition(".")[0],
    )
