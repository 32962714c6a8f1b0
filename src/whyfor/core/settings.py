"""A command's settings are one class. Its keywords, flags, help and checks all come from that."""

import inspect
import textwrap
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import (
    Annotated,
    Any,
    ForwardRef,
    NamedTuple,
    ParamSpec,
    TypeVar,
    dataclass_transform,
    get_origin,
)

from whyfor.core.errors import InputError
from whyfor.core.files import Input, inputs_in, reading
from whyfor.core.options import Argument, Option, flag_of
from whyfor.core.results import Result, keeping_warnings

Keywords = ParamSpec("Keywords")
Given = TypeVar("Given", bound="Settings")
Returned = TypeVar("Returned")

REQUIRED = inspect.Parameter.empty


class Declared(NamedTuple):
    kind: Any
    option: Option
    default: Any


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Settings:
    """Each subclass is a frozen dataclass, whose fields are `Annotated` with an `Option`.

    `None` means the default. A check that no `Option` can state goes in `__post_init__`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True, repr=False)  # a repr would show tokens and rows

    def __post_init__(self) -> None:
        for name, (kind, option, default) in declared(type(self)).items():
            value = getattr(self, name)
            if value is not default and (value is not None or default is REQUIRED):
                value = option.checked(name, kind, value)
            unset = value is None and default is not REQUIRED
            object.__setattr__(self, name, default if unset else value)
        for name in self.given():
            needed = declared(type(self))[name].option.needs
            if needed and needed != name and not getattr(self, needed):
                raise InputError(f"{flag_of(name)} needs {flag_of(needed)}. Give both, or neither.")

    def given(self, *groups: type["Settings"], but: Container[str] = ()) -> dict[str, Any]:
        """The options that differ from their defaults: all, or only those of the groups."""
        own = declared(type(self))
        return {
            name: value
            for group in groups or [type(self)]
            for name in declared(group)
            if name in own and name not in but
            if not _is_default(value := getattr(self, name), own[name].default)
        }


def _is_default(value: Any, default: Any) -> bool:
    return value is None or (isinstance(value, str | int | float | tuple) and value == default)


def declared(source: Callable[..., Any]) -> dict[str, Declared]:
    """The options of a settings class or a function: arguments first, and a class's own next."""
    return _declared(source)


@cache
def _declared(source: Any) -> dict[str, Declared]:
    parameters = inspect.signature(source).parameters
    inherited = (inspect.get_annotations(base) for base in getattr(source, "__mro__", [source]))
    names = dict.fromkeys(name for names in inherited for name in names if name in parameters)
    found = {
        name: Declared(kind.__origin__, kind.__metadata__[0], parameters[name].default)
        for name in names
        if get_origin(kind := parameters[name].annotation) is Annotated
    }
    return {name: found[name] for name in parameters if _is_argument(found.get(name))} | found


def _is_argument(found: Declared | None) -> bool:
    return found is not None and isinstance(found.option, Argument)


def inputs_of(settings: Callable[..., Any], values: Mapping[str, Any]) -> list[Input]:
    """The files and folders that the values of a command's settings name."""
    return inputs_in(values, {name: each.kind for name, each in declared(settings).items()})


def command(
    settings: Callable[Keywords, Given],
) -> Callable[[Callable[[Given], Returned]], Callable[Keywords, Returned]]:
    """Make a function of settings into one that takes them as arguments and keywords."""
    options = declared(settings)

    def decorate(run: Callable[[Given], Returned]) -> Callable[Keywords, Returned]:
        @wraps(run)
        def call(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Returned:
            if unknown := sorted(set(keywords) - set(options)):
                raise TypeError(f"Unexpected keyword {unknown[0]!r}. Known: {', '.join(options)}.")
            given = settings(*arguments, **keywords)
            with reading(inputs := inputs_of(settings, vars(given))):
                result = keeping_warnings(run)(given)
            if isinstance(result, Result):
                vars(result)["_inputs"] = inputs
            return result

        parameters = inspect.signature(settings).parameters
        shown = [parameters[name].replace(annotation=each.kind) for name, each in options.items()]
        call.__signature__ = inspect.signature(run).replace(parameters=shown)  # type: ignore[attr-defined]
        kinds = {name: each.kind for name, each in options.items()}
        kinds["return"] = inspect.signature(run).return_annotation
        # For `get_type_hints`, which cannot see a class that is imported for type checkers alone.
        call.__annotations__ = {
            name: Any if isinstance(kind, str | ForwardRef) else kind
            for name, kind in kinds.items()
        }
        call.__doc__ = f"{inspect.getdoc(run)}\n\nArgs:\n{_described(options)}"
        return call

    return decorate


def _described(options: dict[str, Declared]) -> str:
    lines = (f"{name}: {each.option.help}" for name, each in options.items())
    return "\n".join(
        textwrap.fill(line, 96, initial_indent=" " * 4, subsequent_indent=" " * 8) for line in lines
    )
