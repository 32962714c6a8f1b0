"""Write one tiny example of each stored format: PYTHONPATH=tests python make_stored.py NAME.

Run it when a format's version rises, with a new name. The earlier folders are never changed.
"""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import torch
import transformers
from fastapi.testclient import TestClient
from tiny import FRUITS, guessing_game, make_model, t5_tokenizer

import whyfor
from whyfor.web import judging
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings


def make_inputs():
    torch.manual_seed(0)
    tokenizer = t5_tokenizer()
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 2, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer) + 8, decoder_start_token_id=0, **sizes)
    transformers.T5ForConditionalGeneration(config).save_pretrained("backbone")
    tokenizer.save_pretrained("backbone")
    Path("rows.json").write_text(json.dumps(guessing_game(14)))
    pairs = [{"question": f"why {a} {b}", "answer": "salt"} for a in FRUITS for b in ("red", "old")]
    Path("pairs.json").write_text(json.dumps(pairs))


def make_results():
    triples = [(f, "Likes", t) for f in FRUITS for t in ("salt", "ice")] + [("ice", "On", "road")]
    model = {"model": "backbone", "precision": "fp32"}
    yield whyfor.score("rows.json", rationale="tells", **model)
    shutil.copytree("home/runs", "runs")
    yield whyfor.audit("rows.json", rationale="tells")
    yield whyfor.convert("rows.json", rationale="tells")
    controls = {"controls": True, "encoder": make_model("roberta", Path("encoder"))}
    yield whyfor.compare("rows.json", rationale=["tells", "noise"], **controls, **model)
    yield whyfor.select("rows.json", rationale="noise", keep=0.9, **model)
    yield whyfor.graph.build(triples, out="graph")
    yield whyfor.graph.link("graph", "why fig")
    yield whyfor.train("pairs.json", graph="graph", out="model", **model)
    yield whyfor.ask("model", "why fig", max_tokens=4)
    yield whyfor.ask("model", ["why fig", "why ice"], max_tokens=4)
    yield whyfor.evaluate("model", "pairs.json", max_tokens=4)
    yield whyfor.explain("rows.json", graph="graph", out="explained.json")
    yield whyfor.study("revelio-layers", data="pairs.json", graph="graph", dry_run=True, **model)
    yield whyfor.study("revelio-layers", data="pairs.json", graph="graph", **model)
    yield whyfor.tune("pairs.json", graph="graph", trials=1, **model)
    yield whyfor.cache()


def make_replies():
    """Use the page, and note what it then says."""
    app = create_app(ServeSettings(model=["model"]), Access())
    with TestClient(app, base_url="http://127.0.0.1") as client:
        run = next(run["id"] for run in client.get("/api/runs").json() if run["kind"] == "audit")
        review = f"/api/reviews/{client.post('/api/reviews', json={'run': run}).json()['id']}"
        client.put(f"{review}/rows/1", json={"action": "rewrite", "text": "a better reason"})
        client.put(f"{review}/rows/2", json={"action": "drop"})
        model = client.get("/api/models").json()[0]["id"]
        answer = client.post("/api/answers", json={"model": model, "question": "why fig"}).json()
        study = judging.create("first", "second", "pairs")
        judging.fill(study, [dict.fromkeys(("id", "question", "gold", "answer", "against"), "x")])
        vote = {"judge": "synthetic", "step": 1, "choice": "left"}
        client.post(f"/api/j/{judging.find(study)['key']}", json=vote)
        routes = ["/api/runs", review, f"{review}/rows", f"/api/answers/{answer['id']}"]
        routes.append(f"/api/studies/{study}/results")
        return {route: client.get(route).raise_for_status().json() for route in routes}


def main():
    out = Path(__file__).resolve().with_name("stored") / sys.argv[1]
    work = Path(tempfile.gettempdir(), "whyfor-examples")
    (work / "results").mkdir(parents=True)
    os.chdir(work)
    os.environ["WHYFOR_HOME"] = "home"
    os.environ.pop("WHYFOR_DATA_DIR", None)
    make_inputs()
    for result in make_results():
        result.save(f"results/{result.kind}.json")
    Path("replies.json").write_text(json.dumps(make_replies()))
    with closing(sqlite3.connect("home/whyfor.sqlite")) as database:
        database.executescript("pragma journal_mode = delete; pragma page_size = 512; vacuum")
    unwanted = ("*.lock", "runs", "hardware", "jobs", "logs", "explained.json", "pairs.json")
    shutil.copytree(work, out, ignore=shutil.ignore_patterns(*unwanted, "tune.sqlite"))
    shutil.copytree(work / "runs", out / "home/runs", ignore=shutil.ignore_patterns("*.lock"))
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
