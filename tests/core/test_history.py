import subprocess
import sys

import pytest
from tiny import guessing_game

import whyfor
from whyfor.core import history, jobs
from whyfor.core.progress import progress


def test_a_result_is_stored_once_and_leaves_no_job():
    results = [whyfor.audit(guessing_game(9), rationale=r) for r in ("tells", "noise", "tells")]
    with pytest.raises(whyfor.InputError):
        whyfor.audit(guessing_game(9), rationale="missing")
    stored = [whyfor.load(history.result_file(about["id"])) for about in history.entries()]
    assert stored == results[:2]
    assert jobs.statuses() == []


def test_an_audit_needs_no_home(home):
    home.write_text("a file is in the way")
    assert whyfor.audit(guessing_game(9), rationale="tells").rows == 9


def test_progress_is_seen_from_outside_and_a_cancellation_stops_the_work():
    job = jobs.Job.create("score", "rows.csv")
    with pytest.raises(jobs.Cancelled), job.running():
        with progress("First", 2):
            assert (job.status()["state"], job.status()["step"]) == ("running", "First")
            job.cancel()
        with progress("Second", 2):
            pass
    assert job.status()["state"] == "cancelled"


def test_a_killed_job_is_seen_to_have_stopped():
    job = jobs.Job.create("score", "rows.csv")
    code = f"import os, whyfor.core.jobs as j\nwith j.Job('{job.id}').running(): os._exit(1)"
    assert job.status()["state"] == "starting"
    subprocess.run([sys.executable, "-c", code], check=False)
    assert job.status()["state"] == "stopped"
