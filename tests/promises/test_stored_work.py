"""Work that a release left half done goes on, and its scores still compare with today's."""

import shutil

import pytest
from fastapi.testclient import TestClient
from promises import stored_inputs
from promises.stored_inputs import PINS

import whyfor
from whyfor.core.jobs import Job
from whyfor.web import worker
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    stored_inputs.lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_a_score_by_the_papers_method_has_the_released_signature():
    score = stored_inputs.score(preset="paper", train_rows=2, target_length=8)
    assert score.signature.partition("|version:")[0] == (
        "model:backbone@26e2848|train:2@84a5389|eval:3@c0ec02c|groups:1d226b8|seeds:0|epochs:12|"
        "batch:1|rate:5e-05|dropout:on|tables:trained|length:512,8,middle|predict:generate|"
        "precision:fp32"
    )


def test_a_search_goes_on_from_its_database(home, trainings):
    shutil.copytree(PINS / "tune", home)
    losses = [trial.loss for trial in stored_inputs.tune(3).trials]
    assert losses == pytest.approx([4.35088, 4.336, 4.31425], abs=1e-3)
    assert len(trainings) == 1


def test_a_job_that_was_cut_short_goes_on(home, monkeypatch):
    def start_here(kind, title, keywords, study):
        job = Job.create(kind, title, keywords=keywords, study=study)
        with job.running():
            worker._work(job)
            job.update(state="done")
        return job

    shutil.copytree(PINS / "job", home)
    monkeypatch.setattr(worker, "start", start_here)
    with TestClient(create_app(ServeSettings(), Access()), base_url="http://127.0.0.1") as client:
        (job,) = client.get("/api/jobs").json()
        assert (job["title"], job["state"], job["resumable"]) == ("rows.json", "stopped", True)
        run = client.post(f"/api/jobs/{job['id']}/resume").json()["result"]
        result = client.get(f"/api/runs/{run}").json()["result"]
    assert result["accuracy"] == stored_inputs.score().accuracy


def test_a_model_whose_walk_aims_says_what_it_said():
    stored = stored_inputs.STORED / "3-aimed"
    earlier = whyfor.load(stored / "answer.json")
    assert len(earlier.paths[0].steps) == 4
    answer = whyfor.ask(stored / "model", earlier.question, max_tokens=4, device="cpu")
    assert stored_inputs.holds(answer, earlier)
