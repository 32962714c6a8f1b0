from concurrent.futures import ThreadPoolExecutor

import pytest

from whyfor.web import database, judging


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
