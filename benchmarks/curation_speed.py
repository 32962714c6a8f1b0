"""Time `select --audit-only` on a large file of long chains, and watch all its processes' memory.

Each chain is a real AIME trace whose thoughts are drawn anew from the paragraphs of all of them.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from curation import data_dir_parser, rows_of
from measuring import WHYFOR, processor

SAMPLES_A_QUESTION = 4


def write_chains(path, traces, megabytes):
    chance = random.Random(0)
    parts = [[p for p in trace["response"].split("\n\n") if "think>" not in p] for trace in traces]
    paragraphs = [paragraph for each in parts for paragraph in each]
    with path.open("wb") as file:
        number = 0
        while file.tell() < megabytes * 1e6:
            asked = number // SAMPLES_A_QUESTION
            trace = traces[asked % len(traces)]
            thoughts = "\n\n".join(chance.sample(paragraphs, len(parts[asked % len(traces)])))
            row = {
                "question": f"Problem {asked}. {trace['question']}",
                "response": f"<think>{thoughts}</think>\n\n{trace['response'][-400:]}",
                "answer": trace["answer"],
            }
            file.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
            number += 1
    return number


def run(path, **environment):
    command = [*WHYFOR, "select", path, "--audit-only", "--out", path.with_name("kept.jsonl")]
    environment["WHYFOR_HOME"] = tempfile.mkdtemp(dir=path.parent)
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.2)
    assert not process.returncode
    seconds, size = time.perf_counter() - started, path.stat().st_size / 1e6
    figures = {"mb": size, "seconds": seconds, "mb_a_second": size / seconds, "peak_gb": peak / 1e9}
    return {name: round(value, 2) for name, value in figures.items()}


def main():
    parser = data_dir_parser(__doc__)
    parser.add_argument("--megabytes", type=int, default=2000)
    parser.add_argument("--baseline", help="the src folder of another whyfor, to time first")
    parser.add_argument("--baseline-megabytes", type=int, default=150)
    options = parser.parse_args()
    traces = rows_of(options.data_dir, "aime2024_traces.jsonl.gz")
    found = {"processor": processor()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chains.jsonl")
        if options.baseline:
            write_chains(path, traces, options.baseline_megabytes)
            found["baseline"] = run(path, PYTHONPATH=options.baseline)
        found["rows"] = write_chains(path, traces, options.megabytes)
        ours = found["whyfor"] = run(path)
    print(json.dumps(found))
    least = 2 * found["baseline"]["mb_a_second"] if options.baseline else 0
    sys.exit(ours["peak_gb"] >= 1.5 or ours["mb_a_second"] < least)


if __name__ == "__main__":
    main()
