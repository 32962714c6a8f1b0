"""The share of a sharded `select --audit-only` that the main process does, and no job can take.

It is the main process's CPU time with `--executor local`, over that of the same work on one core.
WHYFOR_DATA_DIR names the data.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import speed_inputs as inputs
from measuring import measured, processor

SETS = {"short": (inputs.repeated("esnli", "comve"), 100_000), "chains": (inputs.chains, 10_000)}
#: Held to one core, a call with no executor starts no workers.
PROGRAM = """
import os, sys, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from whyfor.cli.main import main
try:
    main()
finally:
    print(time.process_time())
"""


def write_shards(make, rows, count, folder):
    make(whole := folder / "whole", rows)
    lines = whole.read_bytes().splitlines(keepends=True)
    for number in range(count):
        part = lines[number * rows // count : (number + 1) * rows // count]
        (folder / f"shard-{number:03}.jsonl").write_bytes(b"".join(part))
    return folder / "shard-*.jsonl"


def own_seconds(shards, *flags):
    with tempfile.TemporaryDirectory() as home:
        select = ["select", shards, "--audit-only", "--out", Path(home, "kept.jsonl"), *flags]
        output, _ = measured([sys.executable, "-c", PROGRAM, *select], WHYFOR_HOME=home)
    return round(float(output.splitlines()[-1]), 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shards", type=int, default=8)
    count = parser.parse_args().shards
    for name, (make, rows) in SETS.items():
        with tempfile.TemporaryDirectory() as folder:
            shards = write_shards(make, rows, count, Path(folder))
            whole, serial = own_seconds(shards), own_seconds(shards, "--executor", "local")
        found = {
            "rows": rows,
            "seconds": whole,
            "serial": serial,
            "share": round(serial / whole, 2),
        }
        print(json.dumps({"processor": processor(), "set": name, **found}), flush=True)


if __name__ == "__main__":
    main()
