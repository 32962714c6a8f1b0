from concurrent.futures import ThreadPoolExecutor

import pytest

from whyfor.core import history
from whyfor.web import database, judging
from whyfor.web.catalog import Catalog


@pytest.fixture
def study():
    database.migrate()
    id = judging.create("walker", "stayer", "pairs")
    rows = [
        {"id": str(n), "question": f"q{n}", "gold": "g", "answer": " good\n", "against": "bad"}
        for n in range(10)
    ]
    judging.fill(id, rows)
    return judging.find(id)


@pytest.mark.slow
def test_twenty_judges_lose_no_vote_though_the_server_is_killed(serve, study):
    server, route = serve(), f"/api/j/{study['key']}"

    def judge(name):
        ballot, seen = server.client.get(route, params={"judge": name}).json(), []
        while ballot["step"]:
            assert set(ballot) == {
                *("questions", "voted", "step", "question", "gold", "left", "right", "choice")
            }
            side = "left" if ballot["left"] == "good" else "right"
            seen.append((ballot["question"], side))
            vote = {"judge": name, "step": ballot["step"], "choice": side}
            ballot = server.client.post(route, json=vote).json()
        return seen

    with ThreadPoolExecutor(20) as pool:
        seen = list(pool.map(judge, [f"judge {n}" for n in range(20)]))
    server.process.kill()
    assert 60 < sum(side == "left" for each in seen for _, side in each) < 140
    assert len({tuple(question for question, _ in each) for each in seen}) > 15

    results = serve().client.get(f"/api/studies/{study['id']}/results").json()
    assert (results["votes"], results["outcomes"]["win"]["count"]) == (200, 10)
    assert (results["agreement"]["value"], results["kappa"]) == (1, None)


def test_a_vote_is_changed_and_not_doubled(client, study):
    route = f"/api/j/{study['key']}"
    for choice in ("left", "tie"):
        client.post(route, json={"judge": "A", "step": 3, "choice": choice})
    for wrong in ({"step": 0}, {"step": 11}, {"choice": "first"}, {"judge": " "}):
        vote = {"judge": "A", "step": 1, "choice": "left"} | wrong
        assert client.post(route, json=vote).status_code == 400
    lines = client.get(f"/api/studies/{study['id']}/results.csv").text.splitlines()
    assert [line.split(",")[:2] for line in lines[1:4]] == [
        ["walker wins", "0"],
        ["ties", "1"],
        ["stayer wins", "0"],
    ]


def test_a_job_that_goes_on_after_its_questions_were_stored_changes_none(study):
    row = {"id": "1", "question": "new", "gold": "g", "answer": "x", "against": "y"}
    before = judging.ballot(study, "A", 1)
    judging.fill(study["id"], [row] * 11)
    assert judging.ballot(judging.find(study["id"]), "A", 1) == before


def test_the_judges_link_holds_the_shared_name_wherever_the_owner_is(serve, study):
    token = "a-token-of-some-length"
    route, owner = f"/judge/{study['id']}", {"Authorization": f"Bearer {token}"}
    server = serve("--share", "judges.example", "--host", "127.0.0.1", "--token", token)
    server.client.base_url = server.url.replace("judges.example", "127.0.0.1")
    assert f'href="{server.url}/j/{study["key"]}"' in server.client.get(route, headers=owner).text
    proxied = server.client.get(route, headers=owner | {"Host": "judges.example"})
    assert f'href="/j/{study["key"]}"' in proxied.text
    assert "this machine alone" in serve("--token", token).client.get(route, headers=owner).text


def test_given_pairs_are_read_with_the_columns_that_training_named(tmp_path, monkeypatch):
    (file := tmp_path / "pairs.csv").touch()
    runs = [
        {"models": ["m"], "origin": {"data": str(file), "data_dir": None, "columns": columns}}
        for columns in ({"question": "newest"}, {"question": "older"})
    ]
    monkeypatch.setattr(history, "entries", lambda: runs)
    offer, *_ = Catalog.of(data=[file], data_dir=tmp_path).pairs().values()
    assert offer.value == {"data": str(file), "data_dir": str(tmp_path), "question": "newest"}
