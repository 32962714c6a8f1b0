from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from whyfor.core import history
from whyfor.core.errors import InputError
from whyfor.core.jobs import Job
from whyfor.web import database, judging
from whyfor.web.catalog import Catalog
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings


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
                *(
                    "name",
                    "questions",
                    "voted",
                    "step",
                    "question",
                    "gold",
                    "left",
                    "right",
                    "choice",
                )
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


def prefer(study, name, answer, steps=range(1, 11)):
    for step in steps:
        left = judging.ballot(study, name, step)["left"] == answer
        judging.vote(study, name, step, "left" if left else "right")


def test_a_mistyped_name_counts_once_when_merged_and_twice_when_restored(client, study):
    route = f"/api/studies/{study['id']}"

    def figures(**standing):
        if standing:
            client.put(f"{route}/judges", json=standing).raise_for_status()
        found = client.get(f"{route}/results").json()
        return found["votes"], found["agreement"] and round(found["agreement"]["value"], 2)

    for name, answer in (("Ann", "bad"), ("Bob", "good"), ("Anm", "good")):
        prefer(study, name, answer)
    assert figures() == (30, 0.33)
    assert figures(judge="anm", merged_into="Ann") == (20, 1)  # her later votes hold
    prefer(study, "Ann", "bad", range(1, 6))
    assert figures() == (20, 0.5)
    for wrong in (
        {"judge": "Ann", "merged_into": "Anm"},
        {"judge": "Ann", "merged_into": "ANN"},
        {"judge": "Ann", "merged_into": "Bob", "set_aside": True},
        {"judge": "Nobody", "set_aside": True},
    ):
        assert client.put(f"{route}/judges", json=wrong).status_code == 400
    assert figures(judge="Ann", set_aside=True) == (10, None)
    assert figures(judge="Ann", merged_into="Bob") == (10, None)
    assert figures(judge="Ann") == (20, 0.5)
    assert figures(judge="Anm") == (30, 0.33)


def test_a_merged_judge_goes_on_with_what_neither_name_has_judged(client, study):
    prefer(study, "Anm", "good", range(1, 10))
    prefer(study, "Ann", "good", [1])
    client.put(f"/api/studies/{study['id']}/judges", json={"judge": "Anm", "merged_into": "Ann"})
    assert judging.ballot(study, "Ann", None)["voted"] >= 9
    prefer(study, "Anm", "good", [10])
    assert judging.ballot(study, "Ann", None)["step"] is None


def test_a_vote_under_way_is_refused_once_the_study_is_closed(client, study):
    client.post(f"/api/studies/{study['id']}/close")
    with pytest.raises(InputError, match="closed"):
        judging.vote(study, "A", 1, "tie")


def test_a_study_that_is_deleted_ends_its_job_and_leaves_nothing(client, study):
    judging.vote(study, "A", 1, "tie")
    judging.set_job(study["id"], (job := Job.create("study", "title")).id)
    assert client.delete(f"/api/studies/{study['id']}").status_code == 204
    judging.fill(study["id"], [dict.fromkeys(("id", "question", "gold", "answer", "against"), "x")])
    assert not job.folder.exists()
    with database.reading() as connection:
        for table in ("studies", "questions", "judges", "votes"):
            assert not connection.execute(f"select 1 from {table}").fetchall()


def test_a_study_of_one_question_is_refused(client):
    form = {"first": "a", "second": "b", "data": "d", "questions": 1}
    refusal = client.post("/api/studies", json=form)
    assert refusal.json() == {"error": "A study needs from 2 to 1,000 questions."}


def test_a_job_that_goes_on_after_its_questions_were_stored_changes_none(study):
    row = {"id": "1", "question": "new", "gold": "g", "answer": "x", "against": "y"}
    before = judging.ballot(study, "A", 1)
    judging.fill(study["id"], [row] * 11)
    assert judging.ballot(judging.find(study["id"]), "A", 1) == before


def test_the_judges_link_holds_the_shared_name_wherever_the_owner_is(client, study):
    route, link = f"/judge/{study['id']}", f"/j/{study['key']}"
    app = create_app(ServeSettings(), Access("judges.example", shared=True))
    with TestClient(app, base_url="http://127.0.0.1:8642") as shared:
        assert f'href="http://judges.example:8642{link}"' in shared.get(route).text
        assert f'href="{link}"' in shared.get(route, headers={"Host": "judges.example"}).text
    assert "this machine alone" in client.get(route).text


def test_given_pairs_are_read_with_the_columns_that_training_named(tmp_path, monkeypatch):
    (file := tmp_path / "pairs.csv").touch()
    runs = [
        {"models": ["m"], "origin": {"data": str(file), "data_dir": None, "columns": columns}}
        for columns in ({"question": "newest"}, {"question": "older"})
    ]
    monkeypatch.setattr(history, "entries", lambda: list(map(history.StoredRun.of, runs)))
    offer, *_ = Catalog(ServeSettings(data=[file], data_dir=tmp_path)).pairs().values()
    assert offer.value == {"data": str(file), "data_dir": str(tmp_path), "question": "newest"}
