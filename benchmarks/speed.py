"""Time every command: cold and warm, through each door, at the usual size and at ten times that.

    python benchmarks/speed.py --against cf33aa3 --only audit ask --doors command

A cold call has a new process and an empty cache, and a warm one is the same call again. Start-up
is included, and downloads are not, so run each model once before. WHYFOR_DATA_DIR names the data.
The older commit runs in this environment, so install what it needs: for cf33aa3, duckdb and pooch.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path

import httpx
import speed_inputs as inputs
from measuring import WHYFOR, Watch, measured, processor

ROOT = Path(__file__).parents[1]
#: Sorting grows a little faster than its input.
MOST_GROWTH = 12
FAILURES = (SystemExit, httpx.HTTPError)
IN_PYTHON = """
import functools, json, sys, time
for call in json.loads(sys.argv[1]):
    began = time.perf_counter()
    import whyfor
    function = functools.reduce(getattr, call["command"].split(), whyfor)
    function(*call["arguments"], **call["options"])
    print(time.perf_counter() - began)
"""


@dataclass(frozen=True)
class File:
    """An input of so many rows, which grows with the size."""

    name: str
    make: Callable
    rows: int


@dataclass(frozen=True)
class Case:
    """A call. Another case, as an argument, stands for what that one writes."""

    command: str
    arguments: tuple = ()
    options: dict = field(default_factory=dict)
    #: The ending of its `--out`, if it has one.
    out: str | None = None
    #: Does the same through the page's routes.
    on_page: Callable | None = None


def uploaded(client, file):
    stored = client.post("/api/uploads", params={"name": "rows.jsonl"}, content=file.read_bytes())
    return f"/api/uploads/{stored.json()['id']}"


def audit_on_page(client, file):
    return client.post(f"{uploaded(client, file)}/audit", json={}).json()["run"]["id"]


def review_on_page(client, file):
    review = client.post("/api/reviews", json={"run": audit_on_page(client, file)}).json()
    client.get(f"/api/reviews/{review['id']}/rows")


def score_on_page(client, file):
    job = client.post(f"{uploaded(client, file)}/score", json={"controls": True}).json()
    while job["state"] != "done":
        assert not job["error"], job["error"]
        time.sleep(0.1)
        job = client.get(f"/api/jobs/{job['id']}").json()


def ask_on_page(client, _, question):
    model = client.get("/api/models").json()[0]["id"]
    client.post("/api/answers", json={"model": model, "question": question})


SHORT = File("short.jsonl", inputs.repeated("cose-v1.11", "ecqa"), 10_000)
OTHER = File("other.jsonl", inputs.repeated("esnli", "comve"), 10_000)
CHAINS = File("chains.jsonl", inputs.chains, 1000)
FACTS = File("facts.jsonl", inputs.first_rows("facts", "openbookqa", "train.jsonl.gz"), 400)
SOURCES = File(
    "sources.jsonl", inputs.first_rows("rationales", "cqa_three_sources", "train.jsonl.gz"), 100
)
RATED = File("rated.jsonl", inputs.first_rows("rated", "cqa", "train.jsonl.gz"), 100)
PAIRS = File("pairs.jsonl", inputs.first_rows("lfqa", "aquamuse", "train.jsonl.gz"), 40)
FIRM = Case("graph build", (File("firm.csv", inputs.staff, 100),), out="")
CONCEPTS = Case("graph build", (File("concepts.tsv", inputs.concepts, 37_000),), out="")
WALK = Case("train", (PAIRS,), {"graph": CONCEPTS}, "")
OPENBOOKQA = [inputs.data("facts", "openbookqa", f"{s}.jsonl.gz") for s in ("train", "test")]
SMALL = {"model": "t5-small"}

CASES = {
    "audit-cose": Case("audit", ("cose-v1.11",)),
    "audit": Case("audit", (SHORT,), on_page=audit_on_page),
    "audit-other": Case("audit", (OTHER,), on_page=review_on_page),
    "clean": Case("select", (CHAINS,), {"audit_only": True}, ".jsonl"),
    "convert": Case("convert", (OTHER,)),
    "select": Case("select", (RATED,), {"keep": 0.5}, ".jsonl"),
    "validate": Case("validate", (RATED,), {"rating": "raters_accepting"}),
    "score": Case("score", (SOURCES,), {"rationale": "ecqa", **SMALL}),
    "verdict": Case(
        "score", OPENBOOKQA[:1], {"eval": OPENBOOKQA[1], "rationale": "fact1", "controls": True}
    ),
    "verdict-rated": Case("score", (RATED,), {"controls": True}, on_page=score_on_page),
    "compare": Case("compare", (SOURCES,), {"rationale": ["cose", "ecqa"], **SMALL}),
    "graph-build": CONCEPTS,
    "graph-info": Case("graph info", (CONCEPTS,)),
    "graph-link": Case("graph link", (CONCEPTS, "Why does salt melt ice?")),
    "ask": Case("ask", (FIRM, "Who does Ada Quill report to?"), on_page=ask_on_page),
    "ask-why": Case("ask", (CONCEPTS, "Why does salt melt ice?"), on_page=ask_on_page),
    "ask-walk": Case("ask", (WALK, "Why does salt melt ice?"), on_page=ask_on_page),
    "explain": Case("explain", (FACTS,), {"graph": CONCEPTS}, ".jsonl"),
    "train": WALK,
    "evaluate": Case("evaluate", (CONCEPTS, PAIRS)),
    "tune": Case("tune", (PAIRS,), {"graph": CONCEPTS, "trials": 2}),
    "study": Case("study", ("self-rationalization",), {"data": RATED}),
    "cache": Case("cache"),
    "demo": Case("demo"),
}


class Checkout:
    """One commit's whyfor. It builds its own graphs and models, since formats change."""

    def __init__(self, source, folder):
        self.source, self.folder, self._built = source, folder, {}
        compileall.compile_dir(source, quiet=1)  # as an install does

    def new_path(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def environment(self):
        return {"PYTHONPATH": str(self.source), "WHYFOR_HOME": str(self.new_path())}

    def call(self, case, times):
        def value(each):
            if isinstance(each, File):
                return made(each, times, self.folder)
            return self._output(each, times) if isinstance(each, Case) else each

        out = {} if case.out is None else {"out": self.new_path() / f"out{case.out}"}
        options = {name: value(each) for name, each in case.options.items()} | out
        arguments = list(map(value, case.arguments))
        return {"command": case.command, "arguments": arguments, "options": options}

    def _output(self, case, times):
        if (id(case), times) not in self._built:
            call = self.call(case, times)
            measured(typed(call), **self.environment())
            self._built[id(case), times] = call["options"]["out"]
        return self._built[id(case), times]


@cache
def made(file, times, folder):
    path = folder / f"{times}-{file.name}"
    file.make(path, file.rows * times)
    return path


def typed(call):
    words = [*WHYFOR, *call["command"].split(), *call["arguments"]]
    for name, value in call["options"].items():
        flag = f"--{name.replace('_', '-')}"
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, each]
    return words


