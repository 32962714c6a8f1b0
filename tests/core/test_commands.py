"""What holds for every command."""

import pytest

import whyfor
from whyfor.core.settings import REQUIRED, declared

COMMANDS = {
    f"whyfor.{name}": function.__wrapped__.__annotations__["settings"]
    for name in whyfor.__all__
    if hasattr(function := getattr(whyfor, name), "__wrapped__")
}


def optional(settings):
    return [name for name, each in declared(settings).items() if each.default is not REQUIRED]


@pytest.mark.parametrize("settings", COMMANDS.values(), ids=COMMANDS)
def test_none_means_the_default(settings):
    needed = {name: "treu-ranking" for name in declared(settings) if name not in optional(settings)}
    needed |= {"graph": "graph"} if "graph" in declared(settings) else {}
    assert settings(**dict.fromkeys(optional(settings)) | needed) == settings(**needed)


def test_the_version(cli):
    assert cli("--version").out == f"whyfor {whyfor.__version__}\n"


def test_a_result_reads_as_a_mapping():
    result = whyfor.cache()
    assert ("kinds" in result, "sealed" in result, "kinds" in dir(result)) == (True, False, True)
    assert dict(result) == result.to_dict()
