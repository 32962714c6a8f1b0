"""A cold verdict on OpenBookQA's facts, against the same command in an older checkout.

FOLDER holds its train.jsonl.gz and test.jsonl.gz. Both models must have been downloaded.
"""

import argparse
import json
import resource
import sys
import tempfile
from pathlib import Path

from measuring import WHYFOR, measured, processor

MOST_RATIO = 1.5


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cold(folder, **environment):
    command = [*WHYFOR, "score", folder / "train.jsonl.gz", "--eval", folder / "test.jsonl.gz"]
    command += ["--rationale", "fact1", "--controls", "--device", "cpu", "--json"]
    before = cpu_seconds()
    with tempfile.TemporaryDirectory() as home:
        output, figures = measured(command, WHYFOR_HOME=home, **environment)
    figures["cpu_seconds"] = round(cpu_seconds() - before, 1)
    found = json.loads(output)
    return figures | {key: found[key] for key in ("model", "accuracy", "sealed", "verdict")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("checkout", type=Path, help="a clone at commit cf33aa3")
    given = parser.parse_args()
    today, older = cold(given.folder), cold(given.folder, PYTHONPATH=str(given.checkout / "src"))
    ratios = {key: round(today[key] / older[key], 3) for key in ("seconds", "cpu_seconds")}
    found = {"processor": processor(), "today": today, "older": older, "ratios": ratios}
    print(json.dumps(found, indent=2))
    sys.exit(ratios["cpu_seconds"] > MOST_RATIO)


if __name__ == "__main__":
    main()
