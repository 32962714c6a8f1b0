"""JSON records whose keys are declared, and read as typed attributes.

    class Sizes(Record):
        train: int
        dropped: int = 0  # A record that is made or stored without this key gains it.
        test: int | None = omitted(None)  # The JSON may lack this key, and it then reads as None.
        dev: int = ABSENT  # The JSON may lack this key, and there is then no such attribute.

    sizes = Sizes(train=80, dev=20 if has_dev else ABSENT)

Keys keep the order of the keywords. A key that no field declares is kept, and reads as an item.
"""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from types import UnionType
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform, get_args, get_origin

#: As a default, it marks a key that may be missing. As a value, it leaves the key out.
ABSENT: Any = object()

Value = TypeVar("Value")
Typer = Callable[[Any], Any]


@dataclass(frozen=True)
class _Omitted:
    value: Any


def omitted(value: Value) -> Value:
    """The default of a key that only some records have: it reads as `value` where it is missing."""
    return _Omitted(value)  # type: ignore[return-value]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record(dict[str, Any]):
    """A dict with declared keys, so `estimate.low` and `estimate["low"]` both work."""

    _defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        bases = (vars(base).get("_defaults", {}) for base in reversed(cls.__mro__[1:]))
        cls._defaults = {name: value for each in bases for name, value in each.items()}
        for name, hint in inspect.get_annotations(cls).items():
            if get_origin(hint) is ClassVar:
                continue
            if hasattr(dict, name):
                raise TypeError(f"{cls.__name__}.{name} would hide a method of dict.")
            default = vars(cls).get(name, ABSENT)
            if default is not ABSENT and not isinstance(default, _Omitted):
                cls._defaults[name] = default
            setattr(cls, name, _Field(name, hint, default))

    def __init__(self, plain: Any = (), /, **fields: Any) -> None:
        dict.__init__(self, plain, **present(fields))
        self._add_defaults()

    @classmethod
    def of(cls, plain: Mapping[str, Any]) -> Self:
        """Make a record of plain data, such as a cached step's. Nothing is checked."""
        record = cls.__new__(cls)
        record.update(plain)
        record._add_defaults()
        return record

    def replace(self, **changes: Any) -> Self:
        """A shallow copy with other values for some keys."""
        return self.of(dict(self.items(), **present(changes)))

    def _add_defaults(self) -> None:
        for name, value in self._defaults.items():
            self.setdefault(name, copy(value))


def present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not ABSENT}


def as_plain(value: Any) -> Any:
    """A copy made of built-in types alone, which YAML and the like insist on."""
    if isinstance(value, dict):
        return {key: as_plain(each) for key, each in value.items()}
    return list(map(as_plain, value)) if isinstance(value, list) else value


class _Field:
    """Plain data is given its declared type when first read, so opening a file costs nothing."""

    def __init__(self, name: str, hint: Any, default: Any) -> None:
        self.name, self.typed, self.default = name, _typer(hint), default

    def __get__(self, record: Any, _: type | None = None) -> Any:
        if record is None:
            return self
        value = dict.get(record, self.name, ABSENT)
        if value is ABSENT:
            if isinstance(self.default, _Omitted):
                return copy(self.default.value)
            raise AttributeError(f"This {type(record).__name__} has no {self.name!r}.")
        if self.typed:
            value = record[self.name] = self.typed(value)
        return value

    def __set__(self, record: Any, value: Any) -> None:
        record[self.name] = value


def _typer(hint: Any) -> Typer | None:
    """What turns the plain dicts in a value into the records that `hint` names, if it names any."""
    if isinstance(hint, UnionType):
        return next(filter(None, map(_typer, get_args(hint))), None)
    if (container := get_origin(hint)) in (list, dict):
        inner = _typer(get_args(hint)[-1])
        return inner and _each(inner, container)
    if isinstance(hint, type) and issubclass(hint, Record):
        return lambda value: hint.of(value) if _is_other_dict(value, hint) else value
    return None


def _is_other_dict(value: Any, wanted: type) -> bool:
    return isinstance(value, dict) and not isinstance(value, wanted)


def _each(typed: Typer, container: type) -> Typer:
    def in_dict(value: Any) -> Any:
        if isinstance(value, dict):
            for key, each in value.items():
                value[key] = typed(each)
        return value

    def in_list(value: Any) -> Any:
        # The ends tell whether it was done, so `per_row[i]` in a loop does not read every row.
        ends = value[:1] + value[-1:] if isinstance(value, list) else []
        if not all(isinstance(end, Record) and typed(end) is end for end in ends):
            value[:] = map(typed, value)
        return value

    return in_dict if container is dict else in_list
