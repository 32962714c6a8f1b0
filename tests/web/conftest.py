import csv
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient
from tiny import FILLER, guessing_game

import whyfor
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings

HOSTILE = '=1+1 </script><img src=x onerror="document.title=7"> {{ 6*7 }}'


@pytest.fixture
def hostile():
    return HOSTILE


@pytest.fixture
def serve(request):
    """`serve(*flags)` starts the real command, and gives its `process`, `url` and a `client`.

    The test's page opens the printed address, unless it is to stay `locked`.
    """
    processes = []

    def start(*flags, locked=False):
        command = [sys.executable, "-c", "from whyfor.cli.main import main; main()", "serve"]
        process = subprocess.Popen(
            [*command, "--port", "0", *map(str, flags)], stdout=subprocess.PIPE, text=True
        )
        processes.append(process)
        printed = process.stdout.readline().split()[-1]
        url, _, token = printed.partition("/?token=")
        owner = {"Authorization": f"Bearer {token}"}
        client = httpx.Client(base_url=url, headers=owner, trust_env=False, timeout=120)
        if "page" in request.fixturenames and not locked:
            request.getfixturevalue("page").goto(printed)
        return SimpleNamespace(process=process, url=url, printed=printed, client=client)

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def site():
    """`site(**offers)` is `serve` in a thread of this process, which starts much sooner."""

    def start(**offers):
        app = create_app(ServeSettings(**offers), Access())
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        client = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=120))
        return SimpleNamespace(url=url, client=client)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def client():
    """The routes, served inside this process."""
    app = create_app(ServeSettings(), Access())
    with TestClient(app, base_url="http://127.0.0.1", raise_server_exceptions=False) as client:
        yield client


@pytest.fixture
def page(browser):
    """A narrow page, which fails its test on a script error or a request to elsewhere."""
    opened, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
    opened.set_default_timeout(180_000)
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("request", lambda r: r.url.startswith("http://127.0.0.") or faults.append(r.url))
    opened.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    yield opened
    opened.unroute_all(behavior="ignoreErrors")
    opened.wait_for_load_state()
    assert opened.evaluate("document.documentElement.scrollWidth") <= 390
    assert not opened.locator("img").count()
    opened.close()
    assert not faults


@pytest.fixture
def clock(page):
    """The page's time, which passes only by `run_for`. So no test types too slowly."""
    page.clock.install(time=0)
    page.clock.pause_at(86_400)
    return page.clock


@pytest.fixture
def rationales(tmp_path):
    """q0 has no label, q5 no rationale, and q1 to q3 share one."""
    rows = [
        {"id": r["id"], "question": r["question"], **dict(zip("ABC", r["choices"], strict=True))}
        | {"answer": r["answer"], "rationale": f"{r['noise']} {n} kinds", "note": f"00{n}"}
        | {"who": "ab"[n % 2], "other": r["tells"]}
        for n, r in enumerate(guessing_game(40))
    ]
    rows[0]["answer"] = rows[5]["rationale"] = ""
    rows[1]["rationale"] = rows[2]["rationale"] = rows[3]["rationale"] = f"see {HOSTILE}"
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return tmp_path / "rows.csv"


@pytest.fixture(scope="session")
def answerers(tiny, tmp_path_factory):
    """Two models, of which `walker` writes the node that it reaches, and their file of pairs."""
    folder = tmp_path_factory.mktemp("answerers")
    things = [f"q{a}{b}x" for a in "bcdfghjklmnp" for b in "bcdfghjklmnp"]
    fruit = {thing: ("fig", "plum", "lime")[n * 7 // 3 % 3] for n, thing in enumerate(things)}
    other = {"fig": "plum", "plum": "lime", "lime": "fig"}
    triples = [(t, "Yields", f) for t, f in fruit.items()]
    triples += [(t, "Shuns", other[f]) for t, f in fruit.items()] + [("qbbx", HOSTILE, HOSTILE)]
    lines = [f"what is {FILLER[0]} {t},it is {f}" for t, f in fruit.items()]
    (pairs := folder / "pairs.csv").write_text("\n".join(["question,answer", *lines]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHYFOR_HOME", str(folder / "home"))
        graph = whyfor.graph.build(triples, out=folder / "graph")
        recipe = {"model": tiny("t5"), "learning_rate": 3e-3, "precision": "fp32"}
        whyfor.train(pairs, graph=graph, out=folder / "walker", layers=1, epochs=30, **recipe)
        whyfor.train(pairs, walk=False, out=folder / "stayer", epochs=4, **recipe)
    return ["--model", folder / "walker", "--model", folder / "stayer", "--data", pairs]


@pytest.fixture
def expect(page):
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
    return expect
