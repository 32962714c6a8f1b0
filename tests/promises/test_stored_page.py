"""Every version of the page's database opens whole. `make_stored_page.py` wrote three of them."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from promises.test_stored import holds

from whyfor.web import database
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def opened(home):
    def open_database(folder):
        home.mkdir()
        shutil.copy(STORED / folder / "whyfor.sqlite", home)
        return TestClient(create_app(ServeSettings(), Access()), base_url="http://127.0.0.1")

    return open_database


def tables(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        names = connection.execute("select name from sqlite_master where type = 'table'").fetchall()
        return {n: list(map(dict, connection.execute(f"select * from {n}"))) for (n,) in names}


@pytest.mark.parametrize("folder", ["1/home", "1-page", "2-ratings", "3-page", "4-page"])
def test_no_stored_cell_is_lost(folder, opened):
    opened(folder)
    earlier = tables(STORED / folder / "whyfor.sqlite")
    for study in earlier["studies"]:
        study.pop("identical_are_ties", None)  # a switch, which is now always on
    assert holds(tables(database.path()), earlier)


@pytest.mark.parametrize("folder", ["1-page", "3-page", "4-page"])
def test_the_routes_say_what_they_said(folder, opened):
    client = opened(folder)
    for route, earlier in json.loads((STORED / folder / "said.json").read_bytes()).items():
        if route.endswith("/results"):
            earlier.pop("identical_are_ties", None)
        if (folder, route[-8:]) != ("1-page", "/results"):  # it gave identical answers a winner
            assert holds(client.get(route).json(), earlier), route


def test_the_first_releases_decisions_can_be_undone(opened):
    client = opened("1-page")
    review = f"/api/reviews/{client.get('/api/reviews').json()[0]['id']}"
    assert client.post(f"{review}/undo").json()["row"]["text"] == "better"
    assert client.put(f"{review}/rows/3", json={"action": "keep"}).json()["row"]["decision"] == 4


def test_an_earlier_rewrite_and_draft_still_reach_the_file(opened):
    client = opened("3-page")
    review = f"/api/reviews/{client.get('/api/reviews').json()[0]['id']}"
    assert client.get(f"{review}/dropped.json").json()[0]["whyfor_reason"] == "reviewer"
    client.post(f"{review}/undo")
    draft = client.get(f"{review}/rows").json()["rows"][2]["draft"]
    assert client.put(f"{review}/rows/3", json={"action": "rewrite", "text": draft}).is_success
    rationales = [row["rationale"] for row in client.get(f"{review}/export.json").json()]
    assert rationales == ["better", "so", "half a thou"]


def test_the_first_releases_judges_have_one_name_and_identical_answers_tie(opened):
    client = opened("1-page")
    id = client.get("/api/studies").json()[0]["id"]

    def votes():
        text = client.get(f"/api/studies/{id}/votes.csv").content.decode("utf-8-sig")
        return list(csv.DictReader(text.splitlines()))

    names = sorted(vote["judge"] for vote in votes())
    assert names == ["Anm", *["Ann"] * 3, *["Bob"] * 3, "Test"]
    assert {vote["better"] for vote in votes() if vote["question"] == "q2"} == {"tie"}
    assert "tie" not in {vote["outcome"] for vote in tables(database.path())["votes"]}
