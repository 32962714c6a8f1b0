"""The web page: its start, a 100,000-row review, and its pages while a model is answering."""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
from measuring import WHYFOR, processor

from whyfor.data.corpus import load_corpus

ROWS = 100_000
LIMITS = {"start": 2.0, "review_page": 0.2}


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def spread(seconds):
    return {"median": round(statistics.median(seconds), 4), "most": round(max(seconds), 4)}


def large_file():
    rows = load_corpus("cose-v1.11").rows
    lines = (
        {"question": f"{r.question} ({n})", "choices": r.choices, "answer": r.answer}
        | {"rationale": f"{r.rationale} {n // len(rows)}", "who": f"writer {n % 20}"}
        for n in range(ROWS)
        for r in [rows[n % len(rows)]]
    )
    return "\n".join(map(json.dumps, lines)).encode()


def review_figures(client, home):
    upload = client.post("/api/uploads?name=rows.jsonl", content=large_file()).json()["id"]
    audit, auditing = timed(lambda: client.post(f"/api/uploads/{upload}/audit", json={"by": "who"}))
    run = audit.json()["run"]["id"]
    opened, opening = timed(lambda: client.post("/api/reviews", json={"run": run}))
    review = f"/api/reviews/{opened.json()['id']}"
    # The hardest case: all but the last rows are decided, and a filter must pass them by.
    with closing(sqlite3.connect(home / "whyfor.sqlite")) as connection, connection:
        fill = "select 1, position, 'keep' from review_rows where rank < ?"
        connection.execute(
            f"insert into decisions (set_id, position, action) {fill}", (ROWS - 100,)
        )
    chance, pages, decisions = random.Random(0), [], []
    filters = [{}, {"finding": "names_answer"}, {"by": "writer 7"}, {"undecided": True}]
    for wanted in filters:
        for after in (0, *chance.sample(range(ROWS - 1000), 9)):
            query = wanted | {"after": after}
            page, seconds = timed(lambda query=query: client.get(f"{review}/rows", params=query))
            pages.append(seconds)
            row = f"{review}/rows/{chance.randrange(1, ROWS - 100)}"
            decisions.append(timed(lambda row=row: client.put(row, json={"action": "drop"}))[1])
            assert page.json()["rows"] or after  # the worst come first, so a finding may end early
    return {
        "audit": round(auditing, 1),
        "open_review": round(opening, 1),
        "review_page": spread(pages),
        "decision": spread(decisions),
    }


def pages_while_asking(client):
    asking = {"model": client.get("/api/models").json()[0]["id"], "question": "Why is ice slick?"}
    seconds = []
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(client.post, "/api/answers", json=asking)
        while not answer.done():
            seconds.append(timed(lambda: client.get("/runs").raise_for_status())[1])
            time.sleep(0.05)
    answer.result().raise_for_status()
    return spread(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder from `whyfor train`")
    command = [*WHYFOR, "serve", "--port", "0", "--model", parser.parse_args().model]
    with tempfile.TemporaryDirectory() as home:
        started, environment = time.perf_counter(), os.environ | {"WHYFOR_HOME": home}
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        try:
            url, _, token = server.stdout.readline().split()[-1].partition("/?token=")
            owner = {"Authorization": f"Bearer {token}"}
            client = httpx.Client(base_url=url, headers=owner, trust_env=False, timeout=600)
            client.get("/ask").raise_for_status()
            found = {"start": round(time.perf_counter() - started, 2)}
            found["page_while_loading_a_model"] = pages_while_asking(client)
            found["page_while_answering"] = pages_while_asking(client)
            found |= review_figures(client, Path(home))
        finally:
            server.terminate()
            server.wait()
    print(json.dumps({"processor": processor(), **found, "limits": LIMITS}, indent=2))
    slowest = found["review_page"]["most"]
    sys.exit(found["start"] > LIMITS["start"] or slowest > LIMITS["review_page"])


if __name__ == "__main__":
    main()
