"""A command's flags, made from its settings class."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from types import NoneType
from typing import Annotated, Any, get_args

import typer

from whyfor.core.files import reading
from whyfor.core.options import Argument, flag_of
from whyfor.core.settings import REQUIRED, Declared, declared, inputs_of

Command = Callable[..., None]


def flags_of(
    settings: Callable[..., Any], required: Sequence[str] = ()
) -> Callable[[Command], Command]:
    """Give a command a flag for each option. They reach it as `**given`.

    A parameter of the command's own takes the place of the option of that name. Python may
    leave out those that are `required`.
    """
    options = declared(settings)
    options = options | {name: options[name]._replace(default=REQUIRED) for name in required}

    def add(command: Command) -> Command:
        own = inspect.signature(command).parameters
        derived = {name: each for name, each in options.items() if name not in own}

        @wraps(command)
        def call(**given: Any) -> None:
            for name, (_, option, _) in derived.items():
                if option.parse and given[name] is not None:
                    given[name] = option.parse(given[name])
            with reading(inputs_of(settings, given)):
                command(**given)

        parameters = [
            *(_parameter(name, each) for name, each in derived.items()),
            *(p.replace(kind=p.KEYWORD_ONLY) for p in own.values() if p.kind is not p.VAR_KEYWORD),
        ]
        parameters.sort(key=lambda p: not _is_positional(p))
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {p.name: p.annotation for p in parameters}
        return call

    return add


def _is_positional(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation.__metadata__[0], typer.models.ArgumentInfo)


def _parameter(name: str, each: Declared) -> inspect.Parameter:
    kind, option, default = each
    words = list(option.choices or option.suggestions)
    shared: dict[str, Any] = {
        "metavar": option.metavar,
        "autocompletion": (lambda: words) if words else None,
    }
    plain = _plain_type(kind)
    if isinstance(option, Argument):
        described = typer.Argument(help=option.help, **shared)
    else:
        # Named outright, or typer would add `--no-...` to a switch that is off.
        spellings = [] if default is True else [flag_of(name)]
        help = f"{option.help} May be repeated." if option.repeated else option.help
        described = typer.Option(*spellings, help=help, rich_help_panel=option.panel, **shared)
    if isinstance(default, tuple):
        default = ",".join(default) or None
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[list[str] if option.repeated else plain, described],
    )


def _plain_type(kind: Any) -> type:
    """All but a switch or a number is typed as text."""
    members = set(get_args(kind) or [kind]) - {NoneType}
    return next((plain for plain in (bool, int, float) if members == {plain}), str)
