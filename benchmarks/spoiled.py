"""Does `select` rank spoiled ECQA rationales below clean ones? A fifth of the rows are spoiled."""

import argparse
import json
import random
import re
import sys

import giveaways
from scipy.stats import mannwhitneyu

import whyfor
from whyfor.data.corpus import load_corpus
from whyfor.data.splits import draw

KINDS = ("swapped", "wrong_choice", "bare_answer")


def arguing_for_a_wrong_choice(row, chance):
    """The same words, with the answer and a wrong choice in each other's places."""
    wrong = chance.choice([choice for choice in row.choices if choice != row.answer])
    other = {row.answer.lower(): wrong, wrong.lower(): row.answer}
    either = "|".join(map(re.escape, sorted(other, key=len, reverse=True)))
    return re.sub(
        rf"\b(?:{either})", lambda found: other[found[0].lower()], row.rationale, flags=re.I
    )


def spoiled(rows):
    chance, frames = random.Random(0), giveaways.half(giveaways.CHOICE_FRAMES, "report")
    for number, row in enumerate(rows):
        kind = "clean" if number % 5 else KINDS[number // 5 % 3]
        text = row.rationale
        if kind == "swapped":
            text = rows[number - 5].rationale  # its own row is spoiled, so it appears once
        elif kind == "wrong_choice":
            text = arguing_for_a_wrong_choice(row, chance)
        elif kind == "bare_answer":
            text = giveaways.fill(frames, row, chance)
        asked = {"question": row.question, "choices": row.choices, "answer": row.answer}
        yield asked | {"rationale": text, "kind": kind}


def aurocs(scores, kinds):
    def of(wanted):
        return [score for score, kind in zip(scores, kinds, strict=True) if kind in wanted]

    def auroc(bad):
        clean = of(["clean"])
        return round(float(mannwhitneyu(clean, bad).statistic) / len(clean) / len(bad), 3)

    return {"overall": auroc(of(KINDS))} | {kind: auroc(of([kind])) for kind in KINDS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--rows", type=int, default=1200)
    parser.add_argument("--signal", choices=["plausibility", "usefulness"])
    options = parser.parse_args()
    rows = list(spoiled(draw(load_corpus("ecqa").splits[options.split], options.rows, 0)))
    kinds = [row.pop("kind") for row in rows]
    judged = whyfor.select(rows, signal=options.signal, threshold=0.25).per_row
    audited = whyfor.select(rows, audit_only=True).per_row
    found = {
        "select": aurocs([row["score"] for row in judged], kinds),
        "audit alone": aurocs([row["score"] for row in audited], kinds),
        "length": aurocs([len(row["rationale"]) for row in rows], kinds),
        "kept at 0.25": {
            kind: sum(r["kept"] for r, k in zip(judged, kinds, strict=True) if k == kind)
            / kinds.count(kind)
            for kind in ("clean", *KINDS)
        },
    }
    print(json.dumps(found, indent=2))
    sys.exit(found["select"]["overall"] < 0.85)


if __name__ == "__main__":
    main()
