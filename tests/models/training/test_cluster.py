"""Against a real Slurm and a real MariaDB: `make test-cluster`."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import pytest

import whyfor
from whyfor.core.work import Executor, Work
from whyfor.rationales.audit.row_audit import RowAudit
from whyfor.samples.demo import SAMPLES

pytestmark = pytest.mark.cluster


@pytest.fixture(autouse=True)
def storage():
    """It fails outside `scripts/with-cluster`, so no test can reach a cluster of the user's."""
    return os.environ["WHYFOR_TEST_STORAGE"]


def wait_for(found, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def test_a_study_is_the_same_on_slurm_and_locally(tiny, rows_file, elsewhere, trainings, home):
    options = {"data": rows_file, "model": tiny("t5")}
    on_slurm = whyfor.study(
        "negation", executor="slurm", partition="test", time="0:10:00", **options
    )
    assert not on_slurm.failures
    logs = set(home.glob("logs/*"))
    assert whyfor.study("negation", executor="slurm", partition="test", **options) == on_slurm
    assert set(home.glob("logs/*")) == logs
    elsewhere()
    assert whyfor.study("negation", executor="local", **options) == on_slurm
    assert trainings == []
    predictions = (
        sorted(p.read_text() for p in cache.glob("runs/*/prediction/*/value.json"))
        for cache in (home, home.with_name("elsewhere"))
    )
    assert next(predictions) == next(predictions) != []


def test_a_preempted_job_is_requeued_and_resumes(
    tiny, rows_file, elsewhere, home, tmp_path, monkeypatch
):
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    # In the job: a checkpoint at every step, and on its first start a wait at the third.
    (hooks / "slow.py").write_text(
        "import os, pathlib, time\n"
        "def run(do):\n"
        "    from whyfor.models.training import checkpoints, loop\n"
        "    loop.SECONDS_BETWEEN_CHECKPOINTS, save = 0, checkpoints.Checkpoints.save\n"
        "    def pausing(path, step, *rest):\n"
        "        save(path, step, *rest)\n"
        "        if step == 3:\n"
        "            job = os.environ['SLURM_JOB_ID']\n"
        "            pathlib.Path(__file__).with_name('job').write_text(job)\n"
        "            time.sleep(300)\n"
        "    checkpoints.Checkpoints.save = pausing\n"
        "    do()\n"
    )
    monkeypatch.syspath_prepend(hooks)
    monkeypatch.setenv("PYTHONPATH", str(hooks))
    import slow

    def slowed(executor, works, run=Executor.run):
        return run(executor, [replace(work, do=partial(slow.run, work.do)) for work in works])

    options = {"data": rows_file, "model": tiny("t5"), "epochs": 2, "precision": "fp32"}
    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(Executor, "run", slowed)
        study = pool.submit(whyfor.study, "negation", executor="slurm", **options)
        job = wait_for(lambda: (hooks / "job").exists() and (hooks / "job").read_text())
        subprocess.run(["scancel", "--signal=USR2", job], check=True)
        assert not study.result().failures
    (log,) = home.glob("logs/*/*.out")
    assert "going on from step 3 of 6" in log.read_text()
    elsewhere()
    whyfor.study("negation", **options)
    resumed, calm = (
        next(cache.glob("runs/*/fine-tune/*/tuned.safetensors")).read_bytes()
        for cache in (home, tmp_path / "elsewhere")
    )
    assert resumed == calm


def test_a_job_that_dies_is_noticed_without_accounting(tmp_path):
    done = tmp_path / "done"
    dying = Work("dying", partial(os.system, "kill -9 $PPID"), lambda: False)
    failures = Executor("slurm").run([dying, Work("well", done.touch, done.exists)])
    assert [failure.label for failure in failures] == ["dying"]


def test_an_unknown_partition_is_named(cli, tiny, rows_file):
    run = cli("score", rows_file, "--model", tiny("t5"), "--executor", "slurm", "--partition", "no")
    assert run.code == 1
    assert "nvalid partition" in run.err


def test_workers_on_slurm_share_one_search(
    cli, tiny, pairs_file, small_graph, storage, home, elsewhere
):
    command = [
        "tune",
        pairs_file,
        "--graph",
        small_graph,
        "--model",
        tiny("t5"),
        "--precision",
        "fp32",
    ]
    command += ["--storage", storage, "--trials", 4]
    run = cli(*command, "--executor", "slurm", "--workers", 2, "--out", home / "best.json")
    assert run.code == 0, run.err
    assert len(list(home.glob("logs/*/*.out"))) == 2
    assert len(whyfor.load(home / "best.json").trials) in (4, 5)  # both may take the last place
    password = urlsplit(storage).password
    assert password not in run.out + run.err
    assert not any(password.encode() in p.read_bytes() for p in home.rglob("*") if p.is_file())
    elsewhere()  # as another machine, which shares nothing but the database
    assert cli(*command).out == run.out


def test_a_wrong_password_is_refused_and_not_shown(cli, tiny, pairs_file, small_graph, storage):
    wrong = storage.replace(urlsplit(storage).password, "hunter2")
    run = cli("tune", pairs_file, "--graph", small_graph, "--model", tiny("t5"), "--storage", wrong)
    assert run.code == 2
    assert "Access denied" in run.err
    assert "hunter2" not in run.err


def test_shards_are_audited_the_same_on_slurm(tmp_path, monkeypatch):
    lines = (SAMPLES / "synthetic_chains.jsonl").read_text().splitlines(keepends=True)
    for number in range(2):
        (tmp_path / f"part-{number}.jsonl").write_text("".join(lines[number::2]))
    here = whyfor.audit(SAMPLES / "synthetic_chains.jsonl", answer="none")
    monkeypatch.setattr(RowAudit, "__call__", None)  # so only a job can do it
    there = whyfor.audit(tmp_path / "part-*", answer="none", executor="slurm", partition="test")
    assert (there.answers, there.select) == (here.answers, here.select)
