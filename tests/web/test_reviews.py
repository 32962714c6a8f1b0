import json

import pytest
from tiny import guessing_game

import whyfor


def opened(client, **more):
    run = client.get("/api/runs").json()[0]["id"]
    return f"/api/reviews/{client.post('/api/reviews', json={'run': run, **more}).json()['id']}"


@pytest.mark.slow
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
    hurt = [row["gain"] for row in found if row["tags"][:1] == ["hurt"]]
    assert [row["gain"] for row in found[: len(hurt)]] == sorted(hurt)


def test_a_row_with_no_label_goes_unless_it_is_kept(client, tmp_path):
    rows = [row | {"split": "train"} for row in guessing_game(4)]
    rows[0]["answer"], rows[2]["tells"] = "", ""
    (file := tmp_path / "rows.json").write_text(json.dumps(rows))
    whyfor.audit(file, rationale="tells")
    review = opened(client)
    assert client.get(f"{review}/export.json").json() == [rows[1], rows[3]]
    client.post(f"{review}/decisions", json={"action": "keep", "finding": "no_answer"})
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


def written(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(rows))
    return path


def test_a_file_that_is_edited_and_run_again_is_read_again(client, tmp_path):
    rows, file = guessing_game(4), tmp_path / "rows.json"
    edited = [row | {"noise": "edited"} for row in rows]
    reviews = []
    for content in (rows, edited, edited, rows):
        whyfor.audit(written(file, content), rationale="tells")
        reviews.append(opened(client))
        assert client.get(f"{reviews[-1]}/export.json").json() == content
    assert len(client.get("/api/runs").json()) == 1  # the edit changed no finding
    assert reviews[0] == reviews[3] != reviews[1] == reviews[2]
    file.unlink()
    assert opened(client) == reviews[0]


def test_a_rewrite_lands_where_its_row_holds_the_rationale(client, tmp_path):
    rows = [{"question": f"q{n}", "choices": ["x", "y"], "answer": "x"} for n in range(4)]
    cells = [{"explanation": {"open-ended": "so"}}, {"explanation": None}, {}, {"Reason": "so"}]
    before = [row | cell for row, cell in zip(rows, cells, strict=True)]
    written(tmp_path / "set-v1.0" / "train.json", before[:3])
    whyfor.audit(written(tmp_path / "set-v1.0" / "test.json", before[3:]).parent)
    review = opened(client)
    for rank in range(1, 5):
        client.put(f"{review}/rows/{rank}", json={"action": "rewrite", "text": "new"})
    export = client.get(f"{review}/export.json")
    assert export.json() == [
        *(row | {"explanation": {"open-ended": "new"}, "split": "train"} for row in rows[:3]),
        rows[3] | {"Reason": "new", "split": "test"},
    ]
    assert '"set-v1.0-cleaned.json"' in export.headers["content-disposition"]


def test_a_review_that_shares_decisions_has_its_own_name_and_findings(client, tmp_path):
    rows = [row | {"second": row["answer"], "why": "so"} for row in guessing_game(4)]
    rows[3]["second"] = ""
    whyfor.audit(written(tmp_path / "a.json", rows))
    whole = opened(client)
    for row in sorted(client.get(f"{whole}/rows").json()["rows"], key=lambda row: row["id"]):
        client.put(f"{whole}/rows/{row['rank']}", json={"action": "keep"})
    whyfor.audit(written(tmp_path / "b.json", rows), answer="second")
    found = client.get(part := opened(client)).json()
    assert found["name"].endswith("b.json")
    assert (found["counts"]["keep"], found["proposed"]["no_answer"], found["going"]) == (4, 1, 0)
    assert client.post(f"{part}/undo").json()["row"]["id"] == rows[3]["id"]
    assert client.get(whole).json()["counts"]["keep"] == 3
