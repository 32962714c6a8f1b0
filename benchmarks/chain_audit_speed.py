"""Time `whyfor audit` on 100,000 synthetic conversations with chains of 2,000 words."""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import WHYFOR, measured, processor

import whyfor

WORDS = 2000


def write_chains(path, count):
    """ECQA's sentences in a row, not all ASCII. One in 50 has each fault."""
    rows, chance, planted = list(whyfor.convert("ecqa")), random.Random(0), Counter()
    texts = [(row["rationale"], len(row["rationale"].split())) for row in rows]
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            steps, words = [], 0
            while words < WORDS:
                text, length = chance.choice(texts)
                steps.append(f"{text} That’s {chance.randrange(999)} × 2.")
                words += length + 4
            kind = {0: "wrong_conclusion", 1: "no_conclusion", 2: "repetition"}.get(number % 50)
            thoughts = "\n".join(steps + steps[-1:] * 3 * (kind == "repetition"))
            ending = rf"</think> So it is \boxed{{{number + (kind == 'wrong_conclusion')}}}."
            reply = f"<think>{thoughts}{'' if kind == 'no_conclusion' else ending}"
            question = f"{rows[number % len(rows)]['question']} ({number})"
            turns = [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
            file.write(json.dumps({"messages": turns, "answer": number}, ensure_ascii=False) + "\n")
            planted[kind] += 1
    del planted[None]
    return planted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--model", help="also count this model's tokens")
    options = parser.parse_args()
    counting = ["--model", options.model] if options.model else []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chains.jsonl")
        planted = write_chains(path, options.rows)
        output, figures = measured([*WHYFOR, "audit", path, *counting, "--json"])
    found = {finding["kind"]: finding["count"] for finding in json.loads(output)["findings"]}
    print(json.dumps({"processor": processor(), **figures, "planted": planted, "found": found}))
    missed = any(found.get(kind, 0) < count for kind, count in planted.items())
    sys.exit(missed or figures["seconds"] >= 300 or figures["peak_gb"] >= 2)


if __name__ == "__main__":
    main()
