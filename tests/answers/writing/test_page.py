import html
import threading
import time

import pytest
from chat_server import completion, refusal
from fastapi.testclient import TestClient

from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings

HOSTILE = "<img src=x onerror=alert(1)> {{ 6*7 }}"


@pytest.fixture
def client(facts, writing):
    app = create_app(
        ServeSettings(model=[facts], **writing | {"writer": "smol"}, max_tokens=7), Access()
    )
    with TestClient(app, base_url="http://127.0.0.1") as client:
        yield client


def asked(client, **more):
    (model,) = client.get("/api/models").json()
    question = {"model": model["id"], "question": "What is a florp made of?"}
    return client.post("/api/answers", json=question | more)


def test_a_writer_is_picked_and_its_words_stay_text(client, chat_server):
    chat_server.respond = lambda _: completion(f"A florp is made of zinth. {HOSTILE}")
    (writer,) = client.get("/api/writers").json()
    page = client.get(f"/ask/{asked(client, writer=writer['id']).json()['id']}").text
    assert f'<span class="unsupported">{html.escape(HOSTILE)}' in page
    assert "[1] Florp is made of zinth.</li>" in page
    assert f'<option value="{writer["id"]}" selected>smol' in page
    assert chat_server.requests[0]["max_tokens"] == 7
    assert asked(client).json()["result"]["answer"] == "Florp is made of zinth."


def test_a_hung_writer_fills_no_queue_but_its_own(client, chat_server):
    chat_server.respond = lambda _: (released.wait(), completion("Too late."))[1]
    (model,), (writer,) = (client.get(f"/api/{name}").json() for name in ("models", "writers"))
    question = {"model": model["id"], "question": "What is a florp?", "writer": writer["id"]}
    released = threading.Event()
    try:
        hung = [client.post("/api/questions", json=question) for _ in range(9)]
        assert [each.status_code for each in hung] == [202] * 8 + [429]
        while len(chat_server.requests) < 8:
            time.sleep(0.01)
        assert asked(client).json()["result"]["answer"] == "Florp is made of zinth."
        first, *_ = client.get("/api/questions").json()
        assert (first["waiting_for"], first["longest"]) == ("the writer smol", 120)
        client.delete(route := f"/api/questions/{first['id']}")
        assert client.get(route).json()["state"] == "cancelled"
        assert len(client.get("/api/questions").json()) == 7
    finally:
        released.set()
    assert client.get(f"/api/answers/{first['id']}").status_code == 404


def test_a_client_names_no_model_and_no_address(client, chat_server):
    assert asked(client, writer="smol").status_code == 404
    assert asked(client, writer_url=chat_server.url).status_code == 400
    assert chat_server.requests == []


def test_a_fault_of_the_server_is_told_without_the_key(client, chat_server, monkeypatch):
    monkeypatch.setenv("WHYFOR_API_KEY", "sk-0123456789")
    chat_server.respond = lambda _: refusal(401, "Incorrect key sk-0123456789")
    told = asked(client, writer=client.get("/api/writers").json()[0]["id"]).json()["error"]
    assert told.endswith("refused the key in WHYFOR_API_KEY.")
