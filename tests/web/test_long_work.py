"""Work that the page starts, from the request to the stored result."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from fastapi.testclient import TestClient
from tiny import guessing_game

import whyfor
from whyfor.core import history, jobs
from whyfor.web import worker
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings

#: The worker, killed as soon as it has saved its second step.
DYING_WORKER = """
import os, runpy
from whyfor.models.training import loop
def save_and_die(checkpoints, step, *rest, save=loop.Checkpoints.save):
    save(checkpoints, step, *rest)
    if step == 2:
        os._exit(9)
loop.SECONDS_BETWEEN_CHECKPOINTS, loop.Checkpoints.save = 0, save_and_die
runpy.run_module("whyfor.web.worker", run_name="__main__")
"""


def serving(**offered):
    return TestClient(create_app(ServeSettings(**offered), Access()), base_url="http://127.0.0.1")


def uploaded(client, rows):
    content = "\n".join(json.dumps(row | {"rationale": row["tells"]}) for row in rows)
    return client.post("/api/uploads?name=rows.jsonl", content=content).json()["id"]


def ended(client, job):
    while job["state"] not in jobs.ENDED:
        time.sleep(0.2)
        job = client.get(f"/api/jobs/{job['id']}").json()
    return job


@pytest.fixture
def worked_here(monkeypatch):
    """Spares each job a new process, which would load torch again."""

    def start(kind, title, keywords, study=None):
        job = jobs.Job.create(kind, title, keywords=keywords, study=study)
        with job.running():
            worker._work(job)
            job.update(state="done")
        return job

    monkeypatch.setattr(worker, "start", start)


@pytest.mark.slow
def test_a_killed_score_goes_on_from_its_checkpoint(tiny, home, monkeypatch):
    client, popen = serving(backbone=tiny("t5")), subprocess.Popen

    def dying(command, **options):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        return popen([sys.executable, "-c", DYING_WORKER, command[-1]], env=environment, **options)

    route = f"/api/uploads/{uploaded(client, guessing_game(100))}/score"
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", dying)
        started = client.post(route, json={"eval_rows": 6}).json()
    while not list(home.glob("runs/*/*/*.partial/checkpoint.safetensors")):
        assert client.get(f"/api/jobs/{started['id']}").json()["state"] != "failed"
        time.sleep(0.2)
    killed = ended(client, started)
    assert (killed["state"], killed["resumable"]) == ("stopped", True)

    job = ended(client, client.post(f"/api/jobs/{killed['id']}/resume").json())
    log = (jobs.Job(job["id"]).folder / "log.txt").read_text()
    assert re.findall(r"going on from step (\d+)", log) == ["2"]
    resumed = whyfor.load(history.result_file(job["result"]))
    shutil.rmtree(home / "runs")
    assert resumed == whyfor.score(**jobs.Job(job["id"]).read()["keywords"])


def test_a_job_that_is_cancelled_before_its_process_is_up_says_so_at_once(client):
    job = f"/api/jobs/{jobs.Job.create('score', 'rows').id}"
    client.post(f"{job}/cancel")
    assert client.get(job).json()["state"] == "cancelled"


def test_a_score_takes_the_backbone_that_was_picked(tiny, worked_here):
    client = serving(backbone=[tiny("t5"), tiny("bart")])
    rows = [row | {"tells": f"因为 {row['tells']}"} for row in guessing_game(12)]
    _, bart = client.get("/api/backbones").json()
    route = f"/api/uploads/{uploaded(client, rows)}/score"
    job = client.post(route, json={"backbone": bart["id"]}).json()
    result = client.get(f"/api/runs/{job['result']}").json()["result"]
    assert result["model"].endswith(tiny("bart").name)
    assert result["unknown_tokens"] == 0  # which T5 could not say


def test_judges_get_the_test_questions_of_a_named_set(tiny, write, tmp_path, worked_here):
    for split, count in (("train", 8), ("test", 3)):
        lines = (f"why {split} {n},it is {n}" for n in range(count))
        write(f"sets/lfqa/eli5/{split}.csv", "\n".join(["question,answer", *lines]))
    pairs = [{"question": f"what is {n}", "answer": "salt"} for n in range(10)]
    for name in "ab":
        whyfor.train(pairs, model=tiny("t5"), walk=False, out=tmp_path / name, epochs=1)
    client = serving(data_dir=tmp_path / "sets")
    first, second = (model["id"] for model in client.get("/api/models").json())
    named = {each["name"]: each["id"] for each in client.get("/api/pairs").json()}
    form = {"first": first, "second": second, "data": named["eli5"]}
    study = client.get(f"/api/studies/{client.post('/api/studies', json=form).json()['id']}").json()
    assert (study["data"], study["questions"]) == ("eli5", 3)
    ballot = client.get(f"/api{study['link']}", params={"judge": "A"}).json()
    assert re.fullmatch(r"why test \d", ballot["question"])


def test_a_study_of_a_named_set_is_among_the_runs(client, tiny, write, tmp_path):
    labels = ("neutral", "entailment", "contradiction")
    for part in ("train_1", "train_2", "dev", "test"):
        lines = (f"{part}{n},{labels[n % 3]},{part} {n},it is,not {n}" for n in range(6))
        header = "pairID,gold_label,Sentence1,Sentence2,Explanation_1"
        write(f"sets/esnli/esnli_{part}.csv", "\n".join([header, *lines]))
    small = {"model": tiny("t5"), "train_rows": 4, "eval_rows": 6, "seeds": 1}
    study = whyfor.study("negation", data="esnli", data_dir=tmp_path / "sets", **small)
    (run,) = client.get("/api/runs").json()
    assert (run["kind"], study.failures) == ("study", [])
    assert client.get(f"/api/runs/{run['id']}").json()["result"] == study.to_dict()
    assert "esnli" in client.get(f"/runs/{run['id']}/report").text


def test_a_large_selection_is_stored_in_part_and_says_so(client, monkeypatch):
    monkeypatch.setattr("whyfor.rationales.select.result.STORED_ROWS", 4)
    selection = whyfor.select(guessing_game(10), rationale="tells", audit_only=True)
    stored = whyfor.load(history.result_file(history.entries()[0]["id"]))
    assert (len(selection.per_row), selection.warnings, stored.rows) == (10, [], selection.rows)
    assert [row.id for row in stored.per_row] == ["q0", "q3", "q6", "q9"]
    assert "lists 4 of the 10 rows" in client.get("/runs").text
