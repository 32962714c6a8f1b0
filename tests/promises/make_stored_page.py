"""Made two databases of the page, with synthetic votes: python make_stored_page.py FOLDER.

The first release wrote stored/1-page. stored/3-page is that one after the changes of version 3.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import httpx

import whyfor
from whyfor.web import judging

FIRST = Path(__file__).resolve().with_name("stored") / "1-page"


def as_released(client):
    row = {"choices": ["x", "y"], "answer": "x", "rationale": "so"}
    Path("rows.json").write_text(json.dumps([row | {"question": f"q{n}"} for n in range(3)]))
    whyfor.audit("rows.json")
    run = client.get("/api/runs").json()[0]["id"]
    review = f"/api/reviews/{client.post('/api/reviews', json={'run': run}).json()['id']}"
    for rank, action, text in [(1, "rewrite", "better"), (2, "keep", None), (1, "drop", None)]:
        client.put(f"{review}/rows/{rank}", json={"action": action, "text": text})

    id = judging.create("walker", "stayer", "pairs")
    pair = {"gold": "g", "answer": "good"}
    others = enumerate(["bad", "bad", "good"])
    judging.fill(id, [pair | {"id": str(n), "question": f"q{n}", "against": a} for n, a in others])
    for names in (["Bob", "bob", "bob"], ["Ann"] * 3, ["Anm"], ["Test"]):
        for step, name in enumerate(names, 1):
            judging.vote(judging.find(id), name, step, "left")


def as_version_3(client):
    review = f"/api/reviews/{client.get('/api/reviews').json()[0]['id']}"
    client.put(f"{review}/rows/3/draft", json={"text": "half a thou"}).raise_for_status()
    study = f"/api/studies/{client.get('/api/studies').json()[0]['id']}"
    client.put(f"{study}/judges", json={"judge": "Anm", "merged_into": "Ann"}).raise_for_status()
    client.put(f"{study}/judges", json={"judge": "Test", "set_aside": True}).raise_for_status()
    for action in ("recount", "close"):
        client.post(f"{study}/{action}").raise_for_status()


def said(client):
    review = f"/api/reviews/{client.get('/api/reviews').json()[0]['id']}"
    study = client.get("/api/studies").json()[0]
    routes = [review, f"{review}/rows", f"/api/studies/{study['id']}/results"]
    if not study.get("closed"):
        routes += [f"/api{study['link']}?judge=BOB&step={step}" for step in (1, 2, 3)]
    else:
        routes.append(f"/api/studies/{study['id']}")
    return {route: client.get(route).raise_for_status().json() for route in routes}


@contextmanager
def served():
    command = [sys.executable, "-c", "import whyfor; whyfor.serve(port=0)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, _, token = process.stdout.readline().split()[-1].partition("/?token=")
            owner = {"Authorization": f"Bearer {token}"}
            yield httpx.Client(base_url=url, headers=owner, trust_env=False, timeout=120)
        finally:
            process.terminate()


def make(folder):
    if folder != FIRST:
        shutil.copy(FIRST / "whyfor.sqlite", ".")
    folder.mkdir()
    with served() as client:
        (as_released if folder == FIRST else as_version_3)(client)
        (folder / "said.json").write_text(json.dumps(said(client)))
    with closing(sqlite3.connect("whyfor.sqlite")) as database:
        database.execute("pragma page_size = 512")
        database.execute("vacuum into ?", (str(folder / "whyfor.sqlite"),))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ["WHYFOR_HOME"] = home
        make(target)