def by_command(_, calls, environment):
    cold, warm = (measured(typed(call), **environment)[1] for call in calls)
    return {"cold": cold["seconds"], "warm": warm["seconds"], "peak_gb": cold["peak_gb"]}


def in_python(_, calls, environment):
    program = [sys.executable, "-c", IN_PYTHON, json.dumps(calls, default=str)]
    output, figures = measured(program, **environment)
    cold, warm = (round(float(line), 3) for line in output.splitlines()[-2:])
    return {"cold": cold, "warm": warm, "peak_gb": figures["peak_gb"]}


def on_page(case, calls, environment):
    """The server's start is not counted, since it comes before the user does."""
    arguments, found = calls[0]["arguments"], {}
    offered = ["--model", str(arguments[0])] if case.command == "ask" else []
    with serving(offered, environment) as (client, watch):
        for name in ("cold", "warm"):
            began = time.perf_counter()
            case.on_page(client, *arguments)
            found[name] = round(time.perf_counter() - began, 3)
    return found | {"peak_gb": watch.peak_gb}


@contextmanager
def serving(flags, environment):
    command = [*WHYFOR, "serve", "--port", "0", *flags]
    server = subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )
    try:
        url, _, token = server.stdout.readline().split()[-1].partition("/?token=")
        with Watch(server.pid) as watch:
            client = httpx.Client(
                base_url=url.rstrip("/"),
                headers={"Authorization": f"Bearer {token}"} if token else {},
                event_hooks={"response": [httpx.Response.raise_for_status]},
                trust_env=False,
                timeout=None,
            )
            yield client, watch
    finally:
        server.terminate()
        server.wait()


DOORS = {"command": by_command, "python": in_python, "page": on_page}


def grows(case):
    given = (*case.arguments, *case.options.values())
    return any(isinstance(each, File | Case) for each in given)


def source_at(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder / "src"


def timings(case, door, sizes, today, older):
    """A line for each size."""

    def timed(checkout, times):
        calls = [checkout.call(case, times) for _ in range(2)]
        return DOORS[door](case, calls, checkout.environment())

    for times in sizes if grows(case) else sizes[:1]:
        line = {"times": times, **timed(today, times)}
        if older:
            try:
                line["older"] = timed(older, times)
                line["speed_up"] = round(line["older"]["cold"] / line["cold"], 2)
            except FAILURES:
                line["older"] = "failed"  # it may not have the command yet
        yield line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=list(DOORS))
    parser.add_argument("--times", nargs="+", type=int, default=[1, 10], help="the usual size")
    options, missed = parser.parse_args(), []
    print(json.dumps({"processor": processor(), "load": os.getloadavg()[0]}), flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        today = Checkout(ROOT / "src", folder)
        older = options.against and Checkout(source_at(options.against, folder), folder)
        for name, door in product(options.only, options.doors):
            if door == "page" and not CASES[name].on_page:
                continue
            colds = {}
            try:
                for line in timings(CASES[name], door, options.times, today, older):
                    print(json.dumps({"case": name, "door": door, **line}), flush=True)
                    colds[line["times"]] = line["cold"]
            except FAILURES as error:
                # One failure must not cost the timings of the later cases.
                missed.append(f"{name}, {door}: {error}")
            if colds.get(10, 0) > MOST_GROWTH * colds.get(1, float("inf")):
                missed.append(f"{name}, {door}: over {MOST_GROWTH} times the time")
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    main()
