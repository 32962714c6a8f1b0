"""Whatever stops a command, its rerun gives what an undisturbed run gives."""

import functools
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
TRAINING = ["score", "train", "select", "study"]
every_command = pytest.mark.parametrize("reference", [*TRAINING, "graph"], indirect=True)
training_commands = pytest.mark.parametrize("reference", TRAINING, indirect=True)


def commands(folder, model):
    rows, pairs, triples = (folder / name for name in ("rows.json", "pairs.json", "triples.tsv"))
    rows.write_text(json.dumps([r | {"rationale": r["noise"]} for r in guessing_game(40)]))
    asked = [{"question": f"why {a} {b}", "answer": "it is salt"} for a in FILLER for b in FRUITS]
    pairs.write_text(json.dumps(asked[::2]))
    triples.write_text("".join(f"n{n}\tNear\tn{n * 7 % 999}\n" for n in range(20_000)))
    graph = whyfor.graph.build([(f, "Likes", "salt") for f in FRUITS], out=folder / "graph")
    model = ["--model", model, "--precision", "fp32", "--epochs", 2, "--json"]
    return {
        "score": ["score", rows, *model, "--out", "out/score.json"],
        "train": ["train", pairs, "--graph", os.fspath(graph), *model, "--out", "out/model"],
        "graph": ["graph", "build", triples, "--out", "out/graph", "--json"],
        "select": [
            "select",
            rows,
            "--keep",
            0.5,
            "--signal",
            "usefulness",
            *model,
            "--out",
            "out/kept.jsonl",
        ],
        "study": ["study", "self-rationalization", "--data", rows, *model, "--out", "out/a.csv"],
    }


def outputs(folder):
    files = (path for path in (folder / "out").rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


class Reference:
    """An undisturbed run. Outputs may name their folder, so every later run uses the same one."""

    def __init__(self, arguments, folder):
        self.arguments, self.folder = arguments, folder
        command, began = self.start(), time.monotonic()
        self.run, self.seconds = command.end(), time.monotonic() - began
        assert self.run.code == 0, self.run.err
        self.files = outputs(folder)
        assert self.files
        self.finished = folder.rename(folder.with_suffix(".finished"))

    def start(self, **faults):
        return Command(self.arguments, self.folder, **faults)

    def check(self, run):
        assert run.code == 0, run.err
        assert (run.out, outputs(self.folder)) == (self.run.out, self.files)

    def check_nothing_is_half_written(self):
        for name, content in outputs(self.folder).items():
            assert any(part.startswith(".") for part in name.parts) or content == self.files[name]


@pytest.fixture(scope="module")
def references(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("interruptions")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHYFOR_HOME", str(folder / "home"))
        arguments = commands(folder, tiny("t5"))
    return functools.cache(lambda name: Reference(arguments[name], folder / f"{name}-work"))


@pytest.fixture
def reference(request, references):
    found = references(request.param)
    shutil.rmtree(found.folder, ignore_errors=True)
    return found


def has_checkpoint(folder):
    found = folder.glob("home/runs/*/*/*.partial/checkpoint.safetensors")
    return any(not path.parent.with_suffix("").exists() for path in found)


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[-2] ^= 1
    file.write_bytes(content)


@every_command
def test_ten_kills_and_three_ctrl_cs_at_random_moments(reference):
    chance, folder = random.Random(0), reference.folder
    left = [signal.SIGKILL] * 10 + [signal.SIGINT] * 3
    chance.shuffle(left)
    seconds = reference.seconds
    while True:
        resumable, command = has_checkpoint(folder), reference.start()
        if sent := left and left[-1]:
            command.process.join(chance.uniform(0, seconds * 0.5))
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
        seconds *= 0.8  # the reference may have been timed on a busier machine


@training_commands
def test_a_run_that_is_killed_after_a_checkpoint_goes_on_from_it(reference):
    assert reference.start(killed_after_step=1).end().code == -signal.SIGKILL
    assert has_checkpoint(reference.folder)
    run = reference.start().end()
    reference.check(run)
    assert run.err.count("going on from step 1 ") == 1


@every_command
def test_a_full_disk_gets_one_message(reference):
    failures = 0
    for largest_file in (100, 3_000, 100_000, 500_000):
        run = reference.start(largest_file=largest_file).end()
        failures += bool(run.code)
        assert "Traceback" not in run.err
        assert not run.code or (run.code == 1 and "too large" in run.err), run.err
        if reference.arguments[0] != "study":  # whose table has holes for the jobs that failed
            reference.check_nothing_is_half_written()
    assert failures >= 3
    reference.check(reference.start().end())


def two_at_once(reference):
    runs = [command.end() for command in [reference.start(), reference.start()]]
    for run in runs:
        reference.check(run)
    return runs


@training_commands
def test_two_processes_on_one_cache_train_once(reference):
    def fine_tunes(*runs):
        lines = (line for run in runs for line in run.err.splitlines())
        return sum("Fine-tuning" in line and line.endswith(" s") for line in lines)

    assert fine_tunes(*two_at_once(reference)) == fine_tunes(reference.run) > 0


@pytest.mark.parametrize("reference", ["graph"], indirect=True)
def test_two_builds_of_one_graph_leave_one_whole_graph(reference):
    two_at_once(reference)
    assert [path.name for path in (reference.folder / "out").iterdir()] == ["graph"]
    assert whyfor.graph.Graph.open(reference.folder / "out/graph").has_edge("n1", "Near", "n7")


@training_commands
def test_a_cache_with_every_entry_damaged_is_rebuilt(reference):
    shutil.copytree(reference.finished, reference.folder)
    entries = [path.parent for path in reference.folder.glob("home/runs/*/*/*/entry.json")]
    for entry in entries:
        files = (path for path in entry.rglob("*.*") if path.name != "entry.json")
        flip_a_bit(max(files, key=lambda path: path.stat().st_size))
    run = reference.start().end()
    reference.check(run)
    assert run.err.count("is damaged, and is made again") == len(entries) > 0


@pytest.mark.parametrize("reference", ["graph"], indirect=True)
def test_a_graph_with_every_file_damaged_is_built_again(reference):
    shutil.copytree(reference.finished, reference.folder)
    for name in reference.files:
        flip_a_bit(reference.folder / name)
    with pytest.raises(whyfor.InputError, match="damaged"):
        whyfor.graph.info(reference.folder / "out/graph")
    reference.check(reference.start().end())
