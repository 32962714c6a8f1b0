import json

import pytest
from tiny import guessing_game

import whyfor


def opened(client, **more):
    run = client.get("/api/runs").json()[0]["id"]
    return f"/api/reviews/{client.post('/api/reviews', json={'run': run, **more}).json()['id']}"


def test_decisions_survive_a_kill_and_the_loss_of_the_file(serve, tmp_path):
    line = '{"id": "a", "question": "q%d", "choices": ["x", "y"], "answer": "x", %s, "n": 1.50}\n'
    lines = [line % (n, '"explanation": {"open-ended": "so", "selected": "s"}') for n in range(3)]
    (file := tmp_path / "rows.jsonl").write_text("".join(lines))
    whyfor.audit(file)
    server = serve()
    review = opened(server.client)
    file.unlink()
    for rank, decision in [(1, "drop"), (2, "drop"), (2, "rewrite"), (2, "keep")]:
        text = "new" if decision == "rewrite" else None
        server.client.put(f"{review}/rows/{rank}", json={"action": decision, "text": text})
    server.process.kill()

    client = serve().client
    assert client.post(f"{review}/undo").json()["row"]["text"] == "new"
    assert client.get(f"{review}/export.jsonl").text == lines[1].replace('"so"', '"new"') + lines[2]
    assert client.put(f"{review}/rows/4", json={"action": "keep"}).status_code == 404
    assert (
        client.put(f"{review}/rows/1", json={"action": "rewrite", "text": " "}).status_code == 400
    )


def test_a_score_adds_its_gains_and_keeps_the_audits_decisions(client, tiny, tmp_path):
    rows = [row | {"noise": f"{row['noise']} {row['id']}"} for row in guessing_game(200)]
    (file := tmp_path / "rows.json").write_text(json.dumps(rows))
    whyfor.audit(file, rationale="noise")
    client.put(f"{opened(client)}/rows/1", json={"action": "drop"})
    result = whyfor.compare(
        file, rationale=["tells", "noise"], model=tiny("t5"), learning_rate=3e-3
    )

    review = opened(client, rationale="noise")
    assert client.get(review).json()["counts"]["drop"] == 1
    assert client.get(opened(client, rationale="tells")).json()["counts"]["drop"] == 0
    found, after = [], 0
    while after is not None:
        page = client.get(f"{review}/rows", params={"after": after, "limit": 50}).json()
        found, after = found + page["rows"], page["next"]
    assert sorted(row["id"] for row in found) == sorted(row["id"] for row in rows)
    scored = {row["id"]: row["tags"][0] for row in found if row["gain"] is not None}
    assert scored == {row["id"]: row["effect"] for row in result.per_row["noise"]}


def test_a_row_with_no_label_stays_and_shifts_no_decision(client, tmp_path):
    rows = [row | {"split": "train"} for row in guessing_game(4)]
    rows[0]["answer"], rows[2]["tells"] = "", ""
    (file := tmp_path / "rows.json").write_text(json.dumps(rows))
    whyfor.audit(file, rationale="tells")
    client.put(f"{(review := opened(client))}/rows/1", json={"action": "drop"})
    assert client.get(f"{review}/export.json").json() == [rows[0], rows[1], rows[3]]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"a,b\n1,2\n", "up.csv has no question column"),
        (b"PK\x03\x04 broken", "up.csv is not a workbook"),
    ],
)
def test_an_unreadable_upload_says_why(client, content, problem):
    id = client.post("/api/uploads?name=up.csv", content=content).json()["id"]
    found = client.post(f"/api/uploads/{id}/audit", json={}).json()
    assert found["problem"].startswith(problem) and found["run"] is None
