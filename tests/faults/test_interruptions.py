"""Whatever stops a command, its rerun gives what an undisturbed run gives."""

import json
import os
import random
import shutil
import signal
import sys
import time
from contextlib import suppress

import pytest
from commands import Command
from tiny import FILLER, FRUITS, guessing_game

import whyfor

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits"),
]


@pytest.fixture(params=["score", "train", "graph", "select", "study"])
def arguments(request, tiny, tmp_path):
    rows, pairs, triples = (tmp_path / name for name in ("rows.json", "pairs.json", "triples.tsv"))
    rows.write_text(json.dumps([r | {"rationale": r["noise"]} for r in guessing_game(40)]))
    asked = [{"question": f"why {a} {b}", "answer": "it is salt"} for a in FILLER for b in FRUITS]
    pairs.write_text(json.dumps(asked))
    triples.write_text("".join(f"n{n}\tNear\tn{n * 7 % 999}\n" for n in range(20_000)))
    graph = whyfor.graph.build([(f, "Likes", "salt") for f in FRUITS], out=tmp_path / "graph")
    model = ["--model", tiny("t5"), "--precision", "fp32", "--epochs", 2, "--json"]
    return {
        "score": ["score", rows, *model, "--out", "out/score.json"],
        "train": ["train", pairs, "--graph", os.fspath(graph), *model, "--out", "out/model"],
        "graph": ["graph", "build", triples, "--out", "out/graph", "--json"],
        "select": ["select", rows, "--keep", 0.5, *model, "--out", "out/kept.jsonl"],
        "study": ["study", "self-rationalization", "--data", rows, *model, "--out", "out/a.csv"],
    }[request.param]


def outputs(folder):
    files = (path for path in (folder / "out").rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


class Reference:
    def __init__(self, arguments, folder):
        command, began = Command(arguments, folder), time.monotonic()
        self.run, self.seconds = command.end(), time.monotonic() - began
        assert self.run.code == 0, self.run.err
        self.folder, self.files = folder, outputs(folder)
        shutil.rmtree(folder)

    def check(self, run):
        assert run.code == 0, run.err
        assert (run.out, outputs(self.folder)) == (self.run.out, self.files)

    def check_nothing_is_half_written(self):
        for name, content in outputs(self.folder).items():
            assert any(part.startswith(".") for part in name.parts) or content == self.files[name]


@pytest.fixture
def reference(arguments, tmp_path):
    return Reference(arguments, tmp_path / "work")


def has_checkpoint(folder):
    found = folder.glob("home/runs/*/*/*.partial/checkpoint.safetensors")
    return any(not path.parent.with_suffix("").exists() for path in found)


def test_ten_kills_and_three_ctrl_cs_at_random_moments(arguments, reference):
    chance, folder = random.Random(0), reference.folder
    left = [signal.SIGKILL] * 10 + [signal.SIGINT] * 3
    chance.shuffle(left)
    while True:
        resumable, command = has_checkpoint(folder), Command(arguments, folder)
        if sent := left and left[-1]:
            command.process.join(chance.uniform(0, reference.seconds * 0.8))
            with suppress(ProcessLookupError):
                if command.process.is_alive():
                    os.kill(command.process.pid, sent)
        run = command.end()
        assert "damaged" not in run.err
        if sent and run.code:
            assert sent == signal.SIGINT or run.code == -signal.SIGKILL, run.err
            left.pop()
            reference.check_nothing_is_half_written()
            continue
        reference.check(run)
        assert ("going on from step" in run.err) == resumable
        if not left:
            break
        shutil.rmtree(folder)


def test_a_full_disk_gets_one_message(arguments, reference):
    failures = 0
    for largest_file in (100, 3_000, 100_000, 500_000):
        run = Command(arguments, reference.folder, largest_file).end()
        failures += bool(run.code)
        assert "Traceback" not in run.err
        assert not run.code or (run.code == 1 and "too large" in run.err), run.err
        if arguments[0] != "study":  # which writes its table with holes for the jobs that failed
            reference.check_nothing_is_half_written()
    assert failures >= 3
    reference.check(Command(arguments, reference.folder).end())


def test_two_processes_on_one_cache_train_once(arguments, reference):
    def fine_tunes(*runs):
        lines = (line for run in runs for line in run.err.splitlines())
        return sum("Fine-tuning" in line and line.endswith(" s") for line in lines)

    commands = [Command(arguments, reference.folder) for _ in range(2)]
    runs = [command.end() for command in commands]
    for run in runs:
        reference.check(run)
    assert fine_tunes(*runs) == fine_tunes(reference.run)


def test_a_cache_with_every_entry_damaged_is_rebuilt(arguments, reference):
    Command(arguments, reference.folder).end()
    entries = [path.parent for path in reference.folder.glob("home/runs/*/*/*/entry.json")]
    for entry in entries:
        files = (path for path in entry.rglob("*.*") if path.name != "entry.json")
        largest = max(files, key=lambda path: path.stat().st_size)
        content = bytearray(largest.read_bytes())
        content[-2] ^= 1
        largest.write_bytes(content)
    run = Command(arguments, reference.folder).end()
    reference.check(run)
    assert run.err.count("is damaged, and is made again") == len(entries)
