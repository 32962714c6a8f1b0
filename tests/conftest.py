import functools
import os
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import settings
from tiny import make_model

from whyfor.cli.main import main

# Tiny models gain nothing from threads, and lose much on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
    from whyfor.training import loop

    labels, fine_tune = [], loop.fine_tune

    def recording(*arguments, label, **options):
        labels.append(label.rpartition("Fine-tuning ")[2])
        return fine_tune(*arguments, label=label, **options)

    monkeypatch.setattr(loop, "fine_tune", recording)
    return labels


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
