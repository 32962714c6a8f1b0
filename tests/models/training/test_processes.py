"""Work in other processes: submitit's local executor, and `accelerate launch`."""

import json
import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from commands import Forked
from safetensors.torch import load_file
from torch.testing import assert_close

import whyfor
from whyfor.core.work import Work
from whyfor.models.training import dispatch
from whyfor.models.training.settings import ExecutorOptions


@pytest.mark.slow
def test_local_jobs_give_the_figures_of_one_process(tiny, rows_file, elsewhere, trainings, home):
    options = {"rationale": ["tells", "noise"], "model": tiny("t5")}
    farmed = whyfor.compare(rows_file, executor="local", workers=2, **options)
    assert trainings == []
    logs = [path.read_text() for path in home.glob("logs/*/*.out")]
    assert sorted("Fine-tuning Baseline" in text for text in logs) == [False, False, True]
    elsewhere()
    assert whyfor.compare(rows_file, **options) == farmed


@pytest.mark.slow
def test_each_gpu_has_one_job_at_a_time_and_a_killed_job_stops_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "visible_gpus", lambda: ["3", "GPU-f00"])

    def work(name, command):
        done = tmp_path / name
        return Work(name, partial(os.system, command.format(done=done, at=tmp_path)), done.exists)

    hold = "G={at}/$CUDA_VISIBLE_DEVICES; mkdir $G && sleep 1 && rmdir $G && echo $G > {done}"
    works = [
        work("killed", "echo dying; kill -9 $PPID"),
        *(work(f"job{n}", hold) for n in range(3)),
    ]
    (failure,) = dispatch.run_missing(ExecutorOptions(executor="local").chosen_executor(), works)
    assert (failure.label, failure.ending()) == ("killed", "dying")
    assert {Path(p.read_text().strip()).name for p in tmp_path.glob("job?")} == {"3", "GPU-f00"}


def test_the_local_executor_says_that_it_has_no_partition(caplog):
    ExecutorOptions(executor="local").chosen_executor()
    assert caplog.text == ""
    assert ExecutorOptions(executor="local", partition="gpu").chosen_executor().kind == "local"
    assert "--partition is for Slurm" in caplog.text


@pytest.mark.parametrize(("time", "minutes"), [(90, 90), ("1-2:03:00", 1563), ("0:00:30", 1)])
def test_a_time_is_taken_in_whole_minutes(time, minutes):
    assert ExecutorOptions(executor="local", time=time).chosen_executor().minutes == minutes


ON_LOOPBACK = {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def as_if_launched(program, folder):
    """In two processes with the launcher's variables, which spares loading torch three times."""
    group = ON_LOOPBACK | {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    group |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    both = [Forked(partial(exec, program, {}), folder, **group, RANK=n, LOCAL_RANK=n) for n in "01"]
    return [each.end() for each in both]


def launch(*arguments):
    command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    command += ["--num_processes", 2, "--main_process_port", free_port(), *arguments]
    environment = os.environ | ON_LOOPBACK
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment, timeout=600
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface as Linux does")
def test_two_processes_score_as_one_does(tiny, rows_file, elsewhere, home):
    # The last batch has one row, so one process has nothing to do in it; 9 rows split unevenly.
    # In bf16 the rounding would depend on how a batch is split.
    sizes = {"train_rows": 33, "eval_rows": 9, "precision": "fp32"}
    flags = [f"--{name.replace('_', '-')}={count}" for name, count in sizes.items()]
    run = launch("-m", "whyfor", "score", rows_file, "--model", tiny("bart"), "--json", *flags)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["rows"]["eval"] == 9  # one document, and so one printer
    (stored,) = home.glob("results/*/result.json")
    elsewhere()
    alone = whyfor.score(rows_file, model=tiny("bart"), **sizes)
    for theirs, ours in zip(whyfor.load(stored).per_row, alone.per_row, strict=True):
        for name, setting in ours["settings"].items():
            found = theirs["settings"][name]["log_prob"]
            assert found == pytest.approx(setting["log_prob"], abs=1e-3)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface as Linux does")
def test_a_launched_script_trains_a_walk_as_one_process_does(
    tiny, pairs_file, small_graph, elsewhere, tmp_path
):
    # The paper's recipe picks its epoch on validation rows. Without dropout, nothing is random.
    backbone = tmp_path / "backbone"
    backbone.mkdir()
    for file in tiny("t5").iterdir():
        (backbone / file.name).write_bytes(file.read_bytes())
    config = json.loads((backbone / "config.json").read_text()) | {"dropout_rate": 0}
    (backbone / "config.json").write_text(json.dumps(config))
    options = {"graph": str(small_graph), "model": str(backbone), "preset": "paper", "epochs": 2}
    options |= {"learning_rate": 1e-3, "walk_learning_rate": 1e-3, "precision": "fp32"}
    program = (
        f"import whyfor\nfound = whyfor.train({str(pairs_file)!r}, out={str(tmp_path / 'two')!r}, "
        f"**{options!r})\nprint(found.validation_loss)"
    )
    runs = as_if_launched(program, tmp_path)
    assert [run.code for run in runs] == [0, 0], runs
    elsewhere()
    alone = whyfor.train(pairs_file, out=tmp_path / "one", **options)
    assert [float(run.out) for run in runs] == pytest.approx([alone.validation_loss] * 2, 1e-4)
    weights = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    assert_close(*weights, atol=2e-4, rtol=0)


_FAULTY_STUDIES = """
import json, os, sys, whyfor
from whyfor.models.training import loop

rows, pairs, graph, model = sys.argv[1:]
leads = os.environ["LOCAL_RANK"] == "0"

def tell(found):
    if leads:
        print(json.dumps(found), flush=True)

def failures(name, **options):
    return [each["ending"] for each in whyfor.study(name, model=model, **options).failures]

tell(failures("self-rationalization", data=rows, learning_rate=1e30, epochs=3))
tell(failures("revelio-main", data=pairs, graph=graph))
tell(list(whyfor.compare(rows, rationale=["tells", "noise"], model=model).columns))
if leads:
    loop.fine_tune = None
tell(failures("self-rationalization", data=rows, seeds=[7]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface as Linux does")
def test_launched_studies_outlive_a_divergence_and_stop_when_one_process_fails(
    tiny, rows_file, pairs_file, small_graph, tmp_path
):
    script = tmp_path / "script.py"
    script.write_text(_FAULTY_STUDIES)
    run = launch(script, rows_file, pairs_file, small_graph, tiny("t5"))
    assert len(run.stdout.splitlines()) == 3, run.stderr
    diverged, walked, compared = map(json.loads, run.stdout.splitlines())
    assert ["NaN or infinite" in ending for ending in diverged] == [True] * 3
    assert (walked, compared) == ([], ["tells", "noise"])
    assert run.returncode != 0
    assert "no longer in step" in run.stderr
