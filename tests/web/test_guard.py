import socket
import sqlite3
import time

import httpx
import pytest

from whyfor.web import database, judging, limits

SECRET = "a-token-of-some-length"


def test_other_sites_and_names_are_refused(serve):
    server = serve()
    assert server.url.startswith("http://127.0.0.1:")
    for status, headers in [
        (200, {"Origin": server.url}),
        (200, {"Host": "localhost:1234"}),
        (200, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}),
        (403, {"Host": "other.example"}),
        (403, {"Host": "127.0.0.1.other.example:80"}),
        (403, {"Origin": "http://other.example"}),
        (403, {"Origin": "http://127.0.0.1:1"}),
        (403, {"Origin": "null"}),
        (403, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}),
    ]:
        assert server.client.get("/api/runs", headers=headers).status_code == status, headers


@pytest.mark.slow
def test_the_page_needs_a_token_that_outlives_a_restart(serve, page, home):
    first = serve(locked=True)
    assert httpx.get(f"{first.url}/api/runs", trust_env=False).status_code == 401
    assert (home / "token").stat().st_mode & 0o077 == 0
    assert page.goto(f"{first.url}/review").status == 401
    page.fill("[name=token]", first.printed.partition("=")[2])
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url == f"{first.url}/review" and "Keep, drop" in page.inner_text("h1")
    assert page.context.cookies()[0]["expires"] > time.time() + 86_400
    first.process.kill()

    second = serve(locked=True)
    assert page.goto(f"{second.url}/judge").status == 200
    page.context.clear_cookies()
    assert page.goto(first.printed.replace(first.url, second.url)).status == 200
    assert page.url == f"{second.url}/runs"


def test_when_shared_a_judge_opens_one_study_and_the_token_the_rest(serve):
    server = serve("--share", "judges.example", "--host", "127.0.0.1", "--token", SECRET)
    assert server.printed.startswith("http://judges.example:")
    client = server.client
    client.base_url = server.url.replace("judges.example", "127.0.0.1")
    client.headers = {"Host": "judges.example"}
    id = judging.create("a", "b", "data")
    judging.fill(id, [{"id": "1", "question": "q", "gold": "g", "answer": "x", "against": "y"}])
    key, owner = judging.find(id)["key"], {"Authorization": f"Bearer {SECRET}"}

    assert client.get(f"/api/j/{key}?judge=A").json()["question"] == "q"
    assert client.get(f"/j/{key}").status_code == 200
    assert client.get(f"/api/j/{id}?judge=A").status_code == 404
    for path, methods in client.get("/api/openapi.json", headers=owner).json()["paths"].items():
        for method in () if path.startswith("/api/j/") else methods:
            asked = client.request(method, path.replace("{id}", id), params={"token": key})
            assert asked.status_code == 401, path
    for path in (
        f"/?token={key}",
        "/runs",
        f"/judge/{id}",
        "/j/%2e%2e/runs",
        "/static/%2e%2e/server.py",
    ):
        assert client.get(path).status_code in (401, 404), path

    cookie = client.get(f"/?token={SECRET}").headers["set-cookie"]
    assert client.get("/runs", headers={"Cookie": cookie.split(";")[0]}).status_code == 200


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--host", "0.0.0.0"], "add --share NAME"),
        (["--share", "0.0.0.0"], "that others would type"),
        (["--token", "short"], "16 or more"),
        (["--model", "nowhere"], "no trained model"),
    ],
)
def test_bad_flags_are_refused_before_listening(cli, flags, message):
    run = cli("serve", *flags)
    assert run.code == 2 and message in run.err


def test_a_taken_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--port", taken.getsockname()[1])
    assert run.code == 2 and "another --port" in run.err


def test_no_route_takes_a_path(client, rationales, tiny, home):
    upload = client.post("/api/uploads?name=../../x.csv", content=rationales.read_bytes()).json()
    assert [path.name for path in home.rglob("*.csv")] == ["x.csv"]
    score, model = f"/api/uploads/{upload['id']}/score", str(tiny("t5"))
    assert client.post(score, json={"backbone": model}).status_code == 404
    assert client.post(score, json={"columns": {"data_dir": "."}}).status_code == 400
    assert client.post("/api/answers", json={"model": model, "question": "q"}).status_code == 404
    assert client.post("/api/reviews", json={"run": "../uploads"}).status_code == 404
    for path in ("/api/jobs/%2e%2e", "/api/runs/%2e%2e", "/uploads/%2e%2e"):
        assert client.get(path).status_code == 404


def test_input_past_a_limit_is_refused(serve):
    server = serve()
    with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as connection:
        size = f"Content-Length: {limits.UPLOAD_BYTES + 1}"  # and no body: it is never awaited
        owner = f"Authorization: {server.client.headers['Authorization']}"
        connection.sendall(
            f"POST /api/uploads HTTP/1.1\r\nHost: localhost\r\n{owner}\r\n{size}\r\n\r\n".encode()
        )
        assert b" 413 " in connection.recv(100)
    post = server.client.post
    assert post("/api/uploads?name=a.csv", content=iter([b"a"])).status_code == 411
    assert "empty" in post("/api/uploads?name=a.csv").json()["error"]
    long = post("/api/answers", json={"model": "m", "question": "x" * 2001})
    assert long.status_code == 400 and "at most 2,000 characters" in long.json()["error"]
    headers = {"Content-Type": "application/json"}
    for body in (b"{", rb'{"model": "m", "question": "\ud83d"}'):
        assert post("/api/answers", content=body, headers=headers).status_code == 400


def test_a_newer_or_damaged_database_is_left_alone(cli):
    database.migrate()
    with sqlite3.connect(database.path()) as connection:
        assert connection.execute("pragma user_version").fetchone() == (4,)
        connection.execute("pragma user_version = 99")
    connection.close()
    assert "newer whyfor" in cli("serve").err
    database.path().write_text("not a database, " * 100)
    assert "left as it is" in cli("serve").err
    assert database.path().read_text().startswith("not a database")


def test_an_unforeseen_failure_is_an_error_like_the_others(client):
    with database.writing() as connection:
        connection.execute("insert into answers values ('a', 0, 'm', 'm', 'q', '{}', '{', null)")
    failed = client.get("/api/answers/a")
    assert failed.status_code == 500 and "could not be done" in failed.json()["error"]


def test_every_json_route_describes_itself(client):
    """The manual points to these descriptions."""
    paths = client.get("/api/openapi.json").json()["paths"]
    assert len(paths) > 30
    assert all(route.get("description") for path in paths.values() for route in path.values())
