"""A job may wait in a cluster's queue while whyfor is upgraded. Each is started as a node would."""

import os
import pickle
import pickletools
import subprocess
import sys
from functools import partial
from pathlib import Path

import cloudpickle
import pytest
from submitit.helpers import DelayedSubmission

from whyfor.core import jobs, work
from whyfor.core.work import Failure, Work

pytestmark = pytest.mark.skipif(os.name == "nt", reason="executors need POSIX signals")


@pytest.fixture
def start(tmp_path):
    """Gives the end of the job's log, as the command that waits for it would show it."""

    def run(job):
        (tmp_path / "1_submitted.pkl").write_bytes(job)
        node = {"SUBMITIT_EXECUTOR": "local", "SUBMITIT_LOCAL_JOB_ID": "1"}
        with (log := tmp_path / "log").open("wb") as output:
            command = [sys.executable, "-m", "submitit.core._submit", tmp_path]
            subprocess.run(command, stdout=output, stderr=output, env=os.environ | node)
        return Failure("job", log).ending()

    return run


def queued(do):
    job = work._requeued(Work("job", do, bool), {})
    return cloudpickle.dumps(DelayedSubmission(job))


def test_a_job_runs_only_under_the_version_that_queued_it(start, tmp_path, monkeypatch):
    do = partial(Path.touch, done := tmp_path / "done")
    with monkeypatch.context() as earlier:
        earlier.setattr(work, "__version__", "0.0.0")
        assert "submit it again" in start(queued(do))
    assert not done.exists()
    start(queued(do))
    assert done.exists()


def test_a_job_whose_code_has_moved_asks_to_be_submitted_again(start):
    moved = queued(jobs.statuses).replace(b"whyfor.core.jobs", b"whyfor.gone.jobs")
    assert "submit it again" in start(moved)


def test_a_job_loads_with_one_name_of_ours():
    job = queued(jobs.statuses)
    texts = {value for _, value, _ in pickletools.genops(job) if isinstance(value, str)}
    assert {text for text in texts if text.startswith("whyfor")} == {"whyfor.core.work"}
    assert pickle.loads(job).function.func.__name__ == "attempt_as_job"
