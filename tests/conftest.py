import functools
import gc
import json
import os
import shutil
from types import SimpleNamespace

import pytest
from chat_server import mock_server
from hypothesis import settings
from tiny import FILLER, TRIPLES, guessing_game, make_model, stock

import whyfor
from whyfor.cli.main import main

# Tiny models gain nothing from threads, and lose much on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(200_000)  # as the command line does: imports make millions of lasting objects
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup():
    """Each fine-tune collects garbage, which is slow if it must search all of torch each time."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYFOR_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("WHYFOR_DATA_DIR", raising=False)
    return tmp_path / "home"


@pytest.fixture
def cli(capsys):
    """Run `whyfor ...` in this process; gives `.code`, `.out` and `.err`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """`tiny("t5")`, `tiny("flan")` or `tiny("bart")`: the folder of a tiny random model."""
    return functools.cache(lambda family: make_model(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(params=["t5", "flan", "bart"])
def folder(request, tiny):
    return tiny(request.param)


@pytest.fixture
def trainings(monkeypatch):
    """The labels of the fine-tunes that really ran."""
    from whyfor.models.training import loop

    labels, fine_tune = [], loop.fine_tune

    def recording(*arguments, label, **options):
        labels.append(label.rpartition("Fine-tuning ")[2])
        return fine_tune(*arguments, label=label, **options)

    monkeypatch.setattr(loop, "fine_tune", recording)
    return labels


@pytest.fixture
def trained_once(home, tmp_path_factory):
    """`trained_once(name, call)` makes the call, with the run cache that its first use left."""

    def run(name, call):
        first = tmp_path_factory.getbasetemp() / "trained-once" / name
        if first.exists():
            shutil.copytree(first, home / "runs", dirs_exist_ok=True)
            return call()
        result = call()
        shutil.copytree(home / "runs", first)
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the page is tested in Chromium, and there is no `chromium` on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """No hub, for this process and its children. Gives the empty folder of downloaded models."""
    for name, value in {"HF_HUB_OFFLINE": True, "HF_HUB_CACHE": str(tmp_path / "models")}.items():
        monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setenv(name, str(value))
    return tmp_path / "models"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def triples():
    return TRIPLES


@pytest.fixture
def graph(tmp_path):
    return whyfor.graph.Graph.open(whyfor.graph.build(TRIPLES, out=tmp_path / "graph"))


@pytest.fixture
def model(folder, graph):
    import torch

    torch.manual_seed(0)
    return whyfor.attach(*stock(folder), graph)


@pytest.fixture
def rows_file(tmp_path):
    rows = [row | {"rationale": row["tells"]} for row in guessing_game(50)]
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def pairs_file(tmp_path):
    pairs = [
        {"question": f"what is {filler} {thing}", "answer": f"it is {found}"}
        for filler in FILLER
        for thing, found in (("salt", "grape"), ("ice", "winter"))
    ]
    path = tmp_path / "pairs.jsonl"
    path.write_text("\n".join(map(json.dumps, pairs)))
    return path


@pytest.fixture
def small_graph(tmp_path):
    triples = [("salt", "Near", "grape"), ("salt", "In", "ocean"), ("winter", "Causes", "ice")]
    triples += [("ice", "MadeOf", "water"), ("ocean", "MadeOf", "water")]
    whyfor.graph.build(triples, out=tmp_path / "graph")
    return tmp_path / "graph"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Call it to go on with an empty cache."""
    return lambda: monkeypatch.setenv("WHYFOR_HOME", str(tmp_path / "elsewhere"))


@pytest.fixture
def chat_server(monkeypatch):
    """A mock chat server: set `.respond`, and read `.url` and `.requests`."""
    monkeypatch.delenv("WHYFOR_API_KEY", raising=False)
    with mock_server() as server:
        yield server
