"""Time `whyfor audit` on CoS-E v1.11, and on a million rows made from it and ECQA."""

import argparse
import json
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from measuring import WHYFOR, measured, processor

import whyfor


def write_rows(path, count):
    """Real rows over and over, each with a question and a rationale of its own."""
    real = [*whyfor.convert("cose-v1.11"), *whyfor.convert("ecqa")]
    with path.open("w", encoding="utf-8") as file:
        for number, row in zip(range(count), cycle(real), strict=False):
            own = {key: f"{row[key]} ({number // len(real)})" for key in ("question", "rationale")}
            file.write(
                json.dumps({"choices": row["choices"], "answer": row["answer"], **own}) + "\n"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    count = parser.parse_args().rows
    output, small = measured([*WHYFOR, "audit", "cose-v1.11", "--json"])
    findings = {finding["kind"]: finding for finding in json.loads(output)["findings"]}
    junk = {key: findings["boilerplate"]["examples"][0][key] for key in ("rationale", "repeats")}
    with tempfile.TemporaryDirectory() as folder:
        write_rows(Path(folder, "rows.jsonl"), count)
        _, large = measured([*WHYFOR, "audit", Path(folder, "rows.jsonl"), "--json"])
    print(
        json.dumps({"processor": processor(), "cose-v1.11": small | junk, count: large}, indent=2)
    )
    slow = small["seconds"] >= 10 or large["seconds"] >= 300
    sys.exit(slow or junk["repeats"] < 500 or large["peak_gb"] >= 2)


if __name__ == "__main__":
    main()
