"""What a release stored opens whole in every later one. `make_stored.py` wrote the examples."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from promises import make_stored
from promises.stored_inputs import holds

import whyfor
from whyfor.loading import result_classes
from whyfor.web.guard import Access
from whyfor.web.server import create_app
from whyfor.web.settings import ServeSettings

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("stored/*/replies.json"))
NAMED_BY_DATA = ("commonest_nodes", "commonest_relations", "reasons")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def record(kind):
    content = json.loads(Path(f"results/{kind}.json").read_bytes())
    return {key: value for key, value in content.items() if key not in ("whyfor", "format")}


def test_every_kind_of_result_has_an_example():
    assert {path.stem for path in Path(__file__).parent.glob("stored/*/results/*")} == {
        r.kind for r in result_classes()
    }


def keys_of(content):
    """Every path of keys, but those under a key that the data names."""
    if isinstance(content, list):
        return set().union(*map(keys_of, content))
    if not isinstance(content, dict):
        return set()
    below = {k: set() if k in NAMED_BY_DATA else keys_of(value) for k, value in content.items()}
    return {(key, *path) for key, paths in below.items() for path in {(), *paths}}


def test_todays_results_have_every_key_of_the_stored_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_stored.make_inputs()
    for result in make_stored.make_results():
        result.save("today.json")
        today = keys_of(json.loads(Path("today.json").read_bytes()))
        for release in RELEASES:
            for path in release.glob(f"results/{result.kind}.json"):
                gone = keys_of(json.loads(path.read_bytes())) - today
                assert gone <= {("kept_with_faults",)}, result.kind  # no such row is kept now


def test_results_open_print_and_export(stored):
    for path in stored.glob("results/*.json"):
        result = whyfor.load(path)
        assert all(holds(result[key], value) for key, value in record(path.stem).items())
        assert str(result)
        for suffix in {".html", ".csv", ".jsonl"} & set(result.suffixes):
            result.save(f"out{suffix}")
            assert Path(f"out{suffix}").stat().st_size


def test_the_graph_and_the_model_say_what_they_said(stored):
    linked = whyfor.graph.link("graph", "why fig")
    answer = whyfor.ask("model", "why fig", max_tokens=4, device="cpu")
    assert answer.paths[0]["steps"]
    for result in (whyfor.graph.info("graph"), linked, answer):
        earlier = {key: value for key, value in record(result.kind).items() if key != "path"}
        assert holds(result.to_dict(), earlier)


def test_the_database_keeps_reviews_answers_and_votes(stored):
    with TestClient(create_app(ServeSettings(), Access()), base_url="http://127.0.0.1") as client:
        for route, earlier in json.loads(Path("replies.json").read_bytes()).items():
            if "outcomes" in earlier:  # Its one vote was cast between identical answers.
                outcomes = earlier["outcomes"]
                outcomes["win"], outcomes["tie"] = outcomes["tie"], outcomes["win"]
            assert holds(client.get(route).json(), earlier), route


@pytest.mark.parametrize("file", ["results/score.json", "graph/graph.json", "model/whyfor.json"])
def test_a_newer_format_is_refused(stored, file):
    (path := Path(file)).write_text(json.dumps(json.loads(path.read_bytes()) | {"format": 999}))
    with pytest.raises(whyfor.InputError, match=r"newer whyfor \(format 999"):
        whyfor.load(path if path.parent.name == "results" else path.parent)


def test_a_newer_database_is_refused(stored):
    with closing(sqlite3.connect("home/whyfor.sqlite")) as database:
        database.execute("pragma user_version = 999")
    with pytest.raises(whyfor.InputError, match=r"newer whyfor \(schema 999"):
        create_app(ServeSettings(), Access())
