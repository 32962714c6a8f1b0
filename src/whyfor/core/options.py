"""One option of a command: its help, its limits, and how a flag or a form spells it."""

import math
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from types import NoneType
from typing import Any, ForwardRef, get_args

from whyfor.core.errors import InputError

PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class FormField:
    """Puts an option on the page's form."""

    label: str
    #: What the form shows at first. Its type is the field's.
    start: bool | int | float | str
    least: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class Option:
    help: str
    _: KW_ONLY
    #: The heading under which `--help` lists it.
    panel: str | None = None
    metavar: str | None = None
    #: It also makes the option a whole number.
    least: int | None = None
    most: float | None = None
    #: For a number that must be finite and above 0.
    is_positive: bool = False
    choices: Sequence[str] = ()
    #: The option without which this one would do nothing.
    needs: str | None = None
    #: For shell completion, where other code checks the value.
    suggestions: Sequence[str] = ()
    #: Whether the flag may be given several times.
    repeated: bool = False
    #: Turns the flag's text into the keyword's value.
    parse: Callable[[Any], Any] | None = None
    form: FormField | None = None

    def __repr__(self) -> str:
        return repr(self.help)  # `help` prints it, where a function's own signature holds options

    def checked(self, name: str, kind: Any, value: Any) -> Any:
        """The value to use, `None` for the default, or an `InputError` that names the flag."""
        if kind is Any or isinstance(kind, ForwardRef):
            return value
        if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and a frame's columns
            value = value.tolist()
        if kind is bool and not (value and isinstance(value, str)):
            return bool(value)
        if self.least is not None:
            at_least(self.least, **{name: value})
        if self.choices:
            one_of(name, value, *self.choices)
        if isinstance(value, Iterable) and not isinstance(value, Sequence | Mapping | os.PathLike):
            value = list(value)
        try:
            converted = _adapter(kind).validate_python(value)
        except ValueError as error:
            if value in (False, [], ()) and NoneType in get_args(kind):  # `id=has_ids and "id"`
                return None
            wanted = error.errors()[0]["msg"].removeprefix("Input ")  # type: ignore[attr-defined]
            raise InputError(f"{flag_of(name)} {wanted}, not {value!r}.") from None
        if self.is_positive and not 0 < converted < math.inf:
            raise InputError(f"{flag_of(name)} must be a number above 0, not {value!r}.")
        if self.most is not None and not converted <= self.most:
            raise InputError(f"{flag_of(name)} is at most {self.most}, not {value!r}.")
        # 1 and 1.0 are equal, but would give two cache keys.
        return value if converted == value else converted


class Argument(Option):
    """An option that is given by its place. Whatever reads it checks it."""

    def checked(self, name: str, kind: Any, value: Any) -> Any:
        return value


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # here, so that `--help` does not wait for it

    return TypeAdapter(kind)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_typed(keywords: Mapping[str, Any], *before: str) -> str:
    """Keywords as flags, after some other words, quoted for the user's shell."""
    words = list(before)
    for name, value in keywords.items():
        typed = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        words += [flag_of(name)] if value is True else [flag_of(name), typed]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def one_of(name: str, value: object, *allowed: str) -> None:
    if value not in allowed:
        raise InputError(f"{flag_of(name)} is one of {', '.join(allowed)}; not {value!r}.")


def at_least(least: int, **counts: int | None) -> None:
    """Check whole numbers, each named as its keyword. `None` passes."""
    for name, count in counts.items():
        if count is not None and (not isinstance(count, int) or count < least):
            raise InputError(
                f"{flag_of(name)} must be a whole number, {least} or more, not {count!r}."
            )


def whole_numbers(flag: str, text: str) -> list[int]:
    try:
        return [int(part) for part in text.removesuffix(",").split(",")]
    except ValueError:
        raise InputError(f"{flag} takes whole numbers with commas between, not {text!r}.") from None
