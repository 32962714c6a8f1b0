"""The public functions, flags and routes. Lines are added to `surface.txt`, and never taken out."""

import inspect
import re
from pathlib import Path

import pytest
import typer

import whyfor
from whyfor.answering.model import Answerer
from whyfor.auditing.result import Audit
from whyfor.cli.main import build_app
from whyfor.core.report.reported import Reported
from whyfor.core.results import Result
from whyfor.core.settings import REQUIRED, declared
from whyfor.web.app import create_app
from whyfor.web.catalog import Catalog
from whyfor.web.guard import Access

COMMANDS = {
    f"whyfor.{name}": function.__wrapped__.__annotations__["settings"]
    for name in whyfor.__all__
    if hasattr(function := getattr(whyfor, name), "__wrapped__")
}


def arguments(name, function):
    yield name
    for place, given in enumerate(inspect.signature(function).parameters.values()):
        if given.name != "self":
            at = "" if given.kind is given.KEYWORD_ONLY else f"{place}: "
            default = "" if given.default is given.empty else f"={given.default!r}"
            yield f"{name}({at}{given.name}{default})"


def functions():
    for module in (whyfor, whyfor.graph):
        for name in module.__all__:
            found, name = getattr(module, name), f"{module.__name__}.{name}"
            yield from arguments(name, found) if inspect.isfunction(found) else [name]
    graph = whyfor.graph.Graph
    methods = (
        Result.to_dict,
        Result.to_pandas,
        Result.keys,
        Audit.over,
        Result.save,
        Reported.save,
        Answerer.loss,
        Answerer.save,
        graph.open,
    )
    for method in methods:
        yield from arguments(method.__qualname__, method)


def flags(name, command):
    yield name
    for place, given in enumerate(command.params):
        for spelling in (*given.opts, *given.secondary_opts):
            yield f"{name} {spelling if spelling.startswith('-') else f'(argument {place + 1})'}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def routes():
    described = create_app(Catalog.of(), Access()).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield (name := f"{method.upper()} {path}")
            yield from (
                f"{name} ?{p['name']}" for p in route.get("parameters", ()) if p["in"] == "query"
            )
            body = route.get("requestBody", {}).get("content", {}).get("application/json")
            if body:
                schema = described["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]
                yield from (f"{name} {{{key}}}" for key in schema["properties"])


def surface():
    return {*functions(), *flags("whyfor", typer.main.get_command(build_app())), *routes()}


def still_accepted():
    """Pinned spellings that still work, though today's signatures show another default.

    A keyword takes `None` for its default, and an argument may have gained one.
    """
    yield from (re.sub(r"(\(\d: \w+)=.*", r"\1)", line) for line in functions())
    for name, settings in COMMANDS.items():
        yield from (f"{name}({keyword}=None)" for keyword in optional(settings))


def optional(settings):
    return [name for name, each in declared(settings).items() if each.default is not REQUIRED]


def test_the_surface_is_the_pinned_one():
    pinned = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
    assert pinned - surface() - set(still_accepted()) == set(), "released programs rely on these"
    assert surface() - pinned == set(), "add these to surface.txt, or make them private"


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


def test_seeds_is_a_count_for_train_too(cli):
    run = cli("train", "pairs.csv", "--no-walk", "--out", "model", "--seeds", 3)
    assert (run.code, "Choose that with --seed" in run.err) == (2, True)
