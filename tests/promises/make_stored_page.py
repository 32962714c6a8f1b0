"""Made three databases of the page, with synthetic votes: python make_stored_page.py FOLDER.

The first release wrote stored/1-page. stored/3-page is that one after the changes of version 3, and
stored/4-page is that one after those of version 4.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from datetime import datetime
from pathlib import Path

import httpx
import pyarrow as pa
import pyarrow.parquet as pq

import whyfor
from whyfor.web import judging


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


def as_version_4(client):
    chat = [{"role": "user", "content": "9 + 9?"}]
    rows = [
        {"id": f"r{n}", "answer": "18", "at": datetime(2020, 1, 2), "raw": b"\xff"}
        | {
            "messages": [
                *chat,
                {"role": "assistant", "reasoning": why, "content": f"Answer: {end}"},
            ]
        }
        for n, (why, end) in enumerate([("Twice 9.", 18), ("A guess.", 26), ("Add 10.", 19)])
    ]
    pq.write_table(pa.Table.from_pylist(rows), "rows.parquet")
    sent = client.post("/api/uploads?name=rows.parquet", content=Path("rows.parquet").read_bytes())
    run = client.post(f"/api/uploads/{sent.json()['id']}/audit", json={"id": "id"}).json()["run"]
    review = f"/api/reviews/{client.post('/api/reviews', json={'run': run['id']}).json()['id']}"
    client.post(f"{review}/decisions", json={"action": "accept"}).raise_for_status()
    parts = ["A guess, then a sum.", "Answer: 18"]
    client.put(f"{review}/rows/1", json={"action": "rewrite", "parts": parts}).raise_for_status()
    client.put(f"{review}/rows/2/draft", json={"parts": parts}).raise_for_status()

    study = client.get("/api/studies").json()[0]
    client.post(f"/api/studies/{study['id']}/reopen")
    for same_as in (None, "Bob"):
        joining = {"name": "bob", "same_as": same_as}
        vote = client.post(f"/api{study['link']}/judges", json=joining).json()
        client.post(f"/api{study['link']}", json=vote | {"step": 1, "choice": "tie"})
    client.post(f"/api/studies/{study['id']}/close")


def said(client):
    review = f"/api/reviews/{client.get('/api/reviews').json()[0]['id']}"
    study = client.get("/api/studies").json()[0]
    routes = [review, f"{review}/rows", f"/api/studies/{study['id']}/results"]
    routes += [f"{review}/export.json"]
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
    earlier, change = {
        "1-page": (None, as_released),
        "3-page": ("1-page", as_version_3),
        "4-page": ("3-page", as_version_4),
    }[folder.name]
    if earlier:
        shutil.copy(folder.with_name(earlier) / "whyfor.sqlite", ".")
    folder.mkdir()
    with served() as client:
        change(client)
        (folder / "said.json").write_text(json.dumps(said(client)))
    with closing(sqlite3.connect("whyfor.sqlite")) as database:
        database.execute("pragma page_size = 512")
        database.execute("vacuum into ?", (str(folder / "whyfor.sqlite"),))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ["WHYFOR_HOME"] = home
        make(target)
