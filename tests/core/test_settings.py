"""An option is written once, and reaches the keyword, the flag, the help, the form and the key."""

import inspect
import json
import pydoc
import subprocess
import sys
from dataclasses import field
from datetime import timedelta
from typing import Annotated, get_type_hints

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.main import build_app
from whyfor.core.options import Argument, FormField, Option
from whyfor.core.settings import Settings, command, declared
from whyfor.models.training.settings import Recipe
from whyfor.rationales.score.settings import ScoreSettings
from whyfor.web import forms


class Brewing(Settings):
    tea: Annotated[str, Argument("Which tea.")] = field(kw_only=False)
    minutes: Annotated[int, Option("How long.", least=1, form=FormField("Minutes", 4, most=9))] = 3
    cup: Annotated[str, Option("Which cup.", choices=("tall", "wide"))] = "tall"
    milk: Annotated[bool, Option("Add milk.")] = False
    litres: Annotated[float | None, Option("How much.")] = None


@command(Brewing)
def brew(settings):
    """Brew it."""
    return settings


def test_keywords_and_help_come_from_the_class():
    assert brew("green", minutes=None, milk=True).given() == {"tea": "green", "milk": True}
    assert str(inspect.signature(brew)).startswith("(tea: str, *, minutes: int = 3, cup: str")
    assert "minutes: How long." in brew.__doc__
    with pytest.raises(TypeError, match=r"Unexpected keyword 'sugar'\. Known: tea, minutes"):
        brew("green", sugar=1)


def test_flags_and_the_form_come_from_the_class():
    small, got = typer.Typer(), []
    small.command()(flags_of(Brewing)(lambda **given: got.append(brew(**given))))
    CliRunner().invoke(small, ["green", "--minutes", "5", "--milk", "--litres", "0.5"])
    assert got == [Brewing("green", minutes=5, milk=True, litres=0.5)]
    assert forms.inputs(Brewing) == {"minutes": FormField("Minutes", 4, 1, 9)}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"minutes": 0}, "--minutes must be a whole number, 1 or more, not 0."),
        ({"minutes": 2.5}, "--minutes must be a whole number, 1 or more, not 2.5."),
        ({"cup": "flat"}, "--cup is one of tall, wide; not 'flat'."),
        ({"litres": [1]}, "--litres should be a valid number, not [1]."),
    ],
)
def test_a_wrong_value_names_its_flag(given, message):
    with pytest.raises(whyfor.InputError) as refusal:
        brew("green", **given)
    assert str(refusal.value) == message


def test_columns_may_be_any_collection():
    columns = pd.DataFrame(columns=["a", "b"]).columns
    assert ScoreSettings("rows.csv", choices=columns).columns().choices == ["a", "b"]


def test_numpy_numbers_become_plain():
    brewing = brew("green", minutes=np.int64(5), litres=np.float32(0.5), milk=np.True_)
    assert json.dumps(brewing.given(but=["tea"])) == '{"minutes": 5, "milk": true, "litres": 0.5}'


@pytest.mark.parametrize(
    ("given", "meant"), [(2, True), (["x"], True), ([], False), ("", False), ("no", False)]
)
def test_a_switch_takes_any_truth_value(given, meant):
    assert brew("green", milk=given).milk is meant


@pytest.mark.parametrize("empty", [False, []])
def test_an_empty_value_of_another_type_is_the_default(empty):
    assert ScoreSettings("rows.csv", id=empty, data_dir=empty).given() == {"data": "rows.csv"}
    with pytest.raises(whyfor.InputError, match="--device should be a valid string"):
        ScoreSettings("rows.csv", device=empty)


def test_a_question_may_be_a_list_of_columns():
    rows = [{"title": "Why?", "body": "Do tell.", "answer": "So."}]
    joined = whyfor.convert(rows, question=["title", "body"], answer_format="open")
    assert joined[0]["question"] == "Why? Do tell."


def test_a_time_may_be_a_timedelta():
    settings = ScoreSettings("rows.csv", executor="local", time=timedelta(hours=1, minutes=30))
    assert settings.chosen_executor().minutes == 90
    with pytest.raises(whyfor.InputError, match=r"--time takes minutes \(90\) or hours"):
        ScoreSettings("rows.csv", executor="local", time=1.5)


def test_type_hints_name_the_keywords():
    for function in (whyfor.score, whyfor.study, whyfor.graph.link):
        assert list(get_type_hints(function)) == [*inspect.signature(function).parameters, "return"]
    assert get_type_hints(whyfor.score)["epochs"] == int | None


def test_a_form_keeps_a_limit_of_zero():
    class Sweetening(Settings):
        sugar: Annotated[float, Option("Spoons.", form=FormField("Sugar", 0.5, least=0))] = 0

    assert forms.inputs(Sweetening)["sugar"].least == 0


def test_a_new_option_of_the_loop_joins_the_cache_key():
    class Decaying(Recipe):
        weight_decay: Annotated[float, Option("AdamW's.")] = 0.0

    assert Decaying(0.1, weight_decay=0.5).key() != Decaying(0.1).key()
    assert Recipe(0.1, gradient_checkpointing=True).key() == Recipe(0.1).key()


def test_help_shows_every_option():
    shown = pydoc.render_doc(whyfor.score, renderer=pydoc.plaintext)
    assert len(declared(ScoreSettings)) == 36
    assert [name for name in declared(ScoreSettings) if f"  {name}: " not in shown] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("score x --ep", ["--epochs"]), ("score x --preset s", ["standard"])],
)
def test_the_shell_completes_flags_and_values(typed, offered):
    asking = {
        "_WHYFOR_COMPLETE": "complete_bash",
        "COMP_WORDS": f"whyfor {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert CliRunner().invoke(build_app(), env=asking, prog_name="whyfor").output.split() == offered


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, whyfor.cli.main as cli; cli.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pydantic", "torch", "fastapi"} & set(loaded) == set()
