import json
import shutil
from pathlib import Path

import pytest
from rated import rated_rows

import whyfor

STORED = Path(__file__).parents[1] / "promises" / "stored"


@pytest.fixture
def audited(write, tiny, monkeypatch):
    monkeypatch.setattr("whyfor.rationales.signals.settings.NEARNESS_MODEL", tiny("roberta"))
    monkeypatch.setattr("whyfor.rationales.signals.settings.ENTAILMENT_MODEL", tiny("nli"))
    whyfor.audit(write("rows.json", json.dumps(rated_rows(150))))


def opened(client):
    run = client.get("/api/runs").json()[0]["id"]
    return f"/api/reviews/{client.post('/api/reviews', json={'run': run}).json()['id']}"


def decide(client, review, count):
    for row in client.get(f"{review}/rows", params={"limit": count}).json()["rows"]:
        action = "drop" if "maybe" in row["rationale"] else "keep"
        client.put(f"{review}/rows/{row['rank']}", json={"action": action})


def test_the_likeliest_drops_come_first_and_no_row_is_decided(audited, client, monkeypatch):
    review = opened(client)
    decide(client, review, 4)
    refusal = client.post(f"{review}/ranking")
    assert refusal.status_code == 400 and "takes 10 keeps and 10 drops" in refusal.text

    decide(client, review, 100)
    before = client.get(review).json()
    after = client.post(f"{review}/ranking").json()
    assert before["ranking"] is None and after["counts"] == before["counts"]
    assert after["ranking"]["auroc"]["low"] > 0.7 and after == client.get(review).json()

    monkeypatch.setattr(
        "whyfor.rationales.signals.pretrained.choose", None
    )  # no model may be loaded again
    client.put(f"{review}/rows/1", json={"action": "keep"})
    assert client.post(f"{review}/ranking").is_success

    found, start = [], 0
    while start is not None:
        wanted = {"ranked": True, "undecided": True, "after": start, "limit": 15}
        page = client.get(f"{review}/rows", params=wanted).json()
        found, start = found + page["rows"], page["next"]
        client.put(f"{review}/rows/{page['rows'][0]['rank']}", json={"action": "drop"})
    assert [row["place"] for row in found] == list(range(1, 51))
    assert all("maybe" in row["rationale"] for row in found[:10])
    assert found[0]["drop_chance"] > 0.5 > found[-1]["drop_chance"]
    assert client.post(f"{review}/undo").json()["row"]["place"] == 46


@pytest.mark.parametrize("folder, ranked", [("1/home", 0), ("2-ratings", 6)])
def test_a_stored_database_opens(folder, ranked, home, request):
    home.mkdir()
    shutil.copy(STORED / folder / "whyfor.sqlite", home)
    client = request.getfixturevalue("client")
    review = client.get("/api/reviews").json()[0]
    rows = f"/api/reviews/{review['id']}/rows"
    assert client.get(rows).json()["rows"] and bool(review["ranking"]) == bool(ranked)
    assert len(client.get(rows, params={"ranked": True}).json()["rows"]) == ranked


def test_the_button(audited, site, page):
    server = site()
    review = opened(server.client)
    decide(server.client, review, 100)
    page.goto(server.url + review.replace("/api/reviews", "/review"))
    page.get_by_role("button", name="Rank the rest").click()
    page.get_by_text("likely a drop").first.wait_for()
    page.reload()
    assert "its AUROC is" in page.locator("#ranking").inner_text()
    assert "maybe" in page.locator("#cards li").first.inner_text()
    page.keyboard.press("ArrowLeft")
    page.get_by_text("49 undecided").wait_for()
    page.keyboard.press("Control+z")
    page.get_by_text("50 undecided").wait_for()
