"""What a new user may lack: an extra, a model, a connection, a tokenizer for their text."""

import importlib
import shlex
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from tiny import guessing_game, hub_cache

import whyfor
from whyfor.samples.demo import SAMPLES

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
ROWS, PAIRS = SAMPLES / "synthetic_rationales.csv", SAMPLES / "synthetic_answers.csv"


@contextmanager
def lacking(package):
    """`package` cannot be imported. whyfor is imported anew, so an eager import fails too."""

    def forget():
        names = [name for name in sys.modules if name.partition(".")[0] in ("whyfor", package)]
        return {name: sys.modules.pop(name) for name in names}

    loaded = forget()
    sys.modules[package] = None
    try:
        yield
    finally:
        forget()
        sys.modules.update(loaded)


@pytest.mark.parametrize(
    ("extra", "module", "arguments"),
    [
        ("rdf", "pyoxigraph", ["graph", "build", "a.ttl", "--out", "other"]),
        ("yake", "yake", ["graph", "link", "graph", "why salt", "--extractor", "yake"]),
        ("keybert", "keybert", ["graph", "link", "graph", "why salt", "--extractor", "keybert"]),
        ("lora", "peft", ["score", ROWS, "--model", "t5-small", "--lora"]),
        ("cluster", "submitit", ["score", ROWS, "--model", "t5-small", "--executor", "local"]),
        ("tune", "optuna", ["tune", PAIRS, "--graph", "graph", "--model", "t5-small"]),
    ],
)
def test_a_missing_extra_names_its_command(
    extra, module, arguments, tiny, tmp_path, monkeypatch, offline, capsys
):
    monkeypatch.chdir(tmp_path)
    hub_cache(offline, {"google-t5/t5-small": tiny("t5")})
    whyfor.graph.build([("salt", "In", "sea")], out="graph")
    (tmp_path / "a.ttl").write_text("<a:b> <a:c> <a:d> .")
    (tmp_path / "open.csv").write_text("question,answer,rationale\nq,1,r\np,2,s\n")
    with lacking(module), pytest.raises(SystemExit) as stop:
        importlib.import_module("whyfor.cli.main").main(list(map(str, arguments)))
    message = capsys.readouterr().err
    assert stop.value.code == 2, message
    command = shlex.split(message.rpartition("Add it with: ")[2])
    assert command == ["pip", "install", *PROJECT["optional-dependencies"][extra]]


@pytest.mark.parametrize("missing", [None, "*.safetensors", "tokenizer.json"])
def test_offline_one_message_says_what_to_download(missing, cli, tiny, offline):
    if missing:
        hub_cache(offline, {"google-t5/t5-small": tiny("t5")})
        next(offline.rglob(missing)).unlink()
    run = cli("demo")
    assert run.code == 2
    assert run.err.splitlines()[-1].startswith("Error: ")
    assert "hf download google-t5/t5-small" in run.err.splitlines()[-1]


def test_a_downloaded_model_is_loaded_with_no_request(tiny, offline, monkeypatch):
    asked = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(
        "socket.getaddrinfo", lambda *a, **_: asked.append(a) or pytest.fail(str(a))
    )
    hub_cache(offline, {"google/flan-t5-base": tiny("flan")})
    assert whyfor.score(guessing_game(12), rationale="tells").rows["eval"] == 2
    assert not asked


def test_memory_that_runs_out_gets_one_message(cli, monkeypatch):
    monkeypatch.setattr(
        "whyfor.samples.demo.score", lambda *_, **__: torch.empty(2**60, dtype=torch.int8)
    )
    run = cli("demo")
    assert (run.code, run.err.splitlines()[-1][:21]) == (1, "Error: Memory ran out")


@pytest.mark.parametrize(("family", "unread"), [("t5", 1), ("bart", 0)])
def test_text_with_no_token_is_counted(family, unread, tiny, tmp_path, caplog):
    rows = [row | {"rationale": "it is", "split": "train"} for row in guessing_game(12)]
    rows[0] |= {"question": "为什么", "split": "test"}
    rows[1]["split"], rows[2]["answer"], rows[2]["choices"] = "test", "{x}", ["{x}", "y"]
    model = tmp_path / "model"
    counts = [
        whyfor.score(rows, model=tiny(family)).unknown_tokens,
        whyfor.train(rows, model=tiny(family), walk=False, out=model).unknown_tokens,
        whyfor.ask(model, "what is {x}", max_tokens=2).unknown_tokens,
        whyfor.evaluate(model, rows, max_tokens=2).counts["unknown_tokens"],
    ]
    assert counts == [unread] * 4
    assert caplog.text.count("--model bart-base") == 4 * unread


def test_help_loads_nothing_heavy():
    script = (
        "import atexit, sys; from whyfor.cli.main import main\n"
        "heavy = {'torch', 'numpy', 'scipy', 'fastapi', 'pyarrow', 'huggingface_hub'}\n"
        "atexit.register(lambda: print('loaded:', *heavy & set(sys.modules))); main(['--help'])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.endswith("loaded:\n")
