"""Made the examples of ratings in stored/2-ratings: two results, and a database of version 2."""

import json
import os
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from fastapi.testclient import TestClient
from rated import rated_rows

import whyfor
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings


def make(folder):
    rows, options = rated_rows(30), {"rating": "stars", "signal": "reward"}
    (folder / "results").mkdir(parents=True)
    whyfor.validate(rows, ratings=rows, **options).save(folder / "results/validate.json")
    selection = whyfor.select(rows[:4], ratings=rows, precision_target=0.9, **options)
    selection.save(folder / "results/select.json")

    Path("rows.json").write_text(json.dumps(rows))
    whyfor.audit("rows.json")
    with TestClient(create_app(ServeSettings(), Access()), base_url="http://127.0.0.1") as client:
        run = client.get("/api/runs").json()[0]["id"]
        review = f"/api/reviews/{client.post('/api/reviews', json={'run': run}).json()['id']}"
        for rank in range(1, 25):
            client.put(f"{review}/rows/{rank}", json={"action": ("keep", "drop")[rank % 2]})
        client.post(f"{review}/ranking").raise_for_status()
    with closing(sqlite3.connect("whyfor.sqlite")) as database:
        database.execute("pragma page_size = 512")
        database.execute("vacuum into ?", (str(folder / "whyfor.sqlite"),))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ["WHYFOR_HOME"] = home
        make(target)
