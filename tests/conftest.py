from types import SimpleNamespace

import pytest

from whyfor.cli.main import main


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
